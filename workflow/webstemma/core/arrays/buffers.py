"""Between Polars columns and the flat arrays that compiled loops work on, without Python loops."""

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]


def utf8(texts: pl.Series | pa.Array) -> tuple[Bytes, Integers]:
    """The bytes of all texts, and their bounds: text i is data[bounds[i] : bounds[i + 1]]."""
    array = texts.fill_null("").rechunk().to_arrow() if isinstance(texts, pl.Series) else texts
    _, offsets, data = (array := array.cast(pa.large_string())).buffers()
    bounds = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1]
    return np.frombuffer(data or b"", np.uint8), bounds


def strings(data: Bytes, bounds: Integers) -> pa.Array:
    """The inverse of `utf8`."""
    bounds = np.ascontiguousarray(bounds if len(bounds) else [0], np.int64)
    return pa.LargeStringArray.from_buffers(len(bounds) - 1, *map(pa.py_buffer, (bounds, data)))


def stretches(data: Bytes, edges: Integers) -> pa.Array:
    """The strings at start, end, start, end, ..., which must not go backwards."""
    with_gaps = strings(data, edges.ravel())
    return with_gaps.take(_arrow(np.arange(0, len(with_gaps), 2)))


def lists(counts: Integers, values: pa.Array | pl.Series | NDArray[np.generic]) -> pl.Series:
    """Values cut into lists of the given lengths."""
    return pl.Series(pa.LargeListArray.from_arrays(_arrow(bounds_of(counts)), _arrow(values)))


def bounds_of(counts: NDArray[np.integer]) -> Integers:
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def ranges(starts: Integers, counts: Integers) -> Integers:
    """So many numbers from each start on, end to end."""
    return np.repeat(starts - bounds_of(counts)[:-1], counts) + np.arange(counts.sum())


def _arrow(values: pa.Array | pl.Series | NDArray[np.generic]) -> pa.Array:
    """By way of Polars, since pyarrow would first spend a fifth of a second importing pandas."""
    return pl.Series(values).rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
