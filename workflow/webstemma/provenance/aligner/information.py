"""How much information each word of a page carries: the bits needed to guess it without a source.

This is the model of chance against which matches are tested. A word is easy to guess if it is
short, if its page often has it after the same two words, if it counts on from earlier numbers, or
if it completes a phrase that unrelated pages of the corpus use too.
"""

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.hash_table import Keys, empty_table, slot_of
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.aligner.boxes import Boxes
from webstemma.provenance.aligner.words import BLANK, COUNTING, WordRows

INFORMATION = np.dtype(
    [
        ("single", np.float32),  # The bits if a passage has the word once after these two.
        ("repeated", np.float32),  # The bits if the passage has these three words several times.
        ("refrain", np.float32),  # The bits when a near-verbatim copy first has the three words.
        ("behind", np.int32),  # How far back the page has the three words too, or 0.
        ("ahead", np.int32),  # How far ahead it has them, or 0.
    ]
)
Information = NDArray[np.void]

_MOST_BITS = (12.0, 2.0, 0.0)
"""The limit for each `predictability`. Even a rare word has one, since a topic can explain it."""

_NEW_WORD_BITS = 6
"""A word that its page has nowhere else takes these bits, and one more for each character."""

_FORMAT_IN_PASSAGE, _FORMAT_ON_PAGE = 4, 32
"""A page must repeat a sequence about this often to make it a format, whose words are expected.
Few repeats suffice within one passage, as with the lines of a log. Many are needed otherwise,
since a page may well quote one copied paragraph several times."""

_NEAR_VERBATIM = 0.85
"""The least similarity of a near-verbatim copy."""

_FORMAT_BITS = 0.4
"""What a word of a refrain has left, once its page repeats it as often as a format."""

_MULTIPLIER = np.uint64(0xD1342543DE82EF95)


@kernel
def _repeats(keys: Keys) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return how many other rows have each row's key, and the last such row before it, or -1."""
    slots, others = empty_table(len(keys)), np.zeros(len(keys), np.int32)
    previous = np.empty(len(keys), np.int32)
    for row in range(len(keys)):
        slot = slot_of(slots, keys, keys[row])
        previous[row], slots[slot] = np.int64(slots[slot]) - 1, row + 1
        if previous[row] >= 0:
            others[row] = others[previous[row]] + 1
    for row in range(len(keys) - 1, -1, -1):
        if previous[row] >= 0:
            others[previous[row]] = others[row]
    return others, previous


@inlined
def _lengthen(sequences: Keys, hashes: Keys) -> None:
    """Turn the hash of the n words that end at each place into that of n + 1 words."""
    for at in range(len(hashes) - 1, 0, -1):
        sequences[at] = sequences[at - 1] * _MULTIPLIER + hashes[at]


@kernel
def word_information(words: WordRows, pages: Boxes) -> Information:
    """Rate the words on the child's side of `pages`, each by a trigram model of its page."""
    found = np.zeros(len(words), INFORMATION)
    for page in pages:
        start, end = page["child_start"], page["child_end"]
        places = start + np.flatnonzero(words["hash"][start:end] != BLANK)
        hashes = words["hash"][places].astype(np.uint64)
        sequences, singles = hashes.copy(), _repeats(hashes)[0]
        _lengthen(sequences, hashes)
        pairs = _repeats(sequences)[0]
        _lengthen(sequences, hashes)
        triples, previous = _repeats(sequences)
        for at in range(len(places)):
            word, rated, before = words[places[at]], found[places[at]], max(at - 1, 0)
            letters = int(np.int64(word["end"] - word["start"]))
            alone = singles[at] / len(places) + 1 / (1 << min(_NEW_WORD_BITS + letters, 62))
            counts = singles[before], pairs[at], pairs[before], triples[at]
            most = _MOST_BITS[word["predictability"]]
            bits = _bits(alone, counts, _FORMAT_ON_PAGE)
            rated["single"] = min(bits, most)
            if triples[at]:
                rated["repeated"] = min(_bits(alone, counts, _FORMAT_IN_PASSAGE), most)
                # Well below the repeats of a format, a word keeps nearly all of its bits.
                bits = _bits(alone, counts, _FORMAT_ON_PAGE**2 / triples[at])
            rated["refrain"] = min(bits, _MOST_BITS[0]) * (word["predictability"] != COUNTING)
            if previous[at] >= 0:
                earlier = places[previous[at]]
                rated["behind"] = found[earlier]["ahead"] = places[at] - earlier
    return found


@inlined
def _bits(alone: float, counts: tuple[int, int, int, int], smoothing: float) -> float:
    """Refine a word's chance `alone` by the word before it, and then by the two before it."""
    one_before, pair, two_before, triple = counts
    after_one = (pair + smoothing * alone) / (one_before + smoothing)
    after_two = (triple + smoothing * after_one) / (two_before + smoothing)
    return float(max(-np.log2(np.float32(after_two)), 0.0))


@inlined
def passage_bits(words: Information, similarity: float) -> NDArray[np.float32]:
    """Return the bits of each word, given that these words are all of one passage.

    Refrains and stock phrases explain a loose likeness, but not a near-verbatim copy. That gets the
    bits of each the first time that it has it, unless it spans several lines of a format.
    """
    is_near_verbatim = similarity >= _NEAR_VERBATIM
    for at in range(len(words) * is_near_verbatim):
        if 0 < words[at]["behind"] <= at and words[at]["refrain"] < _FORMAT_BITS:
            is_near_verbatim = False
    bits = np.empty(len(words), np.float32)
    for at in range(len(words)):
        word = words[at]
        if 0 < word["behind"] <= at:
            bits[at] = word["repeated"]
        elif is_near_verbatim:
            bits[at] = word["refrain"]
        else:
            bits[at] = word["repeated"] if 0 < word["ahead"] < len(words) - at else word["single"]
    return bits
