"""Find each window's nearest neighbours in other languages, with an inverted file.

A window has an `id`, which is its page in the high 32 bits and its position in the low ones.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers
from webstemma.provenance.translations.vectors import UNIT, Floats

NEIGHBOURS = 4
_PROBES, _COMPARISONS = 64, 16_000
"""A window is compared with those in its nearest cells: this many cells, or more if those hold
fewer windows than this. The second number keeps the cost in proportion to the corpus."""

_LEAST_COSINE, _MOST_BEHIND = 0.26, 0.1
"""A neighbour must be this near, and at most this far behind the window's nearest."""
_EXACT_COMPARISONS = 10**8
_SAMPLE_PER_CELL, _LEAST_SAMPLE, _ROUNDS = 24, 20_000, 6
_PRIOR_WINDOWS, _WHITENING_SCALE = 1000, 4096
_MOST_CELLS = 8192
WINDOWS_AT_ONCE = 20_000

HITS = {"child": pl.Int64, "parent": pl.Int64, "cosine": pl.Float64}


def cell_count(children: int, parents: int) -> int:
    """Balance the cost of putting the windows in cells against that of searching the cells."""
    if children * parents <= _EXACT_COMPARISONS:
        return 1
    balanced = math.sqrt(_PROBES * children * parents / (children + parents))
    return min(int(balanced), _MOST_CELLS, parents // _SAMPLE_PER_CELL + 1)


def sample_size(cells: int) -> int:
    return max(cells * _SAMPLE_PER_CELL, _LEAST_SAMPLE)


class Space(NamedTuple):
    """The space in which windows are compared, cut into cells.

    All its numbers are whole, so that products are exact however a library groups its sums.
    """

    mean: Floats
    whitening: Floats
    """This evens out the directions in which a corpus varies most, which are its topics and
    languages. Otherwise those would decide a window's cell, and part it from its translation."""
    centres: Floats
    probes: int

    def vectors(self, windows: pl.DataFrame) -> Floats:
        whitened = (windows["vector"].to_numpy() - self.mean) @ self.whitening
        lengths = np.linalg.norm(whitened, axis=1, keepdims=True)
        return np.asarray(np.rint(whitened * (UNIT / lengths.clip(1))), np.float32)

    def cells(self) -> faiss.Index:
        cells = faiss.IndexFlatIP(self.centres.shape[1])
        cells.add(self.centres)
        return cells


def train_space(sample: pl.DataFrame, cells: int, windows: int) -> Space:
    """Whiten a sample of windows, the less the smaller it is, and cluster it by k-means."""
    vectors = sample["vector"].to_numpy().astype(np.float64)
    mean = np.rint(vectors.sum(axis=0) / (len(vectors) + _PRIOR_WINDOWS))
    vectors -= mean
    prior = _PRIOR_WINDOWS * UNIT**2 / len(mean) * np.eye(len(mean))
    variances, axes = np.linalg.eigh(vectors.T @ vectors + prior)
    whitening = np.rint(axes * np.sqrt(variances[0] / variances) * _WHITENING_SCALE)
    one_cell = np.zeros((1, len(mean)), np.float32)
    space = Space(mean.astype(np.float32), whitening.astype(np.float32), one_cell, probes=1)
    if cells == 1:
        return space
    faiss.omp_set_num_threads(1)
    kmeans = faiss.Kmeans(
        len(mean), cells, niter=_ROUNDS, spherical=True, min_points_per_centroid=1
    )
    kmeans.train(space.vectors(sample))
    probes = min(max(_PROBES, cells * _COMPARISONS // windows), cells)
    return space._replace(centres=np.rint(np.asarray(kmeans.centroids) * UNIT), probes=probes)


def write_index(windows: pl.DataFrame, space: Space, folder: Path) -> None:
    """Put windows that may be sources in their nearest cells, and save those in a new folder."""
    faiss.omp_set_num_threads(1)
    windows, cells = windows.sort("language", "id"), space.cells()
    as_bytes = faiss.ScalarQuantizer.QT_8bit_direct_signed
    index = faiss.IndexIVFScalarQuantizer(
        cells, cells.d, cells.ntotal, as_bytes, faiss.METRIC_INNER_PRODUCT, False
    )
    index.is_trained = True
    for some in windows.iter_slices(WINDOWS_AT_ONCE):
        index.add(space.vectors(some))
    folder.mkdir()
    faiss.write_index(index, str(folder / "index"))
    windows["id", "language"].write_parquet(folder / "windows")


def _search(
    children: pl.DataFrame, probed: tuple[Floats, Floats, Integers], folder: Path
) -> pl.DataFrame:
    index: Any = faiss.read_index(str(folder / "index"))
    parents, hits = pl.read_parquet(folder / "windows", glob=False), []
    for language in children["language"].unique():
        sorted_languages = parents["language"]
        same_language = faiss.IDSelectorRange(
            sorted_languages.search_sorted(language, "left"),
            sorted_languages.search_sorted(language, "right"),
        )
        others = faiss.IDSelectorNot(same_language)
        rows = np.flatnonzero(children["language"] == language)
        vectors, nearness, cells = (own[rows] for own in probed)
        products = np.empty((len(rows), NEIGHBOURS), np.float32)
        found = np.empty((len(rows), NEIGHBOURS), np.int64)
        parameters = faiss.SearchParametersIVF()
        parameters.sel, parameters.nprobe = others, cells.shape[1]
        # The Python wrapper of this method takes no selector.
        index.search_preassigned_c(
            len(rows),
            faiss.swig_ptr(vectors),
            NEIGHBOURS,
            *map(faiss.swig_ptr, (cells, nearness, products, found)),
            False,
            parameters,
        )
        row, rank = np.nonzero(products >= _LEAST_COSINE * UNIT**2)
        child, parent = children["id"][rows[row]], parents["id"][found[row, rank]]
        cosine = products[row, rank] / UNIT**2
        hits.append(pl.DataFrame({"child": child, "parent": parent, "cosine": cosine}, HITS))
    return pl.concat(hits)


def nearest(children: pl.DataFrame, space: Space, *groups: list[Path]) -> list[pl.DataFrame]:
    """Return the `HITS` of these windows in other languages, for each group of indexes."""
    faiss.omp_set_num_threads(1)
    vectors = space.vectors(children)
    probed = vectors, *space.cells().search(vectors, int(space.probes))
    cosine, found = pl.col("cosine"), []
    is_near = (pl.int_range(pl.len()) < NEIGHBOURS) & (cosine >= cosine.max() - _MOST_BEHIND)
    for indexes in groups:
        hits = pl.DataFrame(schema=HITS)
        for folder in indexes:
            hits = pl.concat([hits, _search(children, probed, folder)])
            hits = hits.sort("child", -cosine, "parent").filter(is_near.over("child"))
        found.append(hits)
    return found
