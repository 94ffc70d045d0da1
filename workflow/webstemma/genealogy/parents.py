"""Find each new instance's best parent exactly, without listing all pairs that share text.

Two things keep it small. Shingles that the same old instances hold become one weighted term, so
a template of a hundred shingles is scored once. And a child's terms are taken rarest first, so
that the long lists of postings are seldom walked: once no unseen instance can beat the leader,
only those already seen are looked up in them.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
import polars as pl

from webstemma.core.arrays.bisection import first_at_least
from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, pair_keys
from webstemma.core.arrays.kernels import kernel
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study, gathered
from webstemma.genealogy.settings import Method

_PARTITIONS_A_MERGE = 64
_FEW_SHINGLES = 200_000
"""A table of so many fits the processor's cache."""
_Terms = tuple[pl.DataFrame, pl.DataFrame]


class Shingles(NamedTuple):
    """One side's shingles, as at least one frame of `instance` and `shingle`."""

    frames: Iterable[pl.DataFrame]
    most_rows: int


class Overlap(NamedTuple):
    """All that the search needs to know of the shingles.

    It can be computed partition by partition.
    """

    postings: pl.DataFrame
    """The old instances that hold each `term`."""
    weights: pl.DataFrame
    """How many shingles of each `term` each new instance has."""
    old_sizes: pl.DataFrame
    new_sizes: pl.DataFrame


def overlap(study: Study, old: Shingles, new: Shingles) -> Overlap:
    old_sizes: list[pl.DataFrame] = []
    new_sizes: list[pl.DataFrame] = []
    olds, most_rows = _counted(old.frames, old_sizes), old.most_rows
    with ExitStack() as stack:
        news = stack.enter_context(study.spilled(_counted(new.frames, new_sizes)))
        # In a series few pages are new, and most old shingles can be dropped as they are read.
        if news.rows <= _FEW_SHINGLES:
            wanted = Factorization(news.collect()["shingle"])
            held = (own.filter(wanted.find(own["shingle"]) >= 0) for own in olds)
            olds = iter(spill := stack.enter_context(study.spilled(held)))
            most_rows = spill.rows
        count = partition_count(study, max(most_rows, news.rows))
        sides = (partitions(study, frames, "shingle", count) for frames in (olds, news))
        postings, weights = _merged(_reduce(*partition) for partition in zip(*sides, strict=True))
    return Overlap(postings, weights, _total(old_sizes), _total(new_sizes))


def joined(parts: Mapping[str, Iterable[pl.DataFrame]]) -> Overlap:
    """Merge the overlaps of several sets of shingles. `parts` lists their frames by field name."""
    postings, weights = _merged(zip(parts["postings"], parts["weights"], strict=True))
    return Overlap(postings, weights, _total(parts["old_sizes"]), _total(parts["new_sizes"]))


def best_parents(found: Overlap, order: pl.Series, method: Method) -> pl.DataFrame:
    """Return each child with its parent, their `shared` shingles, and how many each has.

    Of equally good parents, the one that comes first in `order` wins.
    """
    postings, weights, old_sizes, new_sizes = found
    ranks = order.to_frame("instance").with_row_index("rank")
    postings = postings.join(ranks, on="instance").sort("term", "rank")
    terms = postings.group_by("term", maintain_order=True).agg(length=pl.len().cast(pl.Int64))
    terms = terms.with_columns(first=pl.col("length").cum_sum() - pl.col("length"))
    weights = weights.join(terms, on="term").sort("instance", "length", "term")
    children = (
        weights.group_by("instance", maintain_order=True)
        .agg(terms=pl.len())
        .join(new_sizes.rename({"len": "child_shingles"}), on="instance", maintain_order="left")
    )
    share = (children["child_shingles"] * method.min_share).round(9).ceil()
    rank, shared = _search(
        bounds_of(_integers(children["terms"])),
        _integers(share.clip(method.min_shared)),
        _integers(weights["first"]),
        _integers(weights["length"]),
        _integers(weights["len"]),
        _integers(postings["rank"]),
        len(order),
    )
    return (
        children.select("child_shingles", child="instance", rank=rank, shared=shared)
        .filter(pl.col("rank") < len(order))
        .with_columns(parent=pl.lit(order).gather("rank"))
        .join(old_sizes.select(parent="instance", parent_shingles="len"), on="parent")
        .drop("rank")
    )


