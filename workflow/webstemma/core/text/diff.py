"""Compare two sequences of words, or of longer pieces of text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, groupby

from rapidfuzz.distance import LCSseq, Levenshtein

_MOST_CELLS = 10**9
"""The longest common subsequence takes a bit of memory for each pair of an old and a new item."""


def diff(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Cut both sequences into stretches that are, by turns, the same and different.

    Yield whether a stretch is the same, and its place in each. As many items as possible are kept.
    """
    numbers = defaultdict[str, int](count().__next__)
    # The fewest edits give nearly the same alignment, and need little memory.
    method = LCSseq if len(old) * len(new) <= _MOST_CELLS else Levenshtein
    opcodes = method.opcodes(*([numbers[item] for item in side] for side in (old, new)))
    for same, group in groupby(opcodes, lambda step: step.tag == "equal"):
        steps = list(group)
        first, last = steps[0], steps[-1]
        yield same, slice(first.src_start, last.src_end), slice(first.dest_start, last.dest_end)
