"""Find the few documents that are worth comparing with each one, without looking at all pairs.

A document's keys are its n-grams with the lowest hashes, as in MinHash. Each key votes for a few
other documents that have it, and a rare key has more votes.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of, ranges
from webstemma.core.arrays.factorize import Column, Factorization, Keys, as_keys
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.document_similarity.ngrams import TRIPLES, Ids, NgramSets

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

VOTES = pl.Schema({"child": pl.UInt32, "parent": pl.UInt32, "votes": pl.UInt8})

CERTAIN = 255
"""More votes than a key can have. They stand for a parent that is always compared."""

_CERTAIN_TOTAL = 2**30


def sample_keys(sets: NgramSets, ids: Integers) -> pl.DataFrame:
    """Return each `key` of the documents with its document's `id`."""
    counts = np.maximum(np.minimum(sets.sizes, KEYS), sets.sizes // ONE_KEY_IN)
    counts[sets.sizes[:, TRIPLES] < FEWEST_TRIPLES] = 0
    places = ranges(bounds_of(sets.sizes.ravel())[:-1], counts.ravel())
    owners = np.repeat(ids.astype(np.uint32), counts.sum(1))
    return pl.DataFrame({"key": sets.ngrams[places], "id": owners})


def count_votes(keys: pl.DataFrame, documents: int) -> pl.DataFrame:
    """From all rows of some keys, each key's `votes` of a `child` for a `parent` of a lower id."""
    postings = keys["key"].to_numpy().astype(np.uint64) << np.uint64(32) | keys["id"].to_numpy()
    postings.sort()
    return pl.DataFrame(dict(zip(VOTES, _votes(postings, documents), strict=True)))


def best_candidates(votes: pl.DataFrame, pages: NDArray[np.integer], most: int) -> pl.DataFrame:
    """From all votes of a run of children, their `most` best parents, one version of a page only.

    `pages` has a number for each document, which is equal for the versions of one page.
    """
    children, parents, counts = (column.to_numpy(writable=True) for column in votes)
    found = _contenders(children, parents, counts, len(pages))
    ranked = pl.DataFrame(found, list(VOTES), orient="row").sort(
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


@inlined
def _weight(documents: int, holders: int) -> int:
    """Return the votes of a key: its inverse document frequency, as a whole number."""
    return 1 + int(4 * np.log2(max(documents / holders, 1)))


@kernel
def _votes(postings: Keys, documents: int) -> tuple[Ids, Ids, Bytes]:
    most = len(postings) * (FIRST_HOLDERS + NEAREST_HOLDERS)
    children, parents = np.empty(most, np.uint32), np.empty(most, np.uint32)
    votes, count, start = np.empty(most, np.uint8), 0, 0
    for end in range(1, len(postings) + 1):
        if end < len(postings) and postings[end] >> 32 == postings[start] >> 32:
            continue
        weight = _weight(documents, end - start) if end - start > 1 else 0
        for child in range(start + 1, end):
            parent = start
            while parent < child:
                # These assignments keep the low half of a posting, which is its document.
                children[count], parents[count] = postings[child], postings[parent]
                votes[count], count, parent = weight, count + 1, parent + 1
                if parent == start + FIRST_HOLDERS:
                    parent = max(parent, child - NEAREST_HOLDERS)
        start = end
    return children[:count], parents[:count], votes[:count]


@kernel
def _contenders(children: Ids, parents: Ids, votes: Bytes, documents: int) -> Ids:
    """Sum the votes, and return rows of a child, a parent that has enough, and their number."""
    first, last = documents, 0
    for row in range(len(children)):
        first, last = min(first, children[row]), max(last, children[row])
    # Each child's rows form a linked list. Rows count from 1 here, and 0 is none.
    heads, later = np.zeros(max(last - first + 1, 0), np.uint32), np.empty(len(votes), np.uint32)
    for row in range(len(votes)):
        later[row], heads[children[row] - first] = heads[children[row] - first], row + 1
    totals, seen = np.zeros(last + 1, np.uint32), np.empty(len(votes) + 1, np.uint32)
    found, count = np.empty((len(votes), 3), np.uint32), 0
    enough, best = _RAREST_KEYS * _weight(documents, 2), np.empty(_ALWAYS_COMPARED, np.int64)
    for child in range(first, last + 1):
        link, distinct, best[:] = heads[child - first], 0, 0
        while link:
            at = np.uintp(link - 1)
            parent, link = parents[at], later[at]
            seen[np.uintp(distinct)] = parent
            distinct += int(totals[parent] == 0)
            totals[parent] += _CERTAIN_TOTAL if votes[at] == CERTAIN else votes[at]
        for parent in seen[:distinct]:
            total = np.int64(totals[parent])
            for rank in range(_ALWAYS_COMPARED):
                best[rank], total = max(best[rank], total), min(best[rank], total)
        for parent in seen[:distinct]:
            if totals[parent] >= min(enough, best[-1]):
                found[count, 0], found[count, 1], found[count, 2] = child, parent, totals[parent]
                count += 1
            totals[parent] = 0
    return found[:count]
