"""Compute the graph statistics that the papers report."""

import itertools
from collections.abc import Iterator

import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.schemas import WHOLE
from webstemma.core.statistics.intervals import clopper_pearson
from webstemma.core.statistics.shares import percent
from webstemma.core.storage.store import Study, row_count
from webstemma.genealogy.schemas import COMPONENTS, PARENT_COMPONENTS, SCOPES, TREE_COMPONENTS
from webstemma.graph.algorithms.bowtie import is_giant
from webstemma.graph.schemas import BOWTIE, PAGERANK, PATHS, REGIONS, SITE_LINKS

LEVELS = ("page", "site")
CHILDREN = ("CnP", "StC", "child")
MEASURES = {"pagerank": 1e5 * pl.col("pagerank"), "connected": 100 * pl.col("connected")}
"""The measures, scaled as in the genealogy paper."""
DISTRIBUTIONS = {"SCC size": True, "in-degree": True, "out-degree": True, "PageRank": False}
"""The distributions that are fitted, and whether each is discrete."""


def _nodes(study: Study, snapshot: str, level: str) -> pl.LazyFrame:
    return study.scan(BOWTIE, snapshot).filter(level=level)


def _scc_sizes(nodes: pl.LazyFrame) -> pl.Series:
    hashes = nodes.select(pl.col("scc").hash()).collect(engine="streaming")
    return pl.Series(Factorization(hashes.to_series()).counts, dtype=pl.UInt32)


def structure(study: Study, snapshots: list[str]) -> pl.DataFrame:
    """Return the size of the graph, its SCCs and its regions, for each snapshot and level."""
    rows = []
    for level, snapshot in itertools.product(LEVELS, snapshots):
        nodes = _nodes(study, snapshot, level)
        sizes = _scc_sizes(nodes)
        largest, second = [*sizes.top_k(2).sort(descending=True), 0, 0][:2]
        regions = nodes.select(**{r: (pl.col("region") == r).sum() for r in REGIONS}).collect()
        if level == "page":
            degrees = study.scan(PAGERANK, snapshot).select(pl.col("in_degree").cast(pl.Int64))
            arcs = degrees.sum().collect().item()
            crossing = study.scan(SITE_LINKS, snapshot).select(pl.sum("weight")).collect().item()
        else:
            arcs = crossing = row_count(study.scan(SITE_LINKS, snapshot))
        count = int(sizes.sum())
        rows.append(
            {"level": level, "snapshot": snapshot, "nodes": count, "arcs": arcs, "sccs": len(sizes)}
            | {"largest_scc": largest, "second_scc": second}
            | {"giant_core": is_giant(largest, second, count), **regions.row(0, named=True)}
            | {"between_sites": crossing}
        )
    return pl.DataFrame(rows).with_columns(percent_in_largest=percent("largest_scc", "nodes"))


def path_chances(study: Study, snapshots: list[str]) -> pl.DataFrame:
    """Return the share of sampled pairs that a path joins, with its Clopper-Pearson 95%
    interval."""

    def interval(sampled: int, joined: int) -> tuple[float | None, ...]:
        if not sampled:
            return None, None, None
        return joined / sampled, *clopper_pearson(joined / sampled, sampled, 0.95)

    paths = study.scan(PATHS, *snapshots).collect()
    rows = [interval(*row) for row in paths.select("sampled", "joined").iter_rows()]
    schema = dict.fromkeys(("chance", "low", "high"), pl.Float64)
    return paths.hstack(pl.DataFrame(rows, schema, orient="row"))


def distributions(study: Study, snapshot: str) -> Iterator[tuple[str, pl.Series]]:
    """Yield the name and the values of each of the page graph's `DISTRIBUTIONS`."""
    pages = study.scan(PAGERANK, snapshot).select("in_degree", "out_degree", "pagerank").collect()
    values = [_scc_sizes(_nodes(study, snapshot, "page")), *pages]
    return zip(DISTRIBUTIONS, values, strict=True)


