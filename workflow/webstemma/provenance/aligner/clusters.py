"""Find where two texts have many pairs of stems in common, in whatever order."""

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.hash_table import index_keys, position_of
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.aligner.boxes import Boxes
from webstemma.provenance.aligner.words import BLANK, STEMS, WordRows

APART = 3
"""A seed is two different stems up to this many stems apart."""

MOST_PAIRINGS = 4
"""A repeated seed that matches in n ways weighs 1/n in each. Beyond this many it is left out."""

_SEED = np.dtype([("key", np.uint64), ("start", np.int32), ("end", np.int32), ("next", np.int32)])
_TALLY = np.dtype([("in_child", np.int32), ("in_parent", np.int32), ("place", np.int32)])
"""How often each text has a seed, and its last place in the parent, where `next` leads on."""


@inlined
def _root(roots: NDArray[np.int64], at: int) -> int:
    while roots[at] != at:
        roots[at] = roots[roots[at]]
        at = roots[at]
    return at


@kernel
def join(some: Boxes, child_gap: int, parent_gap: int) -> Boxes:
    """Merge the boxes of a window that lie within these gaps of each other on both sides.

    `some` must be sorted by window and by start in the child, as the result is. It is overwritten.
    """
    roots = np.arange(len(some))
    for i in range(len(some)):
        one = some[i]
        for j in range(i + 1, len(some)):
            other = some[j]
            if other["window"] != one["window"]:
                break
            if other["child_start"] - one["child_end"] > child_gap:
                break
            before = one["parent_start"] - other["parent_end"]
            if max(before, other["parent_start"] - one["parent_end"]) <= parent_gap:
                a, b = _root(roots, i), _root(roots, j)
                roots[max(a, b)] = min(a, b)
    for i in range(len(some)):
        if roots[i] != i:
            part, whole = some[i], some[_root(roots, i)]
            whole["child_end"] = max(whole["child_end"], part["child_end"])
            whole["parent_start"] = min(whole["parent_start"], part["parent_start"])
            whole["parent_end"] = max(whole["parent_end"], part["parent_end"])
            whole["shared_words"] += part["shared_words"]
            whole["weight"] += part["weight"]
    count = 0
    for i in range(len(some)):
        some[count] = some[i]
        count += int(roots[i] == i)
    return some[:count]


@kernel
def _seeds(
    stems: NDArray[np.uint16], start: int, seen: NDArray[np.int32], mark: int
) -> NDArray[np.void]:
    """Return the seeds of the words from `start` on, if the other text has both of their stems.

    The other text has a stem if its entry in `seen` equals `mark`.
    """
    # These loops have no branches, since a processor cannot predict which stems are shared.
    places, ranks = np.empty(len(stems), np.uint32), np.empty(len(stems), np.int32)
    count = rank = 0
    for at in range(len(stems)):
        stem = stems[at]
        places[np.uintp(count)], ranks[np.uintp(count)] = at, rank
        rank += int(stem != BLANK)
        count += int((stem != BLANK) & (seen[stem] == mark))
    seeds, size = np.empty(APART * count, _SEED), 0
    for i in range(count):
        first, rank = places[np.uintp(i)], ranks[np.uintp(i)]
        for j in range(i + 1, min(i + APART + 1, count)):
            last, seed = places[np.uintp(j)], seeds[np.uintp(size)]
            one, other = stems[first], stems[last]
            seed["key"] = min(one, other) * STEMS + max(one, other)
            seed["start"], seed["end"] = start + first, start + last + 1
            size += int((ranks[np.uintp(j)] - rank <= APART) & (other != one))
    return seeds[:size]


@kernel
def _shared_seeds(ours: NDArray[np.void], theirs: NDArray[np.void], like: Boxes) -> Boxes:
    """Return a box for each match between a seed of the child and a seed of the parent."""
    keys, tallies = ours["key"], np.zeros(len(ours), _TALLY)
    slots, firsts = index_keys(keys), np.empty(len(ours), np.uint32)
    for at in range(len(ours)):
        firsts[at] = position_of(slots, keys, keys[at])
        tallies[firsts[at]]["in_child"] += 1
    for place in range(len(theirs)):
        first = position_of(slots, keys, theirs[place]["key"])
        if first >= 0:
            tally = tallies[first]
            theirs[place]["next"], tally["place"] = tally["place"], place
            tally["in_parent"] += 1
    shared, count = np.empty(MOST_PAIRINGS * len(ours), like.dtype), 0
    for at in range(len(ours)):
        seed, tally = ours[at], tallies[firsts[at]]
        pairings, place = tally["in_child"] * tally["in_parent"], tally["place"]
        for _ in range(tally["in_parent"] if pairings <= MOST_PAIRINGS else 0):
            box, other = shared[count], theirs[place]
            box["child_start"], box["child_end"] = seed["start"], seed["end"]
            box["parent_start"], box["parent_end"] = other["start"], other["end"]
            box["window"], box["shared_words"], box["weight"] = 0, 0, 1 / pairings
            count, place = count + 1, other["next"]
    return shared[:count]


@kernel
def _stems(words: WordRows, start: int, end: int) -> NDArray[np.uint16]:
    stems = np.empty(end - start, np.uint16)
    for at in range(start, end):
        stems[np.uintp(at - start)] = words[np.uintp(at)]["stem"]
    return stems


@kernel
def seed_clusters(
    child: WordRows, parent: WordRows, windows: Boxes, copies: Boxes, gap: int
) -> Boxes:
    """Return each window's clusters of seeds that weigh 1 or more, outside its close `copies`."""
    in_child, in_parent = np.full(STEMS, -1, np.int32), np.full(STEMS, -1, np.int32)
    found, count, copy = np.zeros(len(windows) + 1, windows.dtype), 0, 0
    for number in range(len(windows)):
        window = windows[number]
        start, parent_start = window["child_start"], window["parent_start"]
        ours = _stems(child, start, window["child_end"])
        while copy < len(copies) and copies[copy]["window"] == number:
            first, last = copies[copy]["child_start"], copies[copy]["child_end"]
            ours[max(first - start, 0) : last - start] = BLANK
            copy += 1
        if np.count_nonzero(ours) <= APART:
            continue
        theirs = _stems(parent, parent_start, window["parent_end"])
        for stem in ours:
            in_child[stem] = number
        for stem in theirs:
            in_parent[stem] = number
        seeds = _shared_seeds(
            _seeds(ours, start, in_parent, number),
            _seeds(theirs, parent_start, in_child, number),
            windows,
        )
        for cluster in join(seeds, gap, gap):
            if count == len(found):
                found = np.concatenate((found, found))
            cluster["pair"], cluster["window"] = window["pair"], number
            found[count] = cluster
            count += int(cluster["weight"] >= 1)
    return found[:count]
