"""The eight regions of the bow-tie, and the chance that a path joins two nodes."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import breadth_first_order

from webstemma.graph.algorithms.arcs import ArcFile, Ids, Mask, between, load_all, where
from webstemma.graph.algorithms.budget import MemoryBudget
from webstemma.graph.algorithms.reach import reach
from webstemma.graph.algorithms.store import Graph
from webstemma.graph.schemas import REGIONS

Regions = NDArray[np.uint8]
"""Each node's region, as an index into `REGIONS`."""

CORE, IN, OUT = map(REGIONS.index, ("core", "in", "out"))


def is_giant(largest: int, second: int, nodes: int) -> bool:
    """Tell whether the largest SCC stands out enough for the regions around it to mean
    something."""
    handful = largest < 2 or (largest < 5 and largest <= nodes / 2)
    return not handful and largest >= 2 * second and largest >= nodes / 10


def _mask_of(nodes: Ids | int, count: int) -> Mask:
    mask = np.zeros(count, bool)
    mask[nodes] = True
    return mask


def regions(graph: Graph, labels: Ids, budget: MemoryBudget) -> Regions:
    """Return each node's region. The core is the largest SCC; a tie goes to the smallest node."""
    if not graph.nodes:
        return np.empty(0, np.uint8)
    core = labels == np.bincount(labels).argmax()
    # Most arcs lie inside the core, and the searches below do not need them.
    outer = (where(~(core.take(s) & core.take(t)), s, t) for s, t in graph)
    arcs = ArcFile(budget.file()).extend(outer)
    reaching, reached = (reach(arcs, core, way, budget) for way in ("backward", "forward"))
    body = reaching | reached
    inner, arcs = arcs, ArcFile(budget.file())
    arcs.extend(where(~(body.take(s) & body.take(t)), s, t) for s, t in inner)
    inner.path.unlink()
    from_in, to_out = (reach(arcs, body, way, budget) for way in ("forward", "backward"))
    attached = reach(arcs, from_in | to_out, "both", budget)
    arcs.path.unlink()
    tests = [core, reaching, reached, from_in & to_out, from_in, to_out, attached]
    *places, disconnected = np.arange(len(REGIONS), dtype=np.uint8)
    return np.select(tests, places, disconnected)


def random_pairs(nodes: int, count: int) -> tuple[Ids, Ids]:
    """Draw pairs of distinct nodes, the same on every run."""
    if nodes < 2:
        return np.empty(0, np.int32), np.empty(0, np.int32)
    random = np.random.default_rng(0)
    first = random.integers(nodes, size=count)
    second = (first + random.integers(1, nodes, size=count)) % nodes
    return first.astype(np.int32), second.astype(np.int32)


def has_path(
    graph: Graph, labels: Ids, places: Regions, pairs: tuple[Ids, Ids], budget: MemoryBudget
) -> Mask:
    """Tell for each pair whether a path leads from its first node to its second."""
    first, second = (labels[nodes] for nodes in pairs)
    found: Mask = np.isin(places[first], (CORE, IN)) & np.isin(places[second], (CORE, OUT))
    found |= first == second
    # Any other path avoids the core. Search only the nodes that the undecided pairs' starts reach
    # and that reach their ends.
    outer = places != CORE
    arcs = ArcFile(budget.file())
    arcs.extend(where(outer[s] & outer[t], s, t) for s, t in between(graph, labels))
    near = reach(arcs, _mask_of(first[~found], graph.nodes), "forward", budget)
    near &= reach(arcs, _mask_of(second[~found], graph.nodes), "backward", budget)
    numbers = np.cumsum(near, dtype=np.int32) - np.int32(1)
    kept = (where(near[s] & near[t], s, t) for s, t in arcs)
    arcs = ArcFile(budget.file()).extend((numbers[s], numbers[t]) for s, t in kept)
    count, unsure = int(near.sum()), ~found & near[first] & near[second]
    matrix = load_all(count, arcs) if unsure.any() and len(arcs) <= budget.arcs else None
    for start in np.unique(first[unsure]):
        if matrix is None:
            reached = reach(arcs, _mask_of(numbers[start], count), "forward", budget)
        else:
            order = breadth_first_order(matrix, numbers[start], return_predecessors=False)
            reached = _mask_of(order, count)
        asked = unsure & (first == start)
        found[asked] = reached[numbers[second[asked]]]
    return found
