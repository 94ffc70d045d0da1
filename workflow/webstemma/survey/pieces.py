"""Regroup rows that may not fit in memory, and keep the best of them."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from webstemma.study import Study, row_count

ROW_BYTES = 600
"""What a row of a site, a word and its counts takes while it is grouped and joined."""
PIECE_ROWS, MOST_PIECES = 150_000, 64
"""Pieces that fit in the processor's cache are quicker."""


def pieces(study: Study, rows: pl.LazyFrame, key: str) -> Iterator[pl.DataFrame]:
    """At least one piece, each within `memory`. Rows with the same key stay together."""
    size = row_count(rows)
    count = max(study.partition_count(size * ROW_BYTES), min(size // PIECE_ROWS, MOST_PIECES))
    return study.partitions(rows, pl.col(key), count)


def regrouped(study: Study, frames: Iterable[pl.DataFrame], key: str) -> Iterator[pl.DataFrame]:
    """The `pieces` of a stream of frames, of which there must be at least one."""
    with study.spilled(frames) as spill:
        yield from pieces(study, spill.scan(), key)


def best(rows: pl.DataFrame, by: str, tie: str, within: Sequence[str], count: int) -> pl.DataFrame:
    """The `count` rows of each group that are highest `by` a column, with their `rank`."""
    floors = rows.group_by(within).agg(floor=pl.col(by).top_k(count).min())
    return (
        rows.join(floors, on=within)
        .filter(pl.col(by) >= pl.col("floor"))
        .drop("floor")
        .sort(*within, -pl.col(by), tie)
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over(within))
        .filter(pl.col("rank") <= count)
    )
