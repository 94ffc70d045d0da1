"""Find long verbatim copies in text that is too repetitive for short seeds and for `surprise`.

Among the like lines of a log, a seed of six words leads to the wrong line. And in a litany, every
word is expected, so that a copy of any length would look like chance.
"""

import numpy as np

from webstemma.core.arrays.hash_table import Keys, index_keys, position_of
from webstemma.core.arrays.kernels import allow_in_kernels, kernel
from webstemma.core.text.shared_runs import equal_run, greedy_runs
from webstemma.provenance.aligner.boxes import Boxes
from webstemma.provenance.aligner.close import Hashes
from webstemma.provenance.aligner.words import COUNTING, WordRows

LONG_COPY = 100
"""An unbroken run of this many words is a passage, if it is varied."""

_FEWEST_DIFFERENT = 6
"""A run is varied if it has so many different words. Two tables that are nearly all "No" share long
runs by chance, and so do two columns of line numbers."""

_MULTIPLIER = np.uint64(0xD1342543DE82EF95)

allow_in_kernels(equal_run, greedy_runs)


@kernel
def _rolling_hashes(words: Hashes, size: int) -> Keys:
    """Return the hash of the `size` words that start at each place."""
    keys = np.empty(max(len(words) - size + 1, 0), np.uint64)
    key, oldest = np.uint64(0), np.uint64(1)
    for at in range(len(words)):
        key = key * _MULTIPLIER + np.uint64(words[at])
        if at < size:
            oldest *= _MULTIPLIER
        else:
            key -= oldest * np.uint64(words[at - size])
        if at >= size - 1:
            keys[at - size + 1] = key
    return keys


@kernel
def long_runs(child: WordRows, parent: WordRows, stretches: Boxes, size: int) -> Boxes:
    """Return the runs of `size` or more equal words in each of the stretches."""
    found, count = np.zeros(len(stretches) + 1, stretches.dtype), 0
    for box in stretches:
        first, source = box["child_start"], box["parent_start"]
        ours = child["hash"][first : box["child_end"]]
        theirs = parent["hash"][source : box["parent_end"]]
        keys, known = _rolling_hashes(ours, size), _rolling_hashes(theirs, size)
        slots, places = index_keys(known), np.empty(len(keys), np.int64)
        for at in range(len(keys)):
            places[at] = position_of(slots, known, keys[at])
        for c, p, words in greedy_runs(ours, theirs, places, size):
            if count == len(found):
                found = np.concatenate((found, found))
            found[count] = box
            run, count = found[count], count + 1
            run["child_start"], run["child_end"] = first + c, first + c + words
            run["parent_start"], run["parent_end"] = source + p, source + p + words
            run["shared_words"] = words
    return found[:count]


def is_varied(words: WordRows) -> bool:
    """Tell whether the words are more than a few values, or than numbers with a heading."""
    telling = words["hash"][words["predictability"] != COUNTING]
    return 2 * len(telling) >= len(words) and len(np.unique(telling)) >= _FEWEST_DIFFERENT
