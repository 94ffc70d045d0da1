"""The hashes and stems of pages' words, which are all that seeds are made of.

A series stores them once for each version of a page, since reading them takes far less time than
splitting the text again. A snapshot that shares little with the one before stores none.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, Keys, pair_keys
from webstemma.core.storage.store import PartWriter, Study, row_count
from webstemma.corpus.documents import page_texts
from webstemma.corpus.templates.site_pages import SitePages
from webstemma.provenance.aligner.words import stems
from webstemma.provenance.matching.excluded_words import Blanks, split_batch
from webstemma.provenance.schemas import PAGE_WORDS, WORD_CODES

_ENTRY, _WORDS_A_FILE = ["hash", "stem", "in_menu"], 10**6

_LEAST_IN_USE = 0.5
"""Once less of a part is in use, its pages are stored anew, so that reading stays cheap."""


class WordCodes(NamedTuple):
    """The words of some pages, end to end. Page i has the words `bounds[i]` to `bounds[i + 1]`."""

    numbers: pl.Series
    bounds: Integers
    hashes: Keys
    is_blank: Blanks
    stems: NDArray[np.uint16]


Batch = Callable[[], WordCodes]
"""Reads or makes the codes of some pages, in whichever thread will use them."""


@dataclass
class CodeWriter:
    """Gathers the codes of pages, in which only menus are blank, into files of `WORD_CODES`."""

    files: PartWriter
    _waiting: list[pl.DataFrame] = field(default_factory=list)

    def add(self, words: WordCodes) -> None:
        numbers = words.numbers.to_numpy().repeat(np.diff(words.bounds))
        columns = [numbers, words.hashes, words.stems, words.is_blank]
        self._waiting.append(pl.DataFrame(columns, ["number", *_ENTRY]))
        if sum(map(len, self._waiting)) > _WORDS_A_FILE:
            self.flush()

    def flush(self) -> None:
        if self._waiting:
            rows, self._waiting = pl.concat(self._waiting, rechunk=True), []
            keys = pair_keys(pair_keys(rows["in_menu"], rows["stem"]), rows["hash"])
            entries = Factorization(keys)
            words = rows.select("number", entry=entries.numbers)
            vocabulary = rows[_ENTRY][entries.firsts]
            self.files.add(pl.concat([words, vocabulary], how="horizontal_extend"))


def still_stored(study: Study, known: SitePages) -> pl.DataFrame:
    """Return the rows of `PAGE_WORDS` for the pages whose codes an earlier snapshot has stored."""
    if known.base is None:
        return PAGE_WORDS.empty()
    pages = known.renumbered(study.scan(PAGE_WORDS, known.base).drop_nulls("stored_in").collect())
    parts = [
        part
        for part, in_use in pages.group_by("stored_in").agg(pl.col("length").cast(int).sum()).rows()
        if in_use >= _LEAST_IN_USE * row_count(study.scan(WORD_CODES, part))
    ]
    return pages.filter(pl.col("stored_in").is_in(parts))


def _read(file: Path, stored_as: pl.Series, numbers: pl.Series) -> WordCodes:
    """Read those pages of a file that are among `stored_as`, which ascends, as these `numbers`."""
    stored = pl.scan_parquet(file, glob=False)
    lengths, pages = stored.select("number").collect().to_series().rle().struct.unnest()
    places = stored_as.search_sorted(pages).clip(0, len(stored_as) - 1)
    is_wanted = (stored_as[places] == pages).to_numpy()
    rows = (stored if is_wanted.any() else stored.clear()).drop("number").collect()
    mask = is_wanted.repeat(lengths.to_numpy())[: len(rows)]
    entries = rows["entry"].filter(mask).to_numpy().astype(np.intp)
    hashes, own_stems, in_menu = (
        column.to_numpy().take(entries) for column in rows[_ENTRY].head(rows["hash"].count())
    )
    bounds = bounds_of(lengths.to_numpy()[is_wanted])
    return WordCodes(numbers[places.filter(is_wanted)], bounds, hashes, in_menu, own_stems)


def stored_batches(study: Study, pages: pl.DataFrame) -> Iterator[Batch]:
    """Yield the codes of these rows of `PAGE_WORDS`, which must all be stored."""
    parts = pages.sort("stored_in", "stored_as").partition_by("stored_in", as_dict=True)
    batches = {
        file: partial(_read, file, own["stored_as"], own["number"])
        for (part,), own in parts.items()
        for file in study.files(WORD_CODES, part)
    }
    return (batches[file] for file in study.share(list(batches)))


def _made(documents: pl.DataFrame) -> WordCodes:
    numbers, words, in_menu = split_batch(documents)
    return WordCodes(numbers, words.bounds, words.hashes, in_menu, stems(words))


def page_batches(study: Study, snapshot: str, numbers: pl.Series) -> Iterator[Batch]:
    """Yield the codes of these pages, whether or not they are stored."""
    pages = study.scan(PAGE_WORDS, snapshot).filter(pl.col("number").is_in(numbers.implode()))
    places = pages.select("number", "stored_in", "stored_as").collect()
    yield from stored_batches(study, places.drop_nulls("stored_in"))
    others = places.filter(pl.col("stored_in").is_null())["number"].to_numpy()
    yield from (partial(_made, documents) for documents in page_texts(study, snapshot, others))
