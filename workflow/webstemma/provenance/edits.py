"""The word-by-word alignment of a passage's two sides."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from webstemma.core.text.diff import Stretch, diff
from webstemma.core.text.words import fold, word_spans


class Run(NamedTuple):
    """Words that are the `same` on both sides, or else what stands on each. One may be empty."""

    same: bool
    parent: str
    child: str


def passage_runs(parent: str, child: str, kind: str | None) -> list[Run]:
    """Align a passage by its words or, if it is a translation, by its sentences."""
    if kind != "translation":
        return word_alignment(parent, child)
    from webstemma.provenance.translations.side_by_side import side_by_side

    return [Run(True, *row) for row in side_by_side(parent, child)]


def word_alignment(parent: str, child: str) -> list[Run]:
    """Runs that keep as many words as can be kept in order, whatever their case and punctuation.

    Each word goes with what follows it, so that the runs of one side add up to its text.
    """

    def split(text: str) -> tuple[list[str], list[int]]:
        spans = list(word_spans(text))
        words = [fold(text[start:end]) for start, end in spans]
        return words, [0, *(start for start, _ in spans[1:]), len(text)]

    (old, old_cuts), (new, new_cuts) = split(parent), split(child)
    if not old or not new:
        return [Run(False, parent, child)] if parent or child else []
    return runs_of(diff(old, new), parent, old_cuts, child, new_cuts)


def runs_of(
    stretches: Iterable[Stretch],
    parent: str,
    old_cuts: Sequence[int],
    child: str,
    new_cuts: Sequence[int],
) -> list[Run]:
    """Turn a diff of words into runs of text. Word i of a side lies between cuts i and i + 1."""
    return [
        Run(
            same,
            parent[old_cuts[a.start] : old_cuts[a.stop]],
            child[new_cuts[b.start] : new_cuts[b.stop]],
        )
        for same, a, b in stretches
    ]
