"""A throwaway index of one snapshot, and the top results of many queries in it.

All queries are known at the start, so they run together against one shard of the index at a time,
in a compiled loop. A search engine that is asked query by query spends most of its time on the
calls.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from webstemma.core.arrays.kernels import kernel
from webstemma.search.analysis import Vocabulary
from webstemma.search.settings import Replay

_POSTING_BYTES, _RESULT_BYTES = 400, 1000
"""The memory allowed for each posting in a shard, and for each result: ten times what they take."""
_QUERIES_A_PASS, _QUERIES_A_TASK = 200_000, 2000
_NO_ENTRY = -1


class _Shard(NamedTuple):
    """A part of the index, which holds some entries of one language."""

    language: str
    file: Path
    """The file of a sparse matrix with a row for each entry and a column for each term."""
    entries: pl.DataFrame


class Engine:
    """Ranks entries by their BM25 score times their boost."""

    def __init__(
        self,
        folder: Path,
        vocabulary: Vocabulary,
        entries: Iterable[pl.DataFrame],
        settings: Replay,
        memory: int,
    ) -> None:
        """`entries` are blocks of `entry` (a number), `language`, `text` and `boost` (1 or
        more)."""
        self._vocabulary, self._top, self._memory = vocabulary, settings.top, memory
        self._shards: list[_Shard] = []
        # A word's rarity is taken over all languages, or pages in a rare language would always win.
        page_frequency, count, length = np.zeros(len(vocabulary), np.int64), 0, 0
        for language, counts, rows in self._counted(entries):
            self._shards.append(_Shard(language, folder / f"{len(self._shards)}.npz", rows))
            sparse.save_npz(self._shards[-1].file, counts, compressed=False)
            page_frequency += np.diff(counts.indptr)[vocabulary.terms(language)]
            count, length = count + len(rows), length + int(rows["length"].to_numpy().sum())
        self._idfs = np.log1p((count - page_frequency + 0.5) / (page_frequency + 0.5))
        for shard in self._shards if length else []:
            _weigh(shard, length / count, settings.bm25_k1, settings.bm25_b)

    def _counted(
        self, entries: Iterable[pl.DataFrame]
    ) -> Iterator[tuple[str, sparse.csc_array, pl.DataFrame]]:
        """Yield each shard's language, its term counts, and its `entry`, `boost` and `length`."""
        waiting: dict[str, list[tuple[sparse.csr_array, pl.DataFrame]]] = defaultdict(list)

        def postings(language: str) -> int:
            return sum(counts.nnz for counts, _ in waiting[language])

        def shard(language: str) -> tuple[str, sparse.csc_array, pl.DataFrame]:
            counts, rows = zip(*waiting.pop(language), strict=True)
            return language, sparse.vstack(counts, "csr").tocsc(), pl.concat(rows)

        for block in entries:
            for (language,), rows in block.group_by("language"):
                counts, lengths = self._vocabulary.count(rows["text"], str(language))
                rows = rows.select("entry", "boost", length=lengths)
                waiting[str(language)].append((counts, rows))
            while sum(map(postings, waiting)) * _POSTING_BYTES > self._memory:
                yield shard(max(waiting, key=postings))
        yield from map(shard, list(waiting))

    def results(self) -> Iterator[pl.DataFrame]:
        """Yield blocks of a `query`'s number and an `entry` found. Ties go to the lower entry."""
        size = max(1, min(_QUERIES_A_PASS, self._memory // (_RESULT_BYTES * self._top)))
        for number, (bounds, words) in enumerate(self._vocabulary.queries(size)):
            best = self._best(bounds, words)
            queries, places = np.nonzero(best != _NO_ENTRY)
            yield pl.DataFrame({"query": queries + number * size, "entry": best[queries, places]})

    def _best(self, bounds: NDArray[np.int64], words: NDArray[np.uint32]) -> NDArray[np.int64]:
        """Return a row of the best entries for each query."""
        best = np.full((len(bounds) - 1, self._top), _NO_ENTRY)
        scores = np.full(best.shape, np.finfo(np.float32).tiny, np.float32)
        tasks = [slice(at, at + _QUERIES_A_TASK) for at in range(0, len(best), _QUERIES_A_TASK)]
        firsts, ends, idfs = bounds[:-1], bounds[1:], self._idfs[words]
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            for shard in self._shards:
                matrix = sparse.load_npz(shard.file)
                shared = (
                    self._vocabulary.terms(shard.language)[words],
                    idfs,
                    matrix.indptr.astype(np.uint64),  # unsigned, or Numba tests each index's sign
                    matrix.indices.astype(np.uint32),
                    matrix.data.astype(np.float32, copy=False),
                    shard.entries["entry"].to_numpy().astype(np.int64),
                )
                running = [
                    pool.submit(_rank, firsts[task], ends[task], scores[task], best[task], *shared)
                    for task in tasks
                ]
                for future in running:
                    future.result()
        return best


def _weigh(shard: _Shard, mean_length: float, k1: float, b: float) -> None:
    """Replace each count in a shard with its BM25 weight times the boost, but without the IDF."""
    matrix, entries = sparse.load_npz(shard.file), shard.entries
    norms = k1 * (1 - b + b * entries["length"].to_numpy() / mean_length)
    weights = matrix.data / (matrix.data + norms[matrix.indices])
    weights *= ((k1 + 1) * entries["boost"].to_numpy())[matrix.indices]
    matrix.data = weights.astype(np.float32)
    sparse.save_npz(shard.file, matrix, compressed=False)


@kernel
def _rank(
    firsts: NDArray[np.int64],
    ends: NDArray[np.int64],
    scores: NDArray[np.float32],
    best: NDArray[np.int64],
    terms: NDArray[np.int32],
    idfs: NDArray[np.float64],
    starts: NDArray[np.uint64],
    postings: NDArray[np.uint32],
    weights: NDArray[np.float32],
    entries: NDArray[np.int64],
) -> None:
    """Merge a shard's entries into each query's row of `best`, which `scores` sorts, highest
    first."""
    totals, last = np.zeros(len(entries)), best.shape[1] - 1
    for query in range(len(firsts)):
        for word in range(firsts[query], ends[query]):
            idf = idfs[word]
            for at in range(starts[terms[word]], starts[terms[word] + 1]):
                totals[postings[at]] += idf * weights[at]
        top, found, floor = scores[query], best[query], scores[query, last]
        for word in range(firsts[query], ends[query]):
            for at in range(starts[terms[word]], starts[terms[word] + 1]):
                # In single precision, sums of the same numbers in another order still tie.
                score = np.float32(totals[postings[at]])
                totals[postings[at]] = 0
                if score < floor:
                    continue
                entry, place = entries[postings[at]], last + 1
                while place and (score, -entry) > (top[place - 1], -found[place - 1]):
                    if place <= last:
                        top[place], found[place] = top[place - 1], found[place - 1]
                    place -= 1
                if place <= last:
                    top[place], found[place] = score, entry
                    floor = top[last]
