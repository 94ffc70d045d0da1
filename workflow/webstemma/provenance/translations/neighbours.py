"""Find each window's nearest neighbours in other languages, with an inverted file.

A window has an `id`, which is its page in the high 32 bits and its position in the low ones.
"""

import itertools
import math
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers
from webstemma.provenance.translations.vectors import UNIT, Floats

NEIGHBOURS = 4
_PROBES, _LEAST_COMPARISONS, _MOST_COMPARISONS = 64, 24_000, 32_000
"""A window is compared with those in this many of its nearest cells, or in more if those hold too
few. The last number caps a search's comparisons for each window that it covers, so that the cost
grows in proportion to the corpus."""

_LEAST_COSINE, _MOST_BEHIND = 0.26, 0.1
"""A neighbour must be this near, and at most this far behind the window's nearest."""
_CANDIDATES = 16
"""The index has only 2 bits for each axis, so this many of its answers are compared in full."""
_LEVELS = (-1.51, -0.453, 0.453, 1.51)
"""The four values that best stand for a normal variable, as a whitened axis is."""
_EXACT_COMPARISONS = 10**8
_SAMPLE_PER_CELL, _LEAST_SAMPLE, _ROUNDS = 24, 20_000, 6
_PRIOR_WINDOWS, _WHITENING_SCALE = 1000, 4096
_FEW_WINDOWS, _MOST_CELLS = 20, 8192
WINDOWS_AT_ONCE = 20_000

HITS = {"child": pl.Int64, "parent": pl.Int64, "cosine": pl.Float64}


def cell_count(children: int, parents: int) -> int:
    """Balance the cost of putting the windows in cells against that of searching the cells."""
    if children * parents <= _EXACT_COMPARISONS:
        return 1
    balanced = math.sqrt(_PROBES * children * parents / (children + parents))
    return min(int(balanced), _MOST_CELLS, parents // _SAMPLE_PER_CELL + 1)


def probe_count(cells: int, children: int, parents: int) -> int:
    wanted = max(_PROBES, cells * _LEAST_COMPARISONS // parents)
    return max(min(wanted, cells * _MOST_COMPARISONS // children, cells), 1)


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
    least_product: int
    """Of a window and its neighbour. Among few windows, chance gives less and so less will do."""

    def vectors(self, windows: pl.DataFrame) -> Floats:
        whitened = (windows["vector"].to_numpy() - self.mean) @ self.whitening
        lengths = np.linalg.norm(whitened, axis=1, keepdims=True)
        return np.asarray(np.rint(whitened * (UNIT / lengths.clip(1))), np.float32)

    def cells(self) -> faiss.Index:
        cells = faiss.IndexFlatIP(self.centres.shape[1])
        cells.add(self.centres)
        return cells


def train_space(sample: pl.DataFrame, cells: int = 1, probes: int = 1) -> Space:
    """Whiten a sample of windows, the less the smaller it is, and cluster it by k-means."""
    vectors = sample["vector"].to_numpy()
    mean = np.rint(vectors.sum(axis=0, dtype=np.int64) / (len(vectors) + _PRIOR_WINDOWS))
    slices = [slice(n, n + WINDOWS_AT_ONCE) for n in range(0, len(sample), WINDOWS_AT_ONCE)]
    centred = (vectors[rows] - mean for rows in slices)
    prior = _PRIOR_WINDOWS * UNIT**2 / len(mean) * np.eye(len(mean))
    variances, axes = np.linalg.eigh(sum((own.T @ own for own in centred), prior))
    whitening = np.rint(axes * np.sqrt(variances[0] / variances) * _WHITENING_SCALE)
    by_chance = math.sqrt(2 * math.log(max(len(sample), _FEW_WINDOWS)) / len(mean))
    least = math.ceil(min(by_chance, _LEAST_COSINE) * UNIT**2)
    one_cell = np.zeros((1, len(mean)), np.float32)
    space = Space(mean.astype(np.float32), whitening.astype(np.float32), one_cell, 1, least)
    if cells == 1:
        return space
    faiss.omp_set_num_threads(1)
    kmeans = faiss.Kmeans(
        len(mean), cells, niter=_ROUNDS, spherical=True, min_points_per_centroid=1
    )
    whitened = np.empty(vectors.shape, np.float32)
    for rows in slices:
        whitened[rows] = space.vectors(sample[rows])
    kmeans.train(whitened)
    return space._replace(centres=np.rint(np.asarray(kmeans.centroids) * UNIT), probes=probes)


def write_index(windows: pl.DataFrame, space: Space, folder: Path) -> None:
    """Put windows that may be sources in their nearest cells, and save those in a new folder."""
    faiss.omp_set_num_threads(1)
    windows, cells = windows.sort("language", "id"), space.cells()
    pairs, scale = cells.d // 2, UNIT / math.sqrt(cells.d)
    index = faiss.IndexIVFPQFastScan(
        cells, cells.d, cells.ntotal, pairs, 4, faiss.METRIC_INNER_PRODUCT
    )
    grid = np.array([*itertools.product(_LEVELS, repeat=2)] * pairs) * scale
    faiss.copy_array_to_vector(grid.astype(np.float32).ravel(), index.pq.centroids)
    index.by_residual, index.is_trained = False, True
    in_full = []
    for some in windows.iter_slices(WINDOWS_AT_ONCE):
        index.add(vectors := space.vectors(some))
        in_full.append(vectors.astype(np.int8))
    folder.mkdir()
    faiss.write_index(index, str(folder / "index"))
    np.save(folder / "vectors.npy", np.concatenate(in_full))
    windows["id", "language"].write_parquet(folder / "windows")


def _search(
    children: pl.DataFrame, probed: tuple[Floats, Floats, Integers], least: int, folder: Path
) -> pl.DataFrame:
    index: Any = faiss.read_index(str(folder / "index"))
    parents, hits = pl.read_parquet(folder / "windows", glob=False), []
    in_full = np.asarray(np.load(folder / "vectors.npy", mmap_mode="r"))
    for language in children["language"].unique():
        sorted_languages = parents["language"]
        same_language = faiss.IDSelectorRange(
            sorted_languages.search_sorted(language, "left"),
            sorted_languages.search_sorted(language, "right"),
        )
        others = faiss.IDSelectorNot(same_language)
        rows = np.flatnonzero(children["language"] == language)
        vectors, nearness, cells = (own[rows] for own in probed)
        products = np.empty((len(rows), _CANDIDATES), np.float32)
        found = np.empty((len(rows), _CANDIDATES), np.int64)
        parameters = faiss.SearchParametersIVF()
        parameters.sel, parameters.nprobe = others, cells.shape[1]
        # The Python wrapper of this method takes no selector.
        index.search_preassigned_c(
            len(rows),
            faiss.swig_ptr(vectors),
            _CANDIDATES,
            *map(faiss.swig_ptr, (cells, nearness, products, found)),
            False,
            parameters,
        )
        for column, candidates in enumerate(found.T):
            products[:, column] = np.vecdot(vectors, in_full[candidates])
        row, rank = np.nonzero((products >= least) & (found >= 0))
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
            hits = pl.concat([hits, _search(children, probed, space.least_product, folder)])
            hits = hits.sort("child", -cosine, "parent").filter(is_near.over("child"))
        found.append(hits)
    return found
