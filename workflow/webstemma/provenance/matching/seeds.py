"""Seeds are hashes of a few words, by which pages that share text find each other.

They are made anew for each search from `word_codes`, which take less room on disk.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of
from webstemma.core.arrays.factorize import Keys, as_keys
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.core.jobs.threads import in_threads
from webstemma.core.storage.store import Spill, Study
from webstemma.core.text.tokens import hash_runs
from webstemma.provenance.aligner.close import SEED_WORDS
from webstemma.provenance.matching.excluded_words import Spans, template_spans
from webstemma.provenance.matching.phrases import hash_phrases
from webstemma.provenance.matching.word_codes import WordCodes, page_batches
from webstemma.provenance.schemas import SEED

KEEP_ONE_IN = 3
"""Thirty copied words hold 25 shingles, so all of them are dropped 4 times in 100,000."""

_FILTER_BYTES = 2
"""With this many bytes of filter for each seed, one in sixteen other seeds passes by mistake."""

_Seeds = tuple[NDArray[np.uint32], NDArray[np.uint32], Keys]
"""Three arrays with an entry for each seed: the place of its page in the batch, the position of
its first word on that page, and its hash."""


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

    def passing(self, shingles: Keys) -> NDArray[np.uint32]:
        """Return the rows of the seeds that pass."""
        owners = shingles  # A single filter ignores them.
        if len(self._bounds) > 2:
            owners = as_keys(pl.DataFrame({"shingle": shingles}).select(self._owner).to_series())
        return _marked(self._bits, self._bounds, as_keys(owners), as_keys(shingles))


def _passing(seeds: _Seeds, wanted: SeedFilters | None) -> _Seeds:
    if wanted is None:
        return seeds
    rows, (text, position, shingle) = wanted.passing(seeds[2]), seeds
    return text.take(rows), position.take(rows), shingle.take(rows)


def _frame(words: WordCodes, seeds: _Seeds) -> pl.DataFrame:
    return pl.DataFrame([words.numbers.to_numpy().take(seeds[0]), *seeds[1:]], [*SEED])


def shingles(words: WordCodes, wanted: SeedFilters | None = None) -> pl.DataFrame:
    seeds = _passing(hash_runs(words.hashes, words.bounds, SEED_WORDS, KEEP_ONE_IN), wanted)
    first = words.bounds.take(seeds[0]) + seeds[1]
    is_blank = words.is_blank.take(first) | words.is_blank[SEED_WORDS - 1 :].take(first)
    return _frame(words, seeds).filter(~is_blank)


def seeds_outside(
    spans: Spans, words: WordCodes, wanted: SeedFilters | None = None
) -> pl.DataFrame:
    """Blank the `spans` among the words, and return the `SEED` rows of what is left."""
    spans.blank(words.numbers, words.bounds, words.is_blank)
    phrases = _passing(hash_phrases(words.stems * ~words.is_blank, words.bounds), wanted)
    return pl.concat([shingles(words, wanted), _frame(words, phrases)])


def page_seeds(
    study: Study,
    snapshot: str,
    numbers: pl.Series,
    *blanked: pl.DataFrame,
    wanted: SeedFilters | None = None,
) -> Iterator[pl.DataFrame]:
    """Yield the seeds of these pages, outside their menus, templates and `blanked` spans."""
    spans = template_spans(study, snapshot, *blanked)
    batches = page_batches(study, snapshot, numbers)
    return in_threads(lambda batch: seeds_outside(spans, batch(), wanted), batches)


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
        owner = np.int64(owners[row]) if len(bounds) > 2 else 0
        start = bounds[owner]
        byte, mask = _bit(shingles[row], bounds[owner + 1] - start)
        rows[np.uintp(count)] = row
        count += int(bits[np.uintp(start + byte)] & mask != 0)
    return rows[:count]
