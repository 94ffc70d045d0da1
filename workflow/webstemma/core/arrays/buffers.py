"""Convert between Polars columns and the flat arrays that compiled loops work on."""

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]


def utf8(texts: pl.Series | pa.Array) -> tuple[Bytes, Integers]:
    """Return the bytes of all texts and their bounds: text i is `data[bounds[i] : bounds[i +
    1]]`."""
    array = texts.fill_null("").rechunk().to_arrow() if isinstance(texts, pl.Series) else texts
    _, offsets, data = (array := array.cast(pa.large_string())).buffers()
    bounds = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1]
    return np.frombuffer(data or b"", np.uint8), bounds


def strings(data: Bytes, bounds: Integers) -> pa.Array:
    """Turn bytes and bounds, as `utf8` returns them, back into an array of strings."""
    bounds = np.ascontiguousarray(bounds if len(bounds) else [0], np.int64)
    return pa.LargeStringArray.from_buffers(len(bounds) - 1, *map(pa.py_buffer, (bounds, data)))


def stretches(data: Bytes, edges: Integers) -> pa.Array:
    """Cut strings out of `data`. `edges` lists start, end, start, end, ... and never decreases."""
    with_gaps = strings(data, edges.ravel())
    return with_gaps.take(_arrow(np.arange(0, len(with_gaps), 2)))


def lists(counts: Integers, values: pa.Array | pl.Series | NDArray[np.generic]) -> pl.Series:
    """Cut `values` into consecutive lists of the given lengths."""
    return pl.Series(pa.LargeListArray.from_arrays(_arrow(bounds_of(counts)), _arrow(values)))


def bounds_of(counts: NDArray[np.integer]) -> Integers:
    """Return where each of consecutive groups of these sizes starts, and where the last ends."""
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def ranges(starts: Integers, counts: Integers) -> Integers:
    """Return `range(start, start + count)` for each start and count, joined into one array."""
    return np.repeat(starts - bounds_of(counts)[:-1], counts) + np.arange(counts.sum())


def _arrow(values: pa.Array | pl.Series | NDArray[np.generic]) -> pa.Array:
    """Convert through Polars, because pyarrow would spend a fifth of a second importing pandas."""
    return pl.Series(values).rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
