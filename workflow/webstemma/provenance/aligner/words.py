"""Words as the aligner compares them, in any language and with no stemmer or stop list."""

import functools
import unicodedata

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, utf8
from webstemma.core.arrays.factorize import Factorization
from webstemma.core.arrays.kernels import kernel
from webstemma.core.hashing import stable_hash
from webstemma.core.text import shared_runs
from webstemma.core.text.tokens import Words
from webstemma.core.text.words import ALONE, kind_of

WORD = np.dtype(
    [
        ("hash", np.uint32),
        ("start", np.uint32),  # characters of its own text
        ("end", np.uint32),
        ("stem", np.uint16),  # a hash too; a chance match of one stem decides nothing
        ("opens_sentence", np.bool_),
        ("attested", np.uint8),  # the signs that a phrase which starts here is a formula
    ],
    align=True,
)
WordRows = NDArray[np.void]

BLANK = shared_runs.BLANK
"""The hash of a word that matches nothing, and the stem of one that is too slight to count."""

STEMS = 1 << 16
STEM_LETTERS = 5
"""Cutting words short finds as much rewritten English as the Snowball stemmer does."""

PHRASE_STEMS = 3
"""A phrase is so many stems in a row, in any order."""

ON_SEVERAL_PAGES, ON_OWN_SITE = 1, 2
"""The bits of `attested`."""

ONE_PHRASE_IN = 2
"""So few are looked up in a corpus."""

_SLIGHT_BYTES = 2
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_FULL_STOPS = tuple(int.from_bytes(stop.encode()) for stop in "。！？।።။។")


def word_rows(words: Words) -> WordRows:
    rows = np.zeros(len(words.hashes), WORD)
    rows["hash"] = words.hashes >> np.uint64(32) | np.uint64(1)
    rows["start"], rows["end"] = words.character_edges().reshape(-1, 2).T
    rows["stem"] = stems(words)
    rows["opens_sentence"] = _follow_full_stops(words.data, words.edges)
    return rows


def blank_out(rows: WordRows, which: Integers) -> None:
    rows["hash"][which] = rows["stem"][which] = BLANK


def stems(words: Words) -> NDArray[np.uint16]:
    found, foreign = _ascii_stems(words.data, words.edges)
    if len(others := np.flatnonzero(foreign | words.irregular)):
        found[others] = _foreign_stems(words, others)
    return found


def _foreign_stems(words: Words, which: Integers) -> NDArray[np.uint16]:
    """Unspaced text has a stem for one run of characters in each few, chosen by its hash."""
    distinct, word = Factorization(words.hashes[which]), pl.col("word")
    folded = words.strings(which[distinct.firsts])
    keys = folded.to_frame().select(stable_hash(word.str.head(STEM_LETTERS))).to_numpy()[:, 0]
    data, bounds = utf8(folded)
    plain, is_foreign = _ascii_stems(data, bounds.repeat(2)[1:-1].copy())
    keys, run = keys[distinct.numbers], _run_lengths(folded)[distinct.numbers]
    text_ends = words.bounds[np.searchsorted(words.bounds, which, "right")]
    for step in range(1, run.max()):
        going = np.flatnonzero((step < run) & (which + step < text_ends))
        keys[going] = (keys[going] ^ words.hashes[which[going] + step]) * _SPREAD
    is_kept = (keys >> np.uint64(32)).astype(np.int64) % run == 0
    found = np.where(is_kept, (keys >> np.uint64(48)).clip(1), BLANK).astype(np.uint16)
    return np.where(is_foreign[distinct.numbers], found, plain[distinct.numbers])


def _run_lengths(folded: pl.Series) -> NDArray[np.int64]:
    """Where each character is a word, so many are about one word of another script."""
    lone = np.flatnonzero(folded.str.len_chars() == 1)
    runs = np.ones(len(folded), np.int64)
    runs[lone] = [_run_length(character) for character in folded[lone]]
    return runs


@functools.cache
def _run_length(character: str) -> int:
    return (
        1 if kind_of(character) != ALONE else 2 if "CJK" in unicodedata.name(character, "") else 4
    )


@kernel
def _ascii_stems(data: Bytes, edges: Integers) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
    """Also tells which words do not begin in ASCII, whose stems are left to do."""
    found, foreign = np.empty(len(edges) // 2, np.uint16), np.empty(len(edges) // 2, np.bool_)
    for word in range(len(found)):
        start, end = edges[2 * word], edges[2 * word + 1]
        key = 0
        for at in range(start, start + STEM_LETTERS):
            key = key << 8 | data[np.uintp(min(at, end - 1))] | 0x20
        counts = end - start > _SLIGHT_BYTES
        found[word] = max(np.uint64(key) * _SPREAD >> np.uint64(48), np.uint64(1)) * counts
        foreign[word] = counts & (key & 0x8080808080 != 0)
    return found, foreign


@kernel
def _follow_full_stops(data: Bytes, edges: Integers) -> NDArray[np.bool_]:
    found = np.zeros(len(edges) // 2, np.bool_)
    for word in range(1, len(found)):
        start, end = edges[2 * word - 1], edges[2 * word]
        if end - start > 1:  # a lone period is inside a number or a name
            last_three = 0
            for at in range(start, end):
                last_three = (last_three << 8 | data[at]) & 0xFFFFFF
                found[word] |= data[at] in (0x21, 0x2E, 0x3F) or last_three in _FULL_STOPS
    return found
