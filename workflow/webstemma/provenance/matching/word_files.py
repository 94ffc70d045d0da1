"""The words of the pages to align, kept on disk, with menus and templates blanked out."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.jobs.shards import Shard
from webstemma.provenance.aligner.words import WORD, WordRows, blank_out, word_rows
from webstemma.provenance.matching.excluded_words import Spans, split_batch
from webstemma.provenance.matching.outputs import WrittenWords
from webstemma.provenance.matching.word_codes import WordCodes

WORD_BYTES = WORD.itemsize
_FILE = "words"


def split_for_aligner(templates: Spans, documents: pl.DataFrame) -> tuple[WordCodes, WordRows]:
    numbers, words, is_blank = split_batch(documents, templates)
    blank_out(rows := word_rows(words), np.flatnonzero(is_blank))
    return WordCodes(numbers, words.bounds, words.hashes, is_blank, rows["stem"]), rows


def write_words(
    shard: Shard, written: WrittenWords, snapshot: str, words: WordCodes, rows: WordRows
) -> None:
    """Add some pages of a snapshot to the shard's file."""
    with (written.words.path / _FILE).open("ab") as stream:
        firsts = stream.tell() // WORD_BYTES + words.bounds[:-1]
        stream.write(rows.data)
    places = words.numbers.to_frame().with_columns(
        snapshot=pl.lit(snapshot, pl.Categorical), first=firsts, length=np.diff(words.bounds)
    )
    written.places.keep(places.with_columns(shard=shard.number))


class WordFiles:
    """The words that all shards of some steps have written, by their `id` among the `pages`."""

    def __init__(self, steps: Sequence[WrittenWords], pages: pl.DataFrame) -> None:
        self._files: list[Path] = []
        self._firsts, self.lengths, self._holders = known = np.zeros((3, len(pages)), np.int64)
        for written in steps:
            if (places := written.places.all()).files:
                own = places.scan().join(pages.lazy(), on=["snapshot", "number"])
                file = pl.col("shard") + len(self._files)
                ids, *columns = own.select("id", "first", "length", file).collect()
                known[:, ids] = columns
            self._files += [folder / _FILE for folder in written.words.paths]

    def words(self, ids: Integers) -> tuple[WordRows, Integers, Integers]:
        """Read some pages' words. Also return where the page of each of `ids` starts and ends."""
        distinct, place = np.unique(ids, return_inverse=True)
        bounds, holders = bounds_of(self.lengths[distinct]), self._holders[distinct]
        rows = np.empty(bounds[-1], WORD)
        spans = np.column_stack((self._firsts[distinct] * WORD_BYTES, bounds[:-1], bounds[1:]))
        for holder in np.unique(holders):
            with self._files[holder].open("rb") as file:
                for offset, start, end in spans[holders == holder].tolist():
                    os.preadv(file.fileno(), [rows[start:end].view(np.uint8).data], offset)
        return rows, bounds[place], bounds[place + 1]
