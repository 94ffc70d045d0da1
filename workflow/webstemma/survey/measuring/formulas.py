"""The measures that are computed from counts. An undefined measure is null."""

from collections.abc import Sequence

import polars as pl

from webstemma.core.statistics.shares import ratio
from webstemma.survey.schemas import PER_PAGE

REDUCED_TOKENS = 10_000
"""Theoretical vocabulary is the expected number of types among this many tokens (the paper's M)."""


def derived_measures() -> dict[str, pl.Expr]:
    """Return expressions for the per-page densities and Guiraud's index."""
    types, tokens = pl.col("types"), pl.col("tokens")
    return {
        **{f"{name}_per_page": ratio(pl.col(name), pl.col("pages")) for name in PER_PAGE},
        "guiraud": ratio(types, tokens.sqrt()),
        "guiraud_as_printed": ratio(types, (2 * tokens).sqrt()),
    }


def vocabulary(spectrum: pl.DataFrame, reduced: int = REDUCED_TOKENS) -> pl.DataFrame:
    """Return each site's tokens, types and theoretical vocabulary.

    `spectrum` says, for each `site`, how many `types` occur `count` times.
    """
    count, types, tokens = pl.col("count"), pl.col("types"), pl.col("tokens")
    kept = 1 - (1 - reduced / tokens) ** count
    return (
        spectrum.with_columns(tokens=(count * types).sum().over("site"))
        .group_by("site")
        .agg(tokens.first(), types.sum(), theoretical_vocabulary=exact_sum(types * kept))
        .with_columns(pl.when(tokens >= reduced).then("theoretical_vocabulary"))
    )


def exact_sum(values: pl.Expr) -> pl.Expr:
    """Sum to nine decimals through integers, so that the order of the values cannot matter."""
    return (values * 1e9).round().cast(pl.Int64, strict=False).sum() / 1e9


def coleman_liau(letters: pl.Expr, words: pl.Expr, sentences: pl.Expr) -> pl.Expr:
    return pl.when(sentences > 0).then((5.88 * letters - 29.6 * sentences) / words - 15.8)


def keyness(ours: pl.Expr, our_total: pl.Expr, theirs: pl.Expr, their_total: pl.Expr) -> pl.Expr:
    """Return the log-likelihood ratio G² of a word's two counts, negative if it is rarer in
    ours."""
    share = (ours + theirs) / (our_total + their_total)

    def part(count: pl.Expr, total: pl.Expr) -> pl.Expr:
        return pl.when(count > 0).then(count * (count / (share * total)).log()).otherwise(0)

    strength = 2 * (part(ours, our_total) + part(theirs, their_total))
    return (strength * (ours - share * our_total).sign()).round(6)


def may_be_key(counts: Sequence[pl.Expr], least: float) -> pl.Expr:
    """Rule out, with no logarithm, most words whose keyness is not `least` in either direction.

    `counts` are the arguments of `keyness`. G² is at most twice Pearson's chi-square.
    """
    a, m, b, n = (count.cast(pl.Float64) for count in counts)
    # The margin covers the rounding of `keyness`.
    return 2 * (a * n - b * m) ** 2 >= (least - 1e-3) * (a + b) * m * n
