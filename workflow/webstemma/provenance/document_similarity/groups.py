"""Gather the versions of a text into groups, without chaining unrelated texts together."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.kernels import allow_in_kernels, kernel
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Spill, Study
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
_PAIR_BYTES = 800
_ROLES = ("child", "parent")

Kinship = Callable[[int, int], float]


def _root(above: Integers | memoryview, member: int) -> int:
    while above[member] != member:
        above[member] = above[above[member]]
        member = above[member]
    return member


allow_in_kernels(_root)


@kernel
def _join(above: Integers, pairs: Integers) -> None:
    for row in range(len(pairs)):
        one, other = _root(above, pairs[row, 0]), _root(above, pairs[row, 1])
        above[max(one, other)] = min(one, other)


def _chains(documents: int, pairs: Iterable[pl.DataFrame]) -> Integers:
    """Return for each document the lowest id that a chain of pairs leads to."""
    above = np.arange(documents)
    for own in pairs:
        _join(above, np.array(own[_ROLES].to_numpy(), np.int64, order="C"))
    while not np.array_equal(higher := above[above], above):
        above = higher
    return above


def find_groups(
    study: Study, related: Spill, sizes: Integers, kinship: Kinship, settings: SimilaritySettings
) -> tuple[Integers, Integers]:
    """Return for each document the lowest id among its near-duplicates, and that in its group.

    No group reaches beyond a chain of related pairs, so a few chains are grouped at a time.
    """
    is_close, groups = pl.col("resemblance") >= NEAR_DUPLICATE, np.arange(len(sizes))
    close = _chains(len(sizes), (pairs.filter(is_close) for pairs in related))
    chain = pl.lit(pl.Series(_chains(len(sizes), related))).gather("child")
    for pairs in partitions(
        study, related, chain, study.partition_count(related.rows * _PAIR_BYTES)
    ):
        if len(ids := np.unique(pairs[_ROLES].to_numpy())):
            pairs = pairs.with_columns(**{role: ids.searchsorted(pairs[role]) for role in _ROLES})
            found = _kinship_groups(ids, close[ids], sizes[ids], pairs, kinship, settings)
            groups[ids] = ids[found]
    return close, groups


def _kinship_groups(
    ids: Integers,
    close: Integers,
    sizes: Integers,
    pairs: pl.DataFrame,
    kinship: Kinship,
    settings: SimilaritySettings,
) -> Integers:
    """Return for each document the first in its group. Pairs and result are places among `ids`.

    Each `close` group of near-duplicates is judged by its largest document, and so votes once.
    A crowd of different texts that are only loosely alike is a genre, such as privacy policies,
    and is grouped anew under a stricter threshold.
    """
    by_size = np.lexsort((-sizes, close))
    largest = by_size[np.searchsorted(close[by_size], close)]
    pairs = pairs.sort("resemblance", "child", "parent", descending=[True, False, False])
    ends = (pl.Series(role, largest[pairs[role].to_numpy()]) for role in _ROLES)
    is_shorter = pl.Series(sizes[pairs["child"].to_numpy()] <= sizes[pairs["parent"].to_numpy()])
    parts = {
        "of_child": pl.when(is_shorter).then("kinship").otherwise("resemblance"),
        "of_parent": pl.when(is_shorter).then("resemblance").otherwise("kinship"),
    }
    links = pairs.with_columns(*ends, **parts).filter(pl.col("child") != pl.col("parent"))
    loose = _agglomerate(ids, links, kinship, settings.min_kinship)
    texts = np.bincount(loose[np.unique(largest)], minlength=len(close))
    in_crowd = texts[loose] > settings.largest_loose_group
    links = links.filter(in_crowd[links["child"].to_numpy()] & in_crowd[links["parent"].to_numpy()])
    threshold = max(settings.min_kinship, CROWD_KINSHIP)
    strict = _agglomerate(ids, links, kinship, threshold)
    return _lowest_ids(np.where(in_crowd, strict, loose)[largest])


def _agglomerate(ids: Integers, links: pl.DataFrame, kinship: Kinship, least: float) -> Integers:
    """Take the links in turn, and let each join its two groups if those are related."""
    groups = _Groups(ids, lambda one, other: kinship(one, other) / least)
    links = links.filter(pl.col("kinship") >= least)
    links = links.unique(["child", "parent"], keep="first", maintain_order=True)
    for child, parent in links["child", "parent"].iter_rows():
        groups.try_joining(child, parent)
    roots = np.fromiter(map(groups.root, range(len(ids))), np.int64, len(ids))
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

    def __init__(self, ids: Integers, vote: Kinship) -> None:
        self._ids, self._vote = ids.data, vote
        self._above = np.arange(len(ids)).data
        self._samples: dict[int, list[int]] = {}
        """The ids of some members of each group. Elsewhere, a document is its place among `ids`."""
        self._refused: dict[int, set[int]] = {}
        """The groups that each group was found unrelated to, since it last changed."""

    def root(self, member: int) -> int:
        return _root(self._above, member)

    def _sample(self, root: int) -> list[int]:
        return self._samples.get(root) or [self._ids[root]]

    def admits(self, root: int, text: int) -> bool:
        return _are_related(self._sample(root), [self._ids[text]], self._vote)

    def try_joining(self, one: int, other: int) -> None:
        one, other = self.root(one), self.root(other)
        refusals = self._refused.get(one, ()), self._refused.get(other, ())
        if one == other or (other in refusals[0] and one in refusals[1]):
            return
        ours, theirs = self._sample(one), self._sample(other)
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
