"""Find the text that a relation's two pages share, where no passage shows it.

That happens if the text was credited to a source other than the page's parent, or if the shared
runs are too short for a passage. `trace` has no time to load the aligner.
"""

from itertools import pairwise, repeat
from typing import Any

from webstemma.core.text.shared_runs import greedy_runs
from webstemma.core.text.words import word_spans, words_in

_RUN_WORDS = 5
"""The fewest words in a row that count, unless the pages share no run so long."""


def without_menus(text: str, navigation: list[int] | None) -> str:
    """Replace a text's menus with spaces, so that no other character moves."""
    data = text.encode()
    pieces = (data[a:b].decode() for a, b in pairwise([0, *(navigation or ()), len(data)]))
    return "".join(" " * len(piece) if n % 2 else piece for n, piece in enumerate(pieces))


def _runs(parent: list[str], child: list[str], size: int) -> list[tuple[int, int, int]]:
    """Return the shared runs of at least `size` words, as `greedy_runs` gives them."""
    theirs, ours = (
        list(zip(*(words[skipped:] for skipped in range(size)), strict=False))
        for words in (parent, child)
    )
    first_places = dict(zip(reversed(theirs), reversed(range(len(theirs))), strict=True))
    return greedy_runs(child, parent, [*map(first_places.get, ours, repeat(-1))], size)


def shared_runs(parent: str, child: str) -> list[dict[str, Any]]:
    """Return the runs of equal words, each with the columns that locate a passage."""
    words = words_in(parent), words_in(child)
    tries = (_runs(*words, size) for size in range(_RUN_WORDS, 0, -1))
    old, new = list(word_spans(parent)), list(word_spans(child))
    return [
        {
            "parent_start": old[place][0],
            "parent_end": old[place + length - 1][1],
            "child_start": new[at][0],
            "child_end": new[at + length - 1][1],
            "words": length,
            "similarity": 1.0,
        }
        for at, place, length in next(filter(None, tries), [])
    ]
