"""Streams of arcs between numbered nodes, and loading a part of one for scipy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ids = NDArray[np.int32]
Mask = NDArray[np.bool_]
Pairs = tuple[Ids, Ids]
"""The sources and the targets of some arcs."""

BLOCK = 1 << 19
"""This many arcs are handled in a step: enough to hide Python's overhead, and few enough to
cache."""
COMPILED_FROM = 2 * 10**6
"""Compiled loops are used from this many arcs on. Below it, scipy is done before Numba has
loaded."""


@dataclass(frozen=True)
class ArcFile:
    """Arcs on disk, to be read any number of times."""

    path: Path

    def extend(self, arcs: Iterable[Pairs]) -> Self:
        with self.path.open("ab") as stream:
            for pairs in arcs:
                stream.write(np.stack(pairs, axis=1, dtype=np.int32).data)
        return self

    def __len__(self) -> int:
        return self.path.stat().st_size // 8

    def __iter__(self) -> Iterator[Pairs]:
        for start in range(0, len(self), BLOCK):
            flat = np.fromfile(self.path, np.int32, 2 * BLOCK, offset=8 * start)
            yield flat[0::2].copy(), flat[1::2].copy()


def where(keep: Mask, sources: Ids, targets: Ids) -> Pairs:
    """Return the arcs for which `keep` is true."""
    places = np.flatnonzero(keep)
    return sources.take(places), targets.take(places)


def backwards(arcs: Iterable[Pairs]) -> Iterator[Pairs]:
    return ((targets, sources) for sources, targets in arcs)


def within(arcs: Iterable[Pairs], groups: NDArray[np.integer]) -> Iterator[Pairs]:
    """Yield the arcs whose two ends are in the same group of nodes."""
    return (where(groups.take(s) == groups.take(t), s, t) for s, t in arcs)


def between(arcs: Iterable[Pairs], labels: Ids) -> Iterator[Pairs]:
    """Yield the arcs whose ends have different labels, as arcs between those labels."""
    for sources, targets in arcs:
        sources, targets = labels.take(sources), labels.take(targets)
        yield where(sources != targets, sources, targets)


def distribute(arcs: Iterable[Pairs], groups: NDArray[np.integer], files: list[ArcFile]) -> None:
    """Add each arc to the file of its source's group."""
    for sources, targets in arcs:
        group = groups.take(sources)
        order = np.argsort(group, kind="stable")
        for run in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
            if len(run):
                files[group[run[0]]].extend([(sources[run], targets[run])])


def loads(arcs: Iterable[Pairs], size: int) -> Iterator[Pairs]:
    """Yield the same arcs, `size` at a time. Each load overwrites the one before."""
    load, filled = np.empty((2, max(size, 1)), np.int32), 0
    for sources, targets in arcs:
        while count := min(len(sources), load.shape[1] - filled):
            load[0, filled : filled + count] = sources[:count]
            load[1, filled : filled + count] = targets[:count]
            sources, targets, filled = sources[count:], targets[count:], filled + count
            if filled == size:
                yield load[0], load[1]
                filled = 0
    if filled:
        yield load[0, :filled], load[1, :filled]


def pattern(starts: NDArray[np.integer], neighbours: Ids) -> csr_array:
    """Build a square matrix for `csgraph` without storing the weights, which it never reads."""
    matrix = csr_array((len(starts) - 1,) * 2)
    matrix.indptr, matrix.indices = starts.astype(np.int32, copy=False), neighbours
    matrix.data = np.broadcast_to(1.0, len(neighbours))
    return matrix


def adjacency(nodes: int, sources: Ids, targets: Ids) -> csr_array:
    matrix = csr_array((np.ones(len(sources), bool), (sources, targets)), (nodes, nodes))
    return pattern(matrix.indptr, matrix.indices)


def load_all(nodes: int, arcs: ArcFile) -> csr_array:
    none = np.empty(0, np.int32)
    return adjacency(nodes, *next(loads(arcs, len(arcs)), (none, none)))
