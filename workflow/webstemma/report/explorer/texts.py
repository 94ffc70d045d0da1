"""The two sides of each passage, in their paragraphs and aligned word by word."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from webstemma.core.output.masking import masked
from webstemma.core.text.diff import diff_numbers
from webstemma.core.text.tokens import split_words
from webstemma.provenance.edits import Run, passage_runs, runs_of
from webstemma.report.explorer.histories import Capture, Histories
from webstemma.report.explorer.page_text import PageText

CONTEXT = 120
"""Characters kept before and after a passage."""

SIDES = {"parent": "old", "child": "new"}
"""Each side of a passage, and the column that has its snapshot."""

_ALIGNED_AT_ONCE = 512

_Pair = tuple[str, str, str]
"""The parent's text, the child's text and the passage's kind."""


class Quote(NamedTuple):
    before: str
    text: str
    after: str
    older: str
    """As JSON, the `[start, end, snapshot, url]` of each part that the page had before."""


_QUOTED = {"number": pl.UInt32} | dict.fromkeys(("side", *Quote._fields), pl.String)


def places_of(passages: pl.DataFrame, sides: dict[str, str] = SIDES) -> pl.DataFrame:
    """List where each side of the numbered passages stands."""
    return pl.concat(
        passages.select(
            "number",
            side=pl.lit(side),
            snapshot=when,
            url=f"{side}_url",
            start=f"{side}_start",
            end=f"{side}_end",
        )
        for side, when in sides.items()
    )


def _context(text: str, start: int, end: int) -> tuple[str, str]:
    """Cut out what stands around a passage, up to a space and an ellipsis if the page goes on."""
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    if start > CONTEXT:
        before = "…" + before[before.find(" ") + 1 :]
    if end + CONTEXT < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before, after


def _quote(capture: Capture, page: PageText, start: int, end: int, histories: Histories) -> Quote:
    words = np.searchsorted(page.starts, (start, end)).tolist()
    older = [
        [int(page.starts[first]) - start, int(page.ends[last - 1]) - start, snapshot, masked(url)]
        for (first, last), (snapshot, url) in histories.older_words(capture, *words).items()
    ]
    before, after = _context(page.shown, start, end)
    return Quote(before, page.shown[start:end], after, json.dumps(older))


def quotes_at(
    places: pl.DataFrame, pages: Iterable[tuple[Capture, PageText]], histories: Histories
) -> pl.DataFrame:
    """Return the `number`, the `side` and the `Quote` of each place that is on one of the pages."""
    wanted = defaultdict(list)
    for number, side, snapshot, url, start, end in places.iter_rows():
        wanted[snapshot, url].append((number, side, start, end))
    rows = [
        (number, side, *_quote(capture, page, start, end, histories))
        for capture, page in pages
        for number, side, start, end in wanted[capture]
    ]
    return pl.DataFrame(rows, _QUOTED, orient="row")


def _split(texts: list[str]) -> dict[str, tuple[Sequence[int], Sequence[int]]]:
    """Map each text that has words to their hashes, and to the characters that part them."""
    found: dict[str, tuple[Sequence[int], Sequence[int]]] = {}
    words = split_words(pl.Series(texts, dtype=pl.String), by_script=True)
    starts = words.character_edges()[::2]
    for text, (first, last) in zip(texts, pairwise(words.bounds.tolist()), strict=True):
        if first < last:
            cuts = np.concatenate(([0], starts[first + 1 : last], [len(text)]))
            found[text] = (array("Q", words.hashes[first:last].tobytes()), cuts.data)
    return found


def _alignments(pairs: set[_Pair]) -> dict[_Pair, list[Any]]:
    """Align as `passage_runs` does, but split all texts into words at once, which is much quicker.

    A run is one string if both sides have it exactly, or else `[same, parent, child]`.
    """
    found: dict[_Pair, list[Any]] = {}
    words = _split(list({text for pair in pairs if pair[0] != pair[1] for text in pair[:2]}))
    for parent, child, kind in pairs:
        if parent == child:
            runs = [Run(True, parent, child)]
        elif kind != "translation" and parent in words and child in words:
            (old, old_cuts), (new, new_cuts) = words[parent], words[child]
            runs = runs_of(diff_numbers(old, new), parent, old_cuts, child, new_cuts)
        else:
            runs = passage_runs(parent, child, kind)
        found[parent, child, kind] = [run.child if run.parent == run.child else run for run in runs]
    return found


def _record(sides: dict[str, Quote], origin: Quote | None, runs: list[Any]) -> dict[str, Any]:
    record: dict[str, Any] = {
        "before": [quote.before for quote in sides.values()],
        "runs": runs,
        "after": [quote.after for quote in sides.values()],
    }
    if origin:
        record["origin"] = None if origin.text == sides["parent"].text else origin.text
        sides = sides | {"origin": origin}
    return record | {"older": {side: json.loads(quote.older) for side, quote in sides.items()}}


def passage_texts(
    kinds: Iterable[tuple[int, str]], quoted: Iterable[pl.DataFrame]
) -> Iterator[dict[str, Any]]:
    """Yield each passage's aligned texts, with the parts of each side that are `older`.

    `kinds` has the number and the kind of each passage.
    A passage whose family's origin was quoted also has the `origin`'s wording, or None if that
    equals its parent's.
    """
    quotes = {row[:2]: Quote(*row[2:]) for own in quoted for row in own.iter_rows()}
    waiting = iter(kinds)
    while some := list(islice(waiting, _ALIGNED_AT_ONCE)):
        pairs = [(quotes[n, "parent"].text, quotes[n, "child"].text, kind) for n, kind in some]
        alignments = _alignments(set(pairs))
        for (number, _), pair in zip(some, pairs, strict=True):
            sides = {side: quotes.pop((number, side)) for side in SIDES}
            yield _record(sides, quotes.pop((number, "origin"), None), alignments[pair])
