"""The hashes and stems of pages' words, which are all that seeds are made of.

A series stores them once for each version of a page, since reading them takes far less time than
splitting the text again. A snapshot that shares little with the one before stores none.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, Keys, pair_keys
from webstemma.core.storage.store import Study
from webstemma.corpus.documents import page_texts
from webstemma.corpus.templates.site_pages import SitePages
from webstemma.provenance.aligner.words import stems
from webstemma.provenance.matching.excluded_words import Blanks, split_batch
from webstemma.provenance.schemas import PAGE_WORDS, WORD_CODES

_LEAST_IN_USE = 0.5
"""Once fewer of a part's pages are in use, they are stored anew, so that reading stays cheap."""


class WordCodes(NamedTuple):
    """The words of some pages, end to end. Page i has the words `bounds[i]` to `bounds[i + 1]`."""

    numbers: pl.Series
    bounds: Integers
    hashes: Keys
    is_blank: Blanks
    stems: NDArray[np.uint16]


Batch = Callable[[], WordCodes]
"""Reads or makes the codes of some pages, in whichever thread will use them."""


def _entry_type(vocabulary: int) -> np.dtype[np.integer]:
    return np.min_scalar_type(vocabulary).newbyteorder("<")


def stored_row(words: WordCodes) -> pl.DataFrame:
    """Return the row of `WORD_CODES` for a batch of pages in which only menus are blank."""
    entries = Factorization(pair_keys(pair_keys(words.is_blank, words.stems), words.hashes))
    arrays = {
        "numbers": words.numbers,
        "lengths": np.diff(words.bounds),
        "hashes": words.hashes[entries.firsts],
        "stems": words.stems[entries.firsts],
        "in_menu": words.is_blank[entries.firsts],
    }
    packed = entries.numbers.astype(_entry_type(len(entries))).tobytes()
    columns = {name: pl.Series(array).implode() for name, array in arrays.items()}
    return pl.DataFrame(columns | {"entries": [packed]})


def _read(row: pl.LazyFrame, numbers: Integers) -> WordCodes:
    """Read a row of `WORD_CODES`. Its pages get these `numbers`, or are left out for a -1."""
    stored, is_wanted = row.collect(), numbers >= 0
    lengths, hashes, own_stems, in_menu = (
        stored[name][0].to_numpy() for name in ("lengths", "hashes", "stems", "in_menu")
    )
    every = np.frombuffer(stored["entries"][0], _entry_type(len(hashes)))
    entries = every[is_wanted.repeat(lengths)].astype(np.intp)
    return WordCodes(
        pl.Series("number", numbers[is_wanted], pl.UInt32),
        bounds_of(lengths[is_wanted]),
        hashes.take(entries),
        in_menu.take(entries),
        own_stems.take(entries),
    )


def still_stored(study: Study, known: SitePages) -> pl.DataFrame:
    """Return the rows of `PAGE_WORDS` for the pages whose codes an earlier snapshot has stored."""
    if known.base is None:
        return PAGE_WORDS.empty()
    pages = known.renumbered(study.scan(PAGE_WORDS, known.base).drop_nulls("stored_in").collect())
    stored = pl.col("numbers").list.len().sum()
    parts = [
        part
        for part, in_use in pages.group_by("stored_in").len().rows()
        if in_use >= _LEAST_IN_USE * study.scan(WORD_CODES, part).select(stored).collect().item()
    ]
    return pages.filter(pl.col("stored_in").is_in(parts))


def stored_batches(study: Study, pages: pl.DataFrame) -> Iterator[Batch]:
    """Yield the codes of these rows of `PAGE_WORDS`, which must all be stored."""
    for (part,), own in sorted(pages.partition_by("stored_in", as_dict=True).items()):
        stored_as, numbers = Factorization(own["stored_as"]), np.append(own["number"], -1)
        for file in study.share(study.files(WORD_CODES, part)):
            rows = pl.scan_parquet(file, glob=False)
            for row, batch in enumerate(rows.select("numbers").collect().to_series()):
                if ((found := stored_as.find(batch)) >= 0).any():
                    yield partial(_read, rows.slice(row, 1), numbers[found])


def _made(documents: pl.DataFrame) -> WordCodes:
    numbers, words, in_menu = split_batch(documents)
    return WordCodes(numbers, words.bounds, words.hashes, in_menu, stems(words))


def page_batches(study: Study, snapshot: str, numbers: pl.Series) -> Iterator[Batch]:
    """Yield the codes of these pages, whether or not they are stored."""
    pages = study.scan(PAGE_WORDS, snapshot).select("number", "stored_in", "stored_as")
    stored = pages.drop_nulls("stored_in").collect(engine="streaming")
    stored = stored.filter(np.isin(stored["number"].to_numpy(), numbers.to_numpy()))
    yield from stored_batches(study, stored)
    others = np.setdiff1d(numbers.to_numpy(), stored["number"].to_numpy(), assume_unique=True)
    yield from (partial(_made, documents) for documents in page_texts(study, snapshot, others))
