"""Tell lines that were broken to fit a width from lines that their author ended."""

import re
from collections.abc import Sequence

from webstemma.core.text.words import is_unspaced

FULL_SHARE = 0.7
"""A line is full if it has this share of the usual width."""
LEAST_WRAPPED_SHARE = 0.3
"""Lines are running text if a sentence runs on over this share of their ends."""

_NARROWEST, _WIDEST = 20, 160
_NARROWEST_PARAGRAPH = 30
_SENTENCE_END = re.compile(r"[.!?:。！？।۔؟][\"'”’)]*$")
_PUNCTUATION = re.compile(r"\w[.!?;,](?:\s|$)|[。！？，।۔؟،\u0e00-\u0e7f]")  # Thai has none


def _width(line: str) -> int:
    """A Chinese or Japanese character is as wide as two letters."""
    return len(line) * (2 if is_unspaced(line[len(line) // 2 :][:1]) else 1)


def usual_width(lines: Sequence[str]) -> int:
    widths = sorted(map(_width, filter(None, lines))) or [0]
    return widths[len(widths) * 9 // 10]


def runs_on(before: str, line: str, width: int) -> bool:
    """Whether `before` is a full line of words that stops in a sentence, which `line` continues."""
    is_full = max(_NARROWEST, FULL_SHARE * width) <= _width(before) <= _WIDEST
    stops_short = before[-1:].isalpha() or before.endswith(("-", "\u00ad"))
    is_capital = line[:1].isupper() and not (line.isupper() and before.isupper())
    if not (is_full and stops_short and line[:1].isalpha()) or is_capital:
        return False
    return 2 * sum(map(str.isalpha, before)) > len(before)


def is_running_text(lines: Sequence[str], starts: Sequence[int] | None = None) -> bool:
    """Whether these are wrapped sentences, and not a list, a table or verse.

    Only the breaks before the lines with the indexes `starts` count, if those are given.
    """
    breaks = [at for at in (range(len(lines)) if starts is None else starts) if 0 < at < len(lines)]
    width = usual_width(lines)
    wrapped = sum(runs_on(lines[at - 1], lines[at], width) for at in breaks)
    enough = wrapped >= max(2, LEAST_WRAPPED_SHARE * len(breaks))
    return enough and any(map(_PUNCTUATION.search, lines))


def unwrapped(text: str) -> list[str]:
    """The text's lines, with those joined that were broken only to fit a width."""
    lines = [line.strip() for line in text.splitlines()]
    width = usual_width(lines)
    capitals, small = (sum(case(line[:1]) for line in lines) for case in (str.isupper, str.islower))
    may_be_verse = capitals > 4 * small
    paragraphs: list[list[str]] = []
    before, is_next = "", False
    for line in lines:
        if not line:
            is_next = False
            continue
        if not is_next:  # Text that was taken from a PDF often has an empty line after each line.
            goes_on = line[0].islower() and runs_on(before, line, width)
        elif line[0].islower():
            goes_on = max(len(before), len(line)) >= _NARROWEST or len(paragraphs[-1]) > 1
        else:
            is_full = _width(before) >= FULL_SHARE * width
            goes_on = is_full and _NARROWEST_PARAGRAPH <= width <= _WIDEST and line[0].isalnum()
            goes_on &= not may_be_verse
        if goes_on and not _SENTENCE_END.search(before[-8:]):
            unspaced = is_unspaced(before[-1]) and is_unspaced(line[0])
            paragraphs[-1].append(line if unspaced else f" {line}")
        else:
            paragraphs.append([line])
        before, is_next = line, True
    return ["".join(paragraph) for paragraph in paragraphs]
