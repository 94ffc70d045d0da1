"""Close copies: runs of equal words, grown word by word and across small edits."""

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
"""So many words in a row may be changed, added or dropped within a close copy."""

GIVE_UP = 12
"""An equal word scores 1 and an edited one costs. A copy ends at its best score, which is taken
to be behind it once the score has fallen by the cost of so many words."""

_PLACES = 8
"""A seed that the parent repeats is tried at so many of its places."""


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
    """From words c and p on, in one direction, with room for so many words of each."""
    best, score = Reach(0, 0, 0, 0.0), 0.0
    i = j = shared = 0
    while score > best.score - GIVE_UP * cost:
        most = min(room[0] - i, room[1] - j)
        run = equal_run(child, parent, c + i * step, p + j * step, step, most)
        i, j, shared, score = i + run, j + run, shared + run, score + run
        if score > best.score:
            best = Reach(i, j, shared, score)
        # The smallest edit after which the texts agree again, for long enough not to be chance.
        found, size = False, 0
        while not found and size < LONGEST_EDIT:
            size += 1
            needed = 2 if size <= 2 else 3
            for turn in range(2 * size + 1):
                shorter = size - (turn + 1) // 2
                a, b = (i + size, j + shorter) if turn % 2 else (i + shorter, j + size)
                most = min(needed, room[0] - a, room[1] - b)
                if equal_run(child, parent, c + a * step, p + b * step, step, most) == needed:
                    i, j, score, found = a, b, score - size * cost, True
                    break
        if not found:
            break
    return best


@inlined
def _slot(words: WordRows, at: int, slots: int) -> int:
    """Of the seed that starts here. Half of its words tell it well enough from others."""
    key = words[at]["hash"] + 3 * words[at + 2]["hash"] + 7 * words[at + SEED_WORDS - 1]["hash"]
    return int((key & 0xFFFFFFFF) * slots >> 32)


@kernel
def _index(words: WordRows, first: int, last: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each slot's first seed, and each seed's next in its slot. They count from 1; 0 is none."""
    heads, later = np.zeros(4 * (last - first) + 1, np.int32), np.zeros(last - first + 1, np.int32)
    for at in range(last - SEED_WORDS, first - 1, -1):
        slot = _slot(words, at, len(heads))
        later[at - first + 1], heads[slot] = heads[slot], at - first + 1
    return heads, later


@inlined
def _holds(box: np.void, limit: np.void, c: int, p: int) -> bool:
    """Whether the box has both words, and keeps within the limit."""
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
    """The copies with a seed in each window, which may overlap."""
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
            while link and tries < _PLACES:
                p, link, tries = window["parent_start"] + link - 1, later[link], tries + 1
                most = min(min_words, window["child_end"] - c, window["parent_end"] - p)
                run = equal_run(ours, theirs, c, p, 1, most)
                if run < SEED_WORDS:
                    continue
                onward = max(onward, c + run - SEED_WORDS + 1)  # its other seeds would do no better
                if count and _holds(found[count - 1], limit, c, p):  # it grew into this window
                    found[count], best = found[count - 1], np.inf
                    break
                step = int(tries > 0)  # 1, but for a literal Numba would compile `_extend` twice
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
