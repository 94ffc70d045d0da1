"""Find banners: words that open or close many of a site's pages, without the markup of a menu."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import bounds_of
from webstemma.core.arrays.factorize import Factorization, Keys, as_keys, pair_keys, sum_by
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
    keys, ends, pages = map(as_keys, pl.concat(narrow, how="vertical_relaxed"))
    words = [own["words"].to_numpy() for own in fringes]
    starts = bounds_of(np.array([*map(len, words)]))
    sites = np.append(groups["site"].rank("dense"), 0)[Factorization(groups["group"]).find(keys)]
    rows, prefixes = np.arange(len(keys)), mixed(pair_keys(sites, ends))

    def word_at(place: int) -> Keys:
        pieces = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        both = zip(words, pieces, starts, strict=False)
        return np.concatenate([own[some - start, place] for own, some, start in both])

    def counted(place: int) -> pl.DataFrame:
        group, word = keys[rows], word_at(place)
        alike = Factorization(pair_keys(group, word))
        sums = alike.sums(pages[rows])
        return pl.DataFrame(
            {"group": group[alike.firsts], "word": word[alike.firsts], "in_banners": sums}
        )

    found: list[pl.DataFrame] = []
    for place in range(FRINGE_WORDS):
        word = word_at(place)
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
