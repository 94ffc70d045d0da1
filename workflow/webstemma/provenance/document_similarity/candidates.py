"""Find the few documents that are worth comparing with each one, without looking at all pairs.

A document's keys are its n-grams with the lowest hashes, as in MinHash. Each key votes for a few
other documents that have it, and a rare key has more votes.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers, bounds_of, ranges
from webstemma.core.arrays.factorize import Column, Factorization, Keys, as_keys
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.document_similarity.ngrams import TRIPLES, NgramSets

KEYS = (32, 64, 32)
"""How many words, word pairs and word triples of a document are keys, at the least."""

ONE_KEY_IN = 32
"""A long document has more keys, so that a short one which it contains still shares some."""

FIRST_HOLDERS, NEAREST_HOLDERS = 3, 3
"""A key leads to the first documents that have it, and to the last before the child. So a text
in 20,000 documents costs 120,000 votes, and not 200 million."""

FEWEST_TRIPLES = 18
"""A document of under 20 words has no keys, and so no relatives."""

_ALWAYS_COMPARED, _RAREST_KEYS = 4, 3
"""Beyond a child's first few candidates, one needs the votes of so many of the rarest keys."""

_LOW = 0xFFFFFFFF


def sample_keys(sets: NgramSets, ids: Integers) -> pl.DataFrame:
    """Return each `key` of the documents with its document's `id`."""
    counts = np.maximum(np.minimum(sets.sizes, KEYS), sets.sizes // ONE_KEY_IN)
    counts[sets.sizes[:, TRIPLES] < FEWEST_TRIPLES] = 0
    places = ranges(bounds_of(sets.sizes.ravel())[:-1], counts.ravel())
    owners = np.repeat(ids.astype(np.uint32), counts.sum(1))
    return pl.DataFrame({"key": sets.ngrams[places], "id": owners})


def count_votes(keys: pl.DataFrame, documents: int) -> pl.DataFrame:
    """From all rows of some keys, the `votes` of each `child` for a `parent` with a lower id."""
    postings = keys["key"].to_numpy().astype(np.uint64) << np.uint64(32) | keys["id"].to_numpy()
    postings.sort()
    return _summed(*_votes(postings, documents))


def best_candidates(votes: pl.DataFrame, pages: NDArray[np.integer], most: int) -> pl.DataFrame:
    """From all votes of some children, their `most` best parents, but one version of a page only.

    `pages` has a number for each document, which is equal for the versions of one page.
    """
    children, parents, counts = (column.to_numpy() for column in votes)
    pairs = _summed(children.astype(np.uint64) << np.uint64(32) | parents, counts)
    children, parents, counts = (column.to_numpy() for column in pairs)
    # One packed number sorts several times as fast as three columns.
    keys = children.astype(np.uint64) << np.uint64(32) | ~counts
    in_order = np.sort(keys)
    is_wanted = counts >= _RAREST_KEYS * _weight(len(pages), 2)
    distinct = Factorization(children)
    firsts = np.searchsorted(in_order, keys[distinct.firsts] >> np.uint64(32) << np.uint64(32))
    is_wanted |= keys <= in_order.take(firsts + _ALWAYS_COMPARED - 1, mode="clip")[distinct.numbers]
    ranked = pairs.filter(is_wanted).sort(
        "child", "votes", "parent", descending=[False, True, False]
    )
    return first_of_each_page(ranked, pages[ranked["parent"].to_numpy()], most).drop("votes")


def first_of_each_page(pairs: pl.DataFrame, pages: Column, most: int) -> pl.DataFrame:
    """Of pairs sorted by child, keep each child's first `most` whose parents' `pages` differ."""
    children = pairs["child"].to_numpy().astype(np.uint64)
    in_child = children << np.uint64(32) | as_keys(pages)
    rows = Factorization(in_child).firsts
    rank = np.arange(len(rows)) - np.searchsorted(children[rows], children[rows])
    return pairs[pl.Series(rows[rank < most])]


def _summed(pairs: Keys, votes: NDArray[np.uint32]) -> pl.DataFrame:
    distinct = Factorization(pairs)
    pairs = pairs[distinct.firsts]
    found = {"child": pairs >> np.uint64(32), "parent": pairs, "votes": distinct.sums(votes)}
    return pl.DataFrame({name: values.astype(np.uint32) for name, values in found.items()})


@inlined
def _weight(documents: int, holders: int) -> int:
    """Return the votes of a key: its inverse document frequency, as a whole number."""
    return 1 + int(4 * np.log2(max(documents / holders, 1)))


@kernel
def _votes(postings: Keys, documents: int) -> tuple[Keys, NDArray[np.uint32]]:
    most = len(postings) * (FIRST_HOLDERS + NEAREST_HOLDERS)
    pairs, votes, count, start = np.empty(most, np.uint64), np.empty(most, np.uint32), 0, 0
    for end in range(1, len(postings) + 1):
        if end < len(postings) and postings[end] >> 32 == postings[start] >> 32:
            continue
        weight = _weight(documents, end - start) if end - start > 1 else 0
        for child in range(start + 1, end):
            parent = start
            while parent < child:
                pairs[count] = postings[child] << 32 | postings[parent] & _LOW
                votes[count], count, parent = weight, count + 1, parent + 1
                if parent == start + FIRST_HOLDERS:
                    parent = max(parent, child - NEAREST_HOLDERS)
        start = end
    return pairs[:count], votes[:count]
