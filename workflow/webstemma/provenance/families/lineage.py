"""The links between pages: a child's one parent, and every other source of its passages.

`webstemma trace` must answer within a second, so nothing here may import Numba.
"""

import polars as pl

from webstemma.core import urls
from webstemma.core.storage.store import Study, row_count
from webstemma.core.storage.stored_tables import scan_whole
from webstemma.genealogy.schemas import MIRRORS, RELATIONS
from webstemma.meaning.dates import published_before, with_table_dates
from webstemma.provenance.schemas import DIRECTED, LINK, PASSAGES

_BYTES_PER_PASSAGE = 3_000
"""The memory per passage while links are joined, with room for the finished links."""


def links(study: Study, where: pl.Expr | None = None) -> pl.LazyFrame:
    """Return one row for each linked pair of pages.

    `kind` is their relation's, or `passage` if they have none. `category` is that of most of their
    words.
    """
    where = pl.lit(True) if where is None else where
    sites = ["parent_site", "child_site"]
    # The genealogy goes by snapshots, which say nothing where a table dates both documents.
    by_tables = pl.when(pl.all_horizontal(pl.col("^.*_published_at$").is_not_null()))
    is_dated = by_tables.then(published_before()).otherwise(~pl.col("new_site"))
    relations = with_table_dates(study, scan_whole(study, RELATIONS).filter(where)).select(
        *(*LINK, *sites, "kind", "mirror"),
        share=pl.col("shared") / pl.col("child_shingles"),
        relation_category="category",
        relation_direction=pl.when(is_dated).then(pl.lit("dated")),
    )
    passages = (
        scan_whole(study, PASSAGES)
        .filter(where)
        .group_by(*LINK, *sites, "category")
        .agg(pl.min("direction", "child_is_new"), passages=pl.len(), words=pl.sum("shared_words"))
        .group_by(*LINK, *sites)
        .agg(
            pl.min("direction", "child_is_new"),
            pl.sum("passages", "words"),
            pl.col("category").sort_by("words", "category").last(),
        )
    )
    mirrors = pl.concat(
        study.scan(MIRRORS).select("snapshot", parent_site=one, child_site=other)
        for one, other in (("site_a", "site_b"), ("site_b", "site_a"))
    )
    mirrored = mirrors.group_by(urls.site("//" + pl.col(sites)).name.keep()).agg(
        mirrored="snapshot"
    )
    # Only passages have a credit, and without it the order of two sites' pages shows no source.
    # The passages of release 0.1 have no direction, so they take their relation's.
    may_be_dated = (pl.col("parent_site") == pl.col("child_site")) | (pl.col("passages") > 0)
    relation_direction = pl.when(may_be_dated).then("relation_direction")
    in_mirror = (pl.col("mirrored").list.contains(pl.col(side)) for side in ("old", "new"))
    return (
        relations.join(passages, on=[*LINK, *sites], how="full", coalesce=True)
        .join(mirrored, on=sites, how="left")
        .with_columns(
            pl.col("passages", "words").fill_null(0),
            pl.col("kind").fill_null("passage"),
            category=pl.coalesce("category", "relation_category"),
            direction=pl.coalesce("direction", relation_direction, pl.lit("unknown")),
            child_is_new=pl.col("child_is_new").fill_null(True),
            mirror=pl.coalesce("mirror", pl.any_horizontal(in_mirror), False),
        )
        .drop("mirrored", "^relation_.*$")
    )


def all_links(study: Study) -> pl.DataFrame:
    """Return all links, joined piece by piece, since the join takes several times their memory."""
    count = study.partition_count(_BYTES_PER_PASSAGE * row_count(study.scan(PASSAGES)))
    piece = pl.col("child_url").hash() % count
    return pl.concat(links(study, piece == number).collect() for number in range(count))


def _tally(links: pl.LazyFrame, *by: str, **more: pl.Expr) -> pl.LazyFrame:
    return (
        links.filter(DIRECTED, ~pl.col("mirror"))
        .group_by(by)
        .agg(
            pages=pl.struct("new", "child_url").n_unique(),
            children=(pl.col("kind") != "passage").sum(),
            **more,
            passages=pl.sum("passages"),
            words=pl.col("words").cast(pl.Int64).sum(),
        )
    )


def site_flows(links: pl.LazyFrame) -> pl.LazyFrame:
    """Tally which sites copy from which, most words first."""
    between = links.filter(pl.col("parent_site") != pl.col("child_site"))
    sites = ("parent_site", "child_site")
    return _tally(between, *sites).sort(-pl.col("words"), *sites)


def most_copied(links: pl.LazyFrame) -> pl.LazyFrame:
    """Tally the old pages by how many new ones their text went into, most first."""
    tally = _tally(links, "parent_url", sites=pl.n_unique("child_site"))
    return tally.sort("pages", "words", "parent_url", descending=[True, True, False])
