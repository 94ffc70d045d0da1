"""Find the nodes that some others lead to, with only one load of arcs in memory at a time."""

import os
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from webstemma.graph.algorithms.arcs import ArcFile, Mask, Pairs, adjacency, backwards, loads, where
from webstemma.graph.algorithms.budget import MemoryBudget
from webstemma.graph.algorithms.store import build

Direction = Literal["forward", "backward", "both"]

MOST_PASSES = 8
"""After this many passes `_walk` takes over, since a deep graph may gain only a few nodes a
pass."""


def _directed(arcs: ArcFile, direction: Direction) -> Iterator[Pairs]:
    if direction != "backward":
        yield from arcs
    if direction != "forward":
        yield from backwards(arcs)


def _open(arcs: Iterable[Pairs], reached: Mask) -> Iterator[Pairs]:
    """Follow each arc from a reached node, and pass on those that may still matter."""
    for sources, targets in arcs:
        sources, targets = where(~reached.take(targets), sources, targets)
        reached[targets[reached.take(sources)]] = True
        yield where(~reached.take(targets), sources, targets)


def _search(load: Pairs, reached: Mask) -> None:
    """Mark all that paths within the load reach. One extra node stands for all reached ones."""
    sources, targets = load
    start, begins = len(reached), reached[sources]
    if begins.any():
        sources[begins] = start
        matrix = adjacency(start + 1, sources, targets)
        reached[breadth_first_order(matrix, start, return_predecessors=False)[1:]] = True


def _walk(arcs: Iterable[Pairs], reached: Mask, budget: MemoryBudget) -> None:
    """Sort the arcs on disk, and read each node's once it is reached, which suits any depth."""
    graph = build(len(reached), backwards(arcs), budget.arcs + 1, budget)
    assert isinstance(graph.sources, Path)
    has_arcs = graph.starts[1:] > graph.starts[:-1]
    waiting = array("i", np.flatnonzero(reached & has_arcs).astype(np.int32).tobytes())
    starts, seen = graph.starts.data, reached.view(np.uint8).data
    with graph.sources.open("rb") as stream:
        while waiting:
            start, stop = starts[node := waiting.pop()], starts[node + 1]
            for target in array("i", os.pread(stream.fileno(), 4 * (stop - start), 4 * start)):
                if not seen[target]:
                    seen[target] = True
                    waiting.append(target)
    graph.sources.unlink()


def reach(arcs: ArcFile, seeds: Mask, direction: Direction, budget: MemoryBudget) -> Mask:
    """Return a mask of the seeds and all that they reach. It takes one pass if the arcs fit."""
    reached = seeds.copy()
    size = min(budget.arcs, 2 * len(arcs) + 1)
    for _ in range(MOST_PASSES):
        before, whole = np.count_nonzero(reached), True
        for load in loads(_open(_directed(arcs, direction), reached), size):
            whole &= len(load[0]) < size
            _search(load, reached)
        if whole or np.count_nonzero(reached) == before:
            return reached
    del load
    _walk(_open(_directed(arcs, direction), reached), reached, budget)
    return reached
