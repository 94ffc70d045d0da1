"""The documents' n-grams on disk, from where any two can be compared in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import polars as pl
from numba import types
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.document_similarity.frequencies import Frequencies, frequencies
from webstemma.provenance.document_similarity.ngrams import TRIPLES, Ngrams, NgramSets
from webstemma.provenance.document_similarity.shares import Floats, Profile, Shares, shares, weigh

SIZES = ("words", "pairs", "triples")

_NGRAMS_PER_SLOT = 300
"""The cache has a slot for a document for each so many n-grams that it holds."""

# Which documents the grouping needs next depends on its last comparison, so its loop must read
# them itself. Mapping the files instead would count all that it touches as the job's memory.
_external: Any = types.ExternalFunction
_pread = _external("pread", types.intp(types.intc, types.uintp, types.uintp, types.int64))


def write_ngrams(stream: BinaryIO, sets: NgramSets) -> pl.DataFrame:
    """Append the sets to a file, and return each one's `offset` in it and its `SIZES`."""
    offsets = stream.tell() + sets.ngrams.itemsize * bounds_of(sets.sizes.sum(1))[:-1]
    stream.write(sets.ngrams.data)
    return pl.DataFrame(sets.sizes, SIZES, orient="row").with_columns(offset=offsets)


class _Cache(NamedTuple):
    """The documents that were read last, in slots. It is emptied whenever it is full."""

    turns: Integers
    """When each document was last read, counting from 1."""
    held: Integers
    """The turn of the first slot, and the number of slots in use."""
    bounds: Integers
    ngrams: Ngrams
    masses: Floats


class NgramFiles(NamedTuple):
    descriptors: NDArray[np.int32]
    """The open file of each document."""
    offsets: Integers
    sizes: NDArray[np.int32]
    corpus: Frequencies
    cache: _Cache


@contextmanager
def open_ngrams(
    files: Sequence[Path],
    places: Iterable[pl.DataFrame],
    documents: int,
    classes: Bytes,
    cache_bytes: int,
) -> Iterator[NgramFiles]:
    """`places` has each document's `id`, the number of its `file`, its `offset` and `SIZES`."""
    descriptors, offsets = np.empty(documents, np.int32), np.empty(documents, np.int64)
    sizes, longest = np.empty((documents, len(SIZES)), np.int32), 0
    with ExitStack() as stack:
        opened = np.array([stack.enter_context(file.open("rb")).fileno() for file in files])
        for own in places:
            ids = own["id"].to_numpy()
            descriptors[ids], offsets[ids] = opened[own["file"].to_numpy()], own["offset"]
            sizes[ids] = own[SIZES]
            longest = sizes[ids].sum(1).max(initial=longest)
        corpus = frequencies(classes, sizes)
        ngrams = np.empty(max(cache_bytes // 4, 2 * longest), np.uint32)
        masses = np.empty((cache_bytes // 4 // _NGRAMS_PER_SLOT + 2, TRIPLES, len(corpus.weights)))
        turns, bounds = (np.zeros(size, np.int64) for size in (documents, len(masses) + 1))
        cache = _Cache(turns, np.array([1, 0]), bounds, ngrams, masses)
        yield NgramFiles(descriptors, offsets, sizes, corpus, cache)


@kernel
def _read(files: NgramFiles, document: int) -> None:
    """Put a document into the next slot of the cache."""
    turns, held, bounds, ngrams, masses = files.cache
    slot = held[1]
    turns[document], held[1] = held[0] + slot, slot + 1
    bounds[slot + 1] = bounds[slot] + files.sizes[document].sum()
    own, done = ngrams[bounds[slot] : bounds[slot + 1]], 0
    while done < own.nbytes:
        target, offset = own.ctypes.data + np.uintp(done), files.offsets[document] + done
        count = _pread(files.descriptors[document], target, own.nbytes - done, offset)
        if count <= 0:
            raise OSError("cannot read the n-grams in results/work")
        done += count
    masses[slot] = 0
    weigh(own[: len(own) - files.sizes[document, TRIPLES]], files.corpus, masses[slot])


@inlined
def _profile(files: NgramFiles, document: int) -> Profile:
    turns, held, bounds, ngrams, masses = files.cache
    if turns[document] < held[0]:
        _read(files, document)
    slot = turns[document] - held[0]
    own = ngrams[bounds[slot] : bounds[slot + 1]]
    return Profile(own, int(np.int64(files.sizes[document, TRIPLES])), masses[slot])


@kernel
def compare(files: NgramFiles, first: int, second: int) -> Shares:
    _, held, bounds, ngrams, masses = files.cache
    size = files.sizes[first].sum() + files.sizes[second].sum()
    if held[1] + 2 > len(masses) or bounds[held[1]] + size > len(ngrams):
        held[0], held[1] = held[0] + held[1], 0
    return shares(_profile(files, first), _profile(files, second), files.corpus)


@kernel
def _compare_pairs(files: NgramFiles, pairs: Integers) -> Floats:
    found = np.empty((len(pairs), 4))
    for row in range(len(pairs)):
        own = compare(files, pairs[row, 0], pairs[row, 1])
        found[row, 0], found[row, 1], found[row, 2], found[row, 3] = own
    return found


def measured(files: NgramFiles, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs of a `child` and a `parent` with their `Shares`."""
    found = _compare_pairs(files, np.array(pairs["child", "parent"], np.int64, order="C"))
    names = ["child_share", "parent_share", "kinship", "resemblance"]
    return pairs.hstack(pl.DataFrame(found, names, orient="row"))
