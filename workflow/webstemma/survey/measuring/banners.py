"""Find banners: words that open or close many of a site's pages, without the markup of a menu."""

import functools

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization, pair_keys
from webstemma.survey.settings import Topics


def banner_words(fringes: pl.DataFrame, groups: pl.DataFrame, topics: Topics) -> pl.DataFrame:
    """Count how often each `group` of pages has each `word` in a banner, as `in_banners`.

    `fringes` has rows of `FRINGES`, among them all that have the same outermost word. `groups` has
    each group's site.
    """
    known = Factorization(groups["group"])
    sites = groups["site"].rank("dense").to_numpy()[known.find(fringes["group"])]
    pages, words = fringes["pages"].to_numpy(), fringes["words"].to_numpy()
    place = 2 * sites.astype(np.uint64) + fringes["is_end"].to_numpy()
    # Only fringes that enough pages begin alike can be banners, and most are not.
    starts = Factorization(functools.reduce(pair_keys, words.T[: topics.banner_words], place))
    is_common = starts.sums(pages)[starts.numbers] >= topics.banner_pages
    chosen = np.flatnonzero(is_common).repeat(pages[is_common])
    rows = np.column_stack([place[chosen], words[chosen]])
    # In sorted rows, a prefix that the two ends of a stretch share is shared by all rows between.
    order = np.argsort(np.ascontiguousarray(rows).view(f"S{8 * rows.shape[1]}").ravel())
    rows, span = rows[order], topics.banner_pages - 1
    shared = np.logical_and.accumulate(rows[span:] == rows[:-span], axis=1)[:, 1:]
    shared &= rows[span:, 1:] != 0
    shared &= shared[:, [topics.banner_words - 1]]
    is_banner = np.zeros_like(rows[:, 1:], bool)
    for start in range(topics.banner_pages):
        is_banner[start : start + len(shared)] |= shared
    keys = np.repeat(fringes["group"].to_numpy()[chosen[order]], is_banner.sum(axis=1))
    found = pl.DataFrame({"group": keys, "word": rows[:, 1:][is_banner]})
    return found.group_by("group", "word").agg(in_banners=pl.len().cast(pl.Int64))
