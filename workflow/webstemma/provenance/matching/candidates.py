"""From the seeds that two pages share to the windows that are worth aligning."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization, Numbers, pair_keys
from webstemma.core.arrays.kernels import kernel
from webstemma.provenance.aligner.boxes import SIDES, Boxes, boxes, length
from webstemma.provenance.aligner.clusters import join
from webstemma.provenance.aligner.words import PHRASE_STEMS
from webstemma.provenance.matching.phrases import FIRST_PHRASE

POSTINGS = 4
"""A seed leads to its first few sources, and to the first few on the child's own site. So text
on 20,000 old and 20,000 new pages costs 80,000 comparisons, not 400 million."""

COMMON_WEIGHT = 0.25
"""A seed that more pages than that share is weak evidence, so its hits weigh a quarter."""

HIT_GAPS, LEAST_WEIGHT = (100, 200), 2
"""Hits join into a cluster across this many words of the child and of the parent. A cluster needs
this weight, and must be longer than a single phrase."""

RIVAL_DENSITY = 0.6
"""A cluster is aligned only if, for some stretch, it is this dense relative to the densest."""

MARGIN = 80
"""A window reaches this many words beyond its hits, since the seeds are only a sample."""

_SHORT = 30
"""These words are added to a cluster's length, so that a few hits in a row do not look dense."""

_NO_PAGE = 2**32 - 1

Pages = NDArray[np.uint32]


@kernel
def _first_postings(groups: Numbers, pages: Pages, count: int) -> tuple[Numbers, Pages]:
    """Return the first row and the id of the `POSTINGS` + 1 lowest pages of each of the groups."""
    rows = np.zeros((count, POSTINGS + 1), np.int32)
    firsts = np.full((count, POSTINGS + 1), _NO_PAGE, np.uint32)
    for row in range(len(groups)):
        group, page, at = groups[row], pages[row], 0
        if group >= 0 and page < firsts[group, POSTINGS]:
            while firsts[group, at] < page:
                at += 1
            if firsts[group, at] != page:
                for later in range(POSTINGS, at, -1):
                    rows[group, later] = rows[group, later - 1]
                    firsts[group, later] = firsts[group, later - 1]
                rows[group, at], firsts[group, at] = row, page
    return rows, firsts


def find_hits(old: pl.DataFrame, new: pl.DataFrame, sites: Numbers) -> pl.DataFrame:
    """Return the places where a child's seed, in `new`, is also among the sources', in `old`.

    A source must come before its child, so that no pages take text from each other in a circle.
    """
    wanted, children = Factorization(new["shingle"]), new["id"].to_numpy()
    held, parents = wanted.find(old["shingle"]), old["id"].to_numpy().copy()
    rows, firsts = _first_postings(held, parents, len(wanted))
    seeds = np.flatnonzero(firsts[:, 0].take(wanted.numbers) < children)
    numbers, children = wanted.numbers[seeds], children[seeds]
    own_firsts = firsts.take(numbers, axis=0)
    seed, rank = np.nonzero(own_firsts[:, :POSTINGS] < children[:, None])
    source, is_common = rows[numbers[seed], rank], own_firsts[:, POSTINGS] < children

    # Common seeds also lead to the first further pages on the child's own site.
    common = np.flatnonzero(is_common)
    further = np.flatnonzero((held >= 0) & (parents >= np.append(firsts[:, POSTINGS], 0)[held]))
    in_site = Factorization(pair_keys(numbers[common], sites[children[common]]))
    groups = in_site.find(pair_keys(held[further], sites[parents[further]]))
    rows, firsts = _first_postings(groups, parents[further], len(in_site))
    more, rank = np.nonzero(firsts[in_site.numbers, :POSTINGS] < children[common, None])
    seed = np.append(seed, common[more])
    source = np.append(source, further[rows[in_site.numbers[more], rank]])
    return pl.DataFrame(
        {
            "child": children[seed],
            "child_word": new["position"].to_numpy()[seeds][seed],
            "parent": parents[source],
            "parent_word": old["position"].to_numpy()[source],
            "is_common": is_common[seed].view(np.uint8),
            "is_phrase": (new["shingle"].to_numpy()[seeds] >= FIRST_PHRASE)[seed].view(np.uint8),
        }
    )


