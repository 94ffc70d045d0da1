"""The site graphs as GEXF and GraphML, for Gephi, igraph and the like."""

import itertools
from pathlib import Path

import polars as pl

from webstemma.core.output.networks import write_network
from webstemma.core.schemas import pair_name
from webstemma.core.storage.store import Study
from webstemma.genealogy.schemas import COUNTED, RELATIONS
from webstemma.graph import statistics
from webstemma.graph.schemas import SITE_LINKS


def write_graph(folder: Path, name: str, sites: pl.DataFrame, arcs: pl.DataFrame) -> None:
    nodes = sites.lazy().select("pages", "pagerank", "region", "scc", name="site")
    arcs = arcs.select("source", "target", "weight").sort("source", "target")
    write_network(folder, name, nodes, arcs.lazy())


def write_site_graphs(study: Study, snapshots: list[str]) -> None:
    sites = {snapshot: statistics.sites(study, snapshot) for snapshot in snapshots}
    with study.replacing(study.results / "graphs") as folder:
        for snapshot in snapshots:
            arcs = study.scan(SITE_LINKS, snapshot).drop("snapshot").collect()
            write_graph(folder, f"site_links_{snapshot}", sites[snapshot], arcs)
        for old, new in itertools.pairwise(snapshots):
            arcs = (
                study.scan(RELATIONS, pair_name(old, new))
                .filter(COUNTED, scope="inter")
                .group_by(source="child_site", target="parent_site")
                .agg(weight=pl.len())
                .drop_nulls()
                .collect()
            )
            # A site that is gone by the new snapshot appears as it last was.
            both = pl.concat([sites[new], sites[old]]).unique("site", keep="first").sort("site")
            write_graph(folder, f"site_copies_{pair_name(old, new)}", both, arcs)
