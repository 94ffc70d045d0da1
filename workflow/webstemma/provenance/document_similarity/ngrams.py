"""A document as the set of its words, word pairs and word triples."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers
from webstemma.core.arrays.factorize import Factorization, Keys
from webstemma.core.arrays.kernels import kernel
from webstemma.core.text.tokens import Words
from webstemma.provenance.aligner.words import run_lengths

Ngrams = NDArray[np.uint32]
"""An n-gram is a hash of `HASH_BITS`, with n - 1 in the two bits above it."""
Ids = NDArray[np.uint32]
"""The ids of distinct texts."""

HASH_BITS = 30
WORDS, PAIRS, TRIPLES = ORDERS = range(3)

_WHOLE_WORD = 4
"""The width of a word. Where each character is a word, it has a half or a quarter of that."""

_SPREAD = np.uint64(0xD6E8FEB86659FD93)


@dataclass(frozen=True)
class NgramSets:
    """The distinct n-grams of many texts, end to end. Each text's are in ascending order."""

    ngrams: Ngrams
    sizes: Integers
    """A row for each text, with its number of n-grams of each order."""


def ngram_sets(words: Words, is_blank: NDArray[np.bool_]) -> NgramSets:
    """Return the sets of the texts as they read without their blank words."""
    bounds = words.bounds - np.searchsorted(np.flatnonzero(is_blank), words.bounds)
    ngrams, bounds = _hash_ngrams(words.hashes[~is_blank], _widths(words)[~is_blank], bounds)
    for start, end in itertools.pairwise(bounds.tolist()):
        ngrams[start:end].sort()  # NumPy sorts ten times as fast as a compiled loop.
    return NgramSets(*_distinct(ngrams, bounds))


def _widths(words: Words) -> Bytes:
    widths = np.full(len(words.hashes), _WHOLE_WORD, np.uint8)
    # All scripts without spaces take three bytes or more in UTF-8.
    if len(wide := np.flatnonzero(words.data[words.edges[::2]] >= 0xE0)):
        distinct = Factorization(words.hashes[wide])
        runs = run_lengths(words.strings(wide[distinct.firsts]).str.head(1))
        widths[wide] = (_WHOLE_WORD // runs)[distinct.numbers]
    return widths


@kernel
def _hash_ngrams(words: Keys, widths: Bytes, bounds: Integers) -> tuple[Ngrams, Integers]:
    ngrams, ends, count = np.empty(3 * len(words), np.uint32), np.zeros_like(bounds), 0
    for text in range(len(bounds) - 1):
        for first in range(bounds[text], bounds[text + 1]):
            mixed, width, order, last = np.uint64(0), 0, 0, first
            while order < 3 and last < bounds[text + 1]:
                mixed = mixed * _SPREAD ^ words[np.uintp(last)]
                mixed = (mixed ^ mixed >> np.uint64(32)) * _SPREAD
                width, last = width + widths[np.uintp(last)], last + 1
                if width >= (order + 1) * _WHOLE_WORD:
                    hashed = np.int64(mixed >> np.uint64(64 - HASH_BITS))
                    ngrams[np.uintp(count)] = order << HASH_BITS | hashed
                    order, count = order + 1, count + 1
        ends[text + 1] = count
    return ngrams[:count], ends


@kernel
def _distinct(ngrams: Ngrams, bounds: Integers) -> tuple[Ngrams, Integers]:
    sizes, count = np.zeros((len(bounds) - 1, 3), np.int64), 0
    for text in range(len(sizes)):
        last = -1
        for at in range(bounds[text], bounds[text + 1]):
            ngram = ngrams[np.uintp(at)]
            if ngram != last:
                ngrams[np.uintp(count)], count, last = ngram, count + 1, ngram
                sizes[text, np.uintp(ngram >> HASH_BITS)] += 1
    return ngrams[:count], sizes
