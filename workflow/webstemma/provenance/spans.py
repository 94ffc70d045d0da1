"""Stretches of numbered documents, as rows of `number`, `start` and `end`."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Column


def place(number: Column, position: Column) -> Integers:
    """One number that sorts by document, and then by the position within it."""
    places: Integers = np.asarray(number, np.int64) << 32 | np.asarray(position, np.int64)
    return places


class Spans:
    def __init__(self, spans: pl.DataFrame) -> None:
        """They may overlap, and come in any order."""
        starts, ends = (place(spans["number"], spans[edge]) for edge in ("start", "end"))
        order = np.argsort(starts)
        self._starts, self._reach = starts[order], np.maximum.accumulate(np.append(0, ends[order]))

    def cover(self, places: Integers, length: int = 1) -> NDArray[np.bool_]:
        """Whether one span has each place, and so many in all from there on."""
        return self._reach[np.searchsorted(self._starts, places, side="right")] >= places + length
