"""A graph of 500 million arcs within 2 GB. It needs about 20 GB of disk in the cache.

The peak is that of all its processes together. The small size is
a fiftieth of the graph, with a fiftieth of the room that 2 GB leaves beside the libraries.
"""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pyarrow.parquet as pq

from benchmarks.graphs import web_graph
from benchmarks.harness import Bench, Cost, Row, webstemma


def _watched(*arguments: object) -> Cost:
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(webstemma, *arguments)
        while wait([running], timeout=0.1).not_done:
            with contextlib.suppress(psutil.NoSuchProcess):
                processes = psutil.Process().children(recursive=True)
                peak = max(peak, sum(process.memory_info().rss for process in processes))
    cost = running.result()
    return Cost(cost.seconds, max(peak, cost.peak_bytes or 0))


def _check(edges: Path, nodes: pl.DataFrame) -> None:
    """No baseline solves this in the budget, so test each arc against the regions' meaning."""
    behind, ahead = (nodes["region"].is_in(["core", wing]).to_numpy() for wing in ("in", "out"))
    for batch in pq.ParquetFile(edges, pre_buffer=False).iter_batches(1 << 20):
        sources, targets = map(np.asarray, batch.columns)
        if (ahead[sources] > ahead[targets]).any() or (behind[targets] > behind[sources]).any():
            raise RuntimeError("an arc contradicts the bow-tie")


def run(bench: Bench) -> Iterator[Row]:
    nodes, memory = (20 * 10**6, "2GB") if bench.large else (400_000, "160MB")
    arcs = 25 * nodes
    edges, out = web_graph(bench.cache, nodes, arcs), bench.fresh("graph")
    cost = _watched("graph", edges, "--out", out, "--nodes", nodes, "--memory", memory)
    _check(edges, solved := pl.read_parquet(out / "nodes.parquet"))
    if not bench.large:
        webstemma("graph", edges, "--out", out, "--nodes", nodes)
        if not solved.equals(pl.read_parquet(out / "nodes.parquet")):
            raise RuntimeError("the answer in memory is another")
    size = f"{nodes:,} nodes, {arcs:,} arcs"
    yield Row(f"`graph --memory {memory}`", size, cost)
