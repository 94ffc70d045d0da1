"""The words that are part of no passage: those of menus, of site templates and of kept text."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers, ranges
from webstemma.core.storage.store import Study
from webstemma.core.text.spans import menu_edges
from webstemma.core.text.tokens import Words, split_words
from webstemma.corpus.documents import numbered_texts, text_batches
from webstemma.provenance.schemas import TEMPLATE_SPANS

Blanks = NDArray[np.bool_]


def menu_words(words: Words, navigation: pl.Series) -> Integers:
    """Return the menus' edges (start, end, ...) as numbers of words."""
    return np.searchsorted(words.edges[::2], menu_edges(words.text_starts, navigation)[0])


def split_pages(
    study: Study, snapshot: str, pages: pl.DataFrame, spans: pl.DataFrame | None = None
) -> Iterator[tuple[pl.Series, Words, Blanks]]:
    """Yield batches of page numbers, their words, and a mask of the words in menus or `spans`."""
    spans = TEMPLATE_SPANS.empty() if spans is None else spans.sort("number")
    owners, edges = spans["number"].to_numpy(), spans["start", "end"].cast(pl.Int64).to_numpy()
    for chunk in numbered_texts(study, snapshot, pages["url", "number"]):
        for documents in text_batches(chunk):
            words, numbers = split_words(documents["text"]), documents["number"]
            low, high = (np.searchsorted(owners, numbers.to_numpy() + step) for step in (0, 1))
            own = edges[ranges(low, high - low)] + np.repeat(words.bounds[:-1], high - low)[:, None]
            menus = menu_words(words, documents["navigation"]).reshape(-1, 2)
            starts, ends = np.concatenate((own, menus)).T
            is_blank = np.zeros(len(words.hashes), np.bool_)
            is_blank[ranges(starts, ends - starts)] = True
            yield numbers, words, is_blank


def blanked_words(
    study: Study, snapshot: str, pages: pl.DataFrame, blanked: pl.DataFrame | None = None
) -> Iterator[tuple[pl.Series, Words, Blanks]]:
    """Yield as `split_pages` does, with site templates and any `blanked` spans masked too."""
    spans = study.scan(TEMPLATE_SPANS, snapshot).collect()
    if blanked is not None:
        spans = pl.concat([spans, blanked], how="vertical_relaxed")
    return split_pages(study, snapshot, pages, spans)
