"""Hash partitioning: regroup rows on disk, so that each group of keys can be worked on alone."""

import itertools
import os
import tempfile
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl
import polars.selectors as cs
import pyarrow as pa
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Keys, as_keys
from webstemma.core.arrays.kernels import kernel
from webstemma.core.storage.store import Study

_CACHED_ROWS, _FEWEST_FOR_CACHE, _MOST_FOR_CACHE = 100_000, 8, 512
_SORTED_STRING_BYTES, _SAMPLED_STRINGS = 400, 10_000


class _Run(NamedTuple):
    """One frame as it lies in the temporary file, with its rows sorted by partition."""

    is_bare: bool
    """Whether it is stored as raw integer columns, one after another, and not as Arrow batches."""
    edges: Integers
    """The file offset at which each partition starts: a row for each raw column, or else one
    row."""


def partition_count(study: Study, rows: int, row_bytes: int = 100) -> int:
    """Choose enough partitions for each to fit `memory` and, where that pays, the processor's
    cache."""
    for_cache = min(rows // _CACHED_ROWS, _MOST_FOR_CACHE)
    pays = for_cache >= _FEWEST_FOR_CACHE
    return max(for_cache * pays, study.partition_count(rows * row_bytes))


def partitions(
    study: Study, rows: pl.LazyFrame | Iterable[pl.DataFrame], key: str | pl.Expr, count: int
) -> Iterator[pl.DataFrame]:
    """Yield `count` frames, or none if no frame is given. Rows keep their schema and their order.

    A row goes to partition `key % count`, where a key that is not a whole number is hashed first.
    So equal keys of two tables meet in partitions of the same number.
    """
    if isinstance(rows, pl.LazyFrame):
        if count == 1:
            yield rows.collect()
            return
        rows = itertools.chain([rows.clear().collect()], rows.collect_batches())
    with study.scratch() as folder, tempfile.TemporaryFile(dir=folder) as file:
        runs, empty = list[_Run](), pl.DataFrame()
        for frame in rows:
            empty = frame.clear() if len(frame) or not runs else empty
            runs.append(_write(file, frame, key, count))
        file.flush()
        runs = [run for run in runs if run.edges[0, -1] > run.edges[0, 0]] or runs[:1]
        stacked = [
            (
                _read_raw_columns if is_bare else _read_batches,
                np.stack([run.edges for run in alike]),
            )
            for is_bare, alike in itertools.groupby(runs, lambda run: run.is_bare)
        ]
        for number in range(count if runs else 0):
            spans = slice(number, number + 2)
            yield pl.concat(read(file, edges[..., spans], empty) for read, edges in stacked)


def sorted_partitions(
    study: Study, rows: pl.LazyFrame, key: str, stop: int, count: int
) -> Iterator[pl.DataFrame]:
    """Yield frames that together hold the rows sorted by `key`, an integer column below `stop`."""
    place = pl.col(key).cast(pl.Int64) * count // max(stop, 1)
    for own in partitions(study, rows, place, count):
        yield own.sort(key, maintain_order=True)


def string_ranks(study: Study, rows: pl.LazyFrame, key: str, total: int) -> NDArray[np.uint32]:
    """Return the rank of each of the `total` rows by a short string. Ties keep their order.

    One range of strings is sorted at a time, with the edges of the ranges taken from a sample.
    """
    rows = rows.select(key).with_row_index("row")
    edges, count = pl.Series(dtype=pl.String), study.partition_count(total * _SORTED_STRING_BYTES)
    if count > 1:
        sample = rows.filter(pl.col("row") % (total // _SAMPLED_STRINGS + 1) == 0)
        spread = sample.collect(engine="streaming")[key].sort()
        edges = spread.gather_every(step := len(spread) // count + 1, step)
    ranks, done = np.empty(total, np.uint32), 0
    for own in partitions(study, rows, pl.lit(edges).search_sorted(pl.col(key)), count):
        ranks[own.sort(key, "row")["row"].to_numpy()] = np.arange(done, done + len(own))
        done += len(own)
    return ranks


@kernel
def _order(keys: Keys, count: int) -> tuple[Integers, Integers]:
    """Counting-sort the rows by partition. Return their order and the bounds of the partitions."""
    numbers, bounds = np.empty(len(keys), np.uint32), np.zeros(count + 2, np.int64)
    for row in range(len(keys)):
        numbers[row] = keys[row] % np.uint64(count)
        bounds[numbers[row] + 2] += 1
    for number in range(count):
        bounds[number + 2] += bounds[number + 1]
    order = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        order[np.uintp(bounds[numbers[row] + 1])] = row
        bounds[numbers[row] + 1] += 1
    return order, bounds[:-1]


def _write(file: BinaryIO, frame: pl.DataFrame, key: str | pl.Expr, count: int) -> _Run:
    keys = frame.select(key).to_series()
    order, bounds = _order(
        as_keys(keys.fill_null(0) if keys.dtype.is_integer() else keys.hash()), count
    )
    if all(column.dtype.is_integer() and not column.has_nulls() for column in frame):
        edges = []
        for column in frame:
            # With "clip", NumPy skips its bounds checks.
            values = column.to_numpy().take(order, mode="clip")
            edges.append(file.tell() + bounds * values.itemsize)
            file.write(values.data)
        return _Run(True, np.array(edges))
    batches = _arrow(frame[order].rechunk()).to_batches()
    blocks = [batches[0][a:b].serialize() if a < b else b"" for a, b in itertools.pairwise(bounds)]
    run = _Run(False, file.tell() + bounds_of(np.array([*map(len, blocks)]))[None])
    file.writelines(blocks)
    return run


def _read_raw_columns(file: BinaryIO, spans: Integers, empty: pl.DataFrame) -> pl.DataFrame:
    """Read one partition of raw columns. `spans` has a start and an end for each run and column."""
    if not (spans[..., 1] > spans[..., 0]).any():
        return empty
    columns = {}
    for column, own in zip(empty, spans.swapaxes(0, 1), strict=True):
        data, done = np.empty(np.diff(own).sum(), np.uint8), 0
        for start, end in own.tolist():
            done += os.preadv(file.fileno(), [data.data[done : done + end - start]], start)
        columns[column.name] = data.view(column.to_numpy().dtype)
    return pl.DataFrame(columns)


def _read_batches(file: BinaryIO, spans: Integers, empty: pl.DataFrame) -> pl.DataFrame:
    schema = _arrow(empty).schema
    blocks = (os.pread(file.fileno(), b - a, a) for a, b in spans[:, 0].tolist() if a < b)
    if not (batches := [pa.ipc.read_record_batch(block, schema) for block in blocks]):
        return empty
    return pl.DataFrame(pa.Table.from_batches(batches, schema).combine_chunks()).cast(empty.schema)


def _arrow(frame: pl.DataFrame) -> pa.Table:
    """Convert to Arrow without string views or dictionaries, whose slices serialize all their
    data."""
    plain = frame.cast({cs.enum() | cs.categorical(): pl.String})
    return plain.to_arrow(compat_level=pl.CompatLevel.oldest())
