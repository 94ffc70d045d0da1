"""A snapshot's page graph and site graph: the study's job around split-merge."""

import logging
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import polars as pl

from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.statistics.power_laws import fit_tail
from webstemma.core.storage.partitions import partitions, sorted_partitions
from webstemma.core.storage.store import PartWriter, Study
from webstemma.corpus.document_keys import scan_numbered, site_numbers
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.links import followed_links
from webstemma.corpus.schemas import CAPTURES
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

_PAGE_BYTES = 1500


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


def _sites(study: Study, snapshot: str) -> tuple[pl.Series, Ids]:
    """Return the sites in sorted order, and the place of each node's site among them."""
    names, places = site_numbers(study, snapshot)
    names = names.fill_null(NO_SITE)
    return names.sort(), dense_ranks(names)[places]


def split_graph(shard: Shard, followed: Arcs, snapshot: str) -> SplitGraph:
    """Sort the arcs. If they do not fit in memory, cut the graph into parts."""
    split, arcs, (_, sites) = SplitGraph(shard), followed.arcs.all(), _sites(shard.study, snapshot)
    pairs = ((rows["source"].to_numpy(), rows["target"].to_numpy()) for rows in arcs)
    with shard.study.scratch() as scratch:
        budget = budget_for(pl.Series(sites), shard.study.memory, scratch)
        graph = build(len(sites), pairs, arcs.rows, budget)
        log.info("%d links make %d arcs, without self-loops and repeats.", arcs.rows, len(graph))
        graph.save(split.graph.path)
        if len(graph) > budget.arcs:
            split_merge.split(graph, partition(graph, sites, budget.arcs), split.graph.path)
    return split


def _with_pages(study: Study, snapshot: str, nodes: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the rows of `nodes` in order, some at a time, each with its document's columns."""
    pages = scan_numbered(study, snapshot, "snapshot", "url", "site", "instance").drop("url_key")
    count = study.partition_count(len(nodes) * _PAGE_BYTES)
    for own in sorted_partitions(study, pages, "number", len(nodes), count):
        yield own.with_columns(pl.col("site").fill_null(NO_SITE)).hstack(nodes[own["number"]])


def _write_pages(study: Study, snapshot: str, nodes: pl.DataFrame, bowties: PartWriter) -> None:
    """Write each node's rank, degrees, `label` and `region` beside its page's URL."""
    # An SCC is named after its first node, which therefore comes no later than its other nodes.
    is_shared = np.bincount(nodes["label"].to_numpy(), minlength=len(nodes)) > 1
    names = pl.DataFrame(schema={"label": nodes.schema["label"], "scc": pl.String})
    with study.writer(PAGERANK, snapshot) as ranks:
        for pages in _with_pages(study, snapshot, nodes):
            ranks.add(pages)
            firsts = pages.filter(is_shared[pages["number"].to_numpy()])
            # A copy of the strings frees those of the other pages.
            names = names.vstack(firsts.select("label", scc=pl.col("url") + ""))
            named = pages.join(names, on="label", how="left", maintain_order="left")
            bowties.add(
                named.with_columns(
                    REGION_NAME, level=pl.lit("page"), node="url", scc=pl.coalesce("scc", "url")
                )
            )


def _site_graph(
    study: Study, snapshot: str, pages: Graph, names: Names, sites: Ids, budget: MemoryBudget
) -> Graph:
    """Build the graph of sites from that of pages, and write its weighted arcs."""
    with (
        study.spilled(site_arcs(pages, sites)) as arcs,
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
    names, sites = _sites(study, snapshot)
    with study.scratch() as scratch, study.writer(BOWTIE, snapshot) as writer:
        budget = budget_for(pl.Series(sites), study.memory, scratch)
        graph = Graph.open(split.graph.paths[0])
        ranks = pagerank(graph.within(budget), damping)
        labels = split_merge.merge(graph, solved, budget)
        places = bowtie.regions(graph, labels, budget)
        nodes = {"pagerank": ranks, "label": labels, "region": places}
        degrees = {"in_degree": graph.in_degrees(), "out_degree": graph.out_degrees()}
        _write_pages(study, snapshot, pl.DataFrame(nodes | degrees), writer)
        pairs = bowtie.random_pairs(graph.nodes, path_samples)
        found = bowtie.has_path(graph, labels, places, pairs, budget)
        paths = {"snapshot": snapshot, "sampled": len(found), "joined": np.count_nonzero(found)}
        study.write(PATHS, snapshot, pl.DataFrame([paths]))

        graph = _site_graph(study, snapshot, graph, Names(names), sites, budget)
        labels = split_merge.components(graph, budget)
        places = bowtie.regions(graph, labels, budget)
        rows = pl.DataFrame({"node": names, "scc": names.gather(labels), "region": places})
        writer.add(rows.with_columns(REGION_NAME, snapshot=pl.lit(snapshot), level=pl.lit("site")))
    fits = [
        {
            "distribution": name,
            "snapshot": snapshot,
            **asdict(fit_tail(values, DISTRIBUTIONS[name])),
        }
        for name, values in distributions(study, snapshot)
    ]
    study.write(POWER_LAWS, snapshot, pl.DataFrame(fits, dict(POWER_LAWS.columns)))
