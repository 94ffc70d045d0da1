"""Join the hits that lie close together in both pages into regions that are worth aligning."""

import polars as pl

_GAP, _BEFORE, _AFTER, _LONGEST = 12, 8, 12, 200
"""In sentences. Hits this close share a region, which reaches this far beyond them. None of these
may come near `STRETCH_GAP`."""

_RIVALS = 3
"""A region is aligned only if it is among the strongest few at one of its hits."""

EDGES = ("child", "child_stop", "parent", "parent_stop")


def page_of(column: str) -> pl.Expr:
    return pl.col(column) // 2**32


def find_regions(hits: pl.DataFrame) -> pl.DataFrame:
    """Return the `EDGES` of the regions, as ids of sentences that need not exist.

    `hits` has all those of its children's pages, each with whether its parent `is_earlier`.
    """
    region = pl.col("region")
    hits = hits.with_columns(region=pl.struct(page_of("child"), page_of("parent")).rank("dense"))
    for side in ("child", "parent", "child"):
        hits = hits.sort(region, side)
        is_apart = (pl.col(side).diff() > _GAP) | (region != region.shift())
        hits = hits.with_columns(region=is_apart.fill_null(True).cum_sum())
    hits = hits.with_columns(
        strength=(pl.col("cosine") ** 2 * 1000).cast(pl.Int64).sum().over(region)
    )
    hits = hits.sort("child", -pl.col("strength"), "parent")
    is_wanted = pl.int_range(pl.len()).over("child", "is_earlier") < _RIVALS
    offsets = (pl.col(side) - pl.col(side).min().over(region) for side in ("child", "parent"))
    return (
        hits.filter(is_wanted.any().over(region))
        .group_by(region, *((offset // _LONGEST).name.suffix("_tile") for offset in offsets))
        .agg(
            child=pl.min("child") - _BEFORE,
            child_stop=pl.max("child") + _AFTER,
            parent=pl.min("parent") - _BEFORE,
            parent_stop=pl.max("parent") + _AFTER,
        )
        .select(EDGES)
        .sort(EDGES)
    )
