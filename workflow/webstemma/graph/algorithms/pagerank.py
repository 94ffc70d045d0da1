"""PageRank by sweeps over the arcs, with bit-identical results for any memory or core count."""

import functools
import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from webstemma.graph.algorithms.arcs import COMPILED_FROM
from webstemma.graph.algorithms.budget import threads
from webstemma.graph.algorithms.store import Graph
from webstemma.graph.settings import GraphSettings

if TYPE_CHECKING:
    from webstemma.graph.algorithms.compiled import BlockArcs

MOST_ERROR = 1e-6
"""The greatest error of the ranks, in the L1 norm. It is a proven bound, so the true one is
less."""
EXTRAPOLATED_SWEEPS = range(4, 41, 4)
"""The ranks are extrapolated after these sweeps. Later ones are plain, which ensures
convergence."""

Block = tuple[int, int]


class _Ranking:
    """Each method works on one block of nodes, and blocks may run at the same time."""

    def __init__(self, graph: Graph, damping: float) -> None:
        self.graph, self.damping, self.out_degrees = graph, damping, graph.out_degrees()
        self.ranks = np.full(graph.nodes, 1 / graph.nodes)
        self.shares = np.empty(graph.nodes)
        self.steps = np.zeros(graph.nodes, np.float32)
        self._arcs: dict[Block, BlockArcs] = {}

    def _passed(self, own: slice) -> NDArray[np.float64]:
        return self.damping / np.maximum(self.out_degrees[own], 1)

    def publish(self, leap: float, block: Block) -> tuple[float, float]:
        """Extrapolate the ranks by `leap` steps, and set what each node sends along an arc.

        Return the block's total rank, and the total that it sends.
        """
        own = slice(*block)
        if leap:
            self.ranks[own] = np.maximum(self.ranks[own] + leap * self.steps[own], 0)
        shares = np.multiply(self.ranks[own], self._passed(own), out=self.shares[own])
        return self.ranks[own].sum(), (shares * self.out_degrees[own]).sum()

    def sweep(self, base: float, block: Block) -> tuple[float, float, float]:
        """Update the block's ranks.

        Return the step's L1 norm, its dot product with the last step, and the last step's squared
        norm.
        """
        own, graph = slice(*block), self.graph
        starts = graph.starts[own.start : own.stop + 1]
        if len(graph) >= COMPILED_FROM:
            from webstemma.graph.algorithms.compiled import gauss_seidel, split_arcs

            arcs = self._arcs.get(block) or split_arcs(own.start, starts, graph.into(*block))
            if block not in self._arcs and isinstance(graph.sources, np.ndarray):
                arcs.far.sort()
                self._arcs[block] = arcs
            new = gauss_seidel(own.start, arcs, base, self._passed(own), self.shares)
        else:
            sources = graph.into(*block)
            rows = (np.ones(len(sources)), sources, (starts - starts[0]).astype(np.int32))
            new = base + csr_array(rows, (len(starts) - 1, graph.nodes)) @ self.shares
        step, last = new - self.ranks[own], self.steps[own].astype(float)
        self.ranks[own], self.steps[own] = new, step
        return np.abs(step).sum(), (step * last).sum(), (last * last).sum()


def pagerank(graph: Graph, damping: float = GraphSettings().damping) -> NDArray[np.float64]:
    """Return ranks that sum to 1. A node without outgoing arcs spreads its rank over all nodes."""
    if not graph.nodes:
        return np.empty(0)
    ranking, blocks = _Ranking(graph, damping), graph.blocks()
    with ThreadPoolExecutor(threads()) as pool:
        each = pool.map if len(blocks) > 1 else map
        change, leap = np.inf, 0.0
        for number in itertools.count(1):
            held, sent = np.sum([*each(functools.partial(ranking.publish, leap), blocks)], axis=0)
            # A sweep's change bounds the residual, and the error is residual / (1 - damping).
            if not leap and change / held < MOST_ERROR * (1 - damping):
                break
            sweep = functools.partial(ranking.sweep, float(held - sent) / graph.nodes)
            change, product, square = np.sum([*each(sweep, blocks)], axis=0)
            # Aitken's extrapolation: if each step is `rate` times the last, all later steps add up
            # to `leap` times this one.
            rate = (
                np.clip(product / square, -damping, damping)
                if number in EXTRAPOLATED_SWEEPS and square
                else 0
            )
            leap = rate / (1 - rate)
    ranking.ranks /= held
    return ranking.ranks
