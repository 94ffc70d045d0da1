"""List each document's closest relatives, and export them as a network."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.output.networks import join_pieces, write_piece
from webstemma.core.output.sharing import Redactor
from webstemma.core.storage.partitions import sorted_partitions
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study, row_count
from webstemma.meaning.dates import lag_days, published_before
from webstemma.provenance.document_similarity.candidates import first_of_each_page
from webstemma.provenance.document_similarity.texts import TEXT_BYTES
from webstemma.provenance.schemas import (
    COMPARED_TEXTS,
    COMPARISONS,
    DIRECTED,
    DOCUMENT_GROUPS,
    DOCUMENT_PAIRS,
    PASSAGES,
    TRANSLATED_PAIRS,
)
from webstemma.provenance.settings import SimilaritySettings

FAINTEST_SHARE = 0.05
"""A child's closest possible source is listed from this share on, whatever its kinship."""

_BYTES_PER_PAIR = 3000
_ROLES = ("child", "parent")
_ARC = pl.col("parent_share", "kinship", "direction", "days", "same_page")


def _both_ways(comparisons: pl.LazyFrame) -> pl.LazyFrame:
    swapped = {"child": "parent", "child_share": "parent_share"}
    backwards = comparisons.rename(swapped | {new: old for old, new in swapped.items()})
    return pl.concat([comparisons, backwards], how="diagonal")


def _with_translations(study: Study, comparisons: pl.LazyFrame) -> pl.LazyFrame:
    """Add the pairs that share translated passages, whose words have little in common."""
    pairs = study.scan(TRANSLATED_PAIRS).collect()
    for role, snapshot in (("child", "new"), ("parent", "old")):
        texts = study.scan(COMPARED_TEXTS).select("snapshot", "url").with_row_index(role)
        own = texts.filter(is_among("url", pairs[f"{role}_url"])).collect()
        pairs = pairs.join(own, left_on=[snapshot, f"{role}_url"], right_on=["snapshot", "url"])
    pairs = pairs.with_columns(kinship=pl.max_horizontal("^.*_share$")).select(*COMPARISONS.columns)
    return pl.concat([comparisons, _both_ways(pairs.lazy())])


def _texts(study: Study, ids: pl.Series) -> pl.DataFrame:
    """Return the rows of `COMPARED_TEXTS` that have these ids, each with its `id`."""
    texts = study.scan(COMPARED_TEXTS).with_row_index("id")
    return texts.filter(pl.col("id").is_in(ids.implode())).collect()


def _with_directions(pairs: pl.DataFrame, passages: pl.LazyFrame) -> pl.DataFrame:
    """Keep the pairs whose parent may be the source, and add their `direction` and `days`.

    Where nothing orders two documents, each may be the source of the other.
    """
    link = ["new", "child_url", "parent_url"]
    is_near = (is_among(name, pairs["child_url"]) for name in link[1:])
    own = passages.filter(DIRECTED, pl.any_horizontal(is_near))
    shown = own.group_by(link).agg(pl.min("direction")).collect(engine="streaming").lazy()
    rows = pairs.lazy().join(shown, on=link, how="left")
    reverse = ["old", "parent_url", "child_url"]
    rows = rows.join(shown, left_on=reverse, right_on=link, how="left", suffix="_reverse")

    days = pl.when(pl.col("child_is_dated") & pl.col("parent_is_dated")).then(lag_days())
    same_page = pl.col("child_page") == pl.col("parent_page")
    is_seen_later = (pl.col("parent") > pl.col("child")) & (pl.col("old") != pl.col("new"))
    is_dated = (days > 0).fill_null(False) | same_page
    is_impossible = (
        pl.col("child_is_reference")
        | (pl.col("child_is_dated") & published_before("child_", "parent_"))
        | (is_seen_later & (same_page | days.is_null()))
        | (~is_dated & pl.col("direction").is_null() & pl.col("direction_reverse").is_not_null())
    )
    direction = pl.when(is_dated).then(pl.lit("dated")).otherwise("direction").fill_null("unknown")
    found = rows.remove(is_impossible)
    return found.with_columns(direction=direction, days=days, same_page=same_page).collect()


def _is_noticeable(settings: SimilaritySettings) -> pl.Expr:
    is_related = pl.col("kinship") >= settings.min_kinship
    return is_related | (pl.max_horizontal("child_share", "parent_share") >= FAINTEST_SHARE)


