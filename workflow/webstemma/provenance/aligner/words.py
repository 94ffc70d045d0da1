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
        ("start", np.uint32),  # The offsets count characters of the word's own text.
        ("end", np.uint32),
        ("stem", np.uint16),  # A short hash suffices, since one stem alone decides nothing.
        ("opens_sentence", np.bool_),
        ("predictability", np.uint8),  # 0, STOCK or COUNTING.
    ],
    align=True,
)
WordRows = NDArray[np.void]

BLANK = shared_runs.BLANK
"""The hash of a word that matches nothing, and the stem of a word that is too short for one."""

STEMS = 1 << 16
STEM_LETTERS = 5
"""Cutting words short finds as much rewritten English as the Snowball stemmer does."""

PHRASE_STEMS = 3
"""A phrase is this many stems in a row, in any order."""

STOCK, COUNTING = 1, 2
"""A word is predictable if it completes a phrase that unrelated pages have too, or if it is a
number that counts on from earlier ones, as line numbers do."""

_COLUMNS = 16
"""A count is recognised in a table with up to this many numbers in a row."""

_SLIGHT_BYTES = 2
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_FULL_STOPS = tuple(int.from_bytes(stop.encode()) for stop in "。！？।።။។")


def word_rows(words: Words) -> WordRows:
    rows = np.zeros(len(words.hashes), WORD)
    rows["hash"] = words.hashes >> np.uint64(32) | np.uint64(1)
    rows["start"], rows["end"] = words.character_edges().reshape(-1, 2).T
    rows["stem"] = stems(words)
    rows["opens_sentence"] = _follow_full_stops(words.data, words.edges)
    rows["predictability"][_count_on(words.data, words.edges, words.bounds)] = COUNTING
    return rows


@kernel
def mark_stock_phrases(rows: WordRows, starts: Integers) -> None:
    """Mark all but the first word of the phrases that begin at `starts`."""
    for start in starts:
        at, stems_left = start, PHRASE_STEMS - 1
        while stems_left and rows[at]["hash"] != BLANK and at + 1 < len(rows):
            at += 1
            rows[at]["predictability"] = max(rows[at]["predictability"], STOCK)
            stems_left -= int(rows[at]["stem"] != BLANK)


def blank_out(rows: WordRows, which: Integers) -> None:
    rows["hash"][which] = rows["stem"][which] = BLANK


def stems(words: Words) -> NDArray[np.uint16]:
    found, foreign = _ascii_stems(words.data, words.edges)
    if len(others := np.flatnonzero(foreign | words.irregular)):
        found[others] = _foreign_stems(words, others)
    return found


def _foreign_stems(words: Words, which: Integers) -> NDArray[np.uint16]:
    """Return the stems of words that are not ASCII.

    In text without spaces, a stem is a run of n characters. One run in n is kept, by its hash, so
    that stems are about as dense as in other scripts.
    """
    distinct, word = Factorization(words.hashes[which]), pl.col("word")
    folded = words.strings(which[distinct.firsts])
    keys = folded.to_frame().select(stable_hash(word.str.head(STEM_LETTERS))).to_numpy()[:, 0]
    data, bounds = utf8(folded)
    plain, is_foreign = _ascii_stems(data, bounds.repeat(2)[1:-1].copy())
    keys, run = keys[distinct.numbers], run_lengths(folded)[distinct.numbers]
    text_ends = words.bounds[np.searchsorted(words.bounds, which, "right")]
    for step in range(1, run.max()):
        going = np.flatnonzero((step < run) & (which + step < text_ends))
        keys[going] = (keys[going] ^ words.hashes[which[going] + step]) * _SPREAD
    is_kept = (keys >> np.uint64(32)).astype(np.int64) % run == 0
    found = np.where(is_kept, (keys >> np.uint64(48)).clip(1), BLANK).astype(np.uint16)
    return np.where(is_foreign[distinct.numbers], found, plain[distinct.numbers])


def run_lengths(folded: pl.Series) -> NDArray[np.int64]:
    """Return how many words like each make about one word of a script with spaces."""
    lone = np.flatnonzero(folded.str.len_chars() == 1)
    runs = np.ones(len(folded), np.int64)
    runs[lone] = [*map(_run_length, folded[lone].to_list())]
    return runs


@functools.cache
def _run_length(character: str) -> int:
    return (
        1 if kind_of(character) != ALONE else 2 if "CJK" in unicodedata.name(character, "") else 4
    )


@kernel
def _ascii_stems(data: Bytes, edges: Integers) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
    """Return the stems, and tell which words do not begin in ASCII and so need `_foreign_stems`."""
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
        if end - start > 1:  # A period with no space is inside a number or a name.
            last_three = 0
            for at in range(start, end):
                last_three = (last_three << 8 | data[at]) & 0xFFFFFF
                found[word] |= data[at] in (0x21, 0x2E, 0x3F) or last_three in _FULL_STOPS
    return found


@kernel
def _count_on(data: Bytes, edges: Integers, bounds: Integers) -> NDArray[np.bool_]:
    """Tell which words end in a number that is the fourth in a row to rise or fall by one step."""
    found, numbers = np.zeros(len(edges) // 2, np.bool_), np.empty(len(edges) // 2, np.int64)
    for text in range(len(bounds) - 1):
        count = 0
        for word in range(bounds[text], bounds[text + 1]):
            at, number, unit = edges[2 * word + 1] - 1, 0, 1
            while at >= edges[2 * word] and 0x30 <= data[at] <= 0x39 and unit < 10**18:
                at, number, unit = at - 1, number + unit * (data[at] - 0x30), 10 * unit
            if unit == 1:
                continue
            for lag in range(1, min(_COLUMNS, count // 3) + 1):
                step = number - numbers[count - lag]
                if step and number - numbers[count - 2 * lag] == 2 * step:
                    found[word] |= number - numbers[count - 3 * lag] == 3 * step
            numbers[count], count = number, count + 1
    return found
