"""Strongly connected components: in memory, or by streaming the arcs.

A labelling gives each node the smallest node of its component.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from webstemma.graph.algorithms.arcs import (
    COMPILED_FROM,
    ArcFile,
    Ids,
    Mask,
    distribute,
    load_all,
    where,
    within,
)
from webstemma.graph.algorithms.budget import MemoryBudget
from webstemma.graph.algorithms.reach import reach


def by_smallest(groups: NDArray[np.integer]) -> Ids:
    """Relabel each group with its smallest node.

    Group numbers must be below the number of nodes.
    """
    smallest = np.full(len(groups), len(groups), np.int32)
    np.minimum.at(smallest, groups, np.arange(len(groups), dtype=np.int32))
    return np.asarray(smallest[groups])


def in_memory(matrix: csr_array) -> Ids:
    if not matrix.shape[0]:
        return np.empty(0, np.int32)
    if len(matrix.indices) >= COMPILED_FROM:
        from webstemma.graph.algorithms.compiled import tarjan

        return by_smallest(tarjan(matrix.indptr, matrix.indices))
    return by_smallest(connected_components(matrix, connection="strong")[1])


def streamed(nodes: int, arcs: ArcFile, budget: MemoryBudget) -> Ids:
    """Label the components of a graph of any size, and delete its file of arcs.

    No component crosses the border of the set that some nodes reach. Such borders cut the arcs into
    zones, until each zone fits in memory. Every cut also labels one component, so the loop ends.
    """
    labels, waiting = np.arange(nodes, dtype=np.int32), [arcs]
    while waiting:
        arcs = waiting.pop()
        if len(arcs) > budget.arcs:
            waiting += _cut(arcs, labels, budget)
        elif len(arcs):  # zones share no nodes, and a node outside this one keeps its own number
            np.minimum(labels, in_memory(load_all(nodes, arcs)), out=labels)
        arcs.path.unlink()
    return labels


def _cut(arcs: ArcFile, labels: Ids, budget: MemoryBudget) -> list[ArcFile]:
    """Label the component of a random pivot, and return a file of arcs for each zone of the
    rest."""
    # The seed changes only the time taken, never the result.
    random = np.random.default_rng(len(arcs))
    degrees = np.zeros(len(labels), np.int32)
    for sources, _ in arcs:
        np.add.at(degrees, sources, np.int32(1))

    def pick(count: int, taken: Mask) -> Mask:
        """Pick the sources of random arcs, which favours the parts of the graph with most arcs."""
        ends = np.cumsum(np.where(taken, 0, degrees), dtype=np.int64)
        picked = np.zeros(len(labels), bool)
        picked[np.searchsorted(ends, random.integers(ends[-1], size=count), "right")] = True
        return picked

    pivot = pick(1, np.zeros(len(labels), bool))
    taken, behind = (reach(arcs, pivot, way, budget) for way in ("forward", "backward"))
    component = taken & behind
    labels[component] = component.argmax()
    zones = taken.astype(np.int8) + np.int8(2) * behind
    # Each round takes more seeds, so that even a wide and shallow graph splits in a few rounds.
    count, seeds = 4, 8
    while degrees.sum(where=zones == 0, dtype=np.int64) > max(budget.arcs, len(arcs) // 2):
        taken = reach(arcs, taken | pick(seeds, zones != 0), "forward", budget)
        zones[taken & (zones == 0)] = count
        count, seeds = count + 1, min(8 * seeds, len(labels))
    files = [ArcFile(budget.file()) for _ in range(count)]
    distribute(within((where(~component[s], s, t) for s, t in arcs), zones), zones, files)
    return files
