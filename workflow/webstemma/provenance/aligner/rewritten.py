"""Propose rewritten passages and summaries, from clusters of the seeds that two texts share.

Lengths are in words, and weights in seeds. `surprise` then decides which proposals are passages.
"""

import numpy as np

from webstemma.provenance.aligner.boxes import Boxes, length
from webstemma.provenance.aligner.clusters import join, seed_clusters
from webstemma.provenance.aligner.edges import Search, fit_edges
from webstemma.provenance.aligner.words import WordRows
from webstemma.provenance.schemas import SUMMARY_RATIO

SEED_GAP, CLUSTER_GAP = 16, 37
"""Seeds join into a cluster, and clusters into a passage, across this many words."""

CLUSTER_WEIGHT = 3
"""A lighter cluster would only stretch a passage over a phrase that happens to lie nearby."""

STANDS_ALONE = 200
"""A close copy of this length keeps its exact edges. A shorter one joins the clusters beside it."""

EDGES = Search(missing_cost=0.45, beyond=SEED_GAP)

SUMMARY_GAP = 400
"""A summary may skip this many words of its source."""

SUMMARY_EDGES = Search(missing_cost=0.05, beyond=SUMMARY_GAP)
"""A summary leaves out most of its source, so a missing stem says little on that side."""


def rewritten_passages(
    child: WordRows,
    parent: WordRows,
    windows: Boxes,
    limits: Boxes,
    copies: Boxes,
    min_words: int,
    summaries: bool,
) -> Boxes:
    """Return proposals, without `shared_words`. They may overlap each other and the `copies`."""
    clusters = seed_clusters(child, parent, windows, copies, SEED_GAP)
    found = _rewritten(clusters, copies, min_words)
    fit_edges(child, parent, limits, found, EDGES, EDGES)
    if summaries:
        spread = _summaries(clusters, copies, len(windows), min_words)
        fit_edges(child, parent, limits, spread, EDGES, SUMMARY_EDGES)
        found = np.concatenate((found, spread))
    found["shared_words"] = 0
    return found


def _rewritten(clusters: Boxes, copies: Boxes, min_words: int) -> Boxes:
    short = copies[length(copies, "child") < STANDS_ALONE]
    parts = np.concatenate((clusters[clusters["weight"] >= CLUSTER_WEIGHT], short))
    parts = parts[np.lexsort((parts["child_start"], parts["window"]))]
    found = join(parts, CLUSTER_GAP, CLUSTER_GAP)
    # Without a close copy, fewer seeds seldom lead to `min_words` shared words.
    needed = np.where(found["shared_words"], CLUSTER_WEIGHT, min_words / 2)
    return found[(found["weight"] >= needed) & (length(found, "child") >= min_words)]


def _summaries(clusters: Boxes, copies: Boxes, windows: int, min_words: int) -> Boxes:
    """Find where most of a window's seeds lie close in the child, but spread over the parent.

    A window with a close copy has no summary, which would blur the copy's edges.
    """
    needed = np.bincount(clusters["window"], clusters["weight"] / 2, windows).astype(float)
    needed[copies["window"]] = np.inf
    found = join(clusters.copy(), CLUSTER_GAP, SUMMARY_GAP)
    found = found[found["weight"] >= needed[found["window"]]]
    words = length(found, "child")
    found = found[(words >= min_words) & (length(found, "parent") >= SUMMARY_RATIO * words)]
    return np.asarray(found)
