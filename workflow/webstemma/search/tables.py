"""The search stage's tables for people."""

import itertools
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import polars as pl

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.output.exhibits import published
from webstemma.core.output.tables import TableWriter, beside_paper
from webstemma.core.settings import Bootstrap
from webstemma.core.statistics.shares import percent
from webstemma.core.storage.store import Study
from webstemma.genealogy.schemas import SCOPES
from webstemma.search.comparisons import (
    COMPARISON_COLUMNS,
    MEASURES,
    PARENTS,
    comparisons,
    groups,
    reuse_comparisons,
)
from webstemma.search.instances import distributions, instances, with_reuse
from webstemma.search.schemas import LOG_SUMMARY, TOP_QUERIES


def _fits(study: Study, logged: list[str]) -> pl.DataFrame:
    from webstemma.core.statistics.power_laws import fit_tail

    rows = [
        {"snapshot": snapshot, "measure": measure, "population": population}
        | asdict(fit_tail(values.to_numpy()))
        for snapshot in logged
        for (measure, population), values in distributions(study, snapshot).items()
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def _means(table: pl.DataFrame, last: bool) -> Iterator[dict[str, Any]]:
    """Yield each group's mean exposure, for the bars of the genealogy paper's Figures 8 to 10."""
    measures = [measure for measure in MEASURES[1:] if measure in table.columns]
    members = {("all", "all"): table} | {
        (scope, name): table.filter(pl.col(scope).is_in(components))
        for scope, (name, components) in itertools.product(SCOPES, groups(last).items())
    }
    for (scope, name), rows in members.items():
        means = {measure.replace(" ", "_"): rows[measure].mean() for measure in measures}
        yield {"scope": scope, "group": name, "instances": len(rows), **means}


class Comparisons(Outputs):
    parents = Rows()
    """The genealogy's parents and components, against other instances."""
    reuse = Rows()
    """The sources of reused passages, against other instances."""
    means = Rows()
    """The mean exposure of each component, in the snapshots that have a log."""


def compare_snapshots(
    shard: Shard, snapshots: list[str], logged: list[str], settings: Bootstrap
) -> Comparisons:
    compared = Comparisons(shard)
    for snapshot in shard.share(snapshots):
        last, table = (
            snapshot == snapshots[-1],
            instances(shard.study, snapshot, snapshot in logged),
        )
        sources = None if last else with_reuse(shard.study, snapshot, table)
        for output, rows in (
            (compared.parents, comparisons(table, last, settings) if len(snapshots) > 1 else ()),
            (compared.reuse, () if sources is None else reuse_comparisons(sources, settings)),
        ):
            found = pl.DataFrame([*rows], dict(COMPARISON_COLUMNS))
            output.keep(found.with_columns(snapshot=pl.lit(snapshot)))
        if snapshot in logged:
            means = ({"snapshot": snapshot} | row for row in _means(table, last))
            compared.means.keep(pl.DataFrame(means, infer_schema_length=None))
    return compared


@with_steps(compare_snapshots)
def write_tables(
    study: Study,
    snapshots: list[str],
    logged: list[str],
    settings: Bootstrap,
    synthetic: bool,
    *,
    compared: Comparisons,
) -> None:
    by_measure = pl.col("measure").cast(pl.Enum(MEASURES))
    table, reused = (
        pl.concat(rows.all()).sort(by_measure, maintain_order=True)
        for rows in (compared.parents, compared.reuse)
    )
    writer = TableWriter(study, "comparisons", synthetic)
    writer.write("reuse_comparisons", reused.drop("group"))
    writer.write("parent_comparisons", table.filter(group=PARENTS).drop("group"))
    others = table.filter(pl.col("group") != PARENTS, pl.col("instances") > 0)
    writer.write("component_comparisons", others)
    if not logged:
        return

    writer, paper = TableWriter(study, "search", synthetic), published("search")
    summary = study.scan(LOG_SUMMARY, *logged).with_columns(
        percent_results_matched=percent("results_matched", "results"),
        percent_clicks_matched=percent("clicks_matched", "clicks"),
    )
    writer.write("query_logs", summary.drop("results_matched", "clicks_matched"))
    writer.write("top_queries", study.scan(TOP_QUERIES, *logged))
    tables = {
        "exposure_by_component": pl.concat(compared.means.all(), how="diagonal_relaxed"),
        "exposure_fits": _fits(study, logged),
    }
    for title, ours in tables.items():
        writer.write(title, beside_paper(ours, paper[title]))
