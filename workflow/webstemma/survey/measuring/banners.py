"""Find banners: words that open or close many of a site's pages, without the markup of a menu."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.storage.store import Study
from webstemma.survey.regrouping import regrouped
from webstemma.survey.settings import Topics


def banner_words(
    study: Study, fringes: pl.LazyFrame, groups: pl.DataFrame, topics: Topics
) -> pl.DataFrame:
    """Count how often each `group` of pages has each `word` in a banner, as `in_banners`.

    `fringes` has the pages' first and last words, from `count_words`. `groups` has each group's
    site.
    """
    known, sites = Factorization(groups["group"]), groups["site"].rank("dense").to_numpy()
    fringes = fringes.with_columns(outermost=pl.col("words").arr.first())
    found = [
        _repeated(partition, sites[known.find(partition["group"])], topics)
        for partition in regrouped(study, fringes, "outermost")
    ]
    return pl.concat(found).group_by("group", "word").sum()


def _repeated(fringes: pl.DataFrame, sites: NDArray[np.uint32], topics: Topics) -> pl.DataFrame:
    place = 2 * sites.astype(np.uint64) + fringes["is_end"].to_numpy()
    rows = np.column_stack([place, fringes["words"].to_numpy()])
    # In sorted rows, a prefix that the two ends of a stretch share is shared by all rows between.
    order = np.argsort(np.ascontiguousarray(rows).view(f"S{8 * rows.shape[1]}").ravel())
    rows, span = rows[order], topics.banner_pages - 1
    shared = np.logical_and.accumulate(rows[span:] == rows[:-span], axis=1)[:, 1:]
    shared &= rows[span:, 1:] != 0
    shared &= shared[:, [topics.banner_words - 1]]
    is_banner = np.zeros_like(rows[:, 1:], bool)
    for start in range(topics.banner_pages):
        is_banner[start : start + len(shared)] |= shared
    groups = np.repeat(fringes["group"].to_numpy()[order], is_banner.sum(axis=1))
    words = pl.DataFrame({"group": groups, "word": rows[:, 1:][is_banner]})
    return words.group_by("group", "word").agg(in_banners=pl.len().cast(pl.Int64))
