"""Put the words of a PDF's page in reading order, if its columns were painted row by row.

Any other page keeps the order in which it was painted, which is nearly always the author's.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple
from unicodedata import bidirectional

from webstemma.archive.layout.wrapping import is_running_text

_LEAST_ROWS = 3
_GUTTER = 0.7
"""The narrowest gap between columns, in heights of a line."""
_MOST_GUTTERS = 8
"""So many of a page's most likely gutters are tried."""
_HEAD_GAP, _HEAD_ROWS = 1.7, 3
"""A running head has up to three rows, and stands further from the text than its rows do."""


class Word(NamedTuple):
    text: str
    line: int
    """The number of its line in the order of painting. One line may cross several columns."""
    left: float
    right: float
    bottom: float
    height: float


def as_lines(words: list[Word]) -> list[str]:
    lines = groupby(words, lambda word: word.line)
    return [" ".join(word.text for word in line) for _, line in lines]


def in_reading_order(words: list[Word]) -> list[Word]:
    if not words:
        return words
    gap = _GUTTER * median(word.height for word in words)
    for gutter in _gutters(words, gap):
        ordered: list[Word] = []
        for crosses, group in groupby(_rows(words), partial(_crosses, gutter=gutter, gap=gap)):
            rows = list(group)
            ordered += _joined(rows) if crosses else _by_column(rows, gutter)
        words = ordered
    return words


def _gutters(words: list[Word], gap: float) -> list[float]:
    """The places beside which many words line up after a wide gap, from left to right."""
    edges = Counter[int]()
    for pair in pairwise(words):
        left, right = pair if pair[0].left < pair[1].left else pair[::-1]
        same_row = abs(left.bottom - right.bottom) < left.height
        if same_row and right.left - left.right >= gap:
            edges.update((round(right.left - gap / 2), round(left.right + gap / 2)))
    return sorted(x for x, rows in edges.most_common(_MOST_GUTTERS) if rows >= _LEAST_ROWS)


def _rows(words: list[Word]) -> Iterator[list[Word]]:
    return (list(row) for _, row in groupby(words, lambda word: word.line))


def _joined(rows: list[list[Word]]) -> list[Word]:
    return [word for row in rows for word in row]


def _crosses(row: list[Word], gutter: float, gap: float) -> bool:
    return any(word.left < gutter + gap / 4 and word.right > gutter - gap / 4 for word in row)


def _by_column(rows: list[list[Word]], gutter: float) -> list[Word]:
    """The words on one side of the gutter and then those on the other, unless they are a table."""
    steps = [abs(above[0].bottom - below[0].bottom) for above, below in pairwise(rows)]
    if len(steps) < _LEAST_ROWS:
        return _joined(rows)
    pitch = max(median(steps), rows[len(rows) // 2][0].height)
    apart = [at + 1 for at, step in enumerate(steps) if step > _HEAD_GAP * pitch]
    start = min((at for at in apart if _is_head(rows[:at])), default=0)
    stop = max((at for at in apart if _is_head(rows[at:])), default=len(rows))
    body = _joined(rows[start:stop])
    turns = sum((a.left < gutter) != (b.left < gutter) for a, b in pairwise(body))
    sides = [[word for word in body if (word.left < gutter) == left] for left in (True, False)]
    if turns < 2 * _LEAST_ROWS - 1 or not all(map(_is_column, sides)):
        return _joined(rows)
    if 2 * sum(bidirectional(word.text[0]) in ("R", "AL") for word in body) > len(body):
        sides.reverse()
    return _joined([*rows[:start], *sides, *rows[stop:]])


def _is_head(rows: list[list[Word]]) -> bool:
    """The end of a paragraph may stand apart too, but it ends a sentence."""
    return len(rows) <= _HEAD_ROWS and not rows[-1][-1].text.endswith(".")


def _is_column(words: list[Word]) -> bool:
    return is_running_text([line.strip("0123456789 ") for line in as_lines(words)])
