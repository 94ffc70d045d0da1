"""Compare two sequences of words, or of longer pieces of text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, groupby

from rapidfuzz.distance import LCSseq, Levenshtein

Stretch = tuple[bool, slice, slice]

_MOST_CELLS = 10**9
"""The longest common subsequence takes a bit of memory for each pair of an old and a new item."""


def diff(old: Sequence[str], new: Sequence[str]) -> Iterator[Stretch]:
    """Cut both sequences into stretches that are, by turns, the same and different.

    Yield whether a stretch is the same, and its place in each. As many items as possible are kept.
    """
    numbers = defaultdict[str, int](count().__next__)
    return diff_numbers(*([numbers[item] for item in side] for side in (old, new)))


def diff_numbers(old: Sequence[int], new: Sequence[int]) -> Iterator[Stretch]:
    """As `diff`, for items that have numbers or hashes already."""
    # The fewest edits give nearly the same alignment, and need little memory.
    method = LCSseq if len(old) * len(new) <= _MOST_CELLS else Levenshtein
    steps, old_start, new_start = method.opcodes(old, new).as_list(), 0, 0
    for same, group in groupby(steps, lambda step: step[0] == "equal"):
        *_, (_, _, old_end, _, new_end) = group
        yield same, slice(old_start, old_end), slice(new_start, new_end)
        old_start, new_start = old_end, new_end
