"""Find the runs of equal words in two texts.

Kernels compile these functions for arrays of word hashes. `trace` runs them as plain Python on
lists of words, because it has no time to load Numba, so this module must not import it.
"""

from typing import Any

BLANK = 0
"""The hash that stands in for a word which must match nothing, not even another blank."""


def equal_run(child: Any, parent: Any, c: int, p: int, step: int, most: int) -> int:
    """Count the equal words from `child[c]` and `parent[p]` on; backwards if `step` is -1."""
    run = 0
    while run < most and child[c + run * step] == parent[p + run * step] != BLANK:
        run += 1
    return run


def greedy_runs(child: Any, parent: Any, places: Any, min_words: int) -> list[tuple[int, int, int]]:
    """Return each shared run's start in the child, its start in the parent and its length.

    `places[c]` is where the parent first has the `min_words` words that start at `child[c]`, or -1.
    Runs are taken from the left and made as long as possible, so they never overlap in the child.
    """
    runs, c = [], 0
    while c < len(places):
        p, length = places[c], 0
        if p >= 0:
            length = equal_run(child, parent, c, p, 1, min(len(child) - c, len(parent) - p))
        if length >= min_words:
            runs.append((c, p, length))
        c += max(length, 1)
    return runs
