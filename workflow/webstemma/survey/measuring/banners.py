"""Find banners: words that open or close many of a site's pages, without the markup of a menu."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization, pair_keys, sum_by
from webstemma.core.hashing import mixed
from webstemma.survey.schemas import FRINGE_WORDS
from webstemma.survey.settings import Topics


def banner_words(
    fringes: Sequence[pl.DataFrame], groups: pl.DataFrame, topics: Topics
) -> pl.DataFrame:
    """Count how often each `group` of pages has each `word` in a banner, as `in_banners`.

    `fringes` has rows of `FRINGES`, among them all that have the same outermost word. Their `pages`
    may be negative, to cancel other rows. `groups` has each group's site. The words are taken one
    place at a time and never copied whole, since all pages of a large site may begin alike.
    """
    narrow = (own.select("group", "is_end", "pages") for own in fringes)
    keys, ends, pages = pl.concat(narrow, how="vertical_relaxed", rechunk=True)
    words = [own["words"].to_numpy() for own in fringes]
    sites = np.append(groups["site"].rank("dense"), 0)[Factorization(groups["group"]).find(keys)]
    rows, prefixes = np.arange(len(keys)), mixed(pair_keys(sites, ends))

    def word_at(place: int) -> pl.Series:
        return pl.Series("word", np.concatenate([own[:, place] for own in words])[rows])

    def counted(place: int) -> pl.DataFrame:
        found = pl.DataFrame([keys[rows], word_at(place), pages[rows].alias("in_banners")])
        return sum_by(found, ["group", "word"], ["in_banners"])

    found: list[pl.DataFrame] = []
    for place in range(FRINGE_WORDS):
        word = word_at(place).to_numpy()
        alike = Factorization(prefixes := mixed(pair_keys(prefixes, word)))
        is_common = (alike.sums(pages[rows])[alike.numbers] >= topics.banner_pages) & (word != 0)
        rows, prefixes = rows[is_common], prefixes[is_common]
        # The first words of a fringe count only once there are enough of them to make a banner.
        if place + 1 >= topics.banner_words:
            found += map(counted, range(place + 1) if not found else [place])
            if not len(rows):
                break
    return sum_by(pl.concat(found), ["group", "word"], ["in_banners"]).filter(
        pl.col("in_banners") != 0
    )