def _counted(frames: Iterable[pl.DataFrame], sizes: list[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Pass the frames through, and append to `sizes` the number of shingles of each instance."""
    for frame in frames:
        sizes.append(frame["instance"].rle().struct.unnest().rename({"value": "instance"}))
        yield frame


def _total(sizes: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Add up the instances' sizes, a few frames at a time, since each may list all instances."""
    sums = (own.group_by("instance").sum() for own in gathered(sizes))
    return functools.reduce(lambda *both: pl.concat(both).group_by("instance").sum(), sums)


def _reduce(old: pl.DataFrame, new: pl.DataFrame) -> _Terms:
    """Return the old instances that hold each term, and each child's number of shingles in it."""
    wanted = Factorization(new["shingle"])
    held = wanted.find(old["shingle"])
    rows = np.flatnonzero(held >= 0)
    postings, held = old["instance"].to_numpy()[rows], held[rows]
    # Instance ids are hashes, so their sum, which wraps around, identifies a set of them.
    terms = np.zeros(len(wanted), np.uint64)
    np.add.at(terms, held, postings)
    stands_for_term = np.zeros(len(wanted), bool)
    stands_for_term[Factorization(terms).firsts] = True
    rows = np.flatnonzero(stands_for_term[held])
    holding = pl.DataFrame({"term": terms[held[rows]], "instance": postings[rows]})

    rows = np.flatnonzero(terms[wanted.numbers])
    children, own = new["instance"].to_numpy()[rows], terms[wanted.numbers[rows]]
    pairs = Factorization(pair_keys(children, own))
    weights = {"instance": children[pairs.firsts], "term": own[pairs.firsts], "len": pairs.counts}
    return holding, pl.DataFrame(weights)


def _merged(reduced: Iterator[_Terms]) -> _Terms:
    """Merge the partitions' terms as they come, since the same terms recur in many partitions."""
    merged = next(reduced)
    while more := list(itertools.islice(reduced, _PARTITIONS_A_MERGE)):
        postings, weights = (pl.concat(frames) for frames in zip(merged, *more, strict=True))
        merged = postings.unique(), weights.group_by("instance", "term").sum()
    return merged


def _integers(column: pl.Series) -> Integers:
    return column.cast(pl.Int64).to_numpy(writable=True)


@kernel
def _search(
    bounds: Integers,
    needed: Integers,
    first: Integers,
    length: Integers,
    weight: Integers,
    postings: Integers,
    nobody: int,
) -> tuple[Integers, Integers]:
    """Return each child's best parent, or `nobody`, and the number of shingles that they share.

    Child c has the terms from `bounds[c]` up to `bounds[c + 1]`. Term t is held by the `length[t]`
    instances from `postings[first[t]]` on.
    """
    best, shared = np.full(len(needed), nobody, np.int64), needed.copy()
    score, seen = np.zeros(nobody, np.int64), np.empty(nobody, np.int64)

    def consider(child: int, candidate: int, from_term: int) -> None:
        total = score[candidate]
        for term in range(from_term, bounds[child + 1]):
            held_by = postings[first[term] : first[term] + length[term]]
            place = first_at_least(held_by, candidate)
            if place < len(held_by) and held_by[place] == candidate:
                total += weight[term]
        if total > shared[child] or (total == shared[child] and candidate < best[child]):
            best[child], shared[child] = candidate, total

    for child in range(len(needed)):
        term, end, count, leader = bounds[child], bounds[child + 1], 0, -1
        left = weight[term:end].sum()
        while term < end:
            head = postings[first[term]]
            # Scoring two likely candidates in full costs less than walking this list, and may end
            # the search.
            if length[term] > end - term:
                consider(child, head, term)
                consider(child, max(leader, 0), term)
            # An unseen instance scores at most `left`, and only if this list has it.
            if left < shared[child] or (left == shared[child] and best[child] <= head):
                break
            for candidate in postings[first[term] : first[term] + length[term]]:
                if score[candidate] == 0:
                    seen[count] = candidate
                    count += 1
                score[candidate] += weight[term]
                if leader < 0 or score[candidate] > score[leader]:
                    leader = candidate
            left -= weight[term]
            term += 1
        for candidate in seen[:count]:
            if score[candidate] + left >= shared[child]:
                consider(child, candidate, term)
            score[candidate] = 0
    return best, shared
