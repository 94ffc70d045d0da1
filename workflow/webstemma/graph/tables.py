"""The link graph's tables for people."""

import polars as pl

from webstemma.core.output.exhibits import published
from webstemma.core.output.tables import TableWriter, beside_paper
from webstemma.core.storage.store import Study
from webstemma.graph import statistics
from webstemma.graph.export import write_site_graphs
from webstemma.graph.schemas import POWER_LAWS, REGIONS


def _power_laws(study: Study, snapshots: list[str]) -> pl.DataFrame:
    order = pl.col("distribution").cast(pl.Enum(list(statistics.DISTRIBUTIONS)))
    return study.scan(POWER_LAWS, *snapshots).sort(order, maintain_order=True).collect()


def write_tables(study: Study, snapshots: list[str], synthetic: bool) -> None:
    writer, paper = TableWriter(study, "graph", synthetic), published("graph")
    structure = statistics.structure(study, snapshots)
    totals = statistics.component_totals(study, snapshots)
    cores = structure.filter(level="site").select(old="snapshot", giant_core="giant_core")
    connected = statistics.by_role(totals, snapshots, "connected")
    tables = {
        "link_graph": structure.drop(REGIONS),
        "bowtie_regions": structure.select("level", "snapshot", *REGIONS, "giant_core"),
        "path_chance": statistics.path_chances(study, snapshots),
        "power_laws": _power_laws(study, snapshots),
        "top_pages": pl.concat(statistics.top_pages(study, snapshot) for snapshot in snapshots),
        "table6_pagerank": statistics.by_role(totals, snapshots, "pagerank"),
        "table7_connected": connected.join(cores, on="old", how="left", maintain_order="left"),
        "components_in_graph": statistics.by_component(totals, snapshots),
    }
    for name, table in tables.items():
        writer.write(name, beside_paper(table, paper[name]) if name in paper else table)
    write_site_graphs(study, snapshots)
