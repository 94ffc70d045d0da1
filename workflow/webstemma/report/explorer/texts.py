"""The two sides of each passage, in their paragraphs and aligned word by word."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from webstemma.core.jobs.outputs import Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.output.masking import masked, masked_strings
from webstemma.core.storage.store import Study
from webstemma.corpus.html.elements import CELL
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.payloads import own_captures, with_payloads
from webstemma.provenance.edits import word_alignment
from webstemma.provenance.schemas import FAMILIES
from webstemma.report.explorer.lookup import rows_of

CONTEXT = 120
"""Characters kept before and after a passage."""

SIDES = {"parent": "old", "child": "new"}
"""Each side of a passage, and the column that has its snapshot."""

Quote = tuple[str, str, str]
"""What stands before a passage, the passage, and what stands after it."""

_QUOTED = {"number": pl.UInt32} | dict.fromkeys(("side", "before", "text", "after"), pl.String)
_OUTLINE = ["outline_kinds", "outline_starts", "outline_ends", "item_starts"]


def in_paragraphs(text: str, edges: pl.Series) -> str:
    """Turn the space at each edge of a block into a line break, so that no offset changes."""
    data, at = np.frombuffer(bytearray(f"{text}.".encode()), np.uint8), edges.to_numpy()
    near = np.concatenate((at - 1, at))  # a block starts after a space, and ends before one
    data[near[data[near] == ord(" ")]] = ord("\n")
    return data[:-1].tobytes().decode()


def _pages(shard: Shard, snapshot: str, urls: list[str]) -> Iterator[tuple[str, str]]:
    study = shard.study
    captures = document_captures(study, snapshot).select("url", "payload_file", "payload_row")
    wanted = own_captures(shard, captures.filter(pl.col("url").is_in(urls)))
    # The cells of a row stay on one line.
    blocks = pl.col("outline_kinds").list.eval((pl.element() != CELL).arg_true())
    edges = pl.concat_list(
        *(pl.col(f"outline_{edge}").list.gather(blocks) for edge in ("starts", "ends")),
        "item_starts",
    )
    for chunk in with_payloads(study, wanted, ["text", *_OUTLINE]):
        own = chunk.select(edges.cast(pl.List(pl.Int64))).to_series()
        texts = masked_strings(chunk["text"], keep_length=True)
        yield from zip(chunk["url"], map(in_paragraphs, texts, own), strict=True)


def quote(text: str, start: int, end: int) -> Quote:
    """Cut out a passage with its context, which ends at a space and an ellipsis if the page goes
    on."""
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    if start > CONTEXT:
        before = "…" + before[before.find(" ") + 1 :]
    if end + CONTEXT < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before, text[start:end], after


def quotes_in_share(shard: Shard, passages: pl.DataFrame) -> pl.DataFrame:
    """Return a passage's `number`, its side and its `Quote`, for the pages in the shard's files."""
    wanted: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for side, when in SIDES.items():
        places = passages.select(when, f"{side}_url", "number", f"{side}_start", f"{side}_end")
        for snapshot, url, *place in places.iter_rows():
            wanted[snapshot][url].append((side, *place))
    rows = [
        (number, side, *quote(text, start, end))
        for snapshot, spans in wanted.items()
        for url, text in _pages(shard, snapshot, list(spans))
        for side, number, start, end in spans[url]
    ]
    return pl.DataFrame(rows, _QUOTED, orient="row")


def _aligned(parent: Quote, child: Quote) -> dict[str, Any]:
    """Align the two sides.

    A run is one string if both have it exactly, or else `[same, parent, child]`.
    """
    runs: list[Any] = [child[1]]
    if parent[1] != child[1]:
        runs = [
            run.child if run.parent == run.child else run
            for run in word_alignment(parent[1], child[1])
        ]
    return {"before": [parent[0], child[0]], "runs": runs, "after": [parent[2], child[2]]}


def passage_texts(study: Study, passages: pl.DataFrame, quoted: Rows) -> Iterator[dict[str, Any]]:
    """Yield each passage's aligned texts, in order.

    A family's first passage also has the `origin`'s wording, or None if that equals its parent's.
    """
    origins = dict(rows_of(study, FAMILIES, passages.select("family"), "text").iter_rows())
    quotes = {row[:2]: row[2:] for own in quoted.all() for row in own.iter_rows()}
    for number, family in passages.select("number", "family").iter_rows():
        parent, child = (quotes.pop((number, side)) for side in SIDES)
        text = _aligned(parent, child)
        if origin := masked(origins.pop(family, None) or "", keep_length=True):
            text["origin"] = None if origin.split() == parent[1].split() else origin
        yield text
