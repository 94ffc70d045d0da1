"""Find the heads, feet and page numbers that interrupt a text at each new page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from webstemma.archive.layout.wrapping import runs_on, usual_width

MOST_LINES = 8
"""If more lines than this repeat at a page's edge, they are content, as on a form or a slide."""

_NEARBY_PAGES = 4
_SHORTEST_PAGE, _LONGEST_PAGE = 8, 200
_LONGEST_HEAD = 200
_DIGITS = re.compile(r"\d{1,9}")
_OUTER_NUMBER = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$|^\d{1,4}$")


def _wording(line: str) -> str:
    return "".join(_DIGITS.sub("0", line).split())


def _advance(line: str, later: str) -> int | None:
    """Return how far the page number rose between two lines that differ only in their digits.

    This is 0 if all their numbers are equal, and None if more than one of them differs.
    """
    pairs = zip(_DIGITS.findall(line), _DIGITS.findall(later), strict=True)
    changes = [int(new) - int(old) for old, new in pairs if old != new] or [0]
    return changes[0] if len(changes) == 1 else None


def find_running_heads(lines: list[str], page_starts: list[int]) -> set[int]:
    """The indexes of the lines that repeat at the edges of pages, apart from a page number."""
    bounds = sorted({0, *page_starts, len(lines)})
    pages = [range(start, stop) for start, stop in pairwise(bounds)]
    if len(pages) < 2:
        return set()
    heads: set[int] = set()
    for step in (1, -1):
        edges = [page[::step][: MOST_LINES + 1] for page in pages]
        repeated = _repeated(lines, edges) | _with_page_number(lines, pages, step)
        for edge in edges:
            depth = next((depth for depth, at in enumerate(edge) if at not in repeated), 0)
            heads.update(edge[:depth])
    return heads


def _repeated(lines: list[str], edges: list[range]) -> set[int]:
    places = defaultdict[str, list[tuple[int, int]]](list)
    for page, edge in enumerate(edges):
        for at in edge:
            if len(lines[at]) <= _LONGEST_HEAD:
                # Sorted, since a left page has the parts of its head in the opposite order.
                places["".join(sorted(_wording(lines[at])))].append((page, at))
    # Left and right pages may have different heads, so a short document shows each only twice.
    enough = 1 if len(edges) <= 5 else 2
    votes, counting = Counter[int](), set[int]()
    for alike in places.values():
        for place, (page, at) in enumerate(alike):
            for later_page, later in alike[place + 1 : place + 1 + _NEARBY_PAGES * MOST_LINES]:
                if (distance := later_page - page) > _NEARBY_PAGES:
                    break
                if distance:
                    advance = _advance(lines[at], lines[later])
                    if advance == distance:
                        counting.update((at, later))
                    elif advance == 0:
                        votes.update((at, later))
    return counting | {
        at
        for alike in places.values()
        for _, at in alike
        if votes[at] >= enough and _is_head(lines[at], len(alike), len(edges))
    }


def _is_head(line: str, times: int, pages: int) -> bool:
    """A line that is on few of the pages must look like a title, as a chapter's head does."""
    is_title = times >= _NEARBY_PAGES and not line[0].islower() and line[-1] not in ".,:;"
    return 2 * times > pages or ((is_title or 3 * times >= pages) and line[0].isalnum())


def _with_page_number(lines: list[str], pages: list[range], step: int) -> set[int]:
    """A book's head names the current section, so that only its page number is regular."""
    by_offset = defaultdict[int, set[int]](set)
    for number, page in enumerate(pages):
        at = page[::step][0]
        # A footnote or a numbered paragraph ends as a sentence does.
        if len(page) >= _SHORTEST_PAGE and not lines[at].endswith("."):
            for digits in _OUTER_NUMBER.findall(lines[at]):
                by_offset[int(digits) - number].add(at)
    regular = (found for found in by_offset.values() if len(found) >= max(3, len(pages) / 4))
    return {at for found in regular for at in found}


def infer_page_starts(lines: list[str]) -> list[int]:
    """Where pages start in a text that does not mark them.

    A line marks the pages if it recurs a page apart and interrupts sentences. A refrain or a
    numbered heading recurs too, but between sentences.
    """
    if len(lines) < 2 * _SHORTEST_PAGE:
        return []
    places = defaultdict[str, list[int]](list)
    for at, line in enumerate(lines):
        if len(line) <= _LONGEST_HEAD and not (line[0].islower() and line[-1].isalpha()):
            places[_wording(line)].append(at)
    recurring = [alike for alike in places.values() if len(alike) > 1]
    every_series = (series for alike in recurring for series in _series(lines, alike))
    candidates = [series for series in every_series if _is_a_page_apart(series, len(lines))]
    marks, width = {at for series in candidates for at in series}, usual_width(lines)

    def interrupts(at: int) -> bool:
        before = next((n for n in range(at, max(-1, at - MOST_LINES), -1) if n not in marks), None)
        after = next((n for n in range(at, len(lines))[:MOST_LINES] if n not in marks), None)
        if before is None or after is None or runs_on(lines[at], lines[after], width):
            return False
        return runs_on(lines[before].rstrip(","), lines[after], width)

    found = [one for one in candidates if 4 * sum(map(interrupts, one)) >= len(one)]
    starts: list[int] = []
    for at in sorted(at for series in found for at in series):
        if not starts or at - starts[-1] >= _SHORTEST_PAGE:
            starts.append(at)
    return starts


def _is_a_page_apart(series: list[int], lines: int) -> bool:
    """Whether these lines are evenly spread over most of the text."""
    gaps = [later - at for at, later in pairwise(series)]
    usual = median(gaps)
    even = sum(abs(gap - usual) <= usual / 4 for gap in gaps)
    covers = (len(series) + 1) * usual >= 0.7 * lines
    return _SHORTEST_PAGE <= usual <= _LONGEST_PAGE and even >= 0.6 * len(gaps) and covers


def _series(lines: list[str], alike: list[int]) -> Iterator[list[int]]:
    """Among lines of one wording, the series that count up, or all of them if they are equal."""
    if len({lines[at] for at in alike}) == 1:
        if len(alike) > 2:
            yield alike
        return
    counting: list[list[int]] = []
    for at in alike:
        for series in counting[-_NEARBY_PAGES:]:
            is_apart = _SHORTEST_PAGE <= at - series[-1] <= _LONGEST_PAGE
            if is_apart and _advance(lines[series[-1]], lines[at]) in (1, 2):
                series.append(at)
                break
        else:
            counting.append([at])
    yield from (series for series in counting if len(series) >= max(2, len(alike) / 3))
