"""The one test against chance, which every passage but a long verbatim copy must pass.

A passage's surprise is the number of bits saved by writing the child's side as runs of words
copied from the parent's side, instead of guessing each word as `information` does. A run saves
the information in its words, and costs the bits that say where it starts and how long it is.
Chance saves n bits about once in 2**n tries.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.hash_table import Keys, Slots, empty_table, slot_of
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.aligner.boxes import Boxes
from webstemma.provenance.aligner.close import LONGEST_EDIT, PLACES_TRIED, Hashes
from webstemma.provenance.aligner.information import Information, passage_bits
from webstemma.provenance.aligner.words import BLANK, WordRows

Bits = NDArray[np.float32]

LEAST_SURPRISE = 40.0
"""A million words have 2**40 pairs of places at which a match could start."""

MISS_COST = 3.0
"""The bits that a word costs if it is not copied. This assumes that one word in eight is not."""

LONGEST_FALL = 150.0
"""A passage is cut where its surprise falls by this many bits, as over 50 unrelated words."""


class _Parent(NamedTuple):
    """The parent's side of a passage, with an index from each word to its places."""

    words: Keys
    slots: Slots
    later: NDArray[np.uint32]
    """The next place of the same word. Places count from 1 here and in `slots`, and 0 is none."""


class _Piece(NamedTuple):
    """A stretch of a passage. The parent's words count from the start of its side."""

    child_start: int
    child_end: int
    parent_start: int
    parent_end: int
    surprise: float
    known_words: int
    """The child's words that the parent's side has, in any place."""


@inlined
def _indexed(hashes: Hashes) -> _Parent:
    words = hashes.astype(np.uint64)
    slots, later = empty_table(len(words)), np.empty(len(words), np.uint32)
    for at in range(len(words) - 1, -1, -1):
        slot = slot_of(slots, words, words[at])
        later[at], slots[slot] = slots[slot], at + 1
    return _Parent(words, slots, later)


@inlined
def _best_run(
    child: Hashes, bits: Bits, at: int, parent: _Parent, expected: int, link: int
) -> tuple[int, int, float]:
    """Return the start in the parent, the length and the saving of the best run from `child[at]`.

    A run is cheap to point to if it starts near the `expected` place, where the last one ended.
    `link` leads to the word's other places. The length is 0 if no run beats leaving its words out.
    """
    words, best, best_lead = parent.words, (expected, 0, -MISS_COST), 0.0
    near = 2 * LONGEST_EDIT + 1
    for turn in range(near + PLACES_TRIED):
        if turn < near:
            start, choices = expected - LONGEST_EDIT + turn, near
        elif link:
            start, choices, link = link - 1, len(words), int(np.int64(parent.later[link - 1]))
        else:
            break
        most, size, saving = min(len(child) - at, len(words) - start) * (start >= 0), 0, 0.0
        while size < most and child[at + size] == words[start + size] != BLANK:
            size, saving = size + 1, saving + bits[at + size]
        if size:
            saving -= np.log2(np.float32(choices * size * size))
            if saving + MISS_COST * size > best_lead:
                best, best_lead = (start, size, saving), saving + MISS_COST * size
    return best


@kernel
def _pieces(child: Hashes, bits: Bits, source: Hashes) -> list[_Piece]:
    """Cut a passage at each long fall of its surprise. An end without one stays where it is."""
    parent, at, expected = _indexed(source), 0, 0
    piece = peak = _Piece(0, 0, 0, 0, 0.0, 0)
    pieces = [piece for _ in range(0)]  # This tells Numba the type of the empty list.
    while at < len(child):
        start, size, saving, link = expected, 0, 0.0, 0
        if child[at] != BLANK:
            slot = slot_of(parent.slots, parent.words, np.uint64(child[at]))
            link = int(np.int64(parent.slots[slot]))
            saving = -MISS_COST
        if link:
            start, size, saving = _best_run(child, bits, at, parent, expected, link)
        at, expected = at + max(size, 1), start + max(size, 1)
        first, last = piece.parent_start, piece.parent_end
        if size:
            first, last = min(first, start), max(last, expected)
        known = piece.known_words + max(size, int(link > 0))
        piece = _Piece(piece.child_start, at, first, last, piece.surprise + saving, known)
        if piece.surprise >= peak.surprise:
            peak = piece
        elif piece.surprise < peak.surprise - LONGEST_FALL or (pieces and piece.surprise < 0):
            # The first piece is listed even if weak, to show that the passage has been cut.
            if peak.surprise >= LEAST_SURPRISE or not pieces:
                pieces.append(peak)
            piece = peak = _Piece(at, at, len(source), 0, 0.0, 0)
    whole = _Piece(piece.child_start, at, piece.parent_start, len(source), *piece[4:])
    pieces.append(whole if piece.surprise >= LEAST_SURPRISE else peak)
    return pieces


@kernel
def surprising_parts(
    child: WordRows, information: Information, parent: WordRows, passages: Boxes, min_words: int
) -> Boxes:
    """Return the passages, or the parts of them, that are more alike than chance explains.

    A close copy was proposed with `min_words` already. Anything else needs that many words which
    the parent's side has too. A part has no `shared_words`, which are left to be counted.
    """
    found, count = np.zeros(len(passages) + 1, passages.dtype), 0
    for box in passages:
        first, last, source = box["child_start"], box["child_end"], box["parent_start"]
        ours, theirs = child["hash"][first:last], parent["hash"][source : box["parent_end"]]
        similarity = 2 * box["shared_words"] / (len(ours) + len(theirs))
        bits = passage_bits(information[first:last], similarity)
        for piece in _pieces(ours, bits, theirs):
            is_whole = piece.child_end - piece.child_start == last - first
            size = last - first if is_whole and box["shared_words"] else piece.known_words
            if piece.surprise < LEAST_SURPRISE or size < min_words:
                continue
            if count == len(found):
                found = np.concatenate((found, found))
            found[count] = box
            part, count = found[count], count + 1
            if not is_whole:
                part["child_start"] = first + piece.child_start
                part["child_end"] = first + piece.child_end
                part["parent_start"] = source + piece.parent_start
                part["parent_end"] = source + piece.parent_end
                part["shared_words"] = 0
    return found[:count]
