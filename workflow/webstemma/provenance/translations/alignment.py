"""Align the sentences of two regions, and weigh the evidence that they translate each other.

A *bead* is a few sentences of the child with their counterpart in the parent, and a *chain* is
beads in the same order on both sides. Sentence vectors propose the chains. Each bead is then
checked token by token, which tells a translation from a text on the same topic.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.translations.vectors import UNIT, Floats, Weighted, summed

Reals = NDArray[np.float64]

_SHAPES = np.array([(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (1, 0), (0, 1)])
"""The sentences that a bead may have in the child and in the parent."""
_CHANCE_COSINE = 0.1
_MERGE_COST, _SKIP_COST, _CHAIN_COST = 3.5, 2.0, 8.0
"""In the unit of a bead's gain, which is its cosine above chance times its tokens."""

_USUAL_RIVAL = 0.1
_UNRELATED, _EQUIVALENT = 0.15, 0.5
"""Two tokens count as a match in proportion to where their cosine lies between these."""

_ADJACENT, _RANDOM_DISPLACEMENT = 2, 1 / 3

BEADS = ("chain", "child", "child_stop", "parent", "parent_stop")
MEASURES = ("cosine", "margin", "linked", "adjacent", "identical", "displaced")
"""`margin` is how far the cosine exceeds those of either side with other sentences. The next three
are shares of the tokens' weight: of those that are each other's nearest, of those among them whose
neighbours are neighbours too, and of those that are the very same. `displaced` is the mean distance
between the places of a token and of its match, with the bead's length as the unit."""


@inlined
def _block(prefix: Reals, top: int, bottom: int, left: int, right: int) -> float:
    return float(
        prefix[bottom, right] - prefix[top, right] - prefix[bottom, left] + prefix[top, left]
    )


@kernel
def _lengths(vectors: Floats) -> Reals:
    """Return the length of the sum of the `count` vectors before each place, by [place, count]."""
    lengths = np.ones((len(vectors) + 1, 4))
    total = np.empty(vectors.shape[1], np.float32)
    for stop in range(1, len(vectors) + 1):
        total[:] = 0
        for count in range(1, min(stop, 3) + 1):
            for axis in range(len(total)):
                total[axis] += vectors[stop - count, axis]
            lengths[stop, count] = max(np.sqrt(np.dot(total, total)), 1e-9)
    return lengths


@kernel
def _cosines(children: Floats, parents: Floats) -> Reals:
    """Return the cosine of every possible bead, by its shape and the places where it ends."""
    products = np.dot(children, parents.T)
    prefix = np.zeros((len(children) + 1, len(parents) + 1))
    cosines = np.zeros((len(children) + 1, len(parents) + 1, len(_SHAPES)))
    ours, theirs = _lengths(children), _lengths(parents)
    for i in range(1, len(children) + 1):
        for j in range(1, len(parents) + 1):
            prefix[i, j] = products[i - 1, j - 1] + prefix[i - 1, j] + prefix[i, j - 1]
            prefix[i, j] -= prefix[i - 1, j - 1]
            for shape in range(len(_SHAPES)):
                a, b = _SHAPES[shape, 0], _SHAPES[shape, 1]
                if 0 < a <= i and 0 < b <= j:
                    product = _block(prefix, i - a, i, j - b, j)
                    cosines[i, j, shape] = product / (ours[i, a] * theirs[j, b])
    return cosines


@kernel
def _best_chains(cosines: Reals, ours: Integers, theirs: Integers) -> Integers:
    """Return the chains with the most gain that share no sentence of the child, last bead first.

    `ours` and `theirs` are the bounds of the sentences' tokens. A bead is given as the places where
    it ends, its shape, and whether it opens its chain.
    """
    rows, columns = cosines.shape[:2]
    inside = np.full((rows, columns), -np.inf)
    shapes, opens = np.zeros((rows, columns), np.int8), np.zeros((rows, columns), np.bool_)
    closed, closed_at = np.zeros(rows), np.zeros(rows, np.int64)
    for i in range(1, rows):
        closed[i] = closed[i - 1]
        for j in range(1, columns):
            for shape in range(len(_SHAPES)):
                a, b = _SHAPES[shape, 0], _SHAPES[shape, 1]
                if a > i or b > j:
                    continue
                before, anew = inside[i - a, j - b], closed[i - a] - _CHAIN_COST
                child, parent = ours[i] - ours[i - a], theirs[j] - theirs[j - b]
                if a and b:
                    # Few tokens on one side cannot account for many on the other.
                    gain = cosines[i, j, shape] * 2 * child * parent / max(child + parent, 1)
                    gain -= _CHANCE_COSINE * (child + parent) / 2 + _MERGE_COST * (a + b - 2)
                else:
                    gain, anew = -_SKIP_COST - _CHANCE_COSINE * (child + parent) / 2, -np.inf
                if max(before, anew) + gain > inside[i, j]:
                    inside[i, j] = max(before, anew) + gain
                    shapes[i, j], opens[i, j] = shape, anew > before
            if inside[i, j] > closed[i]:
                closed[i], closed_at[i] = inside[i, j], j
    beads, count, i, j = np.empty((rows + columns, 4), np.int64), 0, rows - 1, 0
    while i > 0:
        j = j if j > 0 else closed_at[i]
        if j == 0:
            i -= 1
            continue
        shape, is_first = shapes[i, j], opens[i, j]
        beads[count, 0], beads[count, 1], beads[count, 2], beads[count, 3] = i, j, shape, is_first
        count += 1
        i, j = i - _SHAPES[shape, 0], 0 if is_first else j - _SHAPES[shape, 1]
    return beads[:count]


