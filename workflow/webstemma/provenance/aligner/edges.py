"""Move the edges of a rewritten passage to where the stems that both sides share end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.aligner.boxes import Boxes
from webstemma.provenance.aligner.words import BLANK, STEMS, WordRows


class Search(NamedTuple):
    """How to look for an edge. A stem that the other side has too scores up to 1."""

    missing_cost: float
    """The cost of a stem that the other side lacks."""
    beyond: int
    """The edge may lie this many words outside the seeds."""


_FULL_STOP = 1.5
"""An edge between two sentences scores this much more."""

_TOPIC_WORDS, _TOPIC_DISCOUNT = 300, 0.45
"""A stem that also stands this near the passage, but outside it, may just belong to the topic. It
scores less for each such place."""

_END_WORDS, _SLACK = 150, 10
"""An edge is compared with this many words at the same end of the other side, give or take some."""

_TALLY = np.dtype([("inside", np.int32), ("outside", np.int32)])


class _Side(NamedTuple):
    """A passage in one text, from `start` to `end`, which may reach from `first` to `last`."""

    words: WordRows
    first: int
    start: int
    end: int
    last: int


@kernel
def _tally(tally: NDArray[np.void], own: _Side, other: _Side, step: int, change: int) -> None:
    """Count the stems inside this end of the other side, and those outside both sides."""
    start, end = other.start - _SLACK, other.end + _SLACK
    if step < 0:
        end = min(end, start + _END_WORDS)
    else:
        start = max(start, end - _END_WORDS)
    for at in range(max(start, other.first), min(end, other.last)):
        tally[other.words[at]["stem"]]["inside"] += change
    for side in (own, other):
        for at in range(max(side.start - _TOPIC_WORDS, side.first), side.start - _SLACK):
            tally[side.words[at]["stem"]]["outside"] += change
        for at in range(side.end + _SLACK, min(side.end + _TOPIC_WORDS, side.last)):
            tally[side.words[at]["stem"]]["outside"] += change


@kernel
def _edge(tally: NDArray[np.void], own: _Side, other: _Side, step: int, search: Search) -> int:
    """Walk outwards from the inside, and return the best start (step -1) or end (step 1)."""
    change = abs(step)  # This is 1. Given a literal, Numba would compile `_tally` twice.
    _tally(tally, own, other, step, change)
    within = min(_END_WORDS, own.end - own.start) // 2
    if step < 0:
        edge, limit = own.start + within, max(own.start - search.beyond, own.first)
    else:
        edge, limit = own.end - within, min(own.end + search.beyond, own.last)
    score, best, best_edge = 0.0, -np.inf, edge
    while edge != limit:
        stem = own.words[edge + min(step, 0)]["stem"]
        if stem != BLANK:
            gain = 1 / (1 + _TOPIC_DISCOUNT * tally[stem]["outside"])
            score += gain if tally[stem]["inside"] else -search.missing_cost
        edge += step
        is_stop = not own.first < edge < own.last or own.words[edge]["opens_sentence"]
        if score + _FULL_STOP * is_stop > best:
            best, best_edge = score + _FULL_STOP * is_stop, edge
    _tally(tally, own, other, step, -change)
    return best_edge


@inlined
def _child(words: WordRows, limit: np.void, box: np.void) -> _Side:
    first, last = limit["child_start"], limit["child_end"]
    return _Side(words, first, box["child_start"], box["child_end"], last)


@kernel
def fit_edges(
    child: WordRows,
    parent: WordRows,
    limits: Boxes,
    passages: Boxes,
    in_child: Search,
    in_parent: Search,
) -> None:
    """Move the edges of the passages in place, within the `limits` of their windows."""
    tally = np.zeros(STEMS, _TALLY)
    back, forth = int(np.int64(-1)), int(np.int64(1))  # Numba would compile anew for each literal.
    for box in passages:
        limit = limits[box["window"]]
        first, last = limit["parent_start"], limit["parent_end"]
        theirs = _Side(parent, first, box["parent_start"], box["parent_end"], last)
        ours = _child(child, limit, box)
        box["child_start"] = _edge(tally, ours, theirs, back, in_child)
        box["child_end"] = _edge(tally, ours, theirs, forth, in_child)
        ours = _child(child, limit, box)
        box["parent_start"] = _edge(tally, theirs, ours, back, in_parent)
        box["parent_end"] = _edge(tally, theirs, ours, forth, in_parent)
