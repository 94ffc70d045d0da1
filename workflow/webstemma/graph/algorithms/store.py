"""A simple directed graph, sorted by target, whose arcs are in memory only if they fit."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from webstemma.graph.algorithms.arcs import BLOCK, Ids, Pairs
from webstemma.graph.algorithms.budget import MemoryBudget, threads

Keys = NDArray[np.int64]
"""Arcs as `target << 32 | source`, so that one sort groups them and shows the repeats."""


@dataclass(frozen=True)
class Graph:
    starts: NDArray[np.int64]
    """The arcs into node i are those from `starts[i]` up to `starts[i + 1]`."""
    sources: Ids | Path

    @property
    def nodes(self) -> int:
        return len(self.starts) - 1

    def __len__(self) -> int:
        return int(self.starts[-1])

    def blocks(self) -> list[tuple[int, int]]:
        """Return ranges of targets of about equal work, which depend on neither memory nor
        cores."""
        by_arcs = np.searchsorted(self.starts, np.arange(BLOCK, len(self), BLOCK))
        cuts = {*by_arcs.tolist(), *range(0, self.nodes, BLOCK), self.nodes}
        return list(itertools.pairwise(sorted(cuts)))

    def into(self, first: int, end: int) -> Ids:
        """Return the sources of the arcs into a range of nodes."""
        start, stop = int(self.starts[first]), int(self.starts[end])
        # The file is read, not mapped, since mapped pages count towards a job's memory.
        if isinstance(self.sources, Path):
            return np.fromfile(self.sources, np.int32, stop - start, offset=4 * start)
        return self.sources[start:stop]

    def __iter__(self) -> Iterator[Pairs]:
        for first, end in self.blocks():
            counts = np.diff(self.starts[first : end + 1])
            yield self.into(first, end), np.arange(first, end, dtype=np.int32).repeat(counts)

    def in_degrees(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def out_degrees(self) -> Ids:
        degrees = np.zeros(self.nodes, np.int32)
        for block in self.blocks():
            np.add.at(degrees, self.into(*block), np.int32(1))
        return degrees

    def save(self, folder: Path) -> None:
        np.save(folder / "starts.npy", self.starts)
        if isinstance(self.sources, Path):
            (folder / "sources").hardlink_to(self.sources)
        else:
            self.sources.tofile(folder / "sources")

    def within(self, budget: MemoryBudget) -> "Graph":
        """Return the same graph, with its arcs in memory if they fit."""
        return Graph(self.starts, self.into(0, self.nodes)) if len(self) <= budget.arcs else self

    @classmethod
    def open(cls, folder: Path) -> "Graph":
        return cls(np.load(folder / "starts.npy"), folder / "sources")


def build(nodes: int, arcs: Iterable[Pairs], count: int, budget: MemoryBudget) -> Graph:
    """Build a graph from arcs in any order, without their self-loops and repeats.

    `count` is an upper bound on their number. If that many fit the budget, they stay in memory.
    Otherwise they go to disk, and the bound is not relied on.
    """
    starts = np.zeros(nodes + 1, np.int64)
    runs = _sorted_runs(arcs, max(1, min(count, budget.arcs)))
    sources: Ids | Path
    if count <= budget.arcs:
        sources, filled = np.empty(count, np.int32), 0
        for block in _without_loops_and_repeats(runs, starts[1:]):
            sources[filled : filled + len(block)] = block
            filled += len(block)
        sources = sources[:filled]
    else:
        with (sources := budget.file()).open("wb") as stream:
            for block in _without_loops_and_repeats(_merged(runs, budget), starts[1:]):
                stream.write(block.data)
    return Graph(np.cumsum(starts, out=starts), sources)


def _sort(keys: Keys) -> Keys:
    if threads() == 1 or len(keys) < BLOCK:
        keys.sort()
    else:
        keys.partition(middle := len(keys) // 2)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(np.ndarray.sort, (keys[:middle], keys[middle:])))
    return keys


def _sorted_runs(arcs: Iterable[Pairs], size: int) -> Iterator[Keys]:
    """Yield the arcs as sorted runs of at most `size` keys. Each run overwrites the one before."""
    keys, filled = np.empty(size, np.int64), 0
    for sources, targets in arcs:
        while count := min(len(sources), size - filled, BLOCK):
            block = keys[filled : filled + count]
            np.left_shift(targets[:count], 32, out=block, dtype=np.int64)
            block |= sources[:count]
            sources, targets, filled = sources[count:], targets[count:], filled + count
            if filled == size:
                yield _sort(keys)
                filled = 0
    if filled:
        yield _sort(keys[:filled])


def _merged(runs: Iterable[Keys], budget: MemoryBudget) -> Iterator[Keys]:
    """Sort externally: spill the runs, then gather one range of keys at a time from them all."""
    step = max(1, budget.arcs // 4096)
    spilled, samples = [], []
    for run in runs:
        distinct = run[np.r_[True, run[1:] != run[:-1]]]
        distinct.tofile(file := budget.file())
        spilled.append(file)
        samples.append(distinct[::step].copy())
        del run, distinct
    if not spilled:
        return
    bounds = np.r_[np.sort(np.concatenate(samples))[:: budget.arcs // step], np.iinfo(np.int64).max]
    cuts = np.array([np.searchsorted(np.memmap(f, np.int64, "r"), bounds) for f in spilled])
    keys = np.empty(np.diff(cuts).sum(axis=0).max(), np.int64)
    for starts, stops in itertools.pairwise(cuts.T):
        filled = 0
        for file, start, count in zip(spilled, starts, stops - starts, strict=True):
            keys[filled : filled + count] = np.fromfile(file, np.int64, count, offset=8 * start)
            filled += count
        yield _sort(keys[:filled])
    for file in spilled:
        file.unlink()


def _without_loops_and_repeats(
    runs: Iterable[Keys], in_degrees: NDArray[np.int64]
) -> Iterator[Ids]:
    """Yield the sources of sorted arcs, less self-loops and repeats.

    Count them into `in_degrees`.
    """
    previous = -1
    for run in runs:
        for start in range(0, len(run), BLOCK):
            keys = run[start : start + BLOCK]
            sources, targets = keys.astype(np.int32), keys >> 32
            keep = sources != targets
            keep[0] &= keys[0] != previous
            keep[1:] &= keys[1:] != keys[:-1]
            previous, first = keys[-1], targets[0]
            targets -= first
            counts = np.bincount(targets)
            np.subtract.at(counts, targets[np.flatnonzero(~keep)], 1)
            in_degrees[first : first + len(counts)] += counts
            yield sources[keep]
