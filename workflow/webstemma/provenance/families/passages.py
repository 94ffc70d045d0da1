"""From matches to the stage's results: `passages`, `families` and `provenance`."""

from collections.abc import Sequence

import polars as pl

from webstemma.core.jobs.outputs import Outputs
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.schemas import WHOLE, Table
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Categories
from webstemma.meaning.categories import category
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.meaning.labels import UNRELATED
from webstemma.provenance.categories.corrections import corrected
from webstemma.provenance.categories.passage_evidence import with_spread
from webstemma.provenance.categories.repeats import find_repeats
from webstemma.provenance.categories.sibling_translations import without_sibling_directions
from webstemma.provenance.families.origins import find_families, with_texts
from webstemma.provenance.schemas import (
    ADDED_WORDS,
    CATEGORIZED,
    DIRECTED,
    FAMILIES,
    HISTORY,
    ORIGINS,
    ORIGINS_OF_WORDS,
    PASSAGES,
    PROVENANCE,
    SHARING,
    WORD_COUNTS,
)

_OWN_ACCOUNTS = {"original": "counted_original", "boilerplate": "counted_template"}
"""The origins of the words that are in no passage, and their columns in `WORD_COUNTS`."""


def _spread(
    passages: pl.LazyFrame,
    origins: pl.DataFrame,
    study: Study,
    snapshots: list[str],
    references: Sequence[str],
) -> pl.DataFrame:
    """Count each family's pages, sites and owners, and find its commonest category."""
    sides = (
        origins.lazy().select("family", snapshot="first_snapshot", url="origin_url"),
        passages.select("family", snapshot="old", url="parent_url"),
        passages.select("family", snapshot="new", url="child_url"),
    )
    # The values are only counted, so hashes suffice, and take a fraction of the memory.
    capture = pl.struct("snapshot", "url").hash().alias("capture")
    captures = pl.concat(side.select("family", capture).collect() for side in sides).unique()
    is_member = capture.is_in(captures["capture"].implode())

    def members(table: Table, names: list[str], *columns: pl.Expr) -> pl.LazyFrame:
        rows = study.scan(table, *names).filter(is_member)
        return rows.select(capture, *(column.hash() for column in columns)).collect().lazy()

    date = pl.when(DATED_BY_TABLE).then(pl.col("published_at").cast(pl.String))
    pages = members(
        HISTORY,
        [*references, *snapshots],
        pl.col("page"),
        pl.coalesce(date, "snapshot").alias("time"),
    )
    firsts = sides[0].select("family", capture).join(pages, on="capture")
    of_references = passages.filter(pl.col("old").is_in(references)).select(
        snapshot="old", url="parent_url", site="parent_site", owner="parent_owner"
    )
    owned = [
        members(WORD_COUNTS, snapshots, pl.col("site"), pl.col("owner")),
        of_references.select(capture, pl.col("site", "owner").hash()).unique(),
    ]
    counts = (
        captures.lazy()
        .join(pages, on="capture")
        .join(pl.concat(owned), on="capture")
        .join(firsts.select("family", first_time="time"), on="family")
        .group_by("family")
        .agg(
            pages=pl.n_unique("page"),
            sites=pl.n_unique("site"),
            owners=pl.n_unique("owner"),
            first_pages=pl.col("page").filter(time=pl.col("first_time")).n_unique(),
        )
    )
    commonest = (
        passages.group_by("family", "category")
        .len()
        .sort("len", "category", descending=[True, False])
        .unique("family", keep="first")
    )
    return (
        origins.lazy()
        .join(counts, on="family")
        .join(commonest, on="family")
        .sort("family")
        .collect()
    )


def passage_words(passages: pl.LazyFrame) -> pl.LazyFrame:
    """Return the rows of `ADDED_WORDS` for passages to which the labels have been applied."""
    return passages.select(
        *("ruled", "label", "weight"),
        snapshot="new",
        url="child_url",
        site="child_site",
        origin=pl.col("category").replace(UNRELATED, "original"),
        words="counted_words",
        sharing=SHARING,
        directed=DIRECTED,
    )


def _added_words(counts: pl.LazyFrame, passages: pl.LazyFrame) -> pl.LazyFrame:
    own = pl.concat(
        counts.select("snapshot", "url", "site", origin=pl.lit(origin), words=account)
        for origin, account in _OWN_ACCOUNTS.items()
    )
    own = own.filter(pl.col("words") > 0).with_columns(sharing=pl.lit("own"), directed=True)
    return pl.concat([own, passage_words(passages)], how="diagonal_relaxed")


def _provenance(counts: pl.LazyFrame, passages: pl.LazyFrame) -> pl.LazyFrame:
    words = pl.col("words").cast(pl.Int64)
    by_origin = (
        passage_words(passages)
        .group_by("url")
        .agg((words * (pl.col("origin") == name)).sum().alias(name) for name in ORIGINS_OF_WORDS)
    )
    return (
        counts.drop("original")
        .join(by_origin.collect().lazy(), on="url", how="left", maintain_order="left")
        .with_columns(pl.col(ORIGINS_OF_WORDS).fill_null(0), kept="counted_kept")
        .with_columns(pl.col(origin) + pl.col(own) for origin, own in _OWN_ACCOUNTS.items())
        .with_columns(words=pl.sum_horizontal("kept", *ORIGINS_OF_WORDS))
    )


def write_passages(
    study: Study,
    snapshots: list[str],
    rules: Categories,
    labels: tuple[str, ...] = (),
    references: Sequence[str] = (),
) -> None:
    passages = without_sibling_directions(study.scan(CATEGORIZED, *snapshots))
    members, origins = find_families(study, snapshots, passages, references)
    passages = pl.concat([passages, members.to_frame().lazy()], how="horizontal")
    passages = with_spread(passages).with_columns(**category(rules))
    repeats = find_repeats(passages, origins, snapshots)
    passages = pl.concat([passages, repeats.to_frame().lazy()], how="horizontal")
    # Categories are final after this: every table below, and every one for people, is made from
    # them.
    labelled = corrected(study, passages, labels)
    passages = labelled.filter(pl.col("category") != UNRELATED)
    with study.writer(ADDED_WORDS) as writer:
        for name in snapshots:
            counts = study.scan(WORD_COUNTS, name)
            writer.add(_added_words(counts, labelled.filter(new=name)))
            study.write(PASSAGES, name, passages.filter(new=name))
            study.write(PROVENANCE, name, _provenance(counts, labelled.filter(new=name)))
    study.write(ORIGINS, WHOLE, _spread(passages, origins, study, snapshots, references))


class QuotedFamilies(Outputs):
    tables = (FAMILIES,)


def quote_origins(shard: Shard) -> QuotedFamilies:
    quoted = QuotedFamilies(shard)
    for families in with_texts(shard.reader, shard.study.scan(ORIGINS, WHOLE).collect()):
        quoted.writer(FAMILIES).gather(families)
    return quoted


@with_steps(quote_origins)
def write_families(study: Study, *, quoted: QuotedFamilies) -> None:
    """This is a job of its own, since the origins' texts are spread over all documents."""
    quoted.publish(FAMILIES)
