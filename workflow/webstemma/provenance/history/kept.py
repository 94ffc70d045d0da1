"""The runs of words that a page kept from its earlier version."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Keys
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.core.text.tokens import Words, hash_runs, split_words

KEPT_WORDS = 6
"""A word is kept if it stands in a run of so many that the earlier version had too."""


@inlined
def _slot(places: NDArray[np.int32], shingles: Keys, shingle: np.uint64) -> int:
    """The one that has a place of the shingle, or the empty one that it would get."""
    slot = int(np.int64(shingle >> np.uint64(33))) * len(places) >> 31
    while places[np.uintp(slot)] >= 0 and shingles[np.uintp(places[np.uintp(slot)])] != shingle:
        slot = slot + 1 if slot + 1 < len(places) else 0
    return slot


@kernel
def _common_runs(
    words: tuple[Keys, Keys], shingles: tuple[Keys, Keys], bounds: Integers
) -> Integers:
    """Rows of child word, parent word and length, taken greedily from the left.

    A run starts at the parent's first place for a shingle. Each pair has the child's and then the
    parent's, and so have the `bounds` of their texts. A shingle is at the place of its first word.
    """
    (child, parent), (ours, theirs) = words, shingles
    runs, count = np.empty((len(child) // KEPT_WORDS + 1, 3), np.int64), 0
    for text in range(bounds.shape[1] - 1):
        c, end, first, last = (
            bounds[0, text],
            bounds[0, text + 1],
            bounds[1, text],
            bounds[1, text + 1],
        )
        places = np.full(4 * (last - first) + 1, -1, np.int32)
        for p in range(last - KEPT_WORDS, first - 1, -1):
            places[_slot(places, theirs, theirs[p])] = p
        while c + KEPT_WORDS <= end:
            p, length = places[_slot(places, theirs, ours[c])], 0
            while (
                p >= 0
                and length < min(end - c, last - p)
                and child[c + length] == parent[p + length]
            ):
                length += 1
            runs[count, 0], runs[count, 1], runs[count, 2] = c, p, length
            count, c = count + int(length >= KEPT_WORDS), c + max(length, 1)
    return runs[:count]


def _shingles(words: Words) -> Keys:
    """At each word, that of the run which it starts. Those that reach past a text mean nothing."""
    return hash_runs(words.hashes, words.bounds[[0, -1]], KEPT_WORDS, 1)[2]


def kept_runs(versions: pl.DataFrame) -> pl.DataFrame:
    """The runs of words that each row's `text` shares with its `old_text`, beside its columns."""
    new, old = split_words(versions["text"]), split_words(versions["old_text"])
    child, parent, words = _common_runs(
        (new.hashes, old.hashes),
        (_shingles(new), _shingles(old)),
        np.stack((new.bounds, old.bounds)),
    ).T
    pair, columns = np.searchsorted(new.bounds, child, side="right") - 1, {"words": words}
    for role, side, first in (("child", new, child), ("parent", old, parent)):
        columns[f"{role}_word"] = first - side.bounds[pair]
        columns[f"{role}_start"] = side.characters(2 * first)
        columns[f"{role}_end"] = side.characters(2 * (first + words) - 1)
    return versions.drop("text", "old_text")[pl.Series(pair)].hstack(pl.DataFrame(columns))
