"""Lexical equality between the featured sites, each in each of its snapshots."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from webstemma.core.storage.store import Study
from webstemma.survey.regrouping import regrouped
from webstemma.survey.schemas import EQUALITY, WORDS

Matrix = NDArray[np.float64]


def lexical_equality(study: Study, samples: pl.DataFrame) -> pl.DataFrame:
    """Measure the overlap of vocabulary for each pair of the survey's rows.

    `by_types` is the Jaccard index of the distinct words. `by_tokens` is the sum of each word's
    smaller share of the two texts.
    """
    samples = samples.filter(pl.col("tokens") > 0).with_row_index("sample")
    if samples.is_empty():
        return EQUALITY.empty()
    size, tokens = len(samples), samples["tokens"].to_numpy()
    words = (
        study.scan(WORDS, *samples["snapshot"].unique())
        .filter(pl.col("site").is_in(samples["site"].implode()))
        .join(samples.lazy().select("site", "snapshot", "sample"), on=["site", "snapshot"])
        .select("sample", "word", "count")
    )
    # The sums stay integers until the end, so that the partitioning cannot change the result.
    shared, ours, theirs = np.zeros((3, size, size), np.int64)
    for partition in regrouped(study, words, "word"):
        column = partition["word"].rank("dense").to_numpy()
        counts = sparse.csr_array(
            (partition["count"].to_numpy(), (partition["sample"].to_numpy(), column)),
            (size, column.max(initial=0) + 1),
        )
        for a in range(size - 1):
            own, later = counts[[a]], counts[a + 1 :]
            both = later[:, own.indices].tocoo()
            b, of_a, of_b = both.row + a + 1, own.data[both.col], both.data
            a_is_less = of_a / tokens[a] <= of_b / tokens[b]
            shared[a] += np.bincount(b, minlength=size)
            ours[a] += np.bincount(b, of_a * a_is_less, size).astype(np.int64)
            theirs[a] += np.bincount(b, of_b * ~a_is_less, size).astype(np.int64)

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
