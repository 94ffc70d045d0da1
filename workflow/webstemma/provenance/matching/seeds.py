"""Seeds are hashes of a few words, by which pages that share text find each other.

They are made anew for each search, which costs less than keeping them on disk.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of
from webstemma.core.arrays.factorize import Keys, as_keys
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.core.storage.store import Spill, Study
from webstemma.core.text.tokens import Words, hash_runs
from webstemma.provenance.aligner.close import SEED_WORDS
from webstemma.provenance.aligner.words import stems
from webstemma.provenance.matching.excluded_words import Blanks, blanked_words
from webstemma.provenance.matching.phrases import hash_phrases

KEEP_ONE_IN = 3
"""Thirty copied words hold 25 shingles, so all of them are dropped 4 times in 100,000."""

_FILTER_BYTES = 2
"""With this many bytes of filter for each seed, one in sixteen other seeds passes by mistake."""


def shingles(numbers: pl.Series, words: Words, is_blank: Blanks) -> pl.DataFrame:
    text, position, shingle = hash_runs(words.hashes, words.bounds, SEED_WORDS, KEEP_ONE_IN)
    first = words.bounds.take(text) + position
    found = {"number": numbers.to_numpy().take(text), "position": position, "shingle": shingle}
    return pl.DataFrame(found).filter(~(is_blank[first] | is_blank[first + SEED_WORDS - 1]))


def _phrases(numbers: pl.Series, words: Words, is_blank: Blanks) -> pl.DataFrame:
    text, position, phrase = hash_phrases(stems(words) * ~is_blank, words.bounds)
    return pl.DataFrame(
        {"number": numbers.to_numpy().take(text), "position": position, "shingle": phrase}
    )


def page_seeds(
    study: Study, snapshot: str, pages: pl.DataFrame, blanked: pl.DataFrame | None = None
) -> Iterator[pl.DataFrame]:
    """Yield the page `number`, `position` and `shingle` of each seed outside the blanked words."""
    for batch in blanked_words(study, snapshot, pages, blanked):
        yield shingles(*batch)
        yield _phrases(*batch)


def seed_filter(seeds: Spill, most_bytes: int) -> Bytes:
    """Return a Bloom filter with one hash, to drop the many seeds of sources that no child has."""
    bits = np.zeros(min(_FILTER_BYTES * seeds.rows, most_bytes, 2**27) + 1, np.uint8)
    for chunk in seeds:
        _mark(bits, as_keys(chunk["shingle"]))
    return bits


class SeedFilters:
    """Keeps the seeds that pass the `seed_filter` of the shard which is their `owner`."""

    def __init__(self, filters: list[Bytes], owner: pl.Expr) -> None:
        self._bits, self._owner = np.concatenate(filters), owner
        self._bounds = bounds_of(np.array([*map(len, filters)]))

    def __call__(self, seeds: pl.DataFrame) -> pl.DataFrame:
        shingles = as_keys(seeds["shingle"])
        is_alone = len(self._bounds) == 2
        owners = np.zeros_like(shingles) if is_alone else seeds.select(self._owner).to_series()
        return seeds[_marked(self._bits, self._bounds, as_keys(owners), shingles)]


@inlined
def _bit(shingle: np.uint64, size: int) -> tuple[int, int]:
    """Return the seed's byte in a filter of this size, and the mask of its bit in that byte."""
    place = np.int64(shingle & np.uint64(0xFFFFFFFF)) * (8 * size) >> 32
    return int(place >> 3), 1 << int(place & 7)


@kernel
def _mark(bits: Bytes, shingles: Keys) -> None:
    for shingle in shingles:
        byte, mask = _bit(shingle, len(bits))
        bits[np.uintp(byte)] |= mask


@kernel
def _marked(bits: Bytes, bounds: Integers, owners: Keys, shingles: Keys) -> NDArray[np.uint32]:
    rows, count = np.empty(len(shingles) + 1, np.uint32), 0
    for row in range(len(shingles)):
        start = bounds[owners[row]]
        byte, mask = _bit(shingles[row], bounds[1:][owners[row]] - start)
        rows[np.uintp(count)] = row
        count += int(bits[np.uintp(start + byte)] & mask != 0)
    return rows[:count]
