"""The runs of words that a page kept from its earlier version."""

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Keys
from webstemma.core.arrays.hash_table import index_keys, position_of
from webstemma.core.arrays.kernels import allow_in_kernels, kernel
from webstemma.core.text.shared_runs import equal_run, greedy_runs
from webstemma.core.text.tokens import Words, hash_runs, split_words

KEPT_WORDS = 6
"""A word counts as kept if it is in a run of at least this many that the earlier version had
too."""

allow_in_kernels(equal_run, greedy_runs)


@kernel
def _common_runs(
    words: tuple[Keys, Keys], shingles: tuple[Keys, Keys], bounds: Integers
) -> Integers:
    """Return a row of child word, parent word and length for each run that two versions share.

    `words`, `shingles` and `bounds` each hold the child's side first, and then the parent's.
    """
    runs, count = np.empty((len(words[0]) // KEPT_WORDS + 1, 3), np.int64), 0
    for text in range(bounds.shape[1] - 1):
        (start, end), (first, last) = bounds[0, text : text + 2], bounds[1, text : text + 2]
        ours = shingles[0][start : max(start, end - KEPT_WORDS + 1)]
        theirs = shingles[1][first : max(first, last - KEPT_WORDS + 1)]
        slots, places = index_keys(theirs), np.empty(len(ours), np.int64)
        for c in range(len(ours)):
            places[c] = position_of(slots, theirs, ours[c])
        child, parent = words[0][start:end], words[1][first:last]
        for c, p, length in greedy_runs(child, parent, places, KEPT_WORDS):
            runs[count, 0], runs[count, 1], runs[count, 2] = start + c, first + p, length
            count += 1
    return runs[:count]


def _shingles(words: Words) -> Keys:
    """Hash the run of words that starts at each word. Hashes that span two texts are never used."""
    return hash_runs(words.hashes, words.bounds[[0, -1]], KEPT_WORDS, 1)[2]


def kept_runs(versions: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each run of words that a row's `text` shares with its `old_text`."""
    new, old = split_words(versions["text"]), split_words(versions["old_text"])
    child, parent, words = _common_runs(
        (new.hashes, old.hashes),
        (_shingles(new), _shingles(old)),
        np.stack((new.bounds, old.bounds)),
    ).T
    pair, columns = np.searchsorted(new.bounds, child, side="right") - 1, {"words": words}
    for role, side, first in (("child", new, child), ("parent", old, parent)):
        columns[f"{role}_word"] = first - side.bounds[pair]
        edges = side.characters(np.concatenate((2 * first, 2 * (first + words) - 1)))
        columns[f"{role}_start"], columns[f"{role}_end"] = np.split(edges, 2)
    return versions.drop("text", "old_text")[pl.Series(pair)].hstack(pl.DataFrame(columns))
