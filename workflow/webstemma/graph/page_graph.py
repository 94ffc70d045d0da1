"""A snapshot's page graph and site graph: the study's job around split-merge."""

import logging
from dataclasses import asdict

import numpy as np
import polars as pl

from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.statistics.power_laws import fit_tail
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.links import followed_links
from webstemma.corpus.schemas import CAPTURES, DOCUMENT_KEYS, DOCUMENTS
from webstemma.corpus.settings import Identity
from webstemma.graph.algorithms import bowtie, split_merge
from webstemma.graph.algorithms.arcs import Ids
from webstemma.graph.algorithms.budget import MemoryBudget, budget_for
from webstemma.graph.algorithms.pagerank import pagerank
from webstemma.graph.algorithms.partition import partition, site_arcs, sum_weights
from webstemma.graph.algorithms.store import Graph, build
from webstemma.graph.node_numbers import REGION_NAME, Names, dense_ranks
from webstemma.graph.schemas import BOWTIE, PAGERANK, PATHS, POWER_LAWS, SITE_LINKS
from webstemma.graph.statistics import DISTRIBUTIONS, distributions

log = logging.getLogger(__name__)

NO_SITE = "(no site)"
"""Stands for the site of a document whose URL is not http(s)."""


class Arcs(Outputs):
    arcs = Rows()
    """The `source` and `target` of each link, as places among the sorted URLs."""


class SplitGraph(Outputs):
    graph = Files()
    """The graph and, if it does not fit in memory, the arcs of each of its parts."""


class SolvedParts(Outputs):
    labels = Files()
    """A file for each part, as `split_merge.solve_part` writes it."""


def follow_links(shard: Shard, snapshot: str, identity: Identity) -> Arcs:
    followed = Arcs(shard)
    resolver, outside = RedirectResolver(shard.study.scan(CAPTURES, snapshot), identity), 0
    for links, ends in followed_links(shard.reader, snapshot, resolver):
        targets = ends["document"].to_numpy().take(links.numbers)
        inside = np.flatnonzero(targets >= 0)
        outside += len(targets) - len(inside)
        followed.arcs.keep(pl.DataFrame({"source": links.pages[inside], "target": targets[inside]}))
    log.info("Left out %d links that lead to no document of the snapshot.", outside)
    return followed


def split_graph(shard: Shard, followed: Arcs, snapshot: str) -> SplitGraph:
    """Sort the arcs. If they do not fit in memory, cut the graph into parts."""
    split, arcs = SplitGraph(shard), followed.arcs.all()
    urls = shard.study.scan(DOCUMENTS, snapshot).select("url").collect().to_series()
    pairs = ((rows["source"].to_numpy(), rows["target"].to_numpy()) for rows in arcs)
    with shard.study.scratch() as scratch:
        budget = budget_for(urls, shard.study.memory, scratch)
        graph = build(len(urls), pairs, arcs.rows, budget)
        log.info("%d links make %d arcs, without self-loops and repeats.", arcs.rows, len(graph))
        graph.save(split.graph.path)
        if len(graph) > budget.arcs:
            sites = _pages(shard.study, snapshot).select("site").collect().to_series()
            parts = partition(graph, dense_ranks(sites), budget.arcs)
            split_merge.split(graph, parts, split.graph.path)
    return split


def _pages(study: Study, snapshot: str) -> pl.LazyFrame:
    """Scan the documents in the order of their nodes."""
    pages = study.scan(DOCUMENTS, snapshot).select("snapshot", "url", "site", "instance")
    numbers = study.scan(DOCUMENT_KEYS, snapshot).select("number")
    pages = pl.concat([pages, numbers], how="horizontal").sort("number").drop("number")
    return pages.with_columns(pl.col("site").fill_null(NO_SITE))


def _write_ranks(
    study: Study, snapshot: str, documents: pl.DataFrame, graph: Graph, damping: float
) -> None:
    ranked = documents.with_columns(
        pagerank=pagerank(graph, damping),
        in_degree=graph.in_degrees(),
        out_degree=graph.out_degrees(),
    )
    study.write(PAGERANK, snapshot, ranked)


def _site_graph(
    study: Study, snapshot: str, pages: Graph, sites: pl.Series, budget: MemoryBudget
) -> Graph:
    """Build the graph of sites from that of pages, and write its weighted arcs."""
    names = Names(sites.unique().sort())
    with (
        study.spilled(site_arcs(pages, names.numbers(sites))) as arcs,
        study.writer(SITE_LINKS, snapshot) as writer,
    ):
        for links in partitions(study, arcs, "source", study.partition_count(200 * arcs.rows)):
            links = sum_weights(links).sort("source", "target")
            ends = {end: names.sorted.gather(links[end]) for end in ("source", "target")}
            writer.add(links.with_columns(snapshot=pl.lit(snapshot), **ends))
    chunks = study.chunks(SITE_LINKS, snapshot)
    pairs = ((names.numbers(chunk["source"]), names.numbers(chunk["target"])) for chunk in chunks)
    return build(len(names.sorted), pairs, arcs.rows, budget)


def solve_parts(shard: Shard, split: SplitGraph) -> SolvedParts:
    """Find the SCCs within each part of a graph that had to be split."""
    solved = SolvedParts(shard)
    for arcs in shard.share(sorted(split.graph.paths[0].glob("*.arcs"))):
        split_merge.solve_part(arcs, solved.labels.path / arcs.stem)
    return solved


@with_steps(follow_links, uncut(split_graph), solve_parts)
def write_graphs(
    study: Study,
    snapshot: str,
    identity: Identity,
    damping: float,
    path_samples: int,
    *,
    split: SplitGraph,
    parts: SolvedParts,
) -> None:
    """Rank the pages, merge the SCCs of the parts, and describe the graphs of pages and sites."""
    solved = [file for folder in parts.labels.paths for file in folder.iterdir()]
    documents = _pages(study, snapshot).collect()

    def rows(level: str, names: pl.Series, labels: Ids, places: bowtie.Regions) -> pl.DataFrame:
        return pl.DataFrame(
            {"node": names, "scc": names.gather(labels), "region": places}
        ).with_columns(REGION_NAME, snapshot=pl.lit(snapshot), level=pl.lit(level))

    with study.scratch() as scratch, study.writer(BOWTIE, snapshot) as writer:
        budget = budget_for(documents["url"], study.memory, scratch)
        graph = Graph.open(split.graph.paths[0])
        _write_ranks(study, snapshot, documents, graph.within(budget), damping)
        documents = documents.select("url", "site")
        labels = split_merge.merge(graph, solved, budget)
        places = bowtie.regions(graph, labels, budget)
        writer.add(rows("page", documents["url"], labels, places))
        pairs = bowtie.random_pairs(graph.nodes, path_samples)
        found = bowtie.has_path(graph, labels, places, pairs, budget)
        paths = {"snapshot": snapshot, "sampled": len(found), "joined": np.count_nonzero(found)}
        study.write(PATHS, snapshot, pl.DataFrame([paths]))

        graph = _site_graph(study, snapshot, graph, documents["site"], budget)
        labels = split_merge.components(graph, budget)
        sites = documents["site"].unique().sort()
        writer.add(rows("site", sites, labels, bowtie.regions(graph, labels, budget)))
    fits = [
        {
            "distribution": name,
            "snapshot": snapshot,
            **asdict(fit_tail(values, DISTRIBUTIONS[name])),
        }
        for name, values in distributions(study, snapshot)
    ]
    study.write(POWER_LAWS, snapshot, pl.DataFrame(fits, dict(POWER_LAWS.columns)))
