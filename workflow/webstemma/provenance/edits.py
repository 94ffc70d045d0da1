"""The word-by-word alignment of a passage's two sides."""

from collections import defaultdict
from itertools import count, groupby
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein

from webstemma.core.text.words import fold, word_spans

_MOST_CELLS = 10**9
"""The best alignment takes a bit for each word of one side times each word of the other."""


class Run(NamedTuple):
    """Words that are the `same` on both sides, or else what stands on each. One may be empty."""

    same: bool
    parent: str
    child: str


def word_alignment(parent: str, child: str) -> list[Run]:
    """Runs that keep as many words as can be kept in order, whatever their case and punctuation.

    Each word goes with what follows it, so that the runs of one side add up to its text.
    """
    numbers = defaultdict[str, int](count().__next__)

    def split(text: str) -> tuple[list[int], list[int]]:
        spans = list(word_spans(text))
        words = [numbers[fold(text[start:end])] for start, end in spans]
        return words, [0, *(start for start, _ in spans[1:]), len(text)]

    (old, old_cuts), (new, new_cuts) = split(parent), split(child)
    if not old or not new:
        return [Run(False, parent, child)] if parent or child else []
    # Fewest edits is nearly the same alignment, and needs little memory.
    method = LCSseq if len(old) * len(new) <= _MOST_CELLS else Levenshtein
    runs = []
    for same, group in groupby(method.opcodes(old, new), lambda step: step.tag == "equal"):
        steps = list(group)
        before = parent[old_cuts[steps[0].src_start] : old_cuts[steps[-1].src_end]]
        after = child[new_cuts[steps[0].dest_start] : new_cuts[steps[-1].dest_end]]
        runs.append(Run(same, before, after))
    return runs
