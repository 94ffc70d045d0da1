"""Gather the versions of a text into groups, without chaining unrelated texts together."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Factorization, pair_keys
from webstemma.core.arrays.kernels import kernel
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Spill
from webstemma.provenance.document_similarity.agglomeration import Groups, root_of
from webstemma.provenance.document_similarity.ngram_files import NgramFiles
from webstemma.provenance.document_similarity.ngrams import TRIPLES
from webstemma.provenance.settings import SimilaritySettings

NEAR_DUPLICATE = 2 / 3
"""Two documents are near-duplicates if each has this share of the other's word triples."""

CROWD_KINSHIP = 0.2
"""What a group of very many different texts needs. The stock clauses of a genre stay below it."""

_PAIR_BYTES, _LINKS_AT_ONCE = 300, 500_000
_ROLES = ("child", "parent")


@kernel
def _join(above: Integers, pairs: Integers) -> None:
    for row in range(len(pairs)):
        one, other = root_of(above, pairs[row, 0]), root_of(above, pairs[row, 1])
        above[max(one, other)] = min(one, other)


def _chains(documents: int, pairs: Iterable[pl.DataFrame]) -> Integers:
    """Return for each document the lowest id that a chain of pairs leads to."""
    above = np.arange(documents)
    for own in pairs:
        _join(above, np.array(own[_ROLES].to_numpy(), np.int64, order="C"))
    while not np.array_equal(higher := above[above], above):
        above = higher
    return above


def near_duplicates(documents: int, related: Spill) -> Integers:
    """Return for each document the lowest id among its near-duplicates."""
    is_close = pl.col("resemblance") >= NEAR_DUPLICATE
    return _chains(documents, (pairs.filter(is_close) for pairs in related))


def find_groups(
    shard: Shard, related: Spill, files: NgramFiles, settings: SimilaritySettings
) -> Iterator[pl.DataFrame]:
    """Yield the `id` of documents that have relatives, and the lowest id in their `group`.

    No group reaches beyond a chain of related pairs, so a shard groups a few chains at a time.
    """
    documents = len(files.sizes)
    close, chains = near_duplicates(documents, related), _chains(documents, related)
    chained = (pairs.with_columns(chain=chains[pairs["child"].to_numpy()]) for pairs in related)
    own = (pairs.filter(shard.owns("chain")) for pairs in chained)
    count = shard.study.partition_count(related.rows * _PAIR_BYTES // shard.count)
    for pairs in filter(len, partitions(shard.study, own, "chain", count)):
        is_paired = np.zeros(documents, np.bool_)
        is_paired[pairs[_ROLES].to_numpy()] = True
        ids, places = np.flatnonzero(is_paired), np.cumsum(is_paired, dtype=np.int32) - 1
        ends = {role: places[pairs[role].to_numpy()] for role in _ROLES}
        pairs = pairs.select("kinship", "resemblance", **ends)
        found = _kinship_groups(ids, close[ids], pairs, files, settings)
        yield pl.DataFrame({"id": ids, "group": ids[found]})


def _kinship_groups(
    ids: Integers,
    close: Integers,
    pairs: pl.DataFrame,
    files: NgramFiles,
    settings: SimilaritySettings,
) -> Integers:
    """Return for each document the first in its group. Pairs and result are places among `ids`.

    Each `close` group of near-duplicates is judged by its largest document, and so votes once.
    A crowd of different texts that are only loosely alike is a genre, such as privacy policies,
    and is grouped anew under a stricter threshold.
    """
    sizes = files.sizes[ids, TRIPLES]
    by_size = np.lexsort((-sizes, close)).astype(np.int32)
    largest = by_size[np.searchsorted(close[by_size], close)]
    pairs = pairs.sort("resemblance", "child", "parent", descending=[True, False, False])
    ends = (pl.Series(role, largest[pairs[role].to_numpy()]) for role in _ROLES)
    is_shorter = pl.Series(sizes[pairs["child"].to_numpy()] <= sizes[pairs["parent"].to_numpy()])
    kinship, resemblance = (
        # Whole numbers have the same sum in any order.
        (pl.col(name) * 10**6).cast(pl.Int32)
        for name in ("kinship", "resemblance")
    )
    parts = {
        "of_child": pl.when(is_shorter).then(kinship).otherwise(resemblance),
        "of_parent": pl.when(is_shorter).then(resemblance).otherwise(kinship),
    }
    links = pairs.select(*ends, "kinship", **parts).filter(pl.col("child") != pl.col("parent"))
    del pairs
    loose = _agglomerate(ids, links, files, settings.min_kinship)
    texts = np.bincount(loose[np.unique(largest)], minlength=len(close))
    in_crowd = texts[loose] > settings.largest_loose_group
    links = links.filter(in_crowd[links["child"].to_numpy()] & in_crowd[links["parent"].to_numpy()])
    threshold = max(settings.min_kinship, CROWD_KINSHIP)
    strict = _agglomerate(ids, links, files, threshold)
    return _lowest_ids(np.where(in_crowd, strict, loose)[largest])


def _agglomerate(ids: Integers, links: pl.DataFrame, files: NgramFiles, least: float) -> Integers:
    """Take the links in turn, and let each join its two groups if those are related."""
    groups, links = Groups(ids, files, least), links.filter(pl.col("kinship") >= least)
    firsts = Factorization(pair_keys(links["child"], links["parent"])).firsts
    links = links.drop("kinship")[firsts]
    roots = groups.join(np.array(links[_ROLES], np.int64, order="C"))
    # A long stock clause can pair two texts off before either has met its own family.
    count = len(links) // _LINKS_AT_ONCE + 1
    ties = (_stronger_ties(roots, links, pl.col("text") % count == n) for n in range(count))
    moves = np.array(pl.concat(ties), np.int64, order="C")
    texts, others = moves[groups.admit(moves)].T
    roots[texts] = others
    return roots


def _stronger_ties(roots: Integers, links: pl.DataFrame, among: pl.Expr) -> pl.DataFrame:
    """Return each `text` that has more in common with another `group` than with its own.

    What counts is the part of the text that each member has, summed over the members.
    """
    ties = pl.concat(
        links.select(text=one, other=other, strength=f"of_{one}").filter(among)
        for one, other in (_ROLES, _ROLES[::-1])
    )
    group, own = (pl.Series(roots[ties[end].to_numpy()]) for end in ("other", "text"))
    return (
        ties.group_by("text", group=group, is_own=group == own)
        .agg(pl.col("strength").cast(pl.Int64).sum())
        .sort("strength", "is_own", "group")
        .unique("text", keep="last")
        .filter(is_own=False)
        .select("text", "group")
    )


def _lowest_ids(labels: NDArray[np.integer]) -> Integers:
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[places]
