"""Gather the versions of a text into groups, without chaining unrelated texts together."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.provenance.settings import SimilaritySettings

NEAR_DUPLICATE = 2 / 3
"""Two documents are near-duplicates if each has this share of the other's word triples."""

CROWD_KINSHIP = 0.2
"""What a group of very many different texts needs. The stock clauses of a genre stay below it."""

_MOST_VOTE = 1.5
"""A pair's kinship counts up to this multiple of the threshold. So two thirds of the pairs must be
related, and a digest that holds two unrelated texts whole cannot join them."""

_SAMPLED_MEMBERS, _SAMPLED_PAIRS, _CLEAR_LEAD = 16, 64, 3

_SCRAMBLE = 0x9E3779B1

Kinship = Callable[[int, int], float]


def near_duplicate_groups(documents: int, pairs: pl.DataFrame) -> Integers:
    """Return for each document the lowest id in its chain of near-duplicates."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    close = pairs.filter(pl.col("resemblance") >= NEAR_DUPLICATE)
    ends = close["child"].to_numpy(), close["parent"].to_numpy()
    graph = coo_array((np.ones(len(close), np.bool_), ends), shape=(documents, documents))
    return _lowest_ids(connected_components(graph, directed=False)[1])


def kinship_groups(
    close: Integers,
    sizes: Integers,
    pairs: pl.DataFrame,
    kinship: Kinship,
    settings: SimilaritySettings,
) -> Integers:
    """Return for each document the lowest id in its group.

    Each `close` group of near-duplicates is judged by its largest document, and so votes once.
    A crowd of different texts that are only loosely alike is a genre, such as privacy policies,
    and is grouped anew under a stricter threshold.
    """
    by_size = np.lexsort((-sizes, close))
    largest = by_size[np.searchsorted(close[by_size], close)]
    pairs = pairs.sort("resemblance", "child", "parent", descending=[True, False, False])
    ends = (pl.Series(role, largest[pairs[role].to_numpy()]) for role in ("child", "parent"))
    is_shorter = pl.Series(sizes[pairs["child"].to_numpy()] <= sizes[pairs["parent"].to_numpy()])
    parts = {
        "of_child": pl.when(is_shorter).then("kinship").otherwise("resemblance"),
        "of_parent": pl.when(is_shorter).then("resemblance").otherwise("kinship"),
    }
    links = pairs.with_columns(*ends, **parts).filter(pl.col("child") != pl.col("parent"))
    loose = _agglomerate(len(close), links, kinship, settings.min_kinship)
    texts = np.bincount(loose[np.unique(largest)], minlength=len(close))
    in_crowd = texts[loose] > settings.largest_loose_group
    links = links.filter(in_crowd[links["child"].to_numpy()] & in_crowd[links["parent"].to_numpy()])
    threshold = max(settings.min_kinship, CROWD_KINSHIP)
    strict = _agglomerate(len(close), links, kinship, threshold)
    return _lowest_ids(np.where(in_crowd, strict, loose)[largest])


def _agglomerate(documents: int, links: pl.DataFrame, kinship: Kinship, least: float) -> Integers:
    """Take the links in turn, and let each join its two groups if those are related."""
    groups = _Groups(documents, lambda one, other: kinship(one, other) / least)
    links = links.filter(pl.col("kinship") >= least)
    links = links.unique(["child", "parent"], keep="first", maintain_order=True)
    for child, parent in links["child", "parent"].iter_rows():
        groups.try_joining(child, parent)
    roots = np.fromiter(map(groups.root, range(documents)), np.int64, documents)
    # A long stock clause can pair two texts off before either has met its own family.
    for text, root in _stronger_ties(roots, links).iter_rows():
        if groups.admits(root, text):
            roots[text] = root
    return roots


def _stronger_ties(roots: Integers, links: pl.DataFrame) -> pl.DataFrame:
    """Return each `text` that has more in common with another `group` than with its own.

    What counts is the part of the text that each member has, summed over the members.
    """
    one, other = links["child"].to_numpy(), links["parent"].to_numpy()
    texts = np.concatenate((one, other))
    ties = pl.DataFrame(
        {
            "text": texts,
            "group": roots[np.concatenate((other, one))],
            "own": roots[texts],
            # Whole numbers have the same sum in any order.
            "strength": (pl.concat([links["of_child"], links["of_parent"]]) * 10**6).cast(pl.Int64),
        }
    )
    return (
        ties.group_by("text", "group", is_own=pl.col("group") == pl.col("own"))
        .agg(pl.sum("strength"))
        .sort("strength", "is_own", "group")
        .unique("text", keep="last")
        .filter(is_own=False)
        .select("text", "group")
    )


class _Groups:
    """A union-find structure in which each group keeps a uniform sample of its members."""

    def __init__(self, documents: int, vote: Kinship) -> None:
        self._vote = vote
        self._above = np.arange(documents).data
        self._samples: dict[int, list[int]] = {}
        self._refused: dict[int, set[int]] = {}
        """The groups that each group was found unrelated to, since it last changed."""

    def root(self, member: int) -> int:
        above = self._above
        while above[member] != member:
            above[member] = above[above[member]]
            member = above[member]
        return member

    def admits(self, root: int, text: int) -> bool:
        return _are_related(self._samples.get(root, [root]), [text], self._vote)

    def try_joining(self, one: int, other: int) -> None:
        one, other = self.root(one), self.root(other)
        refusals = self._refused.get(one, ()), self._refused.get(other, ())
        if one == other or (other in refusals[0] and one in refusals[1]):
            return
        ours, theirs = (self._samples.get(root, [root]) for root in (one, other))
        if not _are_related(ours, theirs, self._vote):
            self._refused.setdefault(one, set()).add(other)
            self._refused.setdefault(other, set()).add(one)
            return
        for root in (one, other):
            self._samples.pop(root, None)
            self._refused.pop(root, None)
        self._above[max(one, other)] = root = min(one, other)
        members = sorted(ours + theirs, key=lambda member: member * _SCRAMBLE % 2**32)
        self._samples[root] = members[:_SAMPLED_MEMBERS]


def _are_related(ours: Sequence[int], theirs: Sequence[int], vote: Kinship) -> bool:
    """Whether the mean vote across two groups is 1 or more. It stops once that is clear."""
    fewer, more = sorted((ours, theirs), key=len)
    lead = 0.0
    for step in range(min(len(fewer) * len(more), _SAMPLED_PAIRS)):
        turn, place = divmod(step, len(more))
        lead += min(vote(more[place], fewer[(place + turn) % len(fewer)]), _MOST_VOTE) - 1
        if abs(lead) >= _CLEAR_LEAD:
            break
    return lead >= 0


def _lowest_ids(labels: NDArray[np.integer]) -> Integers:
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[places]
