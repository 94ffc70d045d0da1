"""Cut a graph's nodes into parts that fit in memory, keeping well-linked sites together."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.graph.algorithms import scc
from webstemma.graph.algorithms.arcs import Ids, adjacency, between
from webstemma.graph.algorithms.store import Graph


def site_arcs(graph: Graph, sites: Ids) -> Iterator[pl.DataFrame]:
    """Yield the weighted site graph in chunks. `sum_weights` adds up a pair that is in several."""
    for sources, targets in between(graph, sites):
        arcs = pl.DataFrame({"source": sources, "target": targets})
        yield arcs.group_by("source", "target").agg(weight=pl.len().cast(pl.Int64))


def sum_weights(arcs: pl.DataFrame) -> pl.DataFrame:
    return arcs.group_by("source", "target").agg(pl.sum("weight"))


def _clusters(graph: Graph, sites: Ids, capacity: int) -> Ids:
    """Cluster the sites by the SCCs of their heavily weighted arcs.

    The least weight doubles for the sites of each cluster that has more than `capacity` arcs.
    """
    sizes = np.bincount(sites, graph.in_degrees())
    heavy = pl.DataFrame(schema={"source": pl.Int32, "target": pl.Int32, "weight": pl.Int64})
    for chunk in site_arcs(graph, sites):
        heavy = pl.concat([heavy, chunk])
        if len(heavy) > capacity // 4:
            heavy = sum_weights(heavy).top_k(capacity // 8, by="weight")
    heavy, least = sum_weights(heavy), 1
    clusters, unsettled = np.zeros(len(sizes), np.int32), np.ones(len(sizes), bool)
    while unsettled.any():
        heavy = heavy.filter(pl.col("weight") >= least)
        ends = (heavy[column].to_numpy() for column in ("source", "target"))
        labels = scc.in_memory(adjacency(len(sizes), *ends))
        clusters[unsettled] = labels[unsettled]
        unsettled &= ((np.bincount(labels, sizes) > capacity) & (np.bincount(labels) > 1))[labels]
        least *= 2
    return clusters


def _ranges(ends: NDArray[np.int64], breaks: NDArray[np.int64], capacity: int) -> Ids:
    """Cut the nodes into ranges of at most `capacity` arcs, at one of the `breaks` where possible.

    A single node may have more, but then no arc stays inside its part.
    """
    parts, first, number = np.empty(len(ends) - 1, np.int32), 0, 0
    while first < len(parts):
        end = max(first + 1, int(np.searchsorted(ends, ends[first] + capacity, "right")) - 1)
        if end < len(parts) and (last := breaks[np.searchsorted(breaks, end, "right") - 1]) > first:
            end = int(last)
        parts[first:end] = number
        first, number = end, number + 1
    return parts


def partition(graph: Graph, sites: Ids | None, capacity: int) -> Ids:
    """Return each node's part: by clusters of sites or, given no sites, by ranges of ids."""
    if sites is None:
        return _ranges(graph.starts, np.zeros(1, np.int64), capacity)
    clusters = _clusters(graph, sites, capacity)[sites]
    order = np.argsort(clusters, kind="stable").astype(np.int32)
    breaks = np.flatnonzero(np.diff(clusters[order], prepend=-1))
    ends = np.zeros(graph.nodes + 1, np.int64)
    np.cumsum(graph.in_degrees().astype(np.int32)[order], out=ends[1:])
    clusters[order] = _ranges(ends, breaks, capacity)
    return clusters
