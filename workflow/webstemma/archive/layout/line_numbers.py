"""Find the numbers in the margin of a bill, a transcript or a manuscript.

Lists, tables and verses are numbered too. Line numbers differ in that sentences run on past them.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from webstemma.archive.layout.wrapping import is_running_text

_LEAST_NUMBERS = 5
_LEAST_IN_COLUMN = 15
"""So many numbers, each alone on its line, may be a margin that was extracted before its page."""
_MOST_LINES_BETWEEN = 12
"""A page's foot and the next page's head may stand between two numbers."""

_LEADING = re.compile(r"(\d{1,5})(?![.,:)/-]?\d|[.)])[:|]?\s*")
_PAGE_AND_LINE = re.compile(r"\d{1,3}(?:[.:-]| +)(\d\d?)(?![\d.)])\s*")
_TRAILING = re.compile(r"(?<!\d)(\d{1,5})$")


class Number(NamedTuple):
    line: int
    value: int
    start: int
    end: int
    """The stretch of its line that the number takes up."""


Run = list[Number]


def find_line_numbers(lines: list[str]) -> list[Run]:
    """Runs of numbers that count up. `lines` are stripped, and none of them is empty."""
    accepted: list[Run] = []
    taken: set[int] = set()
    for pattern in (_PAGE_AND_LINE, _LEADING, _TRAILING):
        numbers = [number for number in _numbers(lines, pattern) if number.line not in taken]
        at_end = pattern is _TRAILING
        runs = [run for run in _runs(numbers, 1) if len(run) > 1]
        found = [run for run in runs if _numbers_lines(run, lines, at_end)]
        # In a document whose lines are numbered, so are those of its title page and its lists.
        if 2 * sum(map(len, found)) > max(sum(map(len, runs)), len(lines) // 2):
            found = runs
        if not found:
            found = [run for step in (5, 10) for run in _every_few_lines(numbers, step, lines)]
        found = [_with_glued(run, lines, at_end) for run in found]
        accepted += found
        taken.update(number.line for run in found for number in run)
    return sorted(accepted)


def _numbers(lines: list[str], pattern: re.Pattern[str]) -> Iterator[Number]:
    edge = -1 if pattern is _TRAILING else 0
    for at, line in enumerate(lines):
        if line[edge].isdigit():
            found = pattern.search(line, max(0, len(line) - 5)) if edge else pattern.match(line)
            if found:
                yield Number(at, int(found[1]), *found.span())


def _runs(numbers: list[Number], step: int) -> list[Run]:
    """A run may lack a number here and there, which was misread or stood on an empty line."""
    runs: list[Run] = []
    ending_in: dict[int, Run] = {}
    for number in numbers:
        earlier = (ending_in.get(number.value - steps * step) for steps in (1, 2, 3))
        run = max(filter(None, earlier), key=lambda run: (len(run) > 1, run[-1].line), default=[])
        if run and number.line - run[-1].line <= _MOST_LINES_BETWEEN + step:
            del ending_in[run[-1].value]
        else:
            runs.append(run := [])
        run.append(number)
        ending_in[number.value] = run
    return runs


def _numbers_lines(run: Run, lines: list[str], at_end: bool) -> bool:
    if len(run) < _LEAST_NUMBERS or 4 * len(run) < 3 * (run[-1].value - run[0].value):
        return False
    first, last = run[0].line, run[-1].line
    by_line, rest, starts = {number.line: number for number in run}, list[str](), []
    for at in range(first, last + 1):
        line = lines[at]
        if number := by_line.get(at):
            line = (line[: number.start] + line[number.end :]).strip()
            starts.append(len(rest) + (at_end and bool(line)))
        if line:
            rest.append(line)
    if rest:
        return is_running_text(rest, starts)
    sides = lines[max(0, first - len(run)) : first], lines[last + 1 : last + 1 + len(run)]
    return run[0].value == 1 and len(run) >= _LEAST_IN_COLUMN and any(map(is_running_text, sides))


def _every_few_lines(numbers: list[Number], step: int, lines: list[str]) -> Iterator[Run]:
    """Editions number every fifth or tenth line. Such numbers give themselves away by distance."""
    numbered = {(number.line, number.value) for number in numbers}
    lone = [one for one in numbers if (one.line - 1, one.value - 1) not in numbered]
    for run in _runs([number for number in lone if number.value % step == 0], step):
        in_step = sum(b.line - a.line == b.value - a.value for a, b in pairwise(run))
        if in_step >= max(2, len(run) / 2):
            text = "".join(lines[run[0].line : run[-1].line])
            if 2 * sum(map(str.isalpha, text)) > len(text):
                yield run


def _with_glued(run: Run, lines: list[str], at_end: bool) -> Run:
    """Add the numbers that ran into one of the text, as line 26 does in "January 1, 201626"."""
    glued = []
    for before, after in pairwise(run):
        if after.value - before.value == after.line - before.line == 2:
            line, digits = lines[before.line + 1], str(before.value + 1)
            start = len(line) - len(digits) if at_end else 0
            if line.startswith(digits, start):
                glued.append(Number(before.line + 1, int(digits), start, start + len(digits)))
    return sorted(run + glued)
