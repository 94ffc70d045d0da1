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

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Keys, as_keys
from webstemma.core.arrays.kernels import kernel
from webstemma.core.storage.store import Study

_CACHED_ROWS, _FEWEST_FOR_CACHE, _MOST_FOR_CACHE = 100_000, 8, 512


class _Run(NamedTuple):
    """One frame in the file, with its rows in the order of their partitions."""

    is_bare: bool
    """Columns of whole numbers follow each other as they are. Others are Arrow's batches."""
    edges: Integers
    """For each such column, or else in one row: where in the file each partition starts."""


def partition_count(study: Study, rows: int, row_bytes: int = 100) -> int:
    """Partitions that fit in the processor's cache are quicker. `memory` may ask for more."""
    for_cache = min(rows // _CACHED_ROWS, _MOST_FOR_CACHE)
    pays = for_cache >= _FEWEST_FOR_CACHE
    return max(for_cache * pays, study.partition_count(rows * row_bytes))


def partitions(
    study: Study, rows: pl.LazyFrame | Iterable[pl.DataFrame], key: str | pl.Expr, count: int
) -> Iterator[pl.DataFrame]:
    """`count` frames, or none if no frame is given. Rows keep their one schema and their order.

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
            (_read_bare if is_bare else _read_batches, np.stack([run.edges for run in alike]))
            for is_bare, alike in itertools.groupby(runs, lambda run: run.is_bare)
        ]
        for number in range(count if runs else 0):
            spans = slice(number, number + 2)
            yield pl.concat(read(file, edges[..., spans], empty) for read, edges in stacked)


def sorted_partitions(
    study: Study, rows: pl.LazyFrame, key: str, stop: int, count: int
) -> Iterator[pl.DataFrame]:
    """End to end, they are the rows in the order of a whole number that stays below `stop`."""
    place = pl.col(key).cast(pl.Int64) * count // max(stop, 1)
    for own in partitions(study, rows, place, count):
        yield own.sort(key, maintain_order=True)


@kernel
def _order(keys: Keys, count: int) -> tuple[Integers, Integers]:
    """The rows, sorted by counting, and the bounds of each partition's."""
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
            values = column.to_numpy().take(order, mode="clip")  # which checks no bounds
            edges.append(file.tell() + bounds * values.itemsize)
            file.write(values.data)
        return _Run(True, np.array(edges))
    batches = _arrow(frame[order].rechunk()).to_batches()
    blocks = [batches[0][a:b].serialize() if a < b else b"" for a, b in itertools.pairwise(bounds)]
    run = _Run(False, file.tell() + bounds_of(np.array([*map(len, blocks)]))[None])
    file.writelines(blocks)
    return run


def _read_bare(file: BinaryIO, spans: Integers, empty: pl.DataFrame) -> pl.DataFrame:
    """`spans` has a start and an end for each run and column."""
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
    """Without string views or dictionaries, since a slice of those drags the whole along."""
    plain = frame.cast({cs.enum() | cs.categorical(): pl.String})
    return plain.to_arrow(compat_level=pl.CompatLevel.oldest())
