"""Join groups of texts pair by pair, where a sample of their members shows them to be related."""

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.hash_table import empty_table, slot_of
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.document_similarity.ngram_files import NgramFiles, compare
from webstemma.provenance.document_similarity.ngrams import Ids

_MOST_VOTE = 1.5
"""A pair's kinship counts up to this multiple of the threshold. So two thirds of the pairs must be
related, and a digest that holds two unrelated texts whole cannot join them."""

_SAMPLED_MEMBERS, _SAMPLED_PAIRS, _CLEAR_LEAD = 16, 64, 3

_SCRAMBLE = 0x9E3779B1


class Groups:
    """A union-find structure in which each group keeps a uniform sample of its members.

    A sample holds ids. Elsewhere, a text is its place among `ids`, and a group is its first text.
    """

    def __init__(self, ids: Integers, files: NgramFiles, least_kinship: float) -> None:
        self._ids, self._files, self._least = ids.astype(np.uint32), files, float(least_kinship)
        self._samples = np.empty((len(ids), _SAMPLED_MEMBERS), np.uint32)
        self._samples[:, 0], self._sizes = ids, np.ones(len(ids), np.int64)

    def join(self, links: Integers) -> Integers:
        """Try to join the groups of each row's two texts in turn. Return each text's group."""
        return _join(self._files, self._least, self._samples, self._sizes, links)

    def admit(self, moves: Integers) -> NDArray[np.bool_]:
        """Tell for each row of a text and a group whether the two are related."""
        return _admit(self._files, self._least, self._samples, self._sizes, self._ids, moves)


@inlined
def root_of(above: Integers, member: int) -> int:
    while above[member] != member:
        above[member] = above[above[member]]
        member = above[member]
    return member


@kernel
def _are_related(files: NgramFiles, least: float, ours: Ids, theirs: Ids) -> bool:
    """Whether the mean vote across two groups is 1 or more. It stops once that is clear."""
    fewer, more = (ours, theirs) if len(ours) <= len(theirs) else (theirs, ours)
    lead = 0.0
    for step in range(min(len(fewer) * len(more), _SAMPLED_PAIRS)):
        turn, place = divmod(step, len(more))
        one, other = int(np.int64(more[place])), int(np.int64(fewer[(place + turn) % len(fewer)]))
        lead += min(compare(files, one, other).kinship / least, _MOST_VOTE) - 1
        if abs(lead) >= _CLEAR_LEAD:
            break
    return lead >= 0


@inlined
def _lot(member: np.uint32) -> int:
    return int(np.int64(member)) * _SCRAMBLE & 0xFFFFFFFF


@inlined
def _add_to_sample(sample: Ids, size: int, member: np.uint32) -> int:
    """Keep the members with the lowest lots, in their order. Return the sample's new size."""
    for at in range(size):
        if _lot(member) < _lot(sample[at]):
            sample[at], member = member, sample[at]
    if size == len(sample):
        return size
    sample[size] = member
    return size + 1


@kernel
def _join(
    files: NgramFiles, least: float, samples: Ids, sizes: Integers, links: Integers
) -> Integers:
    above = np.arange(len(sizes))
    # A group gets a new state whenever it grows, and two states that were refused stay so.
    states, next_state = np.arange(len(sizes)), len(sizes)
    refused, slots, refusals = np.empty(len(links), np.uint64), empty_table(len(links)), 0
    for row in range(len(links)):
        one, other = root_of(above, links[row, 0]), root_of(above, links[row, 1])
        if one == other:
            continue
        key = np.uint64(min(states[one], states[other]) << 32 | max(states[one], states[other]))
        slot = slot_of(slots, refused, key)
        if slots[slot]:
            continue
        if _are_related(files, least, samples[one, : sizes[one]], samples[other, : sizes[other]]):
            root, joined = min(one, other), max(one, other)
            above[joined], states[root], next_state = root, next_state, next_state + 1
            for at in range(sizes[joined]):
                sizes[root] = _add_to_sample(samples[root], sizes[root], samples[joined, at])
        else:
            refused[refusals] = key
            slots[slot] = refusals = refusals + 1
    for text in range(len(above)):
        above[text] = above[above[text]]
    return above


@kernel
def _admit(
    files: NgramFiles, least: float, samples: Ids, sizes: Integers, ids: Ids, moves: Integers
) -> NDArray[np.bool_]:
    found = np.empty(len(moves), np.bool_)
    for row in range(len(moves)):
        text, group = moves[row, 0], moves[row, 1]
        found[row] = _are_related(
            files, least, samples[group, : sizes[group]], ids[text : text + 1]
        )
    return found
