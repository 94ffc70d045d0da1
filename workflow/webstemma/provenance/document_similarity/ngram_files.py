"""The documents' n-grams on disk, from where any two can be compared in bounded memory."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Bytes, bounds_of
from webstemma.provenance.document_similarity.frequencies import frequencies
from webstemma.provenance.document_similarity.ngrams import NgramSets
from webstemma.provenance.document_similarity.shares import Profile, Shares, profile, shares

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
        self, files: Sequence[Path], places: pl.DataFrame, classes: Bytes, cache_bytes: int
    ) -> None:
        """Row i of `places` has the number of document i's `file`, its `offset` and its `SIZES`."""
        self._files, self._places = files, places["file", "offset"].to_numpy()
        self.sizes = places[SIZES].to_numpy(order="c", writable=True)
        self._corpus = frequencies(classes, self.sizes)
        self._cache, self._free_bytes = OrderedDict[int, Profile](), cache_bytes

    def compare(self, first: int, second: int) -> Shares:
        return shares(self._profile(first), self._profile(second), self._corpus)

    def measured(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return the pairs of a `child` and a `parent` with their `Shares`."""
        found = np.empty((len(pairs), len(Shares._fields)))
        for row, (child, parent) in enumerate(pairs["child", "parent"].iter_rows()):
            found[row] = self.compare(child, parent)
        names = ["child_share", "parent_share", "kinship", "resemblance"]
        return pairs.hstack(pl.DataFrame(found, names, orient="row"))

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
