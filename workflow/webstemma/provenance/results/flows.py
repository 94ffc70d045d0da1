"""Who took whose text, and how soon. The passages given are those of the category `reuse`."""

import polars as pl

from webstemma.core.statistics.shares import percent
from webstemma.provenance.schemas import DIRECTED, SHARED, SHARING, TAKING

BETWEEN_OWNERS = SHARING.is_in([*TAKING, *SHARED])
"""The passages whose words count between owners: each text once for each owner that has it."""

_WORDS = pl.col("counted_words").cast(pl.Int64).alias("words")
_LAGS = {
    -1: "dated before its source",
    0: "same day",
    1: "1 day",
    7: "2 to 7 days",
    31: "8 to 31 days",
    366: "up to a year",
}
_LONGER, _UNDATED = "over a year", "the dates do not tell"


def flows(reuse: pl.LazyFrame, **sides: str) -> pl.LazyFrame:
    """Sum the passages of known direction by a column of the parent and one of the child."""
    return (
        reuse.filter(DIRECTED)
        .group_by(pl.col(column).alias(name) for name, column in sides.items())
        .agg(
            _WORDS.sum(),
            passages=pl.len(),
            pages=pl.n_unique("child_url"),
            with_credit=_WORDS.filter(credit="parent").sum(),
        )
        .sort(-pl.col("words"), *sides)
    )


def with_reuse_words(table: pl.LazyFrame, reuse: pl.LazyFrame, *keys: str) -> pl.LazyFrame:
    """Add to a table by site or page the words that the flows between owners count for each row."""
    counted = flows(reuse.filter(SHARING != "repeat"), **{key: key for key in keys})
    counted = counted.select(*keys, reuse_words="words")
    joined = table.join(counted, on=keys, how="left", maintain_order="left")
    return joined.with_columns(pl.col("reuse_words").fill_null(0))


def overlaps(reuse: pl.LazyFrame, **sides: str) -> pl.LazyFrame:
    """Do the same for the others. The sides are in alphabetical order, to suggest no direction."""
    first, second = sides
    columns = list(sides.values())
    pair = [pl.min_horizontal(columns).alias(first), pl.max_horizontal(columns).alias(second)]
    is_outside = pl.col("credit").eq_missing("outside")
    return (
        reuse.filter(~DIRECTED)
        .group_by(pair)
        .agg(
            _WORDS.sum(),
            passages=pl.len(),
            issued_together=_WORDS.filter(~is_outside, days=0).sum(),
            from_outside=_WORDS.filter(is_outside).sum(),
        )
        .sort(-pl.col("words"), *sides)
    )


def owner_balance(between: pl.LazyFrame) -> pl.LazyFrame:
    sides = pl.concat(
        between.select(
            _WORDS,
            owner=f"{role}_owner",
            way=pl.when(DIRECTED).then(pl.lit(way)).otherwise(pl.lit("unknown")),
        )
        for role, way in (("parent", "exported"), ("child", "imported"))
    )
    exported, imported, unknown = (
        pl.col("words").filter(way=way).sum() for way in ("exported", "imported", "unknown")
    )
    return (
        sides.group_by("owner")
        .agg(
            exported=exported, imported=imported, net=exported - imported, direction_unknown=unknown
        )
        .sort("net", "direction_unknown", "owner", descending=[True, True, False])
    )


def lags(between: pl.LazyFrame) -> pl.LazyFrame:
    """Sum the passages by the time from their source's publication to their own."""
    names = [*_LAGS.values(), _LONGER]
    lag = pl.coalesce(
        *(pl.when(pl.col("days") <= most).then(pl.lit(name)) for most, name in _LAGS.items()),
        pl.when(pl.col("days").is_null()).then(pl.lit(_UNDATED)).otherwise(pl.lit(_LONGER)),
    )
    return (
        between.group_by(lag=lag.cast(pl.Enum([*names, _UNDATED])))
        .agg(_WORDS.sum(), passages=pl.len(), taken=_WORDS.filter(DIRECTED).sum())
        .sort("lag")
        .select(
            "lag", "words", percent("words", pl.sum("words")).alias("percent"), "taken", "passages"
        )
    )
