"""Propose close copies: runs of equal words, extended in both directions across small edits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import allow_in_kernels, inlined, kernel
from webstemma.core.text.shared_runs import equal_run
from webstemma.provenance.aligner.boxes import Boxes
from webstemma.provenance.aligner.words import BLANK, WordRows

Hashes = NDArray[np.uint32]

SEED_WORDS = 6

LONGEST_EDIT = 8
"""This many words in a row may be changed, added or dropped within a close copy."""

_AGREEMENT = 2
"""An edit ends where this many words in a row are equal again."""

GIVE_UP = 12
"""An equal word scores 1, and an edited word has a cost. The extension stops once the score has
fallen by the cost of this many words, and the copy ends where the score was best (an X-drop)."""

PLACES_TRIED = 8
"""A seed or a word that the parent repeats is tried at only this many of its places."""


class Reach(NamedTuple):
    child_words: int
    parent_words: int
    shared_words: int
    score: float


allow_in_kernels(equal_run)


@kernel
def _extend(
    child: Hashes, parent: Hashes, c: int, p: int, step: int, room: tuple[int, int], cost: float
) -> Reach:
    """Extend a match from words `c` and `p`, backwards if `step` is -1, by at most `room` words."""
    best, score = Reach(0, 0, 0, 0.0), 0.0
    i = j = shared = 0
    while score > best.score - GIVE_UP * cost:
        most = min(room[0] - i, room[1] - j)
        run = equal_run(child, parent, c + i * step, p + j * step, step, most)
        i, j, shared, score = i + run, j + run, shared + run, score + run
        if score > best.score:
            best = Reach(i, j, shared, score)
        # Find the smallest edit after which the texts agree again.
        found, size = False, 0
        while not found and size < LONGEST_EDIT:
            size += 1
            for turn in range(2 * size + 1):
                shorter = size - (turn + 1) // 2
                a, b = (i + size, j + shorter) if turn % 2 else (i + shorter, j + size)
                most = min(_AGREEMENT, room[0] - a, room[1] - b)
                if equal_run(child, parent, c + a * step, p + b * step, step, most) == _AGREEMENT:
                    i, j, score, found = a, b, score - size * cost, True
                    break
        if not found:
            break
    return best


@inlined
def _slot(words: WordRows, at: int, slots: int) -> int:
    """Return the hash slot of the seed that starts here. Hashing half its words suffices."""
    key = words[at]["hash"] + 3 * words[at + 2]["hash"] + 7 * words[at + SEED_WORDS - 1]["hash"]
    return int((key & 0xFFFFFFFF) * slots >> 32)


@kernel
def _index(words: WordRows, first: int, last: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return each slot's first seed and each seed's successor there. Seeds count from 1."""
    heads, later = np.zeros(4 * (last - first) + 1, np.int32), np.zeros(last - first + 1, np.int32)
    for at in range(last - SEED_WORDS, first - 1, -1):
        slot = _slot(words, at, len(heads))
        later[at - first + 1], heads[slot] = heads[slot], at - first + 1
    return heads, later


@inlined
def _holds(box: np.void, limit: np.void, c: int, p: int) -> bool:
    """Tell whether the box has both words, and keeps within the limit."""
    in_child = limit["child_start"] <= box["child_start"] <= c < box["child_end"]
    in_parent = limit["parent_start"] <= box["parent_start"] <= p < box["parent_end"]
    ends = box["child_end"] <= limit["child_end"] and box["parent_end"] <= limit["parent_end"]
    return bool(in_child and in_parent and ends)


@kernel
def close_copies(
    child: WordRows,
    parent: WordRows,
    windows: Boxes,
    limits: Boxes,
    min_words: int,
    edit_cost: float,
) -> Boxes:
    """Return the copies that have a seed in each window. They may overlap each other."""
    found, count = np.zeros(len(windows) + 1, windows.dtype), 0
    ours, theirs = child["hash"], parent["hash"]
    for number in range(len(windows)):
        window, limit = windows[number], limits[number]
        heads, later = _index(parent, window["parent_start"], window["parent_end"])
        c = int(np.int64(window["child_start"]))
        while c + SEED_WORDS <= window["child_end"]:
            link, tries, best = heads[_slot(child, c, len(heads))], 0, 0.0
            if not link or child[c]["hash"] == BLANK:
                c += 1
                continue
            if count == len(found):
                found = np.concatenate((found, found))
            copy, onward = found[count], c + 1
            while link and tries < PLACES_TRIED:
                p, link, tries = window["parent_start"] + link - 1, later[link], tries + 1
                most = min(min_words, window["child_end"] - c, window["parent_end"] - p)
                run = equal_run(ours, theirs, c, p, 1, most)
                if run < SEED_WORDS:
                    continue
                # The later seeds of the same run would lead to the same copy.
                onward = max(onward, c + run - SEED_WORDS + 1)
                # The previous copy may have grown into this window already.
                if count and _holds(found[count - 1], limit, c, p):
                    found[count], best = found[count - 1], np.inf
                    break
                # This is 1. Given a literal, Numba would compile `_extend` for each direction.
                step = int(tries > 0)
                ahead = limit["child_end"] - c, limit["parent_end"] - p
                behind = c - limit["child_start"], p - limit["parent_start"]
                after = _extend(ours, theirs, c, p, step, ahead, edit_cost)
                before = _extend(ours, theirs, c - 1, p - 1, -step, behind, edit_cost)
                words, score = before.child_words + after.child_words, before.score + after.score
                if words >= min_words and 2 * score >= min_words and score > best:
                    copy["child_start"] = c - before.child_words
                    copy["child_end"] = c + after.child_words
                    copy["parent_start"] = p - before.parent_words
                    copy["parent_end"] = p + after.parent_words
                    copy["shared_words"], best = before.shared_words + after.shared_words, score
            copy["pair"], copy["window"] = window["pair"], number
            c, count = (copy["child_end"], count + 1) if best else (onward, count)
    return found[:count]
