"""From matches to the stage's results: `passages`, `families` and `provenance`."""

import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.jobs.outputs import Outputs
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.schemas import WHOLE, Table
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import CATEGORIES
from webstemma.corpus.settings import Categories
from webstemma.provenance.categories.boilerplate import mark_stock_texts
from webstemma.provenance.categories.corrections import corrected, with_unrelated
from webstemma.provenance.families.origins import find_families, with_texts
from webstemma.provenance.schemas import (
    ADDED_WORDS,
    CATEGORIZED,
    DIRECTED,
    FAMILIES,
    HISTORY,
    ORIGINS,
    PASSAGES,
    PROVENANCE,
    WORD_COUNTS,
)


def _spread(passages: pl.LazyFrame, origins: pl.DataFrame, study: Study) -> pl.DataFrame:
    """Count each family's pages, sites and owners, and find its commonest category."""
    sides = (
        origins.lazy().select("family", snapshot="first_snapshot", url="origin_url"),
        passages.select("family", snapshot="old", url="parent_url"),
        passages.select("family", snapshot="new", url="child_url"),
    )
    # The values are only counted, so hashes suffice, and take a fraction of the memory.
    capture = pl.struct("snapshot", "url").hash().alias("capture")
    captures = pl.concat(side.select("family", capture).collect() for side in sides).unique()
    known = Factorization(captures["capture"])

    def members(table: Table, *columns: str) -> pl.LazyFrame:
        chunks = study.chunks(table, columns=[*{"snapshot", "url", *columns}])
        hashed = (rows.select(capture, pl.col(columns).hash()) for rows in chunks)
        return pl.concat(rows.filter(known.find(rows["capture"]) >= 0) for rows in hashed).lazy()

    counts = (
        captures.lazy()
        .join(members(HISTORY, "snapshot", "page"), on="capture")
        .join(members(WORD_COUNTS, "site", "owner"), on="capture")
        .join(origins.lazy().select("family", pl.col("first_snapshot").hash()), on="family")
        .group_by("family")
        .agg(
            pages=pl.n_unique("page"),
            sites=pl.n_unique("site"),
            owners=pl.n_unique("owner"),
            first_pages=pl.col("page").filter(snapshot=pl.col("first_snapshot")).n_unique(),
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


def _provenance(counts: pl.LazyFrame, passages: pl.LazyFrame) -> pl.LazyFrame:
    words = pl.col("content_words").cast(pl.Int64)
    taken = passages.group_by(url="child_url").agg(
        words.filter(category=name).sum().alias(name) for name in CATEGORIES
    )
    return (
        counts.join(taken, on="url", how="left", maintain_order="left")
        .with_columns(pl.col(CATEGORIES).fill_null(0))
        .with_columns(pl.col("boilerplate") + pl.col("template"))
    )


def _added_words(counts: pl.LazyFrame, passages: pl.LazyFrame) -> pl.LazyFrame:
    own = pl.concat(
        counts.select("snapshot", "site", origin=pl.lit(origin), words=column)
        for origin, column in (("original", "original"), ("boilerplate", "template"))
    )
    taken = passages.select(
        "same_owner",
        snapshot="new",
        site="child_site",
        origin="category",
        words="content_words",
        directed=DIRECTED,
    )
    rows = [own.with_columns(same_owner=True, directed=True), taken]
    keys = [name for name in ADDED_WORDS.columns if name != "words"]
    return pl.concat(rows, how="diagonal_relaxed").group_by(keys).agg(pl.sum("words")).sort(keys)


def write_passages(
    study: Study, snapshots: list[str], rules: Categories, labels: tuple[str, ...] = ()
) -> None:
    passages = study.scan(CATEGORIZED, *snapshots)
    members, origins = find_families(study, snapshots, passages)
    passages = pl.concat([passages, members.to_frame().lazy()], how="horizontal")
    # Categories are final after this: every table below, and every one for people, is made from
    # them.
    passages, unrelated = corrected(study, mark_stock_texts(passages, rules), labels)
    counts = with_unrelated(study.scan(WORD_COUNTS, *snapshots), unrelated)
    for name in snapshots:
        study.write(PASSAGES, name, own := passages.filter(new=name))
        study.write(PROVENANCE, name, _provenance(counts.filter(snapshot=name), own))
    study.write(ADDED_WORDS, WHOLE, _added_words(counts, passages))
    study.write(ORIGINS, WHOLE, _spread(passages, origins, study))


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
