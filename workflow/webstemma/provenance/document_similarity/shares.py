"""How much two documents have in common.

A graded share is the part of a document's words and word pairs that the other document has too,
weighted by inverse document frequency. Like Cohen's kappa, it is corrected for chance: it is 0 if
the other has no more of them than any document of its length would, and 1 if it has all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.document_similarity.frequencies import SLOT_SHIFT, Frequencies
from webstemma.provenance.document_similarity.ngrams import HASH_BITS, TRIPLES, Ngrams

Floats = NDArray[np.float64]

AMPLE_TRIPLES = 67
"""One stock sentence may be much of a short text, so kinship is at most the square of the shared
triples as a part of this number. So 0.05 needs 15 of them, and 0.2 needs 30."""

_FAR_LONGER = 16
"""A set that is this many times as large as the other is searched, and not read through."""


class Profile(NamedTuple):
    """A document, ready to be compared."""

    ngrams: Ngrams
    triples: int
    """So many of the n-grams, the last ones, are word triples."""
    masses: Floats
    """For words and for word pairs, the summed weight of those in each frequency class."""


class Shares(NamedTuple):
    first: float
    """The graded share of the first document that the second has."""
    second: float
    kinship: float
    """The share of the shorter one's word triples that the other has, less any stock phrases."""
    resemblance: float
    """The share of the longer one's word triples that the other has."""


_Merge = tuple[int, int, int]
"""How far a merge has come in the smaller set, in the larger one, and in their intersection."""


@inlined
def weigh(ngrams: Ngrams, corpus: Frequencies, masses: Floats) -> None:
    """Add the weights of words and word pairs to `masses`."""
    classes, weights = corpus.classes, corpus.weights
    for ngram in ngrams:
        own = classes[np.uintp(ngram >> SLOT_SHIFT)]
        masses[np.uintp(ngram >> HASH_BITS), own] += weights[own]


@inlined
def _advanced(small: Ngrams, large: Ngrams, common: Ngrams, merge: _Merge) -> _Merge:
    """Take one step. It has no branches, since the processor could not predict them."""
    here, there, count = merge
    ours, theirs = small[np.uintp(here)], large[np.uintp(there)]
    common[np.uintp(count)] = ours
    return here + int(ours <= theirs), there + int(ours >= theirs), count + int(ours == theirs)


@inlined
def _finished(small: Ngrams, large: Ngrams, common: Ngrams, merge: _Merge) -> int:
    """Take the remaining steps, and return where the intersection ends."""
    here, there, count = merge
    is_searched = len(large) - there > _FAR_LONGER * (len(small) - here)
    while here < len(small) and there < len(large):
        ours, end = small[np.uintp(here)], len(large) - 1
        while is_searched and there < end:
            middle = (there + end) // 2
            there, end = (middle + 1, end) if large[middle] < ours else (there, middle)
        here, there, count = _advanced(small, large, common, (here, there, count))
    return count


@inlined
def _intersection(one: Profile, other: Profile) -> tuple[Ngrams, int]:
    """Return the words and word pairs that both have, and the number of such triples."""
    if len(one.ngrams) > len(other.ngrams):
        one, other = other, one
    small, large, common = one.ngrams, other.ngrams, np.empty(len(one.ngrams), np.uint32)
    cut, other_cut = len(small) - one.triples, len(large) - other.triples
    low, high = (0, 0, 0), (cut, other_cut, cut)
    # Each step of a merge waits for the one before, so two merges take little longer than one.
    while len(large) <= _FAR_LONGER * len(small):
        ahead = min(cut - low[0], other_cut - low[1], len(small) - high[0], len(large) - high[1])
        if not ahead:
            break
        for _ in range(ahead):
            low, high = _advanced(small, large, common, low), _advanced(small, large, common, high)
    shorter = _finished(small[:cut], large[:other_cut], common, low)
    return common[:shorter], _finished(small, large, common, high) - cut


@kernel
def _beyond_chance(shared: Floats, own: Floats, log_absence: Floats, other_length: float) -> float:
    """`other_length` is that of the other document, as a multiple of the average."""
    share = 0.0
    for order in range(TRIPLES):
        missing = missing_by_chance = 0.0
        for at in range(len(log_absence)):
            mass = own[order, at]
            if mass:
                missing += mass - shared[order, at]
                missing_by_chance += mass * np.exp(log_absence[at] * other_length)
        if missing < missing_by_chance:
            share += (1 - missing / missing_by_chance) / 2
    return share


@kernel
def shares(one: Profile, other: Profile, corpus: Frequencies) -> Shares:
    (common, triples), shared = _intersection(one, other), np.zeros(one.masses.shape)
    weigh(common, corpus, shared)
    ours, theirs = one.triples, other.triples
    first = _beyond_chance(shared, one.masses, corpus.log_absence, theirs / corpus.mean_length)
    second = _beyond_chance(shared, other.masses, corpus.log_absence, ours / corpus.mean_length)
    kinship = min(triples / max(min(ours, theirs), 1), (triples / AMPLE_TRIPLES) ** 2)
    # The stock phrases of a genre count as little as half, where chance explains the shared words.
    kinship = min(kinship, (kinship + max(first, second)) / 2)
    return Shares(first, second, kinship, triples / max(ours, theirs, 1))
