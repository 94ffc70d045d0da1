"""`webstemma graph`: an edge list to a table of nodes, in memory or by split-merge."""

import ctypes
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from numpy.typing import NDArray

from webstemma.core import urls
from webstemma.core.storage.files import refuse_foreign
from webstemma.graph.algorithms import bowtie, split_merge
from webstemma.graph.algorithms.arcs import BLOCK, Ids
from webstemma.graph.algorithms.budget import ARC_BYTES, arc_capacity, budget_for, usable
from webstemma.graph.algorithms.pagerank import pagerank
from webstemma.graph.algorithms.store import Graph, build
from webstemma.graph.edges import Edges, open_edges
from webstemma.graph.node_numbers import REGION_NAME, Integers, Names, dense_ranks
from webstemma.graph.schemas import REGIONS

NODES, SUMMARY = "nodes.parquet", "nodes.txt"

_M_MMAP_THRESHOLD = -3


def solve(given: Path, out: Path, nodes: int | None, memory: int) -> str:
    """Write the table of nodes into `out`, and return a summary for people."""
    if nodes is not None:
        arc_capacity(memory, nodes, 8 * nodes)
    refuse_foreign(out / NODES, _is_node_table)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".work-", dir=out.resolve()) as name:
        work = Path(name)
        (results := work / "results").mkdir()
        edges = open_edges(given.absolute(), nodes, work)
        if not _solved_in_memory(edges, memory, results):
            print("The graph may not fit in memory, so it goes to split-merge.", file=sys.stderr)
            _solve_on_disk(edges, memory, results)
        (results / NODES).replace(out / NODES)
        return (results / SUMMARY).read_text(encoding="utf-8")


def _is_node_table(file: Path) -> bool:
    return bool(pq.read_schema(file).names == ["node", "scc", "region", "pagerank"])


def _solved_in_memory(edges: Edges, memory: int, results: Path) -> bool:
    if edges.count * ARC_BYTES > usable(memory):
        return False
    names = edges.names()
    budget = budget_for(names.sorted, memory, results)
    if edges.count > budget.arcs:
        return False
    graph = build(len(names.sorted), edges.arcs(names), edges.count, budget)
    ids = names.sorted
    del names
    with ThreadPoolExecutor(1) as pool:
        # The search for SCCs uses one core, so the ranking runs beside it if both fit in memory.
        ranks = pool.submit(pagerank, graph)
        if 2 * (edges.count + graph.nodes) > budget.arcs:
            ranks.result()
        labels = split_merge.components(graph, budget)
        places = bowtie.regions(graph, labels, budget)
    _write(results, ids, labels, places, ranks.result(), _arcs_text(edges, graph))
    return True


def _sites(names: Names | Integers) -> Ids | None:
    if isinstance(names, Integers):
        return None
    sites = pl.select(urls.site(pl.lit(names.sorted))).to_series()
    return None if sites.is_null().all() else dense_ranks(sites.fill_null(""))


def _solve_on_disk(edges: Edges, memory: int, results: Path) -> None:
    """Solve by split-merge. The names and ranks wait on disk while the SCCs are found."""
    _return_freed_memory()
    names, ids, ranks = edges.names(), results / "names", results / "ranks.npy"
    budget = budget_for(names.sorted, memory, results)
    graph = build(len(names.sorted), edges.arcs(names), edges.count, budget)
    names.sorted.to_frame("node").write_ipc(ids)
    sites = _sites(names)
    del names
    np.save(ranks, pagerank(graph))
    labels = split_merge.components(graph, budget, sites)
    places, arcs = bowtie.regions(graph, labels, budget), _arcs_text(edges, graph)
    del graph, sites
    _write(results, pl.read_ipc(ids)["node"], labels, places, np.load(ranks), arcs)


def _return_freed_memory() -> None:
    """The work runs close to the budget, so glibc must not keep large blocks that were freed."""
    with suppress(AttributeError):  # Only glibc has this setting.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1 << 24)


def _arcs_text(edges: Edges, graph: Graph) -> str:
    return f"{len(graph):,} arcs ({edges.count - len(graph):,} self-loops and repeats left out)"


def _write(
    results: Path,
    ids: pl.Series,
    labels: Ids,
    places: bowtie.Regions,
    ranks: NDArray[np.float64],
    arcs: str,
) -> None:
    sizes = np.bincount(labels)
    sizes = np.sort(sizes[sizes > 0])
    second, largest = np.r_[0, 0, sizes[-2:]][-2:]
    lines = [f"{len(ids):,} nodes, {arcs}, {len(sizes):,} SCCs"]
    lines += [f"  {name:<12} {np.sum(places == i):>13,}" for i, name in enumerate(REGIONS)]
    if not bowtie.is_giant(largest, second, len(ids)):
        lines.append(f"No giant core: the two largest SCCs have {largest:,} and {second:,} nodes.")
    (results / SUMMARY).write_text("\n".join(lines), encoding="utf-8")
    nodes = pl.LazyFrame(
        {"node": ids, "scc": ids.gather(labels), "region": places, "pagerank": ranks}
    )
    nodes.with_columns(REGION_NAME).sink_parquet(
        results / NODES, compression_level=1, row_group_size=BLOCK
    )
