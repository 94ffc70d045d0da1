"""Of the words that were added in each period, how many were original, and whence the rest."""

import polars as pl

from webstemma.core.settings import Bootstrap
from webstemma.core.statistics.shares import percent
from webstemma.corpus.schemas import CATEGORIES
from webstemma.provenance.results.periods import Period, pooled
from webstemma.provenance.results.shares import SHARE_COLUMNS, share

ORIGINS = ("original", *CATEGORIES)
WITHIN, BETWEEN = "reuse within owners", "reuse between owners"

_WORDS, _ORIGIN, _SAME_OWNER = pl.col("words"), pl.col("origin"), pl.col("same_owner")

_SHARES = {name: _ORIGIN.eq(name) for name in ORIGINS} | {
    WITHIN: (_ORIGIN == "reuse") & _SAME_OWNER,
    BETWEEN: (_ORIGIN == "reuse") & ~_SAME_OWNER,
}


def word_origins(added: pl.DataFrame, periods: list[Period]) -> pl.DataFrame:
    """`added` has the rows of `ADDED_WORDS`."""
    rows = pl.DataFrame(
        [(p.name, p.ends[0], p.comparable, origin) for p in periods for origin in ORIGINS],
        ["period", "snapshot", "comparable", "origin"],
        orient="row",
    )
    first_seen = {period.ends[0]: place for place, period in enumerate(periods)}
    place = pl.col("snapshot").replace_strict(first_seen, return_dtype=pl.Int64)
    sums = (
        added.with_columns(new_site=place == place.min().over("site"))
        .group_by("snapshot", "origin")
        .agg(
            _WORDS.sum(),
            within_owners=_WORDS.filter(_SAME_OWNER).sum(),
            between_owners=_WORDS.filter(~_SAME_OWNER).sum(),
            direction_unknown=_WORDS.filter(~pl.col("directed")).sum(),
            on_new_sites=_WORDS.filter("new_site").sum(),
        )
    )
    table = rows.join(sums, on=["snapshot", "origin"], how="left", maintain_order="left")
    table = table.fill_null(0).with_columns(
        pl.when(_ORIGIN != "original").then(pl.col("^.*_owners$", "direction_unknown"))
    )
    shares = table.select(percent=percent(_WORDS, _WORDS.sum().over("snapshot"))).to_series()
    return table.insert_column(table.get_column_index("words") + 1, shares)


def origin_shares(added: pl.DataFrame, periods: list[Period], settings: Bootstrap) -> pl.DataFrame:
    rows = []
    for period in filter(lambda period: period.ends, [pooled(periods), *periods]):
        own = added.filter(pl.col("snapshot").is_in(period.ends))
        rows += [
            {"period": period.name, "comparable": period.comparable, "share": name}
            | share(own, _WORDS.filter(chosen), _WORDS, settings)
            for name, chosen in _SHARES.items()
        ]
    names = {"period": pl.String, "comparable": pl.Boolean, "share": pl.String}
    return pl.DataFrame(rows, {**names, **SHARE_COLUMNS})
