"""Follow a stretch of a page back through the page's own earlier captures."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

import polars as pl

from webstemma.corpus.lookup import PAGE
from webstemma.provenance.families.origins import ORIGIN_SHARE
from webstemma.provenance.schemas import HISTORY, KEPT
from webstemma.report.explorer.lookup import RowFinder

Capture = tuple[str, str]
"""A snapshot and a URL."""

Unit = Literal["words", "characters"]

Run = tuple[int, int, int]
"""The start and end of some kept text, and how much further on it stands in the earlier capture."""


class Entry(NamedTuple):
    page: str
    number: int
    earlier: Capture | None
    identical: bool
    unchanged: bool


class Histories:
    """All captures of some pages, and the runs of words that each kept from the one before."""

    def __init__(self, find: RowFinder, captures: pl.DataFrame) -> None:
        pages = find(HISTORY, captures.select(PAGE), "page").select("page")
        rows = find(HISTORY, pages, *PAGE, "number", "old", "old_url", "identical", "unchanged")
        self.entries = {
            (snapshot, url): Entry(page, number, old and (old, old_url), *sameness)
            for page, snapshot, url, number, old, old_url, *sameness in rows.iter_rows()
        }
        changed = rows.filter(~pl.col("identical")).select(new="snapshot", child="number")
        places = ("child_word", "parent_word", "words", "child_start", "child_end", "parent_start")
        kept = find(KEPT, changed, *places).sort("child_word")
        self._runs = defaultdict[tuple[str, int, Unit], list[Run]](list)
        for new, child, word, old_word, words, start, end, old_start in kept.iter_rows():
            self._runs[new, child, "words"].append((word, word + words, old_word - word))
            self._runs[new, child, "characters"].append((start, end, old_start - start))

    def runs(self, capture: Capture, unit: Unit) -> list[Run]:
        """Return the kept runs in order. An identical capture has none.

        Characters are only approximate within a run, since its punctuation may have changed.
        """
        return self._runs.get((capture[0], self.entries[capture].number, unit), [])

    def _back(
        self, capture: Capture, start: int, end: int, unit: Unit
    ) -> Iterator[tuple[Capture, list[Run]]]:
        """Yield each earlier capture, latest first, with the pieces of the stretch that it has."""
        pieces = [(start, end, 0)]
        while pieces and (entry := self.entries.get(capture)) and entry.earlier:
            if not entry.identical:
                runs = self.runs(capture, unit)
                pieces = [kept for piece in pieces for kept in _kept_of(piece, runs)]
            yield (capture := entry.earlier), pieces

    def first_with_most(self, capture: Capture, start: int, end: int) -> Capture:
        """Return the page's earliest capture that has most of these characters."""
        for earlier, pieces in self._back(capture, start, end, "characters"):
            if sum(last - first for first, last, _ in pieces) > ORIGIN_SHARE * (end - start):
                capture = earlier
        return capture

    def older_words(self, capture: Capture, start: int, end: int) -> dict[tuple[int, int], Capture]:
        """Map each range of these words that the page had before to the first capture with it."""
        return {
            (first, last): earlier
            for earlier, pieces in self._back(capture, start, end, "words")
            for first, last, _ in pieces
        }


def _kept_of(piece: Run, runs: list[Run]) -> Iterator[Run]:
    start, end, shift = piece
    at = bisect_right(runs, start + shift, key=lambda run: run[1])
    while at < len(runs) and runs[at][0] < end + shift:
        first, last, further = runs[at]
        yield max(start, first - shift), min(end, last - shift), shift + further
        at += 1
