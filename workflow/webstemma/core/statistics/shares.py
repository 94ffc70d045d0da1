"""Counts and shares, as the tables for people give them."""

from collections.abc import Iterable

import polars as pl

PAIR = ["old", "new"]


def pair_frame(pairs: Iterable[tuple[str, str]]) -> pl.LazyFrame:
    return pl.LazyFrame(list(pairs), dict.fromkeys(PAIR, pl.String), orient="row")


def ratio(part: pl.Expr | str, whole: pl.Expr | str, scale: float = 1) -> pl.Expr:
    """Divide `part` by `whole`. The result is null where there is nothing to divide by."""
    part, whole = (pl.col(x) if isinstance(x, str) else x for x in (part, whole))
    return pl.when(whole > 0).then(scale * part.cast(pl.Float64) / whole)


def percent(part: pl.Expr | str, whole: pl.Expr | str) -> pl.Expr:
    return ratio(part, whole, 100)


def fill(frame: pl.LazyFrame, counts: pl.LazyFrame, on: list[str]) -> pl.LazyFrame:
    """Join the counts to `frame`, with zero for the rows that have none."""
    names = [name for name in counts.collect_schema() if name not in on]
    joined = frame.join(counts, on=on, how="left", maintain_order="left")
    return joined.with_columns(pl.col(names).fill_null(0))
