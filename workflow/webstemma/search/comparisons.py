"""Are parents better ranked, shown more and clicked more than other instances?"""

import itertools
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from webstemma.core.schemas import Columns
from webstemma.core.settings import Bootstrap
from webstemma.core.statistics.intervals import Comparison, compare, match
from webstemma.genealogy.schemas import PARENT_COMPONENTS, SCOPES, TREE_COMPONENTS
from webstemma.search.instances import REUSE_SCOPES

PARENTS = "parents"
MEASURES = ("pagerank", "queries", "requests", "clicks", "site clicks")
EVERYONE, MATCHED = "non-parents", "matched non-parents"
REUSE_BASELINES = ("not reused", "matched, not reused")
HIGHER, LOWER, UNCLEAR, TOO_FEW = "higher", "lower", "no clear difference", "too few data"

COMPARISON_COLUMNS: Columns = {
    **dict.fromkeys(("snapshot", "measure", "scope", "group", "baseline"), pl.String),
    **dict.fromkeys(("instances", "sites"), pl.Int64),
    **dict.fromkeys(("mean", "baseline_mean", "ratio", "low", "high"), pl.Float64),
    "finding": pl.String,
}


def groups(last: bool) -> dict[str, list[str]]:
    """Return the groups of components to compare. The last snapshot has no known parents yet."""
    if last:
        return {"child": ["child"]}
    return {PARENTS: [*PARENT_COMPONENTS]} | {name: [name] for name in TREE_COMPONENTS}


def _finding(found: Comparison) -> str:
    if found.low is None or found.high is None:
        return TOO_FEW
    return HIGHER if found.low > 1 else LOWER if found.high < 1 else UNCLEAR


def _compared(
    table: pl.DataFrame,
    group: pl.Expr,
    others: pl.Expr,
    baselines: tuple[str, str],
    settings: Bootstrap,
) -> Iterator[dict[str, Any]]:
    """Compare a group with all the `others`, and then with those of like length and PageRank."""
    sites = table["site"].rank("dense").to_numpy().astype(np.int64)
    traits = np.log(table.select(pl.col("length") + 1, "pagerank").to_numpy())
    members, pool = (column.to_numpy() for column in table.select(a=group, b=others & ~group))
    matched = {}
    for measure in (measure for measure in MEASURES if measure in table.columns):
        # Matching on PageRank would leave no difference in PageRank to find.
        used = 1 if measure == "pagerank" else 2
        if used not in matched:
            matched[used] = match(traits[:, :used], members, pool)
        values = table[measure].cast(pl.Float64).to_numpy()
        weights = (members * 1.0, pool * 1.0), matched[used]
        for baseline, (own, theirs) in zip(baselines, weights, strict=True):
            found = compare(values, sites, own, theirs, settings)
            yield {
                "measure": measure,
                "baseline": baseline,
                "instances": int(own.sum()),
                "sites": len(np.unique(sites[own > 0])),
                **asdict(found),
                "finding": _finding(found),
            }


def comparisons(table: pl.DataFrame, last: bool, settings: Bootstrap) -> Iterator[dict[str, Any]]:
    """Compare each group of instances with the others that are parents in neither scope."""
    non_parents = ~pl.any_horizontal(pl.col(SCOPES).is_in(PARENT_COMPONENTS))
    for scope, (name, components) in itertools.product(SCOPES, groups(last).items()):
        group = pl.col(scope).is_in(components)
        for row in _compared(table, group, non_parents, (EVERYONE, MATCHED), settings):
            yield {"scope": scope, "group": name, **row}


def reuse_comparisons(table: pl.DataFrame, settings: Bootstrap) -> Iterator[dict[str, Any]]:
    """Compare the instances that `with_reuse` marks as reused with those that nobody reused."""
    not_reused = ~pl.any_horizontal(REUSE_SCOPES)
    for scope in REUSE_SCOPES:
        for row in _compared(table, pl.col(scope), not_reused, REUSE_BASELINES, settings):
            yield {"scope": scope, **row}