def _closest_relatives(
    pairs: pl.DataFrame, texts: pl.DataFrame, passages: pl.LazyFrame, settings: SimilaritySettings
) -> pl.DataFrame:
    """Turn all comparisons of some children into their rows of `DOCUMENT_PAIRS`.

    Faint likeness is mostly a shared topic, so of such texts only the closest is kept, and the
    closest among the references. Within a site it is mostly house style, unless the site is so much
    of the corpus that chance covers it.
    """
    is_related = pl.col("kinship") >= settings.min_kinship
    pairs = pairs.filter(_is_noticeable(settings))
    for role in _ROLES:
        own = texts[texts["id"].search_sorted(pairs[role])]
        pairs = pairs.hstack(own.rename(f"{role}_{{}}".format))
    pairs = pairs.rename({"parent_snapshot": "old", "child_snapshot": "new"})
    in_small_site = (pl.col("child_site") == pl.col("parent_site")) & ~pl.col("child_in_main_site")
    pairs = _with_directions(pairs.filter(is_related | ~in_small_site), passages)
    closeness = pl.col("child_share") * pl.col("parent_share")
    is_reference, share = pl.col("parent_is_reference"), pl.col("child_share")
    pairs = pairs.with_columns(
        is_closest=closeness == closeness.max().over("child"),
        is_best_reference=is_reference & (closeness == closeness.max().over("child", is_reference)),
    )
    # A long source is not close to a short rewrite of it, but has far more of it than others do.
    stands_out = share >= 2 * pl.when("is_closest").then(share).max().over("child")
    listed = pairs.filter(
        is_related | stands_out | pl.col("is_closest") | pl.col("is_best_reference")
    )
    ranked = listed.sort("child", -share, -pl.col("parent_share"), "parent")
    return first_of_each_page(ranked, ranked["parent_page"], settings.pairs_per_document)


class ListedPairs(Outputs):
    tables = (DOCUMENT_PAIRS,)
    arcs = Rows()


class NetworkPieces(Outputs):
    pieces = Files()


def list_pairs(shard: Shard, settings: SimilaritySettings, translations: bool) -> ListedPairs:
    """Choose the closest relatives of a run of texts."""
    study, listed = shard.study, ListedPairs(shard)
    sites = study.scan(COMPARED_TEXTS).group_by("site").len().collect(engine="streaming")
    total = int(sites["len"].sum())
    main_site = sites.filter(2 * pl.col("len") > total)["site"]
    in_main_site = pl.col("site").is_in(main_site.implode())
    comparisons, children = study.scan(COMPARISONS), shard.share(range(total))
    if translations:
        comparisons = _with_translations(study, _both_ways(comparisons))
    else:
        comparisons = _both_ways(comparisons.filter(_is_noticeable(settings)))
    place = pl.col("child").cast(pl.Int64) - (children[0] if children else 0)
    comparisons = comparisons.with_columns(place=place).filter(place >= 0, place < len(children))
    count = study.partition_count(row_count(comparisons) * _BYTES_PER_PAIR)
    for own in sorted_partitions(study, comparisons, "place", len(children), count):
        own = own.group_by(_ROLES).max() if translations else own
        texts = _texts(study, pl.concat([own["child"], own["parent"]]))
        texts = texts.with_columns(in_main_site=in_main_site)
        pairs = _closest_relatives(own, texts, study.scan(PASSAGES), settings)
        listed.writer(DOCUMENT_PAIRS).gather(pairs)
        listed.arcs.keep(pairs.select(_ARC, source="child", target="parent", weight="child_share"))
    return listed


def spell_network(shard: Shard, listed: ListedPairs) -> NetworkPieces:
    """Write a share of the network's nodes and arcs."""
    study, spelled = shard.study, NetworkPieces(shard)
    is_node = np.zeros(row_count(study.scan(COMPARED_TEXTS)), np.bool_)
    for ends in listed.arcs.all().scan().select("source", "target").collect_batches():
        is_node[ends.to_numpy()] = True
    ids = shard.rows(pl.Series(is_node).arg_true().to_frame()).to_series()
    before = sum(listed.arcs.of(replace(shard, number=n)).rows for n in range(shard.number))
    with study.spilled(_nodes(study, ids)) as nodes:
        write_piece(spelled.pieces.path, nodes.scan(), listed.arcs.of(shard).scan(), before)
    return spelled


@with_steps(list_pairs, spell_network)
def write_pairs(
    study: Study,
    settings: SimilaritySettings,
    translations: bool = False,
    *,
    listed: ListedPairs,
    spelled: NetworkPieces,
) -> None:
    listed.publish(DOCUMENT_PAIRS)
    join_pieces(study.results / "graphs", DOCUMENT_PAIRS.name, spelled.pieces.paths)


def _nodes(study: Study, ids: pl.Series) -> Iterator[pl.DataFrame]:
    """Nodes go by number, since two URLs may be equal once their secrets are masked."""
    redact, count = Redactor(study.results), study.partition_count(len(ids) * TEXT_BYTES)
    for own in np.array_split(ids.to_numpy(), count):
        texts = _texts(study, pl.Series(own)).rename({"id": "name"})
        yield redact(texts.select("name", *DOCUMENT_GROUPS.columns)).with_columns(label="url")
