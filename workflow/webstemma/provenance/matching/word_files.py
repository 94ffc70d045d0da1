"""The words of the pages that share seeds, kept on disk, with menus and templates blanked out."""

import os
from functools import partial

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.threads import in_threads
from webstemma.corpus.documents import page_texts
from webstemma.provenance.aligner.words import WORD, WordRows, blank_out, word_rows
from webstemma.provenance.matching.excluded_words import Spans, split_batch, template_spans
from webstemma.provenance.matching.outputs import WindowWords

WORD_BYTES = WORD.itemsize
_FILE = "words"


def _rows(spans: Spans, documents: pl.DataFrame) -> tuple[pl.Series, Integers, WordRows]:
    numbers, words, is_blank = split_batch(documents, spans)
    blank_out(rows := word_rows(words), np.flatnonzero(is_blank))
    return numbers, words.bounds, rows


def write_words(shard: Shard, pages: pl.DataFrame, read: WindowWords) -> None:
    """Write the shard's share of these pages, which have `id`, `snapshot` and `number`."""
    study, places = shard.reader, []
    with (read.words.path / _FILE).open("wb") as stream:
        for (snapshot,), own in pages.sort("number").partition_by("snapshot", as_dict=True).items():
            known, ids = own["number"].to_numpy(), own["id"].to_numpy()
            split = partial(_rows, template_spans(study, snapshot))
            for numbers, bounds, rows in in_threads(split, page_texts(study, snapshot, known)):
                firsts = stream.tell() // WORD_BYTES + bounds[:-1]
                places.append((ids[np.searchsorted(known, numbers)], firsts, np.diff(bounds)))
                stream.write(rows.data)
    if places:
        own = pl.DataFrame(np.hstack(places), ["id", "first", "length"], orient="col")
        read.places.keep(own.with_columns(shard=shard.number))


class WordFiles:
    """The words that all shards have written. `pages` counts the candidate pages."""

    def __init__(self, written: WindowWords, pages: int) -> None:
        self._files = [folder / _FILE for folder in written.words.paths]
        ids, *columns = written.places.all().collect().to_numpy().T
        self._firsts, self.lengths, self._shards = places = np.zeros((3, pages), np.int64)
        places[:, ids] = columns

    def words(self, ids: Integers) -> tuple[WordRows, Integers, Integers]:
        """Read some pages' words. Also return where the page of each of `ids` starts and ends."""
        distinct, place = np.unique(ids, return_inverse=True)
        bounds, shards = bounds_of(self.lengths[distinct]), self._shards[distinct]
        rows = np.empty(bounds[-1], WORD)
        spans = np.column_stack((self._firsts[distinct] * WORD_BYTES, bounds[:-1], bounds[1:]))
        for shard in np.unique(shards):
            with self._files[shard].open("rb") as file:
                for offset, start, end in spans[shards == shard].tolist():
                    os.preadv(file.fileno(), [rows[start:end].view(np.uint8).data], offset)
        return rows, bounds[place], bounds[place + 1]
