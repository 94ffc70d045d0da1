"""The aligner's main loop: propose passages, test them against chance, and settle their overlaps.

Each word of a child goes to one passage at most, and the best passages claim their words first.
"""

from array import array
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from webstemma.core.arrays.kernels import kernel
from webstemma.provenance.aligner.boxes import SIDES, Boxes, boxes, length, similarity
from webstemma.provenance.aligner.close import LONGEST_EDIT, close_copies
from webstemma.provenance.aligner.information import word_information
from webstemma.provenance.aligner.rewritten import rewritten_passages
from webstemma.provenance.aligner.surprise import surprising_parts
from webstemma.provenance.aligner.verbatim import LONG_COPY, is_varied, long_runs
from webstemma.provenance.aligner.words import BLANK, WordRows
from webstemma.provenance.settings import PassageSettings

Ranking = Callable[[Boxes], NDArray[np.integer]]
"""A function that returns the rows of some passages, from the best to the worst."""

_FREE, _RESERVED, _CLAIMED = 0, 1, 2


def merit(passages: Boxes) -> NDArray[np.float64]:
    """Return the number of shared words, which count for less in a looser passage."""
    return np.asarray(passages["shared_words"] * np.sqrt(similarity(passages)))


def by_merit(passages: Boxes) -> NDArray[np.integer]:
    return np.argsort(-merit(passages), kind="stable")


def align_windows(
    child: WordRows,
    parent: WordRows,
    windows: Boxes,
    pages: Boxes,
    settings: PassageSettings,
    ranking: Ranking = by_merit,
    *,
    summaries: bool = False,
) -> Boxes:
    """Return the passages found from the windows, in the child's order. No two overlap there.

    A passage may grow out of its window, as far as the box in the same row of `pages`. Ask for
    `summaries` only between texts that are known to be related. Among all pairs of a corpus, most
    that look like a summary share only a topic.
    """
    _, firsts = np.unique(pages["child_start"], return_index=True)
    information = word_information(child, pages[firsts])
    # At this cost, a copy ends before its edits would bring it below the least similarity.
    least = settings.min_similarity
    edit_cost = max(1.0, least / max(1 - least, 1e-9))

    def tested(found: Boxes) -> Boxes:
        return surprising_parts(child, information, parent, found, settings.min_words)

    def proposals(windows: Boxes, limits: Boxes) -> Boxes:
        copies = close_copies(child, parent, windows, limits, settings.min_words, edit_cost)
        loose = rewritten_passages(
            child, parent, windows, limits, copies, settings.min_words, summaries
        )
        kept = tested(copies)
        doubted = _doubted(copies, kept, windows, limits)
        runs = long_runs(child, parent, doubted, max(settings.min_words, LONG_COPY))
        is_sure = np.array(
            [is_varied(child[run["child_start"] : run["child_end"]]) for run in runs], np.bool_
        )
        found = np.concatenate((kept, runs[is_sure], tested(runs[~is_sure]), tested(loose)))
        _count_shared_words(child, parent, found)
        return found[similarity(found) >= least]

    state, passages, limits = _claim_blanks(child, pages), [windows[:0]], pages
    while len(windows):
        found = proposals(windows, limits)
        found = found[ranking(found)]
        won, windows = _claim(found, state, settings.min_words)
        passages.append(found[won])
        # `close_copies` reuses a copy for the following window. Sorting makes the neighbours of a
        # window the same, whichever other children are aligned in this call.
        windows = windows[np.lexsort((windows["child_start"], windows["pair"]))]
        limits = windows
    found = np.concatenate(passages)
    return found[np.argsort(found["child_start"])]


def _doubted(copies: Boxes, kept: Boxes, windows: Boxes, limits: Boxes) -> Boxes:
    """Return the limits of the windows whose close copies were not `kept` whole, each once.

    Such a copy may have been matched to the wrong place, and so may hide a long run.
    """
    proposed, passed = (
        np.bincount(some["window"], length(some, "child"), len(limits)) for some in (copies, kept)
    )
    rows = np.flatnonzero((proposed > passed) & (proposed >= LONG_COPY))
    rows = rows[np.unique(limits[SIDES][rows], return_index=True)[1]]
    sides = {side: limits[side][rows] for side in SIDES}
    return boxes(len(rows), pair=windows["pair"][rows], window=rows, **sides)


def _count_shared_words(child: WordRows, parent: WordRows, passages: Boxes) -> None:
    """Give the passages that lack `shared_words` the length of their longest common subsequence."""
    lacking = np.flatnonzero(passages["shared_words"] == 0)
    for number, (a, b, c, d) in zip(lacking, passages[lacking][SIDES].tolist(), strict=True):
        ours = child["hash"][c:d]
        sides = (array("I", side.tobytes()) for side in (ours[ours != BLANK], parent["hash"][a:b]))
        passages["shared_words"][number] = LCSseq.similarity(*sides)


@kernel
def _claim_blanks(child: WordRows, pages: Boxes) -> NDArray[np.uint8]:
    """Return each word's state, with long runs of blank words claimed so that they end passages."""
    state, run = np.zeros(len(child), np.uint8), 0
    opens_page = np.zeros(len(child) + 1, np.bool_)
    for page in pages:
        opens_page[page["child_start"]] = True
    for at in range(len(child)):
        run *= not opens_page[at]
        run = run + 1 if child[at]["hash"] == BLANK else 0
        if run > LONGEST_EDIT:
            state[at - LONGEST_EDIT : at + 1] = _CLAIMED
    return state


@kernel
def _claim(
    ranked: Boxes, state: NDArray[np.uint8], min_words: int
) -> tuple[NDArray[np.bool_], Boxes]:
    """Tell which passages got all their words, and return the rest of the others as new windows."""
    won, left, count = np.zeros(len(ranked), np.bool_), np.zeros(len(ranked) + 1, ranked.dtype), 0
    for number in range(len(ranked)):
        box = ranked[number]
        first, last = box["child_start"], box["child_end"]
        won[number] = not np.count_nonzero(state[first:last])
        if won[number]:
            state[first:last] = _CLAIMED
            continue
        edits = max(last - first, box["parent_end"] - box["parent_start"]) - box["shared_words"]
        start = first
        for end in range(first, last + 1):
            if end < last and state[end] != _CLAIMED:
                continue
            if end - start >= min_words:
                state[start:end] = _RESERVED  # No worse passage may take them in this round.
                if count == len(left):
                    left = np.concatenate((left, left))
                left[count] = box
                rest, count = left[count], count + 1
                rest["child_start"], rest["child_end"] = start, end
                rest["parent_start"] += max(start - first - edits, 0)
                rest["parent_end"] -= max(last - end - edits, 0)
            start = end + 1
    for rest in left[:count]:
        for at in range(rest["child_start"], rest["child_end"]):
            state[at] = _CLAIMED if state[at] == _CLAIMED else _FREE
    return won, left[:count]
