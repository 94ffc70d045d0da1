"""Periods of time. A time point is the period that it names: `2010` is that year."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import polars as pl

from webstemma.core.dates import FOREVER, date_bounds
from webstemma.core.errors import UserError
from webstemma.core.schemas import TIME

DAWN = datetime(1, 1, 1, tzinfo=UTC)


def _literal(at: datetime) -> pl.Expr:
    """Build a time literal without `pl.lit(at)`, which would start Polars' threads during
    import."""
    microseconds = (at - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)
    return pl.lit(microseconds, pl.Int64).cast(TIME)


@dataclass(frozen=True)
class Period:
    """The time from `start` up to, but not including, `end`."""

    start: datetime = DAWN
    end: datetime = FOREVER

    def __and__(self, other: "Period") -> "Period":
        start = max(self.start, other.start)
        return Period(start, max(start, min(self.end, other.end)))

    @property
    def edges(self) -> tuple[pl.Expr, pl.Expr]:
        return _literal(self.start), _literal(self.end)


ALWAYS = Period()

When = Period | str | int | date
"""As in `2010`, `"2010-08"`, `"2010-08-19T12:30"`, `"2010..2012"` (with 2012) or `"2010.."`."""


def period(when: When | None) -> Period:
    if when is None or isinstance(when, Period):
        return when or ALWAYS
    text = when.isoformat() if isinstance(when, date) else str(when)
    first, dots, last = (part.strip() for part in text.partition(".."))
    if not dots:
        return _point(first)
    start, end = _point(first).start if first else DAWN, _point(last).end if last else FOREVER
    if end <= start:
        raise UserError(f"the period {text} ends before it starts. Did you mean {last}..{first}?")
    return Period(start, end)


def _point(text: str) -> Period:
    try:
        return Period(*date_bounds(text))
    except ValueError as error:
        raise UserError(f"{error}. For a period, write 2010..2012") from None