def find_windows(hits: pl.DataFrame, earlier_pages: int) -> pl.DataFrame:
    """Return the `child`, the `parent` and the words to align, given all hits of some children.

    A window may stick out of its pages. The first `earlier_pages` are of earlier snapshots.
    """
    pairs = Factorization(
        hits["child"].to_numpy().astype(np.int64) << 32 | hits["parent"].to_numpy()
    )
    pages = hits["child", "parent"][pairs.firsts]
    # Most pairs share only a phrase or two, and are dropped before their hits are sorted.
    is_heavy = _weight(pairs.counts, pairs.sums(hits["is_common"])) >= LEAST_WEIGHT
    rows = np.flatnonzero(is_heavy[pairs.numbers])
    found = join(_runs(hits[rows], pairs.numbers[rows]), *HIT_GAPS) if len(rows) else boxes(0)
    found = found[(found["weight"] >= LEAST_WEIGHT) & (length(found, "child") > PHRASE_STEMS)]
    children = pages["child"].to_numpy()[found["window"]]
    order = np.argsort(children, kind="stable")
    # Earlier snapshots come first as sources, so the child's own must not crowd them out.
    earlier = order[pages["parent"].to_numpy()[found["window"][order]] < earlier_pages]
    rivals = (own[_are_rivals(found[own], children[own])] for own in (order, earlier))
    found = found[np.union1d(*rivals)]
    for side in SIDES:
        found[side] += MARGIN if side.endswith("end") else -MARGIN
    found = join(found, 0, 0)
    return pages[found["window"]].with_columns(**{side: found[side] for side in SIDES})


def stock_phrases(hits: pl.DataFrame, windows: pl.DataFrame) -> pl.DataFrame:
    """Return each `child_word` of an aligned `child` that begins a phrase of an unrelated page.

    A page is unrelated here if none of its windows holds the phrase. So the many copies of one
    story do not make its phrases stock phrases.
    """
    is_aligned = np.isin(hits["child"].to_numpy(), windows["child"].to_numpy(), kind="table")
    rows = np.flatnonzero(is_aligned & hits["is_phrase"].to_numpy().view(np.bool_))
    child, parent, word = (
        hits[name].to_numpy()[rows] for name in ("child", "parent", "child_word")
    )
    pairs = Factorization(pair_keys(windows["child"], windows["parent"]))
    pair = pairs.find(pair_keys(child, parent))
    # Each pair's words get a range of their own on one line, so that one search serves all pairs.
    starts, ends = (
        (pairs.numbers.astype(np.int64) << 32) + windows[edge].to_numpy()
        for edge in ("child_start", "child_end")
    )
    order, is_unrelated, paired = np.argsort(starts), pair < 0, np.flatnonzero(pair >= 0)
    places = (pair[paired].astype(np.int64) << 32) + word[paired]
    reach = np.append(-1, np.maximum.accumulate(ends[order]))
    is_unrelated[paired] = places >= reach[np.searchsorted(starts[order], places, "right")]
    child, word = child[is_unrelated], word[is_unrelated]
    firsts = Factorization(pair_keys(child, word)).firsts
    return pl.DataFrame({"child": child[firsts], "child_word": word[firsts]})


def _weight(hits: NDArray[np.integer], common: NDArray[np.integer]) -> NDArray[np.float64]:
    """Return the weight of so many hits, of which so many are of common seeds."""
    return np.asarray(hits - (1 - COMMON_WEIGHT) * common)


def _runs(hits: pl.DataFrame, pair: Numbers) -> Boxes:
    """Merge hits at one offset between two pages into a box, whose `window` is the pair."""
    child, parent = (
        hits[f"{role}_word"].to_numpy().astype(np.int64) for role in ("child", "parent")
    )
    order = np.argsort(pair.astype(np.int64) << 33 | child << 1 | hits["is_phrase"].to_numpy())
    pair, child, parent = pair[order], child[order], parent[order]
    apart = (np.diff(pair) != 0) | (np.diff(child - parent) != 0) | (np.diff(child) > HIT_GAPS[0])
    first = np.flatnonzero(np.append(True, apart))
    last = np.append(first[1:], len(order)) - 1
    common = np.add.reduceat(hits["is_common"].to_numpy()[order], first, dtype=np.int32)
    return boxes(
        len(first),
        window=pair[first],
        child_start=child[first],
        child_end=child[last] + 1,
        parent_start=parent[first],
        parent_end=parent[last] + 1,
        weight=_weight(last - first + 1, common),
    )


@kernel
def _are_rivals(clusters: Boxes, children: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Tell which clusters are dense enough to be aligned. They must be sorted by child."""
    found, first = np.zeros(len(clusters), np.bool_), 0
    for last in range(1, len(clusters) + 1):
        if last < len(clusters) and children[last] == children[first]:
            continue
        words = 0
        for box in clusters[first:last]:
            words = max(words, box["child_end"])
        best = np.zeros(words)
        for _ in range(2):  # The first pass finds the best density, and the second uses it.
            for at in range(first, last):
                start, end = clusters[at]["child_start"], clusters[at]["child_end"]
                density, leads = clusters[at]["weight"] / (end - start + _SHORT), 0
                for word in range(start, end):
                    best[word] = max(best[word], density)
                    leads += int(density >= RIVAL_DENSITY * best[word])
                found[at] = leads >= min(_SHORT, end - start) / 2
        first = last
    return found
