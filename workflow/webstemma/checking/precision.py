"""How often the categories were right before any correction, from a stratified sample."""

from typing import Any

import numpy as np
import polars as pl

from webstemma.core.output.tables import TableWriter
from webstemma.core.statistics.intervals import clopper_pearson
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import CATEGORIES
from webstemma.meaning.labels import UNRELATED
from webstemma.provenance.schemas import CORRECTED, LABEL_MATCHES, PASSAGES, uncorrected

ALL = "all"

_COUNTS = ["passages", "words", "labelled", "right", UNRELATED]
_COLUMNS = {
    "category": pl.String,
    **dict.fromkeys(_COUNTS, pl.Int64),
    **dict.fromkeys(["percent", "low", "high", "percent_of_passages"], pl.Float64),
}


def _estimate(share: float, size: float, confidence: float) -> dict[str, float]:
    low, high = clopper_pearson(share, size, confidence)
    return {"percent": 100 * share, "low": 100 * low, "high": 100 * high}


def _pooled(strata: pl.DataFrame, confidence: float) -> dict[str, float]:
    """Estimate the overall precision, with each category weighted by its words."""
    words, shares, sizes = strata.select(pl.col("words").clip(1), "share", "size").to_numpy().T
    share = float(np.average(shares, weights=words))
    loads = np.square(words / words.sum()) / sizes
    # Take Kish's effective sample size, or the size that matches the estimate's variance if that is
    # smaller.
    size, variance = 1 / loads.sum(), loads @ (shares * (1 - shares))
    if variance:
        size = min(size, share * (1 - share) / variance)
    of_passages = np.average(strata["percent_of_passages"], weights=strata["passages"])
    return _estimate(share, size, confidence) | {"percent_of_passages": float(of_passages)}


def precision(passages: pl.DataFrame, sample: pl.DataFrame, confidence: float) -> pl.DataFrame:
    """Estimate the precision of each category, and of all together.

    `passages` has the `passages` and `words` of each `category`. `sample` has `category`, `label`,
    `counted_words` and `weight`, which is the number of passages that a label stands for.
    """
    stands_for, is_right = pl.col("weight"), pl.col("label") == pl.col("category")
    weight = stands_for * pl.col("counted_words").clip(1)
    found = sample.group_by("category").agg(
        labelled=pl.len(),
        right=is_right.sum(),
        unrelated=(pl.col("label") == UNRELATED).sum(),
        share=1 - weight.filter(~is_right).sum() / weight.sum(),
        size=weight.sum() ** 2 / (weight**2).sum(),
        percent_of_passages=100 * stands_for.filter(is_right).sum() / stands_for.sum(),
    )
    strata = (
        passages.join(found, on="category", how="left")
        .with_columns(pl.col(_COUNTS).fill_null(0))
        .sort(pl.col("category").cast(pl.Enum(CATEGORIES)), descending=True)
    )
    rows: list[dict[str, Any]] = [
        row | (_estimate(row["share"], row["size"], confidence) if row["labelled"] else {})
        for row in strata.to_dicts()
    ]
    total = {"category": ALL, **strata.select(pl.sum(*_COUNTS)).row(0, named=True)}
    if rows and all(row["labelled"] for row in rows):
        total |= _pooled(strata, confidence)
    return pl.DataFrame([*rows, total], _COLUMNS)


def measured_precision(
    before: pl.LazyFrame, matches: pl.DataFrame, confidence: float
) -> pl.DataFrame:
    """As `precision`, from the passages `before` any correction and the labels' matches."""
    words = pl.col("counted_words").cast(pl.Int64).sum()
    passages = before.group_by("category").agg(passages=pl.len(), words=words).collect()
    return precision(passages, matches.drop_nulls("weight"), confidence)


def write_tables(study: Study, confidence: float, synthetic: bool) -> None:
    writer, matches = TableWriter(study, "labels", synthetic), study.scan(LABEL_MATCHES).collect()
    before = uncorrected(study.scan(PASSAGES), study.scan(CORRECTED))
    writer.write("label_precision", measured_precision(before, matches, confidence))
    listed = matches.select(
        *("file", pl.col("line").cast(pl.String), "covers", "label", "passages", "corrected"),
        found_by=pl.col("way").fill_null("unmatched"),
    )
    writer.write(
        "label_matches",
        listed.sort(pl.col("passages") > 0, pl.col("corrected") == 0, maintain_order=True),
    )
