"""A snapshot's records, completed with what the other records of their file show."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from webstemma.core.dates import period_named
from webstemma.core.errors import UserError
from webstemma.core.schemas import WHOLE
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.intake.filters import refiltered
from webstemma.corpus.intake.ledger import UNREADABLE
from webstemma.corpus.schemas import ADDED_EXTENSIONS, RECORDS, SPANS
from webstemma.corpus.settings import EARLIEST, Period, RecordFilters

_PLACE = ["source", "position", "offset"]
_OUTCOME, _DATE = pl.col("outcome"), pl.col("captured_at")
_ESTIMATED = pl.col("date_estimated")


class Records:
    """The records of some parse batches, which can be read a few of their `files` at a time."""

    def __init__(self, study: Study, batches: list[str]) -> None:
        self._study, self._batches = study, batches

    @cached_property
    def files(self) -> list[Path]:
        return self._study.files(RECORDS, *self._batches)

    @cached_property
    def spans(self) -> pl.DataFrame:
        return self._study.scan(SPANS, *self._batches).collect()

    def scan(self, files: Sequence[Path] = ()) -> pl.LazyFrame:
        """Scan the records that reading each archive from its start would give; see
        `Reader.reach`."""
        records = pl.scan_parquet(list(files or self.files), glob=False)
        if not self.spans["span"].max():
            return records
        floors = self.spans.sort("source", "span").select(
            "source", "span", floor=pl.col("reach").cum_max().shift(fill_value=0).over("source")
        )
        return (
            records.join(floors.lazy(), on=["source", "span"])
            .filter(pl.col("position") >= pl.col("floor"))
            .drop("floor")
        )

    @cached_property
    def _facts(self) -> tuple[pl.LazyFrame, pl.LazyFrame]:
        """Each archive's `first` date, and the estimate of records `hidden` in its damaged
        stretches."""
        records, dated = self.scan(), pl.when(_OUTCOME != "not_capture").then(_DATE)
        firsts = records.group_by("source").agg(first=pl.coalesce(dated.min(), _DATE.min()))
        return firsts.collect().lazy(), _hidden(records, self.spans).lazy()

    @cached_property
    def _not_get(self) -> pl.LazyFrame:
        return _answers_to_non_get(self.scan()).lazy().with_columns(not_get=pl.lit("not_get"))

    def answers(self, records: pl.LazyFrame | None = None) -> pl.LazyFrame:
        """Mark the answers to a POST or the like, and clear their `address`, of which they say
        nothing."""
        return (
            (self.scan() if records is None else records)
            .join(self._not_get, on=_PLACE, how="left")
            .with_columns(
                filtered=pl.coalesce("filtered", "not_get"),
                address=pl.when(pl.col("not_get").is_null()).then("address"),
            )
            .drop("not_get")
        )

    def of_snapshot(
        self,
        files: Sequence[Path],
        snapshot: str,
        filters: RecordFilters,
        period: Period | None,
        refilter: bool,
    ) -> pl.LazyFrame:
        """Return the records that a snapshot accounts for, dated where possible, and filtered."""
        records, (firsts, hidden) = self.scan(files), self._facts
        records = (
            self.answers(refiltered(records, filters) if refilter else records)
            .join(hidden, on=["source", "position"], how="left")
            .join(firsts, on="source")
            .with_columns(
                pl.col("hidden").fill_null(0),
                _DATE.fill_null(pl.when(_ESTIMATED.is_null()).then("first")),
                _ESTIMATED.fill_null(False) | _DATE.is_null(),
            )
            .drop("first")
        )
        if period:
            place = _DATE.fill_null(EARLIEST)
            records = records.filter(
                place.is_between(period.answers_from, period.answers_to, "left")
            )
        else:
            records = _dated_by_name(records, snapshot)
        needs_date = pl.lit(bool(period or filters.since or filters.until))
        by_date = (
            pl.when(needs_date & _DATE.is_null())
            .then(pl.lit("undated"))
            .when(~_DATE.is_between(*filters.dates, "left"))
            .then(pl.lit("filtered_date"))
        )
        applies = pl.col("address").is_not_null() & (_OUTCOME != "damaged")
        return records.with_columns(
            filtered=pl.coalesce("filtered", pl.when(applies).then(by_date))
        )


def _hidden(records: pl.LazyFrame, spans: pl.DataFrame) -> pl.DataFrame:
    """Estimate how many more records of average size each unreadable stretch has room for."""
    unreadable, position = _OUTCOME.is_in(UNREADABLE), pl.col("position")
    harmed = records.filter(unreadable).select("source", "position").collect()
    if harmed.is_empty():
        return harmed.with_columns(hidden=position)
    ends = spans.group_by("source").agg(pl.max("reach"))
    stretches = (
        records.join(harmed.lazy(), on="source", how="semi")
        .group_by("source", "position")
        .agg(lost=unreadable.all(), count=pl.len())
        .join(ends.lazy(), on="source")
        .sort("source", "position")
        .with_columns(end=position.shift(-1).over("source").fill_null(pl.col("reach")))
        .filter("lost")
        .select("source", "position", "count", size=(pl.col("end") - position).clip(0))
        .collect()
    )
    readable = row_count(records) - len(harmed)
    rest = int(ends["reach"].sum()) - int(stretches["size"].sum())
    room = pl.col("size") * (readable / rest if rest > 0 else 0) / pl.col("count")
    return stretches.select("source", "position", hidden=(room.cast(pl.Int64) - 1).clip(0))


def _answers_to_non_get(records: pl.LazyFrame) -> pl.DataFrame:
    """Locate the answers to requests other than GET.

    A request names its answer by Concurrent-To, or else comes before it and has the same date.
    """
    asked = (
        records.filter(pl.col("record_type") == "request", pl.col("refers_to_url").is_not_null())
        .select(*_PLACE, _DATE, url="refers_to_url", record_id="refers_to")
        .collect()
    )
    if asked.is_empty():
        return asked.select(_PLACE)
    answers = (
        records.filter(pl.col("address").is_not_null(), _OUTCOME != "damaged")
        .select(asked.columns)
        .join(asked.lazy(), on=["source", "url"], how="semi")
        .collect()
    )
    named = answers.join(asked, on=["source", "url", "record_id"], how="semi")
    turns = pl.concat(
        [
            asked.filter(pl.col("record_id").is_null()).with_columns(asks=True),
            answers.with_columns(asks=False),
        ]
    )
    following = turns.sort(_PLACE).filter(
        ~pl.col("asks") & pl.col("asks").shift().over("source", "url", "captured_at")
    )
    return pl.concat([named.select(_PLACE), following.select(_PLACE)]).unique()


def within_period(captures: pl.DataFrame, period: Period) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Filter out the captures outside a period, and count the `pages` left out in each `month`."""
    outside = (
        ~_DATE.is_between(period.start, period.end, "left")
        & pl.col("address").is_not_null()
        & pl.col("filtered").is_null()
        & (_OUTCOME != "damaged")
    )
    missed = captures.filter(outside, _OUTCOME == "page")
    filtered = pl.when(outside).then(pl.lit("filtered_date")).otherwise("filtered")
    months = missed.group_by(month=_DATE.dt.strftime("%Y-%m")).len("pages")
    return captures.with_columns(filtered=filtered), months


def without_added_extensions(study: Study, records: pl.DataFrame) -> pl.DataFrame:
    """Correct the URLs of the records that `corpus.added_extensions` has listed."""
    is_added = pl.col("source").is_in(
        study.scan(ADDED_EXTENSIONS, WHOLE).collect()["source"].implode()
    )
    return records.with_columns(
        pl.when(is_added).then(column.str.strip_suffix(".html")).otherwise(column)
        for column in (pl.col("url"), pl.col("address"))
    )


def check_none_missed(missed: pl.DataFrame) -> None:
    if len(missed):
        raise UserError(
            f"the pile also has {missed['pages'].sum():,} pages from "
            f"{', '.join(missed['month'].unique().sort())}, "
            "which the sample of its dates missed. List the snapshots that you want under "
            "pile.periods, as in 'periods: [2019, 2020]'"
        )


def _dated_by_name(records: pl.LazyFrame, snapshot: str) -> pl.LazyFrame:
    """Give undated rows the start of the period that their snapshot is named after, if it is."""
    period = period_named(snapshot)
    return records.with_columns(_DATE.fill_null(pl.lit(period[0]))) if period else records
