"""Give each word of a child to one passage: the best ones claim their words first."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import kernel
from webstemma.provenance.aligner import significance
from webstemma.provenance.aligner.boxes import Boxes, similarity
from webstemma.provenance.aligner.close import LONGEST_EDIT, close_copies
from webstemma.provenance.aligner.rewritten import rewritten_passages
from webstemma.provenance.aligner.words import BLANK, WordRows
from webstemma.provenance.settings import PassageSettings

Ranking = Callable[[Boxes], NDArray[np.integer]]
"""The places of some passages, from the best to the worst."""

_FREE, _RESERVED, _CLAIMED = 0, 1, 2


def merit(passages: Boxes) -> NDArray[np.float64]:
    """The shared words, which count for less in a looser passage."""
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
    """The passages found from the windows, in the child's order. No two overlap there.

    A passage may grow out of its window, up to the same row of `pages`. Ask for `summaries`
    only of chosen pairs: among all pairs of a corpus, most that look like one share only a topic.
    """

    def copies_in(windows: Boxes, limits: Boxes, least: float) -> Boxes:
        # At this cost, a copy ends before its edits would bring it below the least similarity.
        edit_cost = max(1.0, least / max(1 - least, 1e-9))
        return close_copies(child, parent, windows, limits, settings.min_words, edit_cost)

    def proposals(windows: Boxes, limits: Boxes, pages: Boxes) -> Boxes:
        copies = copies_in(windows, limits, settings.min_similarity)
        loose = rewritten_passages(child, parent, windows, limits, copies, summaries)
        is_real = significance.beats_chance(child, parent, pages, loose, copies, settings.min_words)
        found = np.concatenate(
            (copies, loose[is_real & (similarity(loose) >= settings.min_similarity)])
        )

        parallel = significance.run_in_parallel(windows, copies, loose[~is_real])
        again = np.flatnonzero(parallel)
        least = max(settings.min_similarity, significance.PARALLEL_SIMILARITY)
        closer = copies_in(windows[again], limits[again], least)
        closer["window"] = again[closer["window"]]
        return np.concatenate((found[~parallel[found["window"]]], closer))

    state, passages, limits = _claim_blanks(child, pages), [windows[:0]], pages
    while len(windows):
        found = proposals(windows, limits, pages)
        found = found[ranking(found)]
        won, windows = _claim(found, state, settings.min_words)
        passages.append(found[won])
        # A copy may serve the next window too, which must not depend on the other children here.
        windows = windows[np.lexsort((windows["child_start"], windows["pair"]))]
        limits, pages = windows, pages[windows["window"]]
    found = np.concatenate(passages)
    return found[np.argsort(found["child_start"])]


@kernel
def _claim_blanks(child: WordRows, pages: Boxes) -> NDArray[np.uint8]:
    """No passage reaches across more blank words than an edit may have."""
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
    """Which passages got all their words, and what is left of the others, to be aligned again."""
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
                state[start:end] = _RESERVED  # so that no worse passage takes them meanwhile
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
