"""The genealogy's tables for people."""

import itertools

import polars as pl

from webstemma.core.output.exhibits import published
from webstemma.core.output.tables import TableWriter, beside_paper
from webstemma.core.schemas import WHOLE, pair_name
from webstemma.core.statistics.shares import PAIR, pair_frame, percent
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy import statistics
from webstemma.genealogy.schemas import (
    ACKNOWLEDGED,
    CLASSES,
    COEXISTENCE,
    COMPONENTS,
    REFERENCE_RELATIONS,
    RELATIONS,
)
from webstemma.genealogy.statistics import with_means


def _between(study: Study, pairs: list[tuple[str, str]]) -> tuple[pl.LazyFrame, pl.LazyFrame]:
    """Return the populations and the relations of some pairs of snapshots."""
    parts = [pair_name(*pair) for pair in pairs]
    classes, relations = (
        study.scan(table, *parts) if parts else table.empty().lazy()
        for table in (CLASSES, RELATIONS)
    )
    return statistics.populations(pairs, classes).collect().lazy(), relations


def _with_papers_mean(shares: pl.LazyFrame, snapshots: list[str]) -> pl.LazyFrame:
    """Add a row like the paper's: the mean over adjacent pairs, of both scopes together."""
    adjacent = shares.join(pair_frame(itertools.pairwise(snapshots)), on=PAIR)
    both = adjacent.group_by(PAIR).agg(pl.col("^percent_.*$").sum()).sort(PAIR)
    mean = both.group_by(scope=pl.lit("both"), old=pl.lit("mean")).agg(pl.exclude(PAIR).mean())
    return pl.concat([shares, mean], how="diagonal")


def write_tables(
    study: Study,
    snapshots: list[str],
    pairs: list[tuple[str, str]],
    as_published: bool,
    synthetic: bool,
) -> None:
    writer, paper = TableWriter(study, "genealogy", synthetic), published("genealogy")
    families = statistics.families(*_between(study, pairs)).collect().lazy()
    sizes = statistics.component_sizes(snapshots, study.scan(COMPONENTS, WHOLE))
    linkage = statistics.linkage(families, study.scan(ACKNOWLEDGED, WHOLE))
    tables = {
        "headline": statistics.headline(*_between(study, list(itertools.pairwise(snapshots)))),
        "table1_collections": statistics.collections(snapshots, study.scan(DOCUMENTS, *snapshots)),
        "table2_parents_and_children": with_means(
            families.drop("^percent_.*$"), "children_per_parent", "documents_per_parent"
        ),
        "table3_linkage": with_means(linkage, "parents_per_acknowledged"),
        "table4_components": statistics.parent_shares(sizes),
        "table5_fertility": statistics.fertility(sizes),
        "coexistence": study.scan(COEXISTENCE, WHOLE).with_columns(
            percent_of_old=percent("old_coexistent", "old_instances"),
            percent_of_new=percent("new_coexistent", "new_instances"),
        ),
        "relation_shares": families.select("scope", "old", "new", "^percent_.*$"),
    }
    if as_published:
        tables["relation_shares"] = _with_papers_mean(tables["relation_shares"], snapshots)
    else:  # Another method finds other children, so its share is not comparable with the paper's.
        del paper["relation_shares"]
    for name, table in tables.items():
        writer.write(name, beside_paper(table, paper.get(name, [])))


def write_beyond(study: Study, snapshots: list[str], share: float | None, synthetic: bool) -> None:
    between = _between(study, list(itertools.pairwise(snapshots)))
    table = statistics.beyond(*between, study.scan(REFERENCE_RELATIONS, *snapshots[1:]), share)
    TableWriter(study, "references", synthetic).write(
        "beyond", beside_paper(table, published("genealogy")["beyond"])
    )
