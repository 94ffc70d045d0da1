"""The periods that the shares are given for: between crawls, or of publication."""

import itertools
from dataclasses import dataclass

import polars as pl

from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.provenance.schemas import WHOLE_COLLECTION
from webstemma.provenance.settings import PeriodUnit

POOLED, UNDATED = "comparable periods", "undated"

_UNITS: dict[PeriodUnit, tuple[str, int, list[str]]] = {
    "day": ("%Y-%m-%d", 31, ["time", "day"]),
    "month": ("%Y-%m", 2 * 366, ["time", "day", "month"]),
    "year": ("%Y", 40 * 366, ["time", "day", "month", "year"]),
}
"""Each unit's spelling, the most days that are cut into it, and the precisions that suffice."""


@dataclass(frozen=True)
class Period:
    name: str
    keys: list[str]
    """What it covers: the snapshots that end it, or else periods of publication."""
    comparable: bool


def first_period(snapshots: list[str]) -> Period:
    return Period(f"up to {snapshots[0]}", snapshots[:1], False)


def crawl_periods(snapshots: list[str], coverage: pl.DataFrame) -> list[Period]:
    """The first crawl, and then each pair of adjacent ones."""
    enough = set(coverage.filter("enough")["old", "new"].rows())
    later = [
        Period(f"{old} to {new}", [new], (old, new) in enough)
        for old, new in itertools.pairwise(snapshots)
    ]
    return [first_period(snapshots), *later]


def pooled(each: list[Period], is_collection: bool = False) -> Period:
    """Crawls that overlap too little would count as added whatever one of them missed."""
    keys = [period.keys[0] for period in each if period.comparable]
    return Period(WHOLE_COLLECTION if is_collection else POOLED, keys, True)


def fitting_unit(documents: pl.LazyFrame) -> PeriodUnit:
    """Return the shortest unit that gives few periods and that most dates are precise to."""
    at, precision = pl.col("published_at"), pl.col("published_precision")
    fits = {
        unit: ((at.max() - at.min()).dt.total_days() <= days)
        & (precision.is_in(enough).mean() > 0.5)
        for unit, (_, days, enough) in _UNITS.items()
    }
    found = documents.filter(DATED_BY_TABLE).select(**fits).collect()
    return next((unit for unit in _UNITS if found[unit].item()), "decade")


def period_of_publication(unit: PeriodUnit) -> pl.Expr:
    """Name a document's period. One whose date is less precise than the unit is `UNDATED`."""
    spelling, _, enough = _UNITS.get(unit, _UNITS["year"])
    name = pl.col("published_at").dt.strftime(spelling)
    name = name.str.head(3) + "0s" if unit == "decade" else name
    is_known = pl.col("published_precision").is_in(enough)
    return pl.when(is_known).then(name).otherwise(pl.lit(UNDATED))
