"""What an expert would write with scipy or igraph: `graph TASK EDGES NODES OUT`.

Each reads Parquet, drops self-loops and repeats where they would change the answer, and writes
one column, `value`.
"""

import sys
from typing import Any

import numpy as np
import polars as pl


def scipy_matrix(sources: Any, targets: Any, nodes: int) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(sources), bool), (sources, targets)), (nodes, nodes))


def scipy_scc(sources: Any, targets: Any, nodes: int) -> Any:
    from scipy.sparse.csgraph import connected_components

    return connected_components(scipy_matrix(sources, targets, nodes), connection="strong")[1]


def scipy_pagerank(sources: Any, targets: Any, nodes: int) -> Any:
    keep = sources != targets
    into = scipy_matrix(targets[keep], sources[keep], nodes).astype(float)
    passed = 0.85 / np.maximum(np.bincount(into.indices, minlength=nodes), 1)
    ranks, error = np.full(nodes, 1 / nodes), 1.0
    while error >= 1e-6:
        new = into @ (ranks * passed)
        new += (1 - new.sum()) / nodes
        ranks, error = new, np.abs(new - ranks).sum() * 0.85 / 0.15
    return ranks


def igraph_pagerank(sources: Any, targets: Any, nodes: int) -> Any:
    import igraph

    graph = igraph.Graph(nodes, np.column_stack([sources, targets]), directed=True)
    return np.array(graph.simplify().pagerank(damping=0.85))


def webstemma_scc(edges: str, nodes: int) -> Any:
    """Not a baseline: the steps of `webstemma graph` up to the SCCs, to compare like with like."""
    from pathlib import Path

    from webstemma.graph.algorithms.budget import MemoryBudget
    from webstemma.graph.algorithms.split_merge import components
    from webstemma.graph.algorithms.store import build
    from webstemma.graph.edges import open_edges

    arcs = open_edges(Path(edges), nodes, Path())
    budget = MemoryBudget(arcs.count, Path())
    return components(build(nodes, arcs.arcs(arcs.names()), arcs.count, budget), budget)


def main(task: str, edges: str, nodes: str, out: str) -> None:
    if task == "webstemma_scc":
        values = webstemma_scc(edges, int(nodes))
    else:
        ends = (column.to_numpy().view(np.int32) for column in pl.read_parquet(edges))
        values = globals()[task](*ends, int(nodes))
    pl.DataFrame({"value": values}).write_parquet(out, compression_level=1)


if __name__ == "__main__":
    main(*sys.argv[1:])
