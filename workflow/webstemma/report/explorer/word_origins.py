"""Give each word of a page's version its origin, and cut the text where that changes.

The layers are those that the table `provenance` counts. But where that table says `kept`, a word
here has the origin that it had in the earlier version.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.text.lengths import WHOLE_WORD
from webstemma.report.explorer.histories import Capture, Entry, Run
from webstemma.report.explorer.page_text import PageText

_ORIGINAL, _TEMPLATE, _MENU, _NOWHERE = -1, -2, -3, -1
_NAMES = {_ORIGINAL: "original", _TEMPLATE: "template", _MENU: "menu"}

Piece = tuple[str | int, str, float, str]
"""An origin or a passage's number; `kept`, `added` or `removed`; a count of words; and a text."""

Restored = tuple[int, int, Capture, int, int]
"""A match with an earlier capture of the page itself: its place here, and its place there."""


class Layers(NamedTuple):
    templates: list[tuple[int, int]]
    kept: list[Run]
    """These two count words, and the next two count characters."""
    restored: list[Restored]
    passages: list[tuple[int, int, int]]
    """Each passage's start, end and number."""


class Version(NamedTuple):
    text: PageText
    origins: Integers
    """Each word's passage, or else one of the negative keys of `_NAMES`."""
    earlier_words: Integers
    """Which word of the earlier version each word was."""


def _in_menu(text: PageText) -> NDArray[np.bool_]:
    marks = np.zeros(len(text.starts), np.bool_)
    for first, last in text.menus:
        marks[first:last] = True
    return marks


def _words_between(text: PageText, start: int, end: int) -> Integers:
    return np.arange(*np.searchsorted(text.starts, (start, end)))


def version_of(
    text: PageText, entry: Entry, layers: Layers, versions: Mapping[Capture, Version]
) -> Version:
    """`versions` has the page's earlier captures."""
    origins, in_menu = np.full(len(text.starts), _ORIGINAL), _in_menu(text)
    earlier_words = np.full(len(origins), _NOWHERE)

    def inherit(words: Integers, inherited: Integers) -> None:
        origins[words] = np.where(inherited == _MENU, origins[words], inherited)

    for first, last in layers.templates:
        origins[first:last] = _TEMPLATE
    for start, end, capture, old_start, old_end in layers.restored:
        if old := versions.get(capture):
            own = _words_between(text, start, end)
            theirs = _words_between(old.text, old_start, old_end)
            inherit(own, old.origins[theirs[np.arange(len(own)) * len(theirs) // len(own)]])
    if entry.earlier and (old := versions.get(entry.earlier)):
        for first, last, shift in layers.kept:
            earlier_words[first:last] = np.arange(first, last) + shift
        old_content = np.flatnonzero(old.origins != _MENU)
        if entry.unchanged and len(old_content) == np.sum(~in_menu):
            earlier_words[~in_menu] = old_content
        kept = np.flatnonzero(earlier_words != _NOWHERE)
        inherit(kept, old.origins[earlier_words[kept]])
    for start, end, number in layers.passages:
        origins[_words_between(text, start, end)] = number
    origins[in_menu] = _MENU
    return Version(text, origins, earlier_words)


def _cuts(text: PageText) -> list[int]:
    """Each word goes with what follows it, so that the words add up to the text."""
    return [0, *text.starts[1:].tolist(), len(text.shown)]


def _counted(text: PageText, first: int, last: int) -> float:
    return int(text.weights[first:last].sum()) / WHOLE_WORD


def _removals(version: Version, old: Version) -> Iterator[tuple[int, Piece]]:
    """Yield each stretch of content that is gone, with the word before which it stood."""
    later_words, cuts = np.full(len(old.origins), _NOWHERE), _cuts(old.text)
    kept = np.flatnonzero(version.earlier_words != _NOWHERE)
    later_words[version.earlier_words[kept]] = kept
    is_there = later_words != _NOWHERE
    last_there = np.maximum.accumulate(np.where(is_there, np.arange(len(is_there)), _NOWHERE))
    is_gone = ~is_there & (old.origins != _MENU)
    edges = np.flatnonzero(np.diff(is_gone, prepend=False, append=False))
    for first, last in edges.reshape(-1, 2).tolist():
        at = 0 if last_there[first] == _NOWHERE else int(later_words[last_there[first]]) + 1
        text = old.text.shown[cuts[first] : cuts[last]]
        yield at, ("removed", "removed", _counted(old.text, first, last), text)


def pieces_of(version: Version, old: Version | None) -> list[Piece]:
    """Cut a version into pieces, among which stand those that it removed from the `old` one."""
    origins, cuts = version.origins, _cuts(version.text)
    removals = list(_removals(version, old)) if old else []
    is_added = (version.earlier_words == _NOWHERE) & (origins != _MENU) & bool(old)
    changes = np.flatnonzero(np.diff(2 * origins + is_added)) + 1
    edges = sorted({0, len(origins), *changes.tolist(), *(at for at, _ in removals)})
    placed = list(removals)
    for first, last in pairwise(edges):
        origin, change = int(origins[first]), "added" if is_added[first] else "kept"
        text = version.text.shown[cuts[first] : cuts[last]]
        placed.append(
            (first, (_NAMES.get(origin, origin), change, _counted(version.text, first, last), text))
        )
    return [piece for _, piece in sorted(placed, key=lambda pair: pair[0])]
