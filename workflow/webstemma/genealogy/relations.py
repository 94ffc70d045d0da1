"""The relations between two snapshots, and the class of each of their instances (Figure 3)."""

import polars as pl

from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.schemas import WHOLE, pair_name
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Categories
from webstemma.genealogy.dropped import dropped
from webstemma.genealogy.parents import best_parents
from webstemma.genealogy.schemas import CLASSES, CLUSTERS, COUNTED, MIRRORS, RELATIONS
from webstemma.genealogy.settings import Method
from webstemma.genealogy.shared_shingles import (
    SIDES,
    Instances,
    SharedShingles,
    find_shared_shingles,
    send_shingles,
)
from webstemma.meaning.categories import category, relation
from webstemma.meaning.labels import relabelled
from webstemma.meaning.owned_pages import instances_among, live_pages, members
from webstemma.meaning.owners.lookup import Owners
from webstemma.meaning.pair_evidence import pair_evidence
from webstemma.meaning.schemas import UNSEEN_WORDING

_SENTENCE_WORDS = 15


def _scoped(
    relations: pl.DataFrame, old: pl.LazyFrame, new: pl.LazyFrame, mirrors: pl.LazyFrame
) -> pl.DataFrame:
    """Add `scope` and `mirror`, judged from all the sites that each instance is on."""
    parent_sites = old.select("owner", parent="instance")
    child_sites = relations.lazy().join(new.select("owner", child="instance").unique(), on="child")
    mirrored = pl.concat(
        mirrors.select(owner=one, other=other)
        for one, other in (("site_a", "site_b"), ("site_b", "site_a"))
    )

    def reach_parent(sites: pl.LazyFrame) -> pl.Expr:
        found = sites.join(parent_sites, on=["parent", "owner"], how="semi").select("child")
        return pl.col("child").is_in(found.collect()["child"].implode())

    intra = reach_parent(child_sites)
    mirror = reach_parent(child_sites.join(mirrored, on="owner").with_columns(owner="other"))
    scope = pl.when(intra).then(pl.lit("intra")).otherwise(pl.lit("inter"))
    return relations.with_columns(scope=scope, mirror=mirror & ~intra)


def _kind(method: Method) -> pl.Expr:
    larger = pl.max_horizontal("child_shingles", "parent_shingles")
    nearly_whole = pl.col("shared") >= (larger * method.whole_share).round(9)
    return (
        pl.when(~(nearly_whole & pl.col("parent_whole") & pl.col("child_whole")))
        .then(pl.lit("partial"))
        .when("parent_coexistent")
        .then(pl.lit("copy"))
        .otherwise(pl.lit("moved"))
    )


def _classes(relations: pl.DataFrame) -> tuple[pl.Expr, pl.Expr]:
    """Return the class of an old instance and of a new one, given whether it is `coexistent`."""
    counted, coexistent = relations.filter(COUNTED), pl.col("coexistent")
    is_parent, is_child = (
        pl.col("instance").is_in(counted[role].implode()) for role in ("parent", "child")
    )
    old_class = (
        pl.when(coexistent & is_parent)
        .then(pl.lit("coexistent parent"))
        .when(is_parent)
        .then(pl.lit("parent"))
        .when(coexistent)
        .then(pl.lit("coexistent"))
        .otherwise(pl.lit("sterile"))
    )
    new_class = (
        pl.when(coexistent)
        .then(pl.lit("coexistent"))
        .when(is_child)
        .then(pl.lit("child"))
        .otherwise(pl.lit("orphan"))
    )
    return old_class.alias("class"), new_class.alias("class")


def _as_page_pairs(relations: pl.DataFrame, method: Method) -> pl.DataFrame:
    """Add the columns that `pair_evidence` needs, estimated from the shingles."""
    shared, unit_words = pl.col("shared"), 1 if method.unit == "word" else _SENTENCE_WORDS
    return relations.with_columns(
        pair_words=(shared * method.keep_one_in + method.shingle_size - 1) * unit_words,
        parent_share=shared / pl.col("parent_shingles"),
        child_share=shared / pl.col("child_shingles"),
        child_is_new=True,
        gathers=False,
        linked=False,
        reads_as_terms=False,
    )


