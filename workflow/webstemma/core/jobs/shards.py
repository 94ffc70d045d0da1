"""A shard is one of the parts into which a step's work is cut; see `steps`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import polars as pl

from webstemma.core.storage.store import Study, row_count

Item = TypeVar("Item")


@dataclass(frozen=True)
class Shard:
    study: Study
    number: int
    count: int
    folder: Path
    """Where this shard's outputs go."""

    def _range(self, total: int) -> slice:
        """The edges are rounded up, so that the first shard has something if any has."""
        return slice(*(-(-total * edge // self.count) for edge in (self.number, self.number + 1)))

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """Return this shard's items. The shares of all shards, end to end, are all the items."""
        return items[self._range(len(items))]

    def rows(self, rows: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
        """Return this shard's share of rows, which must have the same order in every shard."""
        if self.count > 1:
            own = self._range(row_count(rows.lazy()))
            rows = rows.slice(own.start, own.stop - own.start)
        return rows.lazy().collect()

    @property
    def reader(self) -> Study:
        """The study, which still scans whole tables but streams only this shard's files of them."""
        return replace(self.study, share=self.share)

    def owner(self, key: str | pl.Expr) -> pl.Expr:
        """Return the number of the shard that each key belongs to.

        The seed differs from that of `partitions`, so that one shard's keys still spread evenly.
        """
        return (pl.col(key) if isinstance(key, str) else key).hash(seed=1) % self.count

    def owns(self, key: str | pl.Expr) -> pl.Expr:
        return self.owner(key) == self.number if self.count > 1 else pl.lit(True)
