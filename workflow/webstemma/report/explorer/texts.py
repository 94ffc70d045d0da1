"""The two sides of each passage, in their paragraphs and aligned word by word."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from webstemma.core.output.masking import masked
from webstemma.provenance.edits import passage_runs
from webstemma.report.explorer.histories import Capture, Histories
from webstemma.report.explorer.page_text import PageText

CONTEXT = 120
"""Characters kept before and after a passage."""

SIDES = {"parent": "old", "child": "new"}
"""Each side of a passage, and the column that has its snapshot."""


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


def _aligned(parent: Quote, child: Quote, kind: str) -> dict[str, Any]:
    """Align the two sides.

    A run is one string if both have it exactly, or else `[same, parent, child]`.
    """
    runs: list[Any] = [child.text]
    if parent.text != child.text:
        runs = [
            run.child if run.parent == run.child else run
            for run in passage_runs(parent.text, child.text, kind)
        ]
    return {
        "before": [parent.before, child.before],
        "runs": runs,
        "after": [parent.after, child.after],
    }


def passage_texts(
    kinds: Iterable[tuple[int, str]], quoted: Iterable[pl.DataFrame]
) -> Iterator[dict[str, Any]]:
    """Yield each passage's aligned texts, with the parts of each side that are `older`.

    `kinds` has the number and the kind of each passage.
    A passage whose family's origin was quoted also has the `origin`'s wording, or None if that
    equals its parent's.
    """
    quotes = {row[:2]: Quote(*row[2:]) for own in quoted for row in own.iter_rows()}
    for number, kind in kinds:
        sides = {side: quotes.pop((number, side)) for side in SIDES}
        text = _aligned(**sides, kind=kind)
        if origin := quotes.pop((number, "origin"), None):
            text["origin"] = None if origin.text == sides["parent"].text else origin.text
            sides["origin"] = origin
        yield text | {"older": {side: json.loads(quote.older) for side, quote in sides.items()}}
