"""Tell rewriting from a shared topic, stock formulas and two translations of one original."""

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import kernel
from webstemma.provenance.aligner.boxes import SIDES, Boxes, length, similarity
from webstemma.provenance.aligner.close import SEED_WORDS
from webstemma.provenance.aligner.words import (
    BLANK,
    ON_OWN_SITE,
    ONE_PHRASE_IN,
    PHRASE_STEMS,
    STEMS,
    WordRows,
)

PLAINLY_SHARED = 0.7
"""From this similarity on, the wording is the same however formulaic it is."""

COVERED, FORMULAIC = 0.5, 0.55
"""The parent must have this share of a passage's stems, and more of them in formulaic text."""

BACKGROUND, BACKGROUND_RISE, BACKGROUND_FORMULAIC = 0.35, 0.2, 0.3
"""Around a passage the texts may share this much of their stems: more for a closer passage, and
less in formulaic text."""

STOCK, QUOTED, QUOTED_BELOW = 0.05, (0.5, 0.3), 0.8
"""Where its own site has this share of the phrases around a passage, the genre dictates the words.
So much of it must then be verbatim, less if it is plainly shared, unless it has this similarity."""

PARALLEL_WORDS, PARALLEL_RATIO, PARALLEL_SIMILARITY = 100, 3, 0.85
"""Two texts run in parallel if so many words are alike only by chance, and so many times as many
as are copied with this similarity. Nothing looser counts between them."""

_AROUND_WORDS, _FEW_STEMS = 200, 10
"""A passage's surroundings reach so far to each side. A few stems there show little."""


def beats_chance(
    child: WordRows, parent: WordRows, pages: Boxes, passages: Boxes, copies: Boxes, min_words: int
) -> NDArray[np.bool_]:
    """Of rewritten passages. Each must, and so must those of its window together."""
    covered, formulaic = _explain(child, parent, passages)
    words, window, alike = length(passages, "child"), passages["window"], similarity(passages)
    margin = covered - COVERED - FORMULAIC * formulaic
    is_covered = (margin >= 0) & (np.bincount(window, margin * words)[window] >= 0)

    taken = np.concatenate((passages, copies))
    around, stock = _background(child, parent, pages, passages, taken[np.argsort(taken["window"])])
    stands_out = around <= BACKGROUND + BACKGROUND_RISE * alike - BACKGROUND_FORMULAIC * formulaic
    is_long = covered * words >= min_words
    is_real: NDArray[np.bool_] = np.asarray(
        is_long & ((alike >= PLAINLY_SHARED) | (is_covered & stands_out))
    )

    doubtful = np.flatnonzero(is_real & (stock >= STOCK) & (alike < QUOTED_BELOW))
    sides = passages[doubtful][SIDES].tolist()
    quoted = np.array([_quoted(child[c:d], parent[a:b]) for a, b, c, d in sides])
    is_real[doubtful] = quoted >= np.where(alike[doubtful] < PLAINLY_SHARED, *QUOTED)
    return is_real


def _quoted(child: WordRows, parent: WordRows) -> float:
    """The share of the child's words that stand in a run which the parent has too."""
    ours, theirs = (side["hash"].tobytes() for side in (child, parent))
    size, step = SEED_WORDS * child["hash"].itemsize, child["hash"].itemsize
    runs = {theirs[at : at + size] for at in range(0, len(theirs) - size + 1, step)}
    opens = [ours[at : at + size] in runs for at in range(0, len(ours), step)]
    return float(np.count_nonzero(np.convolve(opens, np.ones(SEED_WORDS))) / len(child))


def run_in_parallel(windows: Boxes, copies: Boxes, refused: Boxes) -> NDArray[np.bool_]:
    """For each window. Two translations of one text are loosely alike throughout, and their best
    stretch is no more a copy than the rest."""
    close = copies[similarity(copies) >= PARALLEL_SIMILARITY]
    copied, loose = (
        np.bincount(some["pair"], length(some, "child"), windows["pair"].max() + 1)
        for some in (close, refused)
    )
    needed = np.maximum(PARALLEL_WORDS, PARALLEL_RATIO * copied)
    return np.asarray((loose >= needed)[windows["pair"]])


@kernel
def _explain(
    child: WordRows, parent: WordRows, passages: Boxes
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The share of each passage's stems that its parent has; and of the phrases with any other
    stem, the share that other pages have, which tells how formulaic the text is."""
    covered, formulaic = np.zeros(len(passages)), np.zeros(len(passages))
    unused = np.zeros(STEMS, np.int32)
    for number in range(len(passages)):
        box = passages[number]
        theirs = parent[box["parent_start"] : box["parent_end"]]
        for word in theirs:
            unused[word["stem"]] += 1
        stems = missing = phrases = attested = since_missing = 0
        for word in child[box["child_start"] : box["child_end"]][::-1]:
            if word["stem"] != BLANK:
                if unused[word["stem"]]:
                    unused[word["stem"]] -= 1
                else:
                    missing, since_missing = missing + 1, PHRASE_STEMS
                if since_missing:
                    phrases, attested = phrases + 1, attested + int(word["attested"] > 0)
                stems, since_missing = stems + 1, max(since_missing - 1, 0)
        covered[number] = (stems - missing) / max(stems, 1)
        formulaic[number] = ONE_PHRASE_IN * attested / max(phrases, 1)
        for word in theirs:
            unused[word["stem"]] = 0
    return covered, formulaic


@kernel
def _background(
    child: WordRows, parent: WordRows, pages: Boxes, passages: Boxes, taken: Boxes
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How alike the two texts are where nothing was found: the share of the stems around each
    passage that the parent has around it too; and the share of the phrases there that its own site
    has. `taken` has all that was found, by window."""
    stock = np.zeros(len(passages))
    shares, theirs = np.zeros(len(passages)), np.full(STEMS, -1, np.int32)
    windows = np.array([box["window"] for box in taken])
    for number in range(len(passages)):
        box, page = passages[number], pages[passages[number]["window"]]
        first = max(box["parent_start"] - _AROUND_WORDS, page["parent_start"])
        last = min(box["parent_end"] + _AROUND_WORDS, page["parent_end"])
        for at in range(first, last):
            if not box["parent_start"] <= at < box["parent_end"]:
                theirs[parent[at]["stem"]] = number
        first = max(box["child_start"] - _AROUND_WORDS, page["child_start"])
        last = min(box["child_end"] + _AROUND_WORDS, page["child_end"])
        is_free = np.ones(last - first, np.bool_)
        for other in taken[np.searchsorted(windows, box["window"]) :]:
            if other["window"] != box["window"]:
                break
            is_free[max(other["child_start"] - first, 0) : max(other["child_end"] - first, 0)] = 0
        stems = shared = attested = 0
        for at in range(first, last):
            if is_free[at - first] and child[at]["stem"] != BLANK:
                stems, shared = stems + 1, shared + int(theirs[child[at]["stem"]] == number)
                attested += ONE_PHRASE_IN * int(child[at]["attested"] & ON_OWN_SITE > 0)
        shares[number], stock[number] = (
            shared / (stems + _FEW_STEMS),
            attested / (stems + _FEW_STEMS),
        )
    return shares, stock
