"""Filter, group and order all passages of a study, as `scripts/embedded` does with the report's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from webstemma.provenance.schemas import DIRECTED, LINK

PAGE_ROWS, MOST_OWNERS = 50, 500

State = Mapping[str, list[str]]
"""The keys and values of the explorer's address."""

_PERCENT = (100 * pl.col("similarity") + 1e-9).floor()
_BETWEEN = (
    pl.when(pl.col("parent_site") == pl.col("child_site"))
    .then(pl.lit("pages"))
    .when(pl.col("parent_owner") == pl.col("child_owner"))
    .then(pl.lit("sites"))
    .otherwise(pl.lit("owners"))
)
_NEARNESS = ["owners", "sites", "pages"]

DERIVED = {
    "between": _BETWEEN,
    "band": pl.coalesce(
        pl.when(low <= _PERCENT).then(pl.lit(str(low))) for low in (100, 90, 70, 0)
    ),
    "giver": pl.when(DIRECTED).then("parent_owner"),
    "taker": pl.when(DIRECTED).then("child_owner"),
    "family_name": pl.col("family").cast(pl.String),
    "tier": len(_NEARNESS) * (pl.col("category") != "reuse")
    + _BETWEEN.cast(pl.Enum(_NEARNESS)).to_physical(),
    "pair": pl.struct(LINK).hash(),
}
"""The columns that `listed` needs besides the stored ones, the family's spread and the times."""

_MENUS = {
    "period": ["new"],
    "category": ["category"],
    "between": ["between"],
    "direction": ["direction"],
    "owner": ["parent_owner", "child_owner"],
    "kind": ["kind"],
    "credit": ["credit"],
    "similarity": ["band"],
}
_FILTERS = _MENUS | {
    "from": ["giver"],
    "to": ["taker"],
    "site": ["parent_site", "child_site"],
    "url": ["parent_url", "child_url"],
    "family": ["family_name"],
}
"""A passage passes a filter if any of these columns has one of the wanted values."""

_GROUPS = {"pairs": "pair", "families": "family"}
_BY_SCORE, _BY_WORDS = -pl.col("score"), -pl.col("words").cast(pl.Int64)
_BY_SPREAD = [-pl.col(name).cast(pl.Int64) for name in ("owners", "pages")]


def first(state: State, key: str) -> str:
    return next(iter(state.get(key, [])), "")


def _passes(state: State, but: str = "") -> pl.Expr:
    tests = (
        pl.any_horizontal(pl.col(columns).is_in(state[key]))
        for key, columns in _FILTERS.items()
        if key in state and key != but
    )
    return pl.all_horizontal(pl.lit(True), *tests)


def menu_counts(passages: pl.DataFrame, state: State) -> dict[str, list[tuple[str, int]]]:
    """Count each menu's values under all filters but its own."""

    def counted(key: str) -> pl.LazyFrame:
        rows, (one, *others) = passages.lazy().filter(_passes(state, but=key)), _MENUS[key]
        values = [rows.select(value=one)]
        values += (rows.filter(pl.col(one) != pl.col(name)).select(value=name) for name in others)
        is_chosen = pl.col("value").is_in(state.get(key, []))
        counts = pl.concat(values).group_by("value").len()
        return counts.sort(is_chosen, "len", "value", descending=True).head(MOST_OWNERS)

    found = pl.collect_all(map(counted, _MENUS))
    return {key: rows.rows() for key, rows in zip(_MENUS, found, strict=True)}


def _order(sort: str, name: str, is_sentence: bool) -> list[pl.Expr]:
    tier, origin = pl.col("tier"), pl.col("origin_time")
    orders = {
        "words": [],
        "spread": _BY_SPREAD,
        "oldest": [origin if name == "families" else pl.col("time")],
    }
    usual = [tier] if name == "pairs" else [origin if is_sentence else tier, *_BY_SPREAD]
    return [*orders.get(sort, [_BY_SCORE, *usual]), _BY_WORDS, pl.col("row")]


@dataclass(frozen=True)
class Listing:
    passages: pl.DataFrame
    """Those that pass the filters."""
    name: str
    results: pl.DataFrame
    """A row for each pair or family, in order, with the `row` of the passage that it opens on."""
    sizes: dict[str, int]

    def page(self, state: State) -> tuple[int, int, pl.DataFrame]:
        """Return the number of the page that is asked for, that of the last, and its results."""
        last, asked = max(1, math.ceil(len(self.results) / PAGE_ROWS)), first(state, "page")[:9]
        page = min(last, max(1, int(asked) if asked.isdecimal() else 1))
        return page, last, self.results.slice((page - 1) * PAGE_ROWS, PAGE_ROWS)


def listed(passages: pl.DataFrame, state: State, is_sentence: bool) -> Listing:
    kept, asked = passages.filter(_passes(state)), first(state, "list")
    name = asked if asked in _GROUPS else "families" if is_sentence else "pairs"
    results = (
        kept.lazy()
        .sort(_BY_SCORE, "tier", ~DIRECTED, _BY_WORDS, "row")
        .group_by(_GROUPS[name])
        .agg(
            pl.first("row", "score", "tier", "owners", "pages", "time", "origin_time", "wording"),
            words=pl.col("words").cast(pl.Int64).sum(),
            passages=pl.len(),
            categories=pl.col("category"),
            directed=DIRECTED.all(),
        )
        .sort(_order(first(state, "sort"), name, is_sentence))
        .collect()
    )
    sizes = {name: kept[key].n_unique() for name, key in _GROUPS.items()}
    return Listing(kept, name, results, sizes)