@kernel
def _token_vectors(text: Weighted, first: int, stop: int) -> Floats:
    """Return the vectors of some sentences' tokens, less their language's mean."""
    tokens = text.tokens[text.bounds[first] : text.bounds[stop]]
    mean = text.means[text.languages[first]]
    vectors = np.empty((len(tokens), len(mean)), np.float32)
    for row in range(len(tokens)):
        vector = text.vectors[tokens[row]]
        for axis in range(len(mean)):
            vectors[row, axis] = np.float32(vector[axis]) - mean[axis]
    return vectors


@kernel
def _one_side(
    products: Floats,
    ours: Integers,
    theirs: Integers,
    is_same: NDArray[np.bool_],
    weights: Floats,
) -> Reals:
    """Return the token measures of one side. `ours` and `theirs` are each token's best match."""
    covered = identical = displaced = linked = adjacent = 0.0
    previous = -1 - _ADJACENT
    for token, match in enumerate(ours):
        nearness = (products[token, match] / UNIT**2 - _UNRELATED) / (_EQUIVALENT - _UNRELATED)
        matched = weights[token] * min(max(nearness, 0.0), 1.0)
        covered += matched
        identical += weights[token] * is_same[token]
        displaced += matched * abs((token + 0.5) / len(ours) - (match + 0.5) / len(theirs))
        if theirs[match] == token and nearness > 0:
            linked += matched
            adjacent += weights[token] * (abs(match - previous) <= _ADJACENT)
            previous = match
    shares: Reals = np.array([linked, adjacent, identical, 0.0]) / weights.sum()
    shares[-1] = displaced / covered if covered else _RANDOM_DISPLACEMENT
    return shares


@kernel
def _token_measures(text: Weighted, top: int, bottom: int, left: int, right: int) -> Reals:
    """Match each token of a bead with the nearest on its other side."""
    a, b, c, d = text.bounds[top], text.bounds[bottom], text.bounds[left], text.bounds[right]
    if a == b or c == d:
        return np.array([0.0, 0.0, 0.0, _RANDOM_DISPLACEMENT])
    products = np.dot(_token_vectors(text, top, bottom), _token_vectors(text, left, right).T)
    ours, theirs = np.zeros(b - a, np.int64), np.zeros(d - c, np.int64)
    for i in range(b - a):
        for j in range(d - c):
            if products[i, j] > products[i, ours[i]]:
                ours[i] = j
            if products[i, j] > products[theirs[j], j]:
                theirs[j] = i
    child, parent = text.tokens[a:b], text.tokens[c:d]
    forth = _one_side(products, ours, theirs, child == parent[ours], text.weights[a:b])
    back = _one_side(products.T.copy(), theirs, ours, parent == child[theirs], text.weights[c:d])
    mean: Reals = (forth + back) / 2
    return mean


@inlined
def _background(cosines: Reals, start: int, stop: int) -> float:
    """Return the mean of the three best cosines outside a range, which shows what the topic gives.

    A usual cosine stands in for those that a short text lacks.
    """
    stand_ins = np.full(3, _USUAL_RIVAL)
    others = np.concatenate((cosines[1 : start + 1], cosines[stop + 1 :], stand_ins))
    return float(np.sort(others)[-3:].mean())


@kernel
def _align(text: Weighted, regions: Integers) -> tuple[Integers, Reals]:
    places, measures, chain = [], [], 0
    vectors = summed(text, 0, len(text.languages))
    for top, bottom, left, right in regions:
        cosines = _cosines(vectors[top:bottom], vectors[left:right])
        ours, theirs = text.bounds[top : bottom + 1], text.bounds[left : right + 1]
        for i, j, shape, opens in _best_chains(cosines, ours, theirs)[::-1]:
            a, b = _SHAPES[shape, 0], _SHAPES[shape, 1]
            chain += opens
            if a and b:
                rivals = _background(cosines[i, :, 0], j - b, j)
                rivals += _background(cosines[:, j, 0], i - a, i)
                cosine = cosines[i, j, shape]
                by_tokens = _token_measures(text, top + i - a, top + i, left + j - b, left + j)
                places.extend([chain, top + i - a, top + i, left + j - b, left + j])
                measures.extend([cosine, cosine - rivals / 2])
                measures.extend(by_tokens)
    return np.array(places).reshape(-1, len(BEADS)), np.array(measures).reshape(-1, len(MEASURES))


def align_regions(text: Weighted, regions: Integers) -> pl.DataFrame:
    """Return the beads of the regions, each given by its first and stop in the child and parent.

    All places are rows of `text`.
    """
    places, measures = _align(text, regions)
    return pl.DataFrame(places, BEADS, orient="row").hstack(
        pl.DataFrame(measures, MEASURES, orient="row")
    )
