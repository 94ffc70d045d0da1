"""A capture's text as the explorer shows it: masked, in paragraphs, and with its words' places."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.jobs.shards import Shard
from webstemma.core.output.masking import masked_strings
from webstemma.core.text.lengths import word_weights
from webstemma.core.text.tokens import split_words
from webstemma.corpus.documents import text_batches
from webstemma.corpus.html.elements import CELL
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.lookup import PAGE
from webstemma.corpus.payloads import own_captures, with_payloads
from webstemma.provenance.matching.excluded_words import menu_words
from webstemma.report.explorer.histories import Capture

_OUTLINE = ["outline_kinds", "outline_starts", "outline_ends", "item_starts"]


class PageText(NamedTuple):
    shown: str
    starts: Integers
    ends: Integers
    """The characters at which each word starts and ends. Words are split before the masking."""
    weights: NDArray[np.uint8]
    """How much each word counts, as in the study's tables."""
    menus: Integers
    """A row for each menu, with the numbers of its first word and of the word after it."""


def in_paragraphs(text: str, edges: pl.Series) -> str:
    """Turn the space at each edge of a block into a line break, so that no offset changes."""
    data, at = np.frombuffer(bytearray(f"{text}.".encode()), np.uint8), edges.to_numpy()
    near = np.concatenate((at - 1, at))  # a block starts after a space, and ends before one
    data[near[data[near] == ord(" ")]] = ord("\n")
    return data[:-1].tobytes().decode()


def read_pages(shard: Shard, wanted: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield those of the captures that are in the shard's files, with their text as `shown`."""
    if wanted.is_empty():
        return
    captures = pl.concat(
        document_captures(shard.study, snapshot)
        .filter(pl.col("url").is_in(own["url"].implode()))
        .select(*PAGE, "payload_file", "payload_row")
        for (snapshot,), own in wanted.partition_by("snapshot", as_dict=True).items()
    )
    # The cells of a row stay on one line.
    blocks = pl.col("outline_kinds").list.eval((pl.element() != CELL).arg_true())
    edges = pl.concat_list(
        *(pl.col(f"outline_{edge}").list.gather(blocks) for edge in ("starts", "ends")),
        "item_starts",
    )
    columns = ["text", "navigation", *_OUTLINE]
    for chunk in with_payloads(shard.study, own_captures(shard, captures), columns):
        own = chunk.select(edges.cast(pl.List(pl.Int64))).to_series()
        shown = map(in_paragraphs, masked_strings(chunk["text"], keep_length=True), own)
        yield chunk.select(*PAGE, "text", "navigation", shown=pl.Series(shown, dtype=pl.String))


def page_texts(chunk: pl.DataFrame) -> Iterator[tuple[Capture, PageText]]:
    """Split the pages of a chunk from `read_pages` into words."""
    for pages in text_batches(chunk):
        words = split_words(pages["text"])
        edges, menus = words.character_edges(), menu_words(words, pages["navigation"])
        weights = word_weights(words.data, words.edges[::2])
        own_menus = np.split(menus, pages["navigation"].list.len().cum_sum().to_list())
        for row, (snapshot, url, shown) in enumerate(pages.select(*PAGE, "shown").iter_rows()):
            first, last = words.bounds[row : row + 2]
            starts, ends = edges[2 * first : 2 * last].reshape(-1, 2).T
            in_menus = own_menus[row].reshape(-1, 2) - first
            yield (snapshot, url), PageText(shown, starts, ends, weights[first:last], in_menus)
