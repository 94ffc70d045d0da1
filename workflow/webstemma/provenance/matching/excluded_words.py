"""The words that are part of no passage: those of menus, of site templates and of kept text."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers, ranges
from webstemma.core.storage.store import Study
from webstemma.core.text.spans import menu_edges
from webstemma.core.text.tokens import Words, split_words
from webstemma.corpus.documents import page_texts
from webstemma.provenance.schemas import TEMPLATE_SPANS

Blanks = NDArray[np.bool_]


class Spans:
    """Stretches of words, given as rows of a page's `number`, a `start` and an `end`."""

    def __init__(self, *rows: pl.DataFrame) -> None:
        spans = pl.concat([TEMPLATE_SPANS.empty(), *rows], how="vertical_relaxed").sort("number")
        self._owners, self._edges = spans["number"].to_numpy(), spans["start", "end"].to_numpy()

    def blank(self, numbers: pl.Series, bounds: Integers, is_blank: Blanks) -> None:
        """Mark the stretches among the words of these pages, which have these `bounds`."""
        low, high = (np.searchsorted(self._owners, numbers.to_numpy() + step) for step in (0, 1))
        firsts = np.repeat(bounds[:-1], high - low)[:, None]
        _mark(is_blank, self._edges[ranges(low, high - low)].astype(np.int64) + firsts)


def _mark(is_blank: Blanks, edges: Integers) -> None:
    starts, ends = edges.reshape(-1, 2).T
    is_blank[ranges(starts, ends - starts)] = True


def template_spans(study: Study, snapshot: str, *others: pl.DataFrame) -> Spans:
    """Return the snapshot's site templates, together with any other stretches."""
    return Spans(study.scan(TEMPLATE_SPANS, snapshot).collect(), *others)


def menu_words(words: Words, navigation: pl.Series) -> Integers:
    """Return the menus' edges (start, end, ...) as numbers of words."""
    return np.searchsorted(words.edges[::2], menu_edges(words.text_starts, navigation)[0])


def split_batch(
    documents: pl.DataFrame, spans: Spans | None = None
) -> tuple[pl.Series, Words, Blanks]:
    """Return the pages' numbers, their words, and a mask of the words in menus or `spans`."""
    words = split_words(documents["text"])
    is_blank = np.zeros(len(words.hashes), np.bool_)
    _mark(is_blank, menu_words(words, documents["navigation"]))
    if spans:
        spans.blank(documents["number"], words.bounds, is_blank)
    return documents["number"], words, is_blank


def split_pages(
    study: Study, snapshot: str, pages: pl.DataFrame, spans: Spans | None = None
) -> Iterator[tuple[pl.Series, Words, Blanks]]:
    """Yield `split_batch` for the pages whose `number` is given."""
    batches = page_texts(study, snapshot, pages["number"].to_numpy())
    return (split_batch(documents, spans) for documents in batches)


def blanked_words(
    study: Study, snapshot: str, pages: pl.DataFrame
) -> Iterator[tuple[pl.Series, Words, Blanks]]:
    """Yield as `split_pages` does, with site templates masked too."""
    return split_pages(study, snapshot, pages, template_spans(study, snapshot))
