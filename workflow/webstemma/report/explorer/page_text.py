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
from webstemma.corpus.lookup import PAGE
from webstemma.corpus.paragraphs import in_paragraphs, with_block_edges
from webstemma.provenance.matching.excluded_words import menu_words
from webstemma.report.explorer.histories import Capture


class PageText(NamedTuple):
    shown: str
    starts: Integers
    ends: Integers
    """The characters at which each word starts and ends. Words are split before the masking."""
    weights: NDArray[np.uint8]
    """How much each word counts, as in the study's tables."""
    menus: Integers
    """A row for each menu, with the numbers of its first word and of the word after it."""


def read_pages(shard: Shard, wanted: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield those of the captures that are in the shard's files, with their text as `shown`."""
    for chunk in with_block_edges(shard, wanted):
        shown = map(in_paragraphs, masked_strings(chunk["text"], keep_length=True), chunk["edges"])
        yield chunk.select(*PAGE, "text", "navigation", shown=pl.Series(shown, dtype=pl.String))


def split_pages(chunk: pl.DataFrame) -> Iterator[tuple[Capture, PageText]]:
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
