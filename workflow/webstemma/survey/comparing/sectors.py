"""The sites' sectors, and whether the measures depend on sector or on size."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import stats

from webstemma.meaning.site_groups import read_site_groups

TESTED = (
    *("pages", "bytes", "tokens", "types", "links", "link_errors", "forms"),
    *("bytes_per_page", "tokens_per_page", "links_per_page", "link_errors_per_page"),
    *("headings_per_page", "guiraud", "theoretical_vocabulary", "coleman_liau", "mean_distance"),
)
LEAST_EXPECTED = 5
"""If a cell expects fewer sites than this, p comes from shuffles, not the chi-square
distribution."""
SHUFFLES = 19_999
NO_SECTOR = "(no sector)"

_TEST_COLUMNS = {
    "factor": pl.String,
    "measure": pl.String,
    "sites": pl.Int64,
    "chi_square": pl.Float64,
    "degrees_of_freedom": pl.Int64,
    "cramers_v": pl.Float64,
    "p_from": pl.String,
    "p": pl.Float64,
}


def read_sectors(file: Path) -> pl.DataFrame:
    return read_site_groups(file, "sector", ["sectors", "category", "group", "industry"])


def sector_counts(sites: pl.DataFrame, sectors: pl.DataFrame) -> pl.DataFrame:
    """Count the sites of each sector, as in the paper's Table 2.

    The table also counts the surveyed sites without a sector, and the listed sites that are
    missing.
    """
    surveyed = sites.select("site", surveyed=True)
    return (
        surveyed.join(sectors, on="site", how="full")
        .group_by("sector")
        .agg(sites=pl.sum("surveyed"), listed_but_not_found=pl.col("surveyed").null_count())
        .sort("sector", nulls_last=True)
        .select(
            pl.col("sector").fill_null(NO_SECTOR),
            "sites",
            (100 * pl.col("sites") / len(sites)).alias("percent_of_sites"),
            "listed_but_not_found",
        )
    )


def _is_in_upper_half(measure: str) -> pl.Expr:
    """Test whether a site is above the median, or at the median if no site is above it."""
    value = pl.col(measure)
    median = value.median()
    return pl.when(value.max() > median).then(value > median).otherwise(value >= median)


def chi_square(factor: pl.Series, outcome: pl.Series) -> dict[str, Any]:
    """Run Pearson's test of independence on the sites that have both values, if each value
    varies."""
    both = factor.is_not_null() & outcome.is_not_null()
    levels = [series.filter(both).rank("dense").to_numpy() for series in (factor, outcome)]
    size = int(both.sum())
    if not size or min(level.max() for level in levels) < 2:
        return {"sites": size}
    table = stats.contingency.crosstab(*levels).count
    statistic, p, freedom, expected = stats.chi2_contingency(table, correction=False)
    is_sparse = expected.min() < LEAST_EXPECTED
    if is_sparse:
        shuffled = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=0)
        draws = (shuffled.rvs(size) for size in np.diff(np.linspace(0, SHUFFLES, 21, dtype=int)))
        statistics = (((tables - expected) ** 2 / expected).sum(axis=(1, 2)) for tables in draws)
        p = (1 + sum((some >= statistic - 1e-9).sum() for some in statistics)) / (1 + SHUFFLES)
    return {
        "sites": size,
        "chi_square": statistic,
        "degrees_of_freedom": freedom,
        "cramers_v": np.sqrt(statistic / size / (min(table.shape) - 1)),
        "p_from": "shuffles" if is_sparse else "chi-square",
        "p": p,
    }


def holm(tests: pl.DataFrame) -> pl.DataFrame:
    """Sort the tests by `p`, and add `p_holm`, which is corrected for the number of tests."""
    p = pl.col("p")
    corrected = (p * (p.count() - pl.int_range(pl.len()))).cum_max().clip(0, 1)
    return tests.sort("p", nulls_last=True, maintain_order=True).with_columns(p_holm=corrected)


def dependence_tests(sites: pl.DataFrame, sectors: pl.DataFrame) -> pl.DataFrame:
    """Test each measure against sector, and against size in pages, over the sites with a sector."""
    sites = sites.join(sectors, on="site")
    halves = sites.select(_is_in_upper_half(name).alias(name) for name in TESTED)
    rows = [
        {"factor": name, "measure": measure, **chi_square(factor, halves[measure])}
        for name, factor in (("sector", sites["sector"]), ("size", halves["pages"]))
        for measure in TESTED
        if (name, measure) != ("size", "pages")
    ]
    return holm(pl.DataFrame(rows, _TEST_COLUMNS))
