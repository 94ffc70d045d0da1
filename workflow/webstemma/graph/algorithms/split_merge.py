"""The split-merge algorithm of Han, Yu, Liu and Xue, in three steps that can be separate jobs.

`split` fills a folder with a file of arcs for each part, and `solve_part` labels one of them.
`merge` contracts what they found, solves the graph that is left, and labels every node.
"""

import logging
import shutil
import tempfile
from pathlib import Path

import numpy as np

from webstemma.graph.algorithms import scc
from webstemma.graph.algorithms.arcs import (
    ArcFile,
    Ids,
    between,
    distribute,
    load_all,
    pattern,
    within,
)
from webstemma.graph.algorithms.budget import MemoryBudget
from webstemma.graph.algorithms.partition import partition
from webstemma.graph.algorithms.store import Graph, build

log = logging.getLogger(__name__)

WORTHWHILE = 0.7
"""Split again only if contraction left at most this share of the arcs."""


def split(graph: Graph, parts: Ids, folder: Path) -> None:
    """Write a file of the arcs inside each part that has any.

    Every partition gives the same SCCs.
    """
    files = [ArcFile(folder / f"{part}.arcs") for part in range(parts.max(initial=0) + 1)]
    distribute(within(graph, parts), parts, files)
    log.info("Split %d arcs into %d parts.", len(graph), len(files))


def solve_part(arcs: Path, solved: Path) -> None:
    """Find one part's SCCs, and write an arc from each node to the smallest node of its SCC."""
    file = ArcFile(arcs)
    labels = scc.in_memory(load_all(1 + max(int(np.max(pairs)) for pairs in file), file))
    members = np.flatnonzero(labels != np.arange(len(labels), dtype=np.int32)).astype(np.int32)
    solved.unlink(missing_ok=True)
    ArcFile(solved).extend([(members, labels[members])])


def merge(graph: Graph, solved: list[Path], budget: MemoryBudget) -> Ids:
    """Return the labels of all nodes. A graph that fits in memory needs no solved parts."""
    if len(graph) <= budget.arcs:
        return scc.in_memory(pattern(graph.starts, graph.into(0, graph.nodes)))
    # Only this one array of labels outlives a round, however many there are.
    labels = np.arange(graph.nodes, dtype=np.int32)
    smaller = graph
    own: MemoryBudget | None = None
    while True:
        found = np.arange(graph.nodes, dtype=np.int32)
        for members, smallest in (pairs for file in solved for pairs in ArcFile(file)):
            found[members] = smallest
        labels, before = found[labels], len(smaller)
        left = ArcFile(budget.file()).extend(between(smaller, found))
        log.info("Contraction left %d of %d arcs.", len(left), before)
        del smaller, found
        if own:
            shutil.rmtree(own.scratch)
        if not budget.arcs < len(left) <= WORTHWHILE * before:
            return scc.streamed(graph.nodes, left, budget)[labels]
        own = MemoryBudget(budget.arcs, Path(tempfile.mkdtemp(dir=budget.scratch)))
        smaller = build(graph.nodes, left, len(left), own)
        left.path.unlink()
        solved = _solve_parts(smaller, None, own)


def _solve_parts(graph: Graph, sites: Ids | None, budget: MemoryBudget) -> list[Path]:
    folder = Path(tempfile.mkdtemp(dir=budget.scratch))
    split(graph, partition(graph, sites, budget.arcs), folder)
    for arcs in list(folder.iterdir()):
        solve_part(arcs, arcs.with_suffix(".solved"))
        arcs.unlink()
    return list(folder.iterdir())


def components(graph: Graph, budget: MemoryBudget, sites: Ids | None = None) -> Ids:
    """Label the SCCs by running all three steps in this process."""
    return merge(
        graph, _solve_parts(graph, sites, budget) if len(graph) > budget.arcs else [], budget
    )
