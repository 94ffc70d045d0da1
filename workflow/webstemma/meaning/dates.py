"""Which of two dated documents came first, and by how many days.

A date names a period: a year, a month, a day or a moment. The expressions read the two columns of
`PUBLICATION` for each document, under a prefix such as `parent_`:

    pairs.with_columns(days=lag_days(), is_dated=published_before())
"""

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import scan_whole
from webstemma.corpus.schemas import DOCUMENTS

PUBLICATION = ("published_at", "published_precision")
"""The columns of `documents` that hold a date: the start of its period, and the period's kind."""

DATED_BY_TABLE = pl.col("dated_by").eq_missing("table")
"""Such a date is that of the text at hand. A page that declares one may have changed since."""

_LENGTHS = {"year": "1y", "month": "1mo", "day": "1d", "time": "1us"}


def _start(prefix: str) -> pl.Expr:
    return pl.col(f"{prefix}published_at")


def period_end(prefix: str = "") -> pl.Expr:
    """Return the end of the period that a document's date names."""
    length = pl.col(f"{prefix}published_precision").replace_strict(_LENGTHS, default="1us")
    return _start(prefix).dt.offset_by(length)


def _middle(prefix: str) -> pl.Expr:
    return _start(prefix) + (period_end(prefix) - _start(prefix)) / 2


def lag_days(first: str = "parent_", second: str = "child_") -> pl.Expr:
    """Return the whole days from the first document's date to the second's, or null if unknown.

    The lag is 0 within a day, and negative if the second came first. It is counted between the
    middles of the two periods, and is unknown if one date lies within the other's month or year.
    """
    precisions = pl.col(f"{first}published_precision", f"{second}published_precision")
    is_coarse = pl.any_horizontal(precisions.is_in(["year", "month"])).fill_null(False)
    overlap = (_start(first) < period_end(second)) & (_start(second) < period_end(first))
    days = (_middle(second) - _middle(first)).dt.total_days().cast(pl.Int32)
    return pl.when(~(is_coarse & overlap)).then(days).alias("days")


def published_before(first: str = "parent_", second: str = "child_") -> pl.Expr:
    """Tell whether the dates show that the first document came first. The answer is never null.

    Less than a day settles nothing, since dates often lack their time zone.
    """
    return (lag_days(first, second) > 0).fill_null(False)


def with_table_dates(study: Study, pairs: pl.LazyFrame) -> pl.LazyFrame:
    """Add each side's `PUBLICATION` where a table gives it, as in `parent_published_at`."""
    dated = scan_whole(study, DOCUMENTS).filter(DATED_BY_TABLE)
    for role, snapshot in (("parent", "old"), ("child", "new")):
        dates = dated.select("snapshot", "url", pl.col(PUBLICATION).name.prefix(f"{role}_"))
        keys = [snapshot, f"{role}_url"]
        pairs = pairs.join(dates, left_on=keys, right_on=["snapshot", "url"], how="left")
    return pairs
