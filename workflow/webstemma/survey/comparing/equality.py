"""Lexical equality between the featured sites, each in each of its snapshots."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Factorization
from webstemma.core.arrays.kernels import kernel
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.survey.comparing.history import History, Samples, Timeline
from webstemma.survey.regrouping import ROW_BYTES
from webstemma.survey.schemas import EQUALITY, WORDS
from webstemma.survey.word_rows import tokens_of

Matrix = NDArray[np.float64]

_COUNT_BYTES = 100
"""The memory that one word of one sample takes."""


def lexical_equality(study: Study, samples: pl.DataFrame, timeline: Timeline) -> pl.DataFrame:
    """Measure the overlap of vocabulary for each pair of the survey's rows.

    `by_types` is the Jaccard index of the distinct words. `by_tokens` is the sum of each word's
    smaller share of the two texts.
    """
    samples = samples.filter(pl.col("tokens") > 0)
    if samples.is_empty():
        return EQUALITY.empty()
    size, tokens = len(samples), samples["tokens"].to_numpy()
    words = study.scan(WORDS, *timeline.snapshots)
    words = tokens_of(words.filter(pl.col("site").is_in(samples["site"].implode())))
    # The sums stay integers until the end, so that the partitioning cannot change the result.
    sums = np.zeros((size, size, 3), np.int64)
    needed = row_count(words) * ROW_BYTES + int(samples["types"].sum()) * _COUNT_BYTES
    for partition in partitions(study, words, "word", study.partition_count(needed)):
        history = History(partition, "word", Samples(samples, timeline))
        counts, distinct = pl.concat(history.counts()), Factorization(history.items["word"])
        places = distinct.numbers[counts["item"].to_numpy()], counts["sample"].to_numpy()
        by_word = sparse.csr_array((counts["count"].to_numpy(), places), (len(distinct), size))
        arrays = (by_word.indptr, by_word.indices, by_word.data, tokens)
        _add_overlaps(sums, *(array.astype(np.int64) for array in arrays))
    shared, ours, theirs = sums.transpose(2, 0, 1)

    first, second = np.triu_indices(size, 1)
    types, names = samples["types"].to_numpy(), samples.select("site", "snapshot")
    return pl.DataFrame(
        [
            *names[first].select(pl.all().name.suffix("_a")),
            *names[second].select(pl.all().name.suffix("_b")),
            pl.Series("by_types", (shared / (types[:, None] + types - shared))[first, second]),
            pl.Series("by_tokens", (ours / tokens[:, None] + theirs / tokens)[first, second]),
        ]
    )


@kernel
def _add_overlaps(
    sums: Integers, bounds: Integers, samples: Integers, counts: Integers, tokens: Integers
) -> None:
    """Count each word for each pair of its samples, with its tokens where its share is smaller."""
    shares = np.empty(len(tokens))
    for word in range(len(bounds) - 1):
        start, end = bounds[word], bounds[word + 1]
        for b in range(start, end):
            share = shares[b - start] = counts[b] / tokens[samples[b]]
            for a in range(start, b):
                first, second = np.uintp(samples[np.uintp(a)]), np.uintp(samples[b])
                is_less = shares[np.uintp(a - start)] <= share
                sums[first, second, 0] += 1
                sums[first, second, 1] += counts[np.uintp(a)] * is_less
                sums[first, second, 2] += counts[b] * (not is_less)


def mds(distances: Matrix, rounds: int = 300) -> Matrix:
    """Place points in a plane at about these distances, by classical scaling and then SMACOF."""
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    # An eigenvector's sign is arbitrary, and must not mirror the figure from machine to machine.
    points *= np.where(points[0] > 0, -1, 1)
    for _ in range(rounds):
        apart = np.linalg.norm(points[:, None] - points, axis=2)
        pull = np.divide(distances, apart, out=np.zeros_like(apart), where=apart > 0)
        points = (pull.sum(axis=1)[:, None] * points - pull @ points) / len(points)
    return np.asarray(points)
