"""The length of a text in units that mean about the same in every script.

Scripts without spaces are split into characters, and a character says less than a word. The
weights for Chinese and Japanese make translations as long as their English originals; see
docs/provenance.md.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

_HAN = ((0x3005, 0x3040), (0x3400, 0xA000), (0xF900, 0xFB00))
_KANA = ((0x3040, 0x3100), (0xFF66, 0xFFA0))
_SOUTHEAST_ASIAN = ((0x0E00, 0x0F00), (0x1000, 0x10A0), (0x1780, 0x1800))

WHOLE_WORD = 20
"""Weights are whole twentieths of a word, so that their sums do not depend on their order."""

_WEIGHTS = np.full(0x10000, WHOLE_WORD, np.uint8)
for _ranges, _weight in ((_HAN, 13), (_KANA, 6), (_SOUTHEAST_ASIAN, 5)):
    for _start, _end in _ranges:
        _WEIGHTS[_start:_end] = _weight

_LETTERS_PER_CHARACTER = {r"\p{Han}": 4, r"[\p{Hiragana}\p{Katakana}\p{Hangul}]": 2}


def word_weights(data: NDArray[np.uint8], starts: NDArray[np.int64]) -> NDArray[np.uint8]:
    """Return the weight of each word that starts at one of these bytes of UTF-8 text."""
    weights = np.full(len(starts), WHOLE_WORD, np.uint8)
    three_bytes = np.flatnonzero(data.take(starts) >> 4 == 0xE)
    first, second, third = (data[starts[three_bytes] + n].astype(np.uint16) for n in range(3))
    weights[three_bytes] = _WEIGHTS[(first & 0xF) << 12 | (second & 0x3F) << 6 | third & 0x3F]
    return weights


def in_words(weights: NDArray[np.float64] | NDArray[np.int64]) -> NDArray[np.int64]:
    """Round sums of weights to whole words."""
    return (weights.astype(np.int64) + WHOLE_WORD // 2) // WHOLE_WORD


def letter_count(text: pl.Expr) -> pl.Expr:
    """Return about how many characters the text would have in an alphabet."""
    extra = (text.str.count_matches(kind) * (n - 1) for kind, n in _LETTERS_PER_CHARACTER.items())
    return pl.sum_horizontal(text.str.len_chars(), *extra)
