"""The documents' n-grams on disk, from where any two can be compared in bounded memory."""

import os
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization
from webstemma.provenance.document_similarity.frequencies import frequencies
from webstemma.provenance.document_similarity.ngrams import NgramSets
from webstemma.provenance.document_similarity.shares import (
    Profile,
    Shares,
    profile,
    shares,
    shares_of_pairs,
)

SIZES = ("words", "pairs", "triples")

_PROFILE_BYTES = 1500
"""What a document takes in the cache beside its n-grams."""


def write_ngrams(stream: BinaryIO, sets: NgramSets) -> pl.DataFrame:
    """Append the sets to a file, and return each one's `offset` in it and its `SIZES`."""
    offsets = stream.tell() + sets.ngrams.itemsize * bounds_of(sets.sizes.sum(1))[:-1]
    stream.write(sets.ngrams.data)
    return pl.DataFrame(sets.sizes, SIZES, orient="row").with_columns(offset=offsets)


class NgramFiles:
    def __init__(
        self,
        files: Sequence[Path],
        places: Iterable[pl.DataFrame],
        documents: int,
        classes: Bytes,
        cache_bytes: int,
    ) -> None:
        """`places` has each document's `id`, the number of its `file`, its `offset` and `SIZES`."""
        self._files, self._places = files, np.empty((documents, 2), np.int64)
        self.sizes = np.empty((documents, len(SIZES)), np.int64)
        for own in places:
            self._places[own["id"]], self.sizes[own["id"]] = own["file", "offset"], own[SIZES]
        self._corpus = frequencies(classes, self.sizes)
        self._cache = OrderedDict[int, Profile]()
        self._cache_bytes = self._free_bytes = cache_bytes

    def compare(self, first: int, second: int) -> Shares:
        return shares(self._profile(first), self._profile(second), self._corpus)

    def measured(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return the pairs of a `child` and a `parent` with their `Shares`."""
        ends = pairs["child", "parent"].to_numpy(order="c").ravel()
        distinct = Factorization(ends)
        documents = ends[distinct.firsts]
        size = 4 * self.sizes[documents].sum() + _PROFILE_BYTES * len(documents)
        if size > self._cache_bytes and (half := len(pairs) // 2):
            return pl.concat([self.measured(pairs[:half]), self.measured(pairs[half:])])
        places = distinct.numbers.astype(np.int64).reshape(-1, 2)
        found = shares_of_pairs(self._read(documents), places, self._corpus)
        names = ["child_share", "parent_share", "kinship", "resemblance"]
        return pairs.hstack(pl.DataFrame(found, names, orient="row"))

    def _read(self, documents: Integers) -> NgramSets:
        sizes, (files, offsets) = self.sizes[documents], self._places[documents].T
        bounds = bounds_of(sizes.sum(1))
        ngrams = np.empty(bounds[-1], np.uint32)
        spans, data = np.column_stack((bounds[:-1], bounds[1:], offsets)), ngrams.data
        for file in np.unique(files):
            with self._files[file].open("rb", buffering=0) as stream:
                for start, end, offset in spans[files == file].tolist():
                    os.preadv(stream.fileno(), [data[start:end]], offset)
        return NgramSets(ngrams, sizes)

    def _profile(self, document: int) -> Profile:
        if found := self._cache.get(document):
            self._cache.move_to_end(document)
            return found
        (file, offset), sizes = self._places[document], self.sizes[document]
        ngrams = np.empty(sizes.sum(), np.uint32)
        with self._files[file].open("rb", buffering=0) as stream:
            stream.seek(offset)
            stream.readinto(ngrams.data)
        self._cache[document] = found = profile(ngrams, sizes, self._corpus)
        self._free_bytes -= ngrams.nbytes + _PROFILE_BYTES
        while self._free_bytes < 0 and self._cache:
            self._free_bytes += self._cache.popitem(last=False)[1].ngrams.nbytes + _PROFILE_BYTES
        return found
