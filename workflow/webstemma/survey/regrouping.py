"""Regroup rows that may not fit in memory, and keep the best of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from webstemma.core.arrays.factorize import sum_by
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Spill, Study, row_count

ROW_BYTES = 600
"""The memory that a row of a site, a word and its counts takes while it is grouped and joined."""
_HELD_ROW_BYTES = 200
"""With so much for each row, all rows can wait in memory while one batch is worked on."""
_UNRANKED_ROWS, _BATCH_ROWS = 150_000, 400_000


def regrouped(
    study: Study, rows: pl.LazyFrame | Spill, key: str | pl.Expr
) -> Iterator[pl.DataFrame]:
    """Yield the rows in partitions by `key` that fit in memory.

    A spill without files yields none.
    """
    if isinstance(rows, pl.LazyFrame):
        yield from partitions(study, rows, key, partition_count(study, row_count(rows), ROW_BYTES))
    elif rows.files:
        yield from regrouped(study, rows.scan(), key)


def net(rows: pl.DataFrame, keys: Sequence[str], counts: Sequence[str]) -> pl.DataFrame:
    """Sum counts that may be negative, and leave out the rows in which all of them cancel."""
    return sum_by(rows, keys, counts).filter(pl.any_horizontal(pl.col(counts) != 0))


def by_size(survey: pl.LazyFrame) -> pl.Series:
    """Return all sites, those with the most pages in any one snapshot first."""
    sizes = survey.group_by("site").agg(pl.max("pages"))
    return sizes.sort(-pl.col("pages"), "site").collect()["site"]


def site_batches(
    study: Study, tables: dict[str, pl.LazyFrame]
) -> Iterator[dict[str, pl.LazyFrame]]:
    """Yield the same tables for a few sites at a time.

    A site too large for memory stays on disk.
    """
    counts = pl.concat(
        rows.group_by("site").len().cast({"len": pl.Int64}) for rows in tables.values()
    )
    sizes = counts.group_by("site").sum().collect(engine="streaming")
    large = sizes.filter(pl.col("len") * ROW_BYTES > study.memory // 2)
    for site in large["site"].sort():
        yield {name: rows.filter(site=site) for name, rows in tables.items()}
    if total := int(sizes["len"].sum()) - int(large["len"].sum()):
        count = max(total // _BATCH_ROWS, study.partition_count(total * ROW_BYTES))
        is_small = ~pl.col("site").is_in(large["site"].implode())
        fits = study.partition_count(total * _HELD_ROW_BYTES) == 1
        cut = (
            _cut_in_memory(own.collect(), count) if fits else partitions(study, own, "site", count)
            for own in (rows.filter(is_small) for rows in tables.values())
        )
        for batch in zip(*cut, strict=True):
            if any(map(len, batch)):
                yield {name: rows.lazy() for name, rows in zip(tables, batch, strict=True)}


def _cut_in_memory(rows: pl.DataFrame, count: int) -> Iterator[pl.DataFrame]:
    numbers = rows["site"].hash() % count
    return (rows.filter(numbers == number) for number in range(count))


class Sums:
    """Adds up integer columns by some keys. Its memory grows with the keys, not with the rows."""

    def __init__(self, keys: Sequence[str], *rows: pl.DataFrame) -> None:
        self._keys, self._rows = keys, list(rows)

    def add(self, rows: pl.DataFrame) -> None:
        self._rows.append(rows.with_columns(pl.exclude(self._keys).cast(pl.Int64)))
        if sum(map(len, self._rows)) > 2 * len(self._rows[0]) + _UNRANKED_ROWS:
            self._rows = [self.total()]

    def __bool__(self) -> bool:
        return bool(self._rows)

    def total(self) -> pl.DataFrame:
        rows = pl.concat(self._rows)
        return sum_by(rows, self._keys, rows.drop(self._keys).columns)


@dataclass
class Best:
    """Keeps, of all rows that are added, the `count` of each group that are highest `by` a
    column."""

    by: str
    tie: str
    within: Sequence[str]
    count: int
    _rows: list[pl.DataFrame] = field(default_factory=list)

    def add(self, rows: pl.DataFrame) -> None:
        self._rows.append(rows)
        # Rows are pruned only now and then, since ranking after every partition would be slow.
        if sum(map(len, self._rows)) > 4 * len(self._rows[0]) + _UNRANKED_ROWS:
            self._rows = [self.ranked().drop("rank")]

    def contenders(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Return the rows that are among their group's highest, or tie with one that is."""
        by = pl.col(self.by)
        return rows.filter(by >= by.top_k(self.count).min().over(self.within))

    def ranked(self) -> pl.DataFrame:
        return (
            self.contenders(pl.concat(self._rows))
            .sort(*self.within, -pl.col(self.by), self.tie)
            .with_columns(rank=pl.int_range(1, pl.len() + 1).over(self.within))
            .filter(pl.col("rank") <= self.count)
        )
