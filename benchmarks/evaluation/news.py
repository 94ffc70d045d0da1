"""Urdu agency stories, and newspaper stories that are wholly, partly or not derived from them."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.checking.accuracy import score_sources, top_pairs
from webstemma.provenance.schemas import DOCUMENT_PAIRS

CLASSES = ("ND", "PD", "WD")
FOLDS, REPEATS = 5, 20

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def _best_cuts(shares: Floats, classes: Integers) -> Floats:
    """Return the two thresholds that give the highest macro-averaged F1."""
    cuts = np.unique(shares)
    below = (shares < cuts[:, None]) @ np.eye(3)[classes]
    low, high, totals = below[:, None], below[None], np.bincount(classes, minlength=3)
    bands = (low, abs(high - low), totals - high)
    f1 = sum(band[..., at] / (band.sum(-1) + totals[at]) for at, band in enumerate(bands))
    return cuts[list(np.unravel_index(np.triu(f1).argmax(), (len(cuts), len(cuts))))]


def cross_validated_f1(shares: Floats, classes: Integers) -> float:
    """Return the macro-averaged F1 when each story is classed by thresholds fitted without it."""
    scores = []
    for seed in range(REPEATS):
        folds, given = np.random.default_rng(seed).permutation(len(shares)) % FOLDS, classes.copy()
        for held in (folds == fold for fold in range(FOLDS)):
            cuts = _best_cuts(shares[~held], classes[~held])
            given[held] = np.searchsorted(cuts, shares[held], "right")
        right, *sizes = (
            np.bincount(x, minlength=3) for x in (given[given == classes], given, classes)
        )
        scores.append(np.mean(2 * right / sum(sizes)))
    return float(np.mean(scores))


def nearest_by_tf_idf(documents: pl.DataFrame, may_be_source: pl.DataFrame) -> pl.DataFrame:
    """Return each story's nearest possible source, and the share of its words which that has."""
    bags = [Counter(re.findall(r"\w+", text.lower())) for text in documents["text"]]
    columns = {word: at for at, word in enumerate(dict.fromkeys(w for bag in bags for w in bag))}
    cells = [(row, columns[word], n) for row, bag in enumerate(bags) for word, n in bag.items()]
    rows, words, counts = np.array(cells).T
    weights = counts * np.log(len(bags) / np.bincount(words))[words]
    vectors = csr_array((weights / np.sqrt(np.bincount(rows, weights**2))[rows], (rows, words)))
    cosines = (vectors @ vectors.T).toarray()
    pairs = may_be_source.with_columns(
        cosine=cosines[*may_be_source["child", "parent"].to_numpy().T]
    )
    best = pairs.sort("cosine", "parent").unique("child", keep="last")
    shares = [len(bags[c].keys() & bags[p].keys()) / len(bags[c]) for c, p, _ in best.rows()]
    ends = {end: documents["url"][best[end]] for end in ("child", "parent")}
    return pl.DataFrame({**ends, "child_share": shares})


def evaluate(bench: Workbench) -> Iterator[Row]:
    ends = {"child_url": "child", "parent_url": "parent"}
    documents, truth = bench.documents("news"), bench.truth("documents/news/truth.tsv").rename(ends)
    ours = bench.document_study("news", "passages").scan(DOCUMENT_PAIRS).rename(ends).collect()
    stories = documents.select("date", "kind").with_row_index("child")
    all_pairs = stories.join(stories.rename({"child": "parent"}), how="cross", suffix="_of_parent")
    is_later = (pl.col("date_of_parent") > pl.col("date")).fill_null(False)
    agencies = documents.filter(kind="agency")["url"].implode()
    for sources, own, possible in (
        ("any story", ours, all_pairs.filter(~is_later, pl.col("child") != pl.col("parent"))),
        (
            "agency stories",
            ours.filter(pl.col("parent").is_in(agencies)),
            all_pairs.filter(kind_of_parent="agency"),
        ),
    ):
        found = top_pairs(own), nearest_by_tf_idf(documents, possible["child", "parent"])
        ours_right, plain_right = (
            score_sources(truth.filter(pl.col("label") != "ND"), top).recall for top in found
        )
        measure = f"Right source of derived stories, among {sources}"
        yield Row(measure=measure, ours=ours_right, baseline=plain_right, tuned=True)
        ours_f1, plain_f1 = (_graded(truth, top) for top in found)
        measure = f"Wholly, partly or not derived, F1, among {sources}"
        published = "0.73" if sources == "agency stories" else None
        yield Row(measure=measure, ours=ours_f1, baseline=plain_f1, published=published, tuned=True)


def _graded(truth: pl.DataFrame, top: pl.DataFrame) -> float:
    rows = truth.join(top, on="child", how="left", maintain_order="left")
    classes = rows["label"].replace_strict(CLASSES, range(3), return_dtype=pl.Int64)
    return cross_validated_f1(rows["child_share"].fill_null(0).to_numpy(), classes.to_numpy())