def list_instances(
    shard: Shard, old: str, new: str, earlier: list[str], method: Method
) -> Instances:
    """List both snapshots' instances. A new one that is coexistent needs no parent."""
    study, instances = shard.study, Instances(shard)
    for side in shard.share(SIDES):
        if side == "old":
            name, others = old, live_pages(study, [new], method).filter("stays")
        else:
            name, others = new, live_pages(study, earlier, method)
        coexistent = instances_among(members(study, name, method), others)
        rows = study.scan(CLUSTERS, name).select("instance", coexistent=coexistent).collect()
        instances.sides[side].keep(
            rows.with_columns(compared=(side == "old") | ~pl.col("coexistent"))
        )
    return instances


def _relatives(
    study: Study, snapshot: str, instances: pl.DataFrame, wanted: pl.Series, method: Method
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the wanted instances, each with whether it is `whole`, and all their documents."""
    is_wanted = pl.col("instance").is_in(wanted.implode())
    documents = members(study, snapshot, method).filter(is_wanted)
    found = documents.select("instance", "owner", "truncated").collect()
    whole = found.filter(~pl.col("truncated"))["instance"]
    clusters = study.scan(CLUSTERS, snapshot).filter(is_wanted).collect()
    rows = clusters.join(instances.filter(is_wanted), on="instance")
    return rows.with_columns(whole=pl.col("instance").is_in(whole.implode())), found


def _related(
    study: Study,
    instances: Instances,
    shared: SharedShingles,
    old: str,
    new: str,
    earlier: list[str],
    method: Method,
) -> pl.DataFrame:
    """Return the relations. The classes are written here, so that their many rows can be freed."""
    olds, news = (instances.sides[side].all().collect() for side in SIDES)
    found = best_parents(shared.joined(), olds["instance"], method)
    parents, old_owners = _relatives(study, old, olds, found["parent"], method)
    children, new_owners = _relatives(study, new, news, found["child"], method)
    known = live_pages(study, earlier, method).filter(is_among("owner", new_owners["owner"]))
    names = {"old": pl.lit(old), "new": pl.lit(new)}
    relations = (
        _scoped(found, old_owners.lazy(), new_owners.lazy(), study.scan(MIRRORS, old, new))
        .join(parents.rename("parent_{}".format), left_on="parent", right_on="parent_instance")
        .join(
            children.with_columns(
                known_site=instances_among(new_owners.lazy(), known, "owner")
            ).rename("child_{}".format),
            left_on="child",
            right_on="child_instance",
        )
        .with_columns(
            kind=_kind(method), new_site=~pl.col("child_known_site"), child_documents="child_size"
        )
        .sort("child_url")
    )
    with study.writer(CLASSES, pair_name(old, new)) as writer:
        for name, rows, own in zip((old, new), (olds, news), _classes(relations), strict=True):
            sides = [study.scan(CLUSTERS, name), rows.lazy().select(own)]
            writer.add(pl.concat(sides, how="horizontal").with_columns(**names))
    return relations.with_columns(**names)


@with_steps(list_instances, send_shingles, find_shared_shingles)
def write_relations(
    study: Study,
    old: str,
    new: str,
    earlier: list[str],
    method: Method,
    rules: Categories,
    labels: tuple[str, ...] = (),
    *,
    instances: Instances,
    shared: SharedShingles,
) -> None:
    """`earlier` names the snapshots whose URLs are not new: `old`, and maybe those before it."""
    relations = _related(study, instances, shared, old, new, earlier, method)
    relations = relations.with_columns(dropped=dropped(study, relations, old, new, method))
    pairs = Owners(study, new).beside(_as_page_pairs(relations, method))
    pairs = pair_evidence(study, pairs, new, method, rules).with_columns(**relation(rules))
    pairs = pairs.with_columns(**UNSEEN_WORDING).with_columns(**category(rules))
    study.write(RELATIONS, pair_name(old, new), relabelled(pairs, labels))


def write_no_relations(study: Study) -> None:
    """Write empty tables for a study of one snapshot, since a table without a file cannot be
    read."""
    for table in (RELATIONS, CLASSES):
        study.write(table, WHOLE, [])
