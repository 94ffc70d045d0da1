"""`webstemma graph`: an edge list to a table of nodes, here if it fits or else by Snakemake."""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from numpy.typing import NDArray

from webstemma.core import urls
from webstemma.core.errors import UserError
from webstemma.core.paths import CHECKOUT
from webstemma.core.storage.files import refuse_foreign
from webstemma.core.storage.store import Study
from webstemma.graph.algorithms import bowtie, split_merge
from webstemma.graph.algorithms.arcs import BLOCK, Ids
from webstemma.graph.algorithms.budget import ARC_BYTES, arc_capacity, budget_for, usable
from webstemma.graph.algorithms.pagerank import pagerank
from webstemma.graph.algorithms.partition import partition
from webstemma.graph.algorithms.store import Graph, build
from webstemma.graph.edges import Edges, open_edges
from webstemma.graph.node_numbers import REGION_NAME, Integers, Names, dense_ranks
from webstemma.graph.schemas import GRAPH_WORK, REGIONS, SOLVED_PARTS

NODES, SUMMARY = "nodes.parquet", "nodes.txt"


def solve(given: Path, out: Path, nodes: int | None, memory: int) -> str:
    """Writes the table of nodes into `out`, and gives a summary for people."""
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
            _run_rules(edges, memory, work)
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


def _run_rules(edges: Edges, memory: int, work: Path) -> None:
    megabytes = max(1, memory // 10**6)
    settings = {"edges": vars(edges), "memory_mb": megabytes}
    (work / "config.json").write_text(json.dumps(settings, default=str), encoding="utf-8")
    command = [
        *(sys.executable, "-P", "-m", "snakemake", "--directory", work),
        *("--snakefile", CHECKOUT / "workflow" / "rules" / "graph_alone.smk"),
        *("--configfile", work / "config.json", "--resources", f"mem_mb={megabytes}"),
        *("--workflow-profile", CHECKOUT / "workflow" / "profiles" / "workstation"),
    ]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    logs = sorted(work.glob("results/logs/graph_[sm]*/*.log"), reverse=True)
    lines = [line for log in logs for line in log.read_text(encoding="utf-8").splitlines()]
    if done.returncode:
        known = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        raise UserError(known[0] if known else "\n".join([done.stderr[-2000:], *lines]))
    print(*lines, sep="\n", file=sys.stderr)


def _sites(names: Names | Integers) -> Ids | None:
    if isinstance(names, Integers):
        return None
    sites = pl.select(urls.site(pl.lit(names.sorted))).to_series()
    return None if sites.is_null().all() else dense_ranks(sites.fill_null(""))


def rank_and_split(study: Study, snapshot: str, edges: Edges) -> None:
    names = edges.names()
    with study.scratch() as scratch, study.replacing(study.folder(GRAPH_WORK, snapshot)) as work:
        budget = budget_for(names.sorted, study.memory, scratch)
        graph = build(len(names.sorted), edges.arcs(names), edges.count, budget)
        graph.save(work)
        names.sorted.to_frame("node").write_ipc(work / "names")
        if len(graph) > budget.arcs:
            split_merge.split(graph, partition(graph, _sites(names), budget.arcs), work)
        del names
        np.save(work / "ranks.npy", pagerank(graph))


def _solved(study: Study, snapshot: str, part: str) -> Path:
    return study.results / SOLVED_PARTS.folder / snapshot / part


def solve_part(study: Study, snapshot: str, part: str) -> None:
    arcs = study.folder(GRAPH_WORK, snapshot) / f"{part}.arcs"
    split_merge.solve_part(arcs, _solved(study, snapshot, part))


def merge(study: Study, snapshot: str, edges: Edges) -> None:
    work = study.folder(GRAPH_WORK, snapshot)
    graph, ids = Graph.open(work), pl.read_ipc(work / "names")["node"]
    with study.scratch() as scratch:
        budget = budget_for(ids, study.memory, scratch)
        solved = [_solved(study, snapshot, arcs.stem) for arcs in work.glob("*.arcs")]
        labels = split_merge.merge(graph, solved, budget)
        places = bowtie.regions(graph, labels, budget)
    arcs = _arcs_text(edges, graph)
    del graph
    _write(study.results, ids, labels, places, np.load(work / "ranks.npy"), arcs)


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