def top_pages(study: Study, snapshot: str, count: int = 10) -> pl.DataFrame:
    pages = study.scan(PAGERANK, snapshot).select("snapshot", "url", "pagerank", "in_degree")
    best = pages.sort("pagerank", "url", descending=[True, False]).head(count)
    return best.collect(engine="streaming")


def sites(study: Study, snapshot: str) -> pl.DataFrame:
    """Return each site's pages, SCC, region and rank, which is the sum of its pages' ranks."""
    pages = study.scan(PAGERANK, snapshot).group_by("site")
    totals = pages.agg(pages=pl.len(), pagerank=pl.col("pagerank").sum().round_sig_figs(8))
    regions = _nodes(study, snapshot, "site").select("scc", "region", site="node")
    return totals.join(regions, on="site").sort("site").collect()


def instances(study: Study, snapshot: str) -> pl.DataFrame:
    """Return each instance's component in each scope, and the measures of its top-ranked document.

    As in section 7.2 of the genealogy paper, a document is connected if its site is in the core or
    in OUT.
    """
    best = (
        study.scan(PAGERANK, snapshot)
        .drop_nulls("instance")
        .select("instance", "site", "pagerank")
        .sort("pagerank", descending=True, maintain_order=True)
        .unique("instance", keep="first", maintain_order=True)
    )
    connected = pl.col("region").is_in(["core", "out"])
    regions = _nodes(study, snapshot, "site").select(site="node", connected=connected)
    return (
        study.scan(COMPONENTS, WHOLE)
        .filter(snapshot=snapshot)
        .join(best.join(regions, on="site"), on="instance")
        .select("scope", "component", **MEASURES)
        .collect()
    )


def component_totals(study: Study, snapshots: list[str]) -> pl.DataFrame:
    return pl.concat(
        instances(study, snapshot)
        .group_by("scope", "component")
        .agg(pl.sum(*MEASURES), instances=pl.len(), snapshot=pl.lit(snapshot))
        for snapshot in snapshots
    ).sort("snapshot", "scope", "component")


def by_role(totals: pl.DataFrame, snapshots: list[str], measure: str) -> pl.DataFrame:
    """Compute the genealogy paper's Table 6 or 7.

    Parents are measured in the old snapshot, and children in the new.
    """

    def mean(snapshot: str, scope: str, kinds: tuple[str, ...] = ()) -> float | None:
        rows = totals.filter(snapshot=snapshot, scope=scope)
        rows = rows.filter(pl.col("component").is_in(kinds)) if kinds else rows
        return float(rows[measure].sum()) / int(rows["instances"].sum()) if len(rows) else None

    rows = [
        (
            *(old, new, mean(old, SCOPES[0])),
            *(mean(old, scope, PARENT_COMPONENTS) for scope in SCOPES),
            *(mean(new, scope, CHILDREN) for scope in SCOPES),
        )
        for old, new in itertools.pairwise(snapshots)
    ]
    means = ["all", *(f"{scope}_{role}" for role in ("parents", "children") for scope in SCOPES)]
    schema = {"old": pl.String, "new": pl.String} | dict.fromkeys(means, pl.Float64)
    pairs = pl.DataFrame(rows, schema, orient="row")
    average = pairs.select(pl.mean(*means), old=pl.lit("mean")).head(len(pairs))
    return pl.concat([pairs, average], how="diagonal")


def by_component(totals: pl.DataFrame, snapshots: list[str]) -> pl.DataFrame:
    """Compute the genealogy paper's Figures 6 and 7.

    They leave out the first and last snapshots, which cannot have every component.
    """
    keys = ["scope", "component", "snapshot"]
    wanted = list(itertools.product(SCOPES, TREE_COMPONENTS, snapshots[1:-1]))
    return (
        pl.DataFrame(wanted, dict.fromkeys(keys, pl.String), orient="row")
        .join(totals, on=keys, how="left", maintain_order="left")
        .select(
            *keys,
            pl.col("instances").fill_null(0),
            pagerank=pl.col("pagerank") / pl.col("instances"),
            percent_connected=pl.col("connected") / pl.col("instances"),
        )
    )
