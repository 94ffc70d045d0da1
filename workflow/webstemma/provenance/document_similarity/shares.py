"""How much two documents have in common.

A graded share is the part of a document's words and word pairs that the other document has too,
weighted by inverse document frequency. Like Cohen's kappa, it is corrected for chance: it is 0 if
the other has no more of them than any document of its length would, and 1 if it has all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of
from webstemma.core.arrays.kernels import kernel
from webstemma.provenance.document_similarity.frequencies import SLOT_SHIFT, Frequencies
from webstemma.provenance.document_similarity.ngrams import HASH_BITS, TRIPLES, Ngrams, NgramSets

Floats = NDArray[np.float64]

AMPLE_TRIPLES = 67
"""One stock sentence may be much of a short text, so kinship is at most the square of the shared
triples as a part of this number. So 0.05 needs 15 of them, and 0.2 needs 30."""

_FAR_LONGER = 16
"""A set that is this many times as large as the other is searched, and not read through."""


class Profile(NamedTuple):
    """A document, ready to be compared."""

    ngrams: Ngrams
    sizes: Integers
    """Its number of n-grams of each order."""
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


def profile(ngrams: Ngrams, sizes: Integers, corpus: Frequencies) -> Profile:
    masses = np.zeros((TRIPLES, len(corpus.weights)))
    _weigh(ngrams, corpus.classes, corpus.weights, masses)
    return Profile(ngrams, sizes, masses)


def shares(first: Profile, second: Profile, corpus: Frequencies) -> Shares:
    classes, weights, log_absence, mean_length = corpus
    return Shares._make(_shares(classes, weights, log_absence, mean_length, *first, *second))


def shares_of_pairs(sets: NgramSets, pairs: Integers, corpus: Frequencies) -> Floats:
    """Return a row of `Shares` for each row of `pairs`, which has two places among the sets."""
    return _shares_of_pairs(*corpus, sets.ngrams, bounds_of(sets.sizes.sum(1)), sets.sizes, pairs)


@kernel
def _weigh(ngrams: Ngrams, classes: Bytes, weights: Floats, masses: Floats) -> int:
    """Add the weights of the words and word pairs to `masses`, and return the number of triples."""
    for at in range(len(ngrams)):
        order = np.uintp(ngrams[at] >> HASH_BITS)
        if order == TRIPLES:
            return len(ngrams) - at
        own = classes[np.uintp(ngrams[at] >> SLOT_SHIFT)]
        masses[order, own] += weights[own]
    return 0


@kernel
def _intersection(one: Ngrams, other: Ngrams) -> Ngrams:
    small, large = (one, other) if len(one) <= len(other) else (other, one)
    common, count, here, there = np.empty(len(small) + 1, np.uint32), 0, 0, 0
    is_searched = len(large) > _FAR_LONGER * len(small)
    while here < len(small) and there < len(large):
        ours, end = small[np.uintp(here)], len(large) - 1
        while is_searched and there < end:
            middle = (there + end) // 2
            there, end = (middle + 1, end) if large[middle] < ours else (there, middle)
        # There are no branches here, since the processor could not predict them.
        theirs = large[np.uintp(there)]
        common[np.uintp(count)] = ours
        count += int(ours == theirs)
        here += int(ours <= theirs)
        there += int(ours >= theirs)
    return common[:count]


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
def _shares(
    classes: Bytes,
    weights: Floats,
    log_absence: Floats,
    mean_length: float,
    one: Ngrams,
    one_sizes: Integers,
    one_masses: Floats,
    other: Ngrams,
    other_sizes: Integers,
    other_masses: Floats,
) -> tuple[float, float, float, float]:
    shared = np.zeros(one_masses.shape)
    triples = _weigh(_intersection(one, other), classes, weights, shared)
    ours, theirs = one_sizes[TRIPLES], other_sizes[TRIPLES]
    first = _beyond_chance(shared, one_masses, log_absence, theirs / mean_length)
    second = _beyond_chance(shared, other_masses, log_absence, ours / mean_length)
    kinship = min(triples / max(min(ours, theirs), 1), (triples / AMPLE_TRIPLES) ** 2)
    # The stock phrases of a genre count as little as half, where chance explains the shared words.
    kinship = min(kinship, (kinship + max(first, second)) / 2)
    return first, second, kinship, triples / max(ours, theirs, 1)


@kernel
def _shares_of_pairs(
    classes: Bytes,
    weights: Floats,
    log_absence: Floats,
    mean_length: float,
    ngrams: Ngrams,
    bounds: Integers,
    sizes: Integers,
    pairs: Integers,
) -> Floats:
    masses, found = np.zeros((len(sizes), TRIPLES, len(weights))), np.empty((len(pairs), 4))
    for text in range(len(sizes)):
        _weigh(ngrams[bounds[text] : bounds[text + 1]], classes, weights, masses[text])
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        one = ngrams[bounds[a] : bounds[a + 1]], sizes[a], masses[a]
        other = ngrams[bounds[b] : bounds[b + 1]], sizes[b], masses[b]
        own = _shares(classes, weights, log_absence, mean_length, *one, *other)
        found[row, 0], found[row, 1], found[row, 2], found[row, 3] = own
    return found
