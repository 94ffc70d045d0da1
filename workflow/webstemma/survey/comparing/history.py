"""Replay stored changes, to get the count of each of a site's items in each snapshot.

An item, such as a word, is looked up once for the whole series. A snapshot then costs a few passes
over an array of counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Factorization, Numbers, factorize_strings, pair_keys
from webstemma.core.storage.store import Study
from webstemma.survey.schemas import TURNOVER


@dataclass(frozen=True)
class Timeline:
    """The study's snapshots. A snapshot's `time` is its place among them."""

    snapshots: list[str]
    is_fresh: list[bool]
    """Whether each snapshot has whole counts, and not changes to those of the one before."""

    @classmethod
    def read(cls, study: Study, snapshots: list[str]) -> Self:
        earlier = study.scan(TURNOVER, *snapshots).collect()["earlier"]
        return cls(snapshots, (earlier.list.len() == 0).to_list())

    def of_whole_counts(self) -> Self:
        """Return the timeline of a table that has whole counts in every snapshot."""
        return type(self)(self.snapshots, [True] * len(self.snapshots))

    @property
    def time(self) -> pl.Expr:
        return pl.col("snapshot").cast(pl.Enum(self.snapshots)).to_physical().alias("time")

    @cached_property
    def spans(self) -> Integers:
        """In how many snapshots a row counts, by the time of its own."""
        times, ends = np.arange(len(self.is_fresh)), np.flatnonzero([*self.is_fresh, True])
        return ends[np.searchsorted(ends, times, "right")] - times

    def replay(self, rows: pl.DataFrame, numbers: Numbers, size: int) -> Iterator[Integers]:
        """Yield an array for each time, in which each row's `count` has gone to its number.

        The array is reused.
        """
        times, changes = rows["time"].to_numpy(), rows["count"].cast(pl.Int64).to_numpy()
        order = np.argsort(times, kind="stable")
        ends = np.bincount(times, minlength=len(self.snapshots)).cumsum()
        counts = np.zeros(size, np.int64)
        for is_fresh, own in zip(self.is_fresh, np.split(order, ends[:-1]), strict=True):
            if is_fresh:
                counts[:] = 0
            np.add.at(counts, numbers[own].astype(np.intp), changes[own])
            yield counts


class Samples:
    """A sample is one site in one snapshot. Its number is its row in the `survey` that is given."""

    def __init__(self, survey: pl.DataFrame, timeline: Timeline) -> None:
        self.timeline, self.sites = timeline, factorize_strings(survey["site"])
        self.names = survey.select("site", "snapshot", timeline.time).with_row_index("sample")
        earlier = pl.col("sample", "snapshot").shift().over("site")
        self.steps = (
            self.names.sort("time", maintain_order=True)
            .select("site", earlier.name.prefix("old_"), new="snapshot", step="sample")
            .rename({"old_snapshot": "old"})
            .drop_nulls()
        )
        """Each `step` leads to the sample of that number from the site's last one before it."""
        self.before = np.full(len(survey), -1)
        self.before[self.steps["step"].to_numpy()] = self.steps["old_sample"].to_numpy()
        self._times = self.names["time"].to_numpy()

    def at(self, time: int, only_steps: bool = False) -> Integers:
        """Return the number of each site's sample at a time, or -1 where there is none."""
        own = np.flatnonzero((self._times == time) & ((self.before >= 0) | (not only_steps)))
        samples = np.full(len(self.sites), -1)
        samples[self.sites.numbers[own]] = own
        return samples

    def totals(self, rows: pl.LazyFrame) -> Integers:
        """Return the sum of all counts in each sample."""
        sums = rows.group_by("site", "snapshot").agg(pl.col("count").cast(pl.Int64).sum())
        totals = np.zeros(len(self.names), np.int64)
        for found in History(sums.collect(engine="streaming"), "site", self).counts():
            totals[found["sample"].to_numpy()] = found["count"].to_numpy()
        return totals


class History:
    """The counts of one kind of item, from rows with a `site`, `snapshot`, item and `count`."""

    def __init__(self, rows: pl.DataFrame, item: str, samples: Samples) -> None:
        sites = samples.sites.find(rows["site"].hash())
        distinct = Factorization(pair_keys(sites, rows[item].hash()))
        self.items = rows.select(item)[distinct.firsts]
        """A row for each item of each site. The column `item` of other frames is a row of this."""
        self._samples, self._numbers = samples, distinct.numbers
        self._sites = sites[distinct.firsts].astype(np.intp)
        self._rows = rows.select(samples.timeline.time, "count")

    def _replay(self) -> Iterator[tuple[int, Integers]]:
        return enumerate(self._samples.timeline.replay(self._rows, self._numbers, len(self.items)))

    def counts(self) -> Iterator[pl.DataFrame]:
        """Yield a frame for each time, with each `item` of each `sample`, and its `count`."""
        for time, counts in self._replay():
            items = np.flatnonzero(counts != 0)
            samples = self._samples.at(time)[self._sites[items]]
            found = pl.DataFrame({"item": items, "sample": samples, "count": counts[items]})
            yield found.filter(samples >= 0) if (samples < 0).any() else found

    def steps(self) -> Iterator[pl.DataFrame]:
        """Yield a frame for each time, with each `item` that either side of a step has.

        It has an `old_count` and a `new_count`, and `sample` is the step's new side.
        """
        last = np.zeros(len(self.items), np.int64)
        for time, counts in self._replay():
            samples = self._samples.at(time, only_steps=True)[self._sites]
            items = np.flatnonzero((samples >= 0) & (counts + last > 0))
            sides = {"old_count": last[items], "new_count": counts[items]}
            yield pl.DataFrame({"item": items, "sample": samples[items], **sides})
            np.copyto(last, counts, where=(self._samples.at(time) >= 0)[self._sites])
