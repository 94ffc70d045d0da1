"""How much of the added text owners took from each other, and where the rest came from."""

import math
from typing import Any

import polars as pl

from webstemma.core.settings import Bootstrap
from webstemma.core.statistics.shares import percent
from webstemma.core.storage.store import row_count
from webstemma.provenance.results.accounts import Accounts
from webstemma.provenance.results.label_rates import LabelRates
from webstemma.provenance.results.shares import SHARE_COLUMNS, share
from webstemma.provenance.schemas import ORIGINS_OF_WORDS, SHARED, TAKEN, TAKING

CREDITED, UNCREDITED = "taken with credit", "taken without credit"
TOGETHER, OUTSIDE, UNKNOWN = "issued together", "from an outside source", "direction unknown"
BETWEEN, WITHIN, REPEATED = "reuse between owners", "reuse within owners", "reuse repeated"

_WORDS, _ORIGIN, _SHARING = pl.col("words"), pl.col("origin"), pl.col("sharing")

_REUSE = {
    TAKEN: TAKING,
    CREDITED: ["credited"],
    UNCREDITED: ["uncredited"],
    TOGETHER: ["together"],
    OUTSIDE: ["outside"],
    UNKNOWN: ["unknown"],
    BETWEEN: [*TAKING, *SHARED],
    REPEATED: ["repeat"],
    WITHIN: ["own"],
}
SHARES = {name: (_ORIGIN == "reuse") & _SHARING.is_in(ways) for name, ways in _REUSE.items()} | {
    name: _ORIGIN.eq(name) for name in ORIGINS_OF_WORDS
}
"""Which rows of `ADDED_WORDS` each share counts."""

_TYPICAL = (TAKEN, BETWEEN, WITHIN, "original")
_PAGE_BYTES = 300


def words_where(chosen: pl.Expr) -> pl.Expr:
    return _WORDS.filter(chosen).sum().round().cast(pl.Int64)


def word_origins(accounts: Accounts, sums: pl.DataFrame) -> pl.DataFrame:
    periods = accounts.periods
    rows = pl.DataFrame(
        [(p.name, p.keys[0], p.comparable, origin) for p in periods for origin in ORIGINS_OF_WORDS],
        ["period", "snapshot", "comparable", "origin"],
        orient="row",
    )
    places = {period.keys[0]: place for place, period in enumerate(periods)}
    place = pl.col("period").replace_strict(places, return_dtype=pl.Int64)
    counts = (
        accounts.rates.applied(sums)
        .with_columns(new_site=place == place.min().over("site"))
        .group_by("origin", snapshot="period")
        .agg(
            words=words_where(_WORDS > 0),
            within_owners=words_where(_SHARING == "own"),
            between_owners=words_where(_SHARING.is_in(_REUSE[BETWEEN])),
            direction_unknown=words_where(~pl.col("directed")),
            on_new_sites=words_where(pl.col("new_site")),
            repeated=words_where(_SHARING == "repeat"),
        )
    )
    table = rows.join(counts, on=["snapshot", "origin"], how="left", maintain_order="left")
    table = table.fill_null(0).with_columns(
        pl.when(_ORIGIN != "original").then(pl.col("^.*_owners$", "direction_unknown", "repeated")),
        pl.when(not accounts.is_collection).then(pl.col("snapshot", "on_new_sites")),
    )
    shares = table.select(percent=percent(_WORDS, _WORDS.sum().over("period"))).to_series()
    return table.insert_column(table.get_column_index("words") + 1, shares)


def estimate(
    sums: pl.DataFrame, chosen: pl.Expr, rates: LabelRates, settings: Bootstrap
) -> dict[str, Any]:
    """Return a share of some `Accounts.sums`, corrected by the labels of any sample."""
    corrected = rates.applied(sums) if rates.checked else sums
    row = share(corrected, _WORDS.filter(chosen), _WORDS, settings)
    if not (rates.checked and row["of"]):
        return row | {"interval_covers": "sites" if "low" in row else None}
    value = row["percent"]
    below, above = (100 * n / row["of"] for n in rates.margins(sums, chosen, settings.confidence))
    return row | {
        "percent_as_classed": 100 * sums.select(words_where(chosen)).item() / row["of"],
        "low": max(0, value - math.hypot(below, value - row.get("low", value))),
        "high": min(100, value + math.hypot(above, row.get("high", value) - value)),
        "interval_covers": "sites and labels" if "low" in row else "labels",
    }


def origin_shares(accounts: Accounts, sums: pl.DataFrame, settings: Bootstrap) -> pl.DataFrame:
    rows = []
    for period in accounts.reported:
        own = sums.filter(pl.col("period").is_in(period.keys))
        rows += [
            {"period": period.name, "comparable": period.comparable, "share": name}
            | estimate(own, chosen, accounts.rates, settings)
            for name, chosen in SHARES.items()
        ]
    names = {"period": pl.String, "comparable": pl.Boolean, "share": pl.String}
    of_labels = {"interval_covers": pl.String, "percent_as_classed": pl.Float64}
    return pl.DataFrame(rows, {**names, **SHARE_COLUMNS, **of_labels})


def typical_pages(accounts: Accounts) -> pl.DataFrame:
    """Give each page that added words the same weight, where the totals weigh it by its length."""
    keys = pl.Enum([period.keys[0] for period in accounts.periods])
    rows, page = accounts.rows(), pl.struct("snapshot", "url").hash()
    count = accounts.study.partition_count(row_count(rows) * _PAGE_BYTES)
    pages = pl.concat(
        rows.filter(page % count == piece if count > 1 else True)
        .group_by(pl.col("period").cast(keys), page=page)
        .agg(_WORDS.sum(), *((_WORDS * SHARES[name]).sum().alias(name) for name in _TYPICAL))
        .filter(_WORDS > 0)
        .select("period", pl.col(_TYPICAL) * 100 / _WORDS)
        .collect()
        for piece in range(count)
    )
    return pl.concat(
        pages.filter(pl.col("period").is_in(period.keys)).select(
            period=pl.lit(period.name),
            share=pl.lit(name),
            pages=pl.len(),
            pages_with_any=(own > 0).sum(),
            percent_with_any=percent((own > 0).sum(), pl.len()),
            median=own.median(),
            mean=own.sort().mean(),
            median_with_any=own.filter(own > 0).median(),
        )
        for period in accounts.reported
        for name, own in zip(_TYPICAL, map(pl.col, _TYPICAL), strict=True)
    )
