"""A text without the traces of its pages, and the way back to offsets in the original."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from webstemma.archive.layout.hyphenation import find_broken_words
from webstemma.archive.layout.line_numbers import Run, find_line_numbers
from webstemma.archive.layout.loose_accents import find_loose_accents
from webstemma.archive.layout.running_heads import (
    MOST_LINES,
    find_running_heads,
    infer_page_starts,
)
from webstemma.archive.layout.wrapping import FULL_SHARE, usual_width

Replacement = tuple[int, int, str]
"""The start and the end of a stretch, and what takes its place."""

_LINE = re.compile(r"\S(?:[^\n\r\f]*\S)?")


class RunningText:
    """`text` lacks line numbers and running heads, and has its words and accents whole.

    Lines stay as they were, except that a broken word joins two of them.
    """

    def __init__(self, original: str) -> None:
        self.text = original
        self._passes: list[tuple[list[int], list[int]]] = []
        for find in (find_loose_accents, _find_margins, find_broken_words):
            self._replace(find(self.text))

    def _replace(self, replacements: Iterable[Replacement]) -> None:
        """Note where the text resumes after each replacement, and how much shorter it is then."""
        pieces, resumes, shifts, done = [], [], [0], 0
        for start, end, new in replacements:
            pieces += [self.text[done:start], new]
            shifts.append(shifts[-1] + end - start - len(new))
            resumes.append(end - shifts[-1])
            done = end
        self.text = "".join([*pieces, self.text[done:]])
        self._passes.append((resumes, shifts))

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of `text` that starts and ends with a word is in the original."""
        (accents, accent_shifts), *removals = self._passes
        for resumes, shifts in reversed(removals):
            start += shifts[bisect_right(resumes, start)]
            end += shifts[bisect_left(resumes, end)]
        # What was removed after the last word lies outside it, but its last letter's accent inside.
        start += accent_shifts[bisect_right(accents, start)]
        return start, end + accent_shifts[bisect_right(accents, end)]


def _find_margins(text: str) -> Iterator[Replacement]:
    """Line numbers and running heads, in order."""
    found = list(_LINE.finditer(text))
    lines = [line[0] for line in found]
    runs = find_line_numbers(lines)
    numbers = {number.line: number for run in runs for number in run}
    for at, number in numbers.items():
        lines[at] = (lines[at][: number.start] + lines[at][number.end :]).strip()
    kept = [at for at, line in enumerate(lines) if line]
    remaining, starts = [lines[at] for at in kept], [line.start() for line in found]
    page_starts = [bisect_left(starts, feed.start()) for feed in re.finditer("\f", text)]
    page_starts = page_starts or [run[0].line for run in runs if run[0].value == 1]
    pages = [bisect_left(kept, at) for at in page_starts]
    if len(pages) < 2 and "\f" not in text:
        pages = infer_page_starts(remaining) or pages
    # A line that has a line number is a part of the text, however often it recurs.
    heads = {kept[at] for at in find_running_heads(remaining, pages)} - numbers.keys()
    heads.update(_between_numbered_pages(runs, lines))
    done = 0
    for at in sorted(heads | numbers.keys()):
        if at in heads or not lines[at]:  # The line goes with the white space that follows it.
            start, end = starts[at], starts[at + 1] if at + 1 < len(starts) else len(text)
        else:
            start, end = starts[at] + numbers[at].start, starts[at] + numbers[at].end
        yield max(start, done), end, ""
        done = end


def _between_numbered_pages(runs: list[Run], lines: list[str]) -> Iterator[int]:
    """Where every line of the text has a number, the short ones without are heads.

    This finds heads that OCR has spelled differently on each page.
    """
    longest = FULL_SHARE * usual_width(lines) if runs else 0
    for pair in pairwise(runs):
        between = range(pair[0][-1].line + 1, pair[1][0].line)
        all_numbered = all(
            run[-1].line - run[0].line <= run[-1].value - run[0].value for run in pair
        )
        if all_numbered and pair[1][0].value == 1 and len(between) <= MOST_LINES:
            for at in between:
                is_prose = lines[at][:1].islower() or sum(map(str.islower, lines[at].split())) > 2
                if lines[pair[1][0].line] and len(lines[at]) < longest and not is_prose:
                    yield at
