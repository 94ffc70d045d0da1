"""In how many documents each word and word pair stands, in a table of fixed size.

N-grams that fall into one slot count together. That puts a floor under the frequencies, which
depends on the documents' length but not on their number.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes
from webstemma.core.arrays.kernels import kernel
from webstemma.provenance.document_similarity.ngrams import HASH_BITS, TRIPLES, Ngrams

SLOT_SHIFT = 9
SLOTS = TRIPLES << HASH_BITS - SLOT_SHIFT

_CLASSES_PER_DOUBLING = 2

Counts = NDArray[np.uint32]


class Frequencies(NamedTuple):
    """Document frequencies, rounded to a few classes on a logarithmic scale."""

    classes: Bytes
    """Of each slot."""
    weights: NDArray[np.float64]
    """The inverse document frequency of each class."""
    log_absence: NDArray[np.float64]
    """The logarithm of the chance that another document of average length lacks such an n-gram."""
    mean_length: float
    """The average document's number of word triples."""


def no_counts() -> Counts:
    return np.zeros(SLOTS, np.uint32)


@kernel
def count_ngrams(counts: Counts, ngrams: Ngrams) -> None:
    for ngram in ngrams:
        slot = ngram >> SLOT_SHIFT
        if slot < len(counts):
            counts[np.uintp(slot)] += 1


def frequency_classes(counts: Counts, documents: int) -> Bytes:
    least = _class_frequencies(documents) * 2 ** (-0.5 / _CLASSES_PER_DOUBLING)
    classes, repeated = np.zeros(SLOTS, np.uint8), np.flatnonzero(counts > 1)
    classes[repeated] = np.searchsorted(least[1:], counts[repeated])
    return classes


def frequencies(classes: Bytes, sizes: NDArray[np.integer]) -> Frequencies:
    """`sizes` has a row for each document of the corpus, as in `NgramSets`."""
    documents = max(len(sizes), 1)
    found_in = _class_frequencies(documents).clip(max=documents)
    weights, others = np.log((documents + 1) / found_in), (found_in - 1) / documents
    mean_length = max(int(sizes[:, TRIPLES].sum()), 1) / documents
    return Frequencies(classes, weights, np.log1p(-others), mean_length)


def _class_frequencies(documents: int) -> NDArray[np.float64]:
    count = round(_CLASSES_PER_DOUBLING * float(np.log2(max(documents, 1)))) + 1
    return np.exp2(np.arange(count) / _CLASSES_PER_DOUBLING)
