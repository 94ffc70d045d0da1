"""Map the names of nodes to numbers, which follow the sorted order of the names."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.graph.algorithms.arcs import Ids
from webstemma.graph.schemas import REGIONS

REGION_NAME = pl.col("region").replace_strict(dict(enumerate(REGIONS)), return_dtype=pl.String)


@dataclass(frozen=True)
class Names:
    sorted: pl.Series
    """Distinct strings."""

    @functools.cached_property
    def _index(self) -> tuple[int, NDArray[np.uint64], Ids]:
        """A hash seed without collisions, the names' hashes in order, and the node of each hash.

        A join, or a cast to an Enum, would index all the names again for every block.
        """
        seeds = (s for s in itertools.count() if self.sorted.hash(s).n_unique() == len(self.sorted))
        hashes = self.sorted.hash(seed := next(seeds)).to_numpy()
        order = np.argsort(hashes).astype(np.int32)
        return seed, hashes[order], order

    def numbers(self, names: pl.Series) -> Ids:
        """Return the number of each name, which must be among the known ones."""
        seed, hashes, order = self._index
        return order[np.searchsorted(hashes, names.hash(seed).to_numpy())]


@dataclass(frozen=True)
class Integers:
    sorted: pl.Series
    """Distinct integers."""

    @functools.cached_property
    def _table(self) -> Ids | None:
        """A table from each id to its number, or None if the ids are too sparse for one."""
        ids = self.sorted.to_numpy()
        if ids[0] < 0 or ids[-1] > 6 * len(ids):
            return None
        table = np.empty(int(ids[-1]) + 1, np.int32)
        table[ids] = np.arange(len(ids), dtype=np.int32)
        return table

    def numbers(self, names: pl.Series) -> Ids:
        ids = names.to_numpy()
        if self.sorted[0] == 0 and self.sorted[-1] == len(self.sorted) - 1:
            return ids.astype(np.int32, copy=False)
        if self._table is None:
            return np.searchsorted(self.sorted.to_numpy(), ids).astype(np.int32)
        return self._table.take(ids.astype(np.intp, copy=False))


def dense_ranks(names: pl.Series) -> Ids:
    """Number the distinct names from 0 in sorted order, and return each row's number."""
    return (names.rank("dense") - 1).to_numpy().astype(np.int32)
