"""Choose few submissions that together show the records that were found."""

import heapq
from collections import Counter

from webstemma.forms.surfacing.signature import Line, Noise, Result, common_lines

LARGE_SPACE = 10_000
SHARE_OF_SPACE = 0.01
ENOUGH = 0.97
SHORTEST_LIST = 3


def own_lines(results: list[Result], noise: Noise) -> dict[Result, frozenset[Line]]:
    """Return the pages that show records, each without the lines that frame every page."""
    pages = {result: noise.content(result) for result in results if result.places}
    frame, repeats = common_lines(pages.values()), Counter(pages.values())
    # The shortest page is the "nothing found" page, if it repeats and links to nothing new.
    blank = min(repeats, key=lambda lines: (len(lines), -repeats[lines]), default=frame)
    if repeats[blank] > 1 and not any(line.links for line in blank - frame):
        frame |= blank
    own = {result: lines - frame for result, lines in pages.items()}
    captions = _captions(own)
    return {result: lines - captions for result, lines in own.items() if lines - captions}


def _captions(pages: dict[Result, frozenset[Line]]) -> set[Line]:
    """Return the lines that are captions, not records.

    Where records come in lists, those are the lines at paths that pages without a list also have.
    """
    counts = [
        {path: count for path, lines in result.places.items() if (count := len(own & set(lines)))}
        for result, own in pages.items()
    ]
    lists = {path for paths in counts for path, count in paths.items() if count >= SHORTEST_LIST}
    lists = {path for path in lists if sum(path in paths for paths in counts) <= 0.9 * len(pages)}
    empty = [paths for paths in counts if lists.isdisjoint(paths)]
    beside_lists = {path for paths in counts if not lists.isdisjoint(paths) for path in paths}
    places = beside_lists.intersection(path for paths in empty for path in paths)
    return {line for result in pages for path in places for line in result.places.get(path, ())}


def cover(pages: dict[Result, frozenset[Line]], space: float) -> list[Result]:
    """Choose pages that together show all lines, by greedy set cover.

    In a large `space` of submissions, it stops at a hundredth of them if that leaves out few lines.
    """
    total = len(frozenset().union(*pages.values()))
    most = int(space * SHARE_OF_SPACE) if space > LARGE_SPACE else len(pages)
    queue = [(-len(lines), result.url, result) for result, lines in pages.items()]
    heapq.heapify(queue)
    chosen: list[Result] = []
    shown: set[Line] = set()
    while len(shown) < (ENOUGH * total if len(chosen) == most else total):
        promised, url, result = heapq.heappop(queue)
        if (gain := len(pages[result] - shown)) == -promised:
            chosen.append(result)
            shown |= pages[result]
        elif gain:
            heapq.heappush(queue, (-gain, url, result))
    return chosen
