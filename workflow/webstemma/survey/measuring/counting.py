"""Count the words and sentences of groups of pages. Only distinct words are made into strings."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, Numbers, as_keys, pair_keys
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.core.text.tokens import split_words
from webstemma.survey.schemas import FRINGE_WORDS
from webstemma.survey.word_rows import WORD

_SPACE, _PERIOD, _BANG, _QUESTION = b" .!?"


class Counts(NamedTuple):
    words: pl.DataFrame
    """The `form`, `times`, `pages` and `count` of each `group` and `word`, as in `WORDS`."""
    sentences: pl.Series
    """The number of sentences in each page's content."""
    fringes: pl.DataFrame
    """Two rows for each page: the first `words` of its content and, with `is_end`, the last ones
    backwards. Each row has at most half of the page's words, and is padded with zeros."""


def count_words(pages: pl.DataFrame) -> Counts:
    """Count the words of pages that have `text` and `navigation`, and are sorted by `group`."""
    words = split_words(pages["text"], by_script=True)
    menus = pages["navigation"]
    groups = pages["group"].to_numpy().astype(np.int32).repeat(np.diff(words.bounds))
    distinct = Factorization(pair_keys(groups, words.hashes))
    once = np.zeros(len(distinct), np.int32)
    first = distinct.firsts.astype(np.int64)
    counted = pl.DataFrame({"group": groups[first], "form": words.strings(first)})
    counted = counted.with_columns(is_run=False).with_columns(WORD)
    repeated, sentences, outer_words = _count(
        *(once, distinct.numbers, as_keys(counted["word"]), words.edges, words.bounds),
        *(words.data, words.text_starts),
        menus.explode(empty_as_null=False).to_numpy().astype(np.int64),
        bounds_of(menus.list.len().to_numpy()),
    )
    alike = Factorization(pair_keys(*repeated.T))
    rows, times = repeated[alike.firsts].T
    counted = pl.concat(
        [
            counted.with_columns(times=pl.lit(1, pl.Int32), pages=once, count=distinct.counts),
            counted[rows].with_columns(times=times, pages=alike.counts, count=pl.lit(0, pl.Int32)),
        ]
    )
    fringes = {
        "group": np.repeat(pages["group"].to_numpy(), 2),
        "is_end": np.tile([False, True], len(pages)),
        "words": outer_words,
    }
    return Counts(counted, pl.Series(sentences), pl.DataFrame(fringes))


@inlined
def _ends_sentence(data: Bytes, at: int, end: int, is_last: bool) -> bool:
    """Tell whether the gap after a word has . ! or ? and then a space, which 3.14 does not."""
    stopped = False
    while at < end:
        byte = data[at]
        if stopped and byte <= _SPACE:
            return True
        stopped |= (byte == _PERIOD) | (byte == _BANG) | (byte == _QUESTION)
        at += 1
    return stopped and is_last


@kernel
def _count(
    once: Numbers,
    rows: Numbers,
    keys: NDArray[np.uint64],
    edges: Integers,
    bounds: Integers,
    data: Bytes,
    text_starts: Integers,
    menus: Integers,
    menu_bounds: Integers,
) -> tuple[Numbers, Integers, NDArray[np.uint64]]:
    """Count in `once` the pages that have a word once outside the menus.

    `rows` numbers the words, and `keys` has the key of each number.
    Return a word's number and its count for each page that has it more often, then each page's
    number of sentences, and its first and last words.
    """
    pages = len(bounds) - 1
    sentences = np.empty(pages, np.int64)
    fringes = np.zeros((2 * pages, FRINGE_WORDS), np.uint64)
    content, seen = np.empty(len(rows), np.uint32), np.empty(len(once) + 1, np.int32)
    on_page, repeated = np.zeros(len(once), np.int32), np.empty((len(rows) // 2, 2), np.int32)
    repeats = 0
    for page in range(pages):
        origin, last, menu, stops = text_starts[page], bounds[page + 1] - 1, menu_bounds[page], 0
        length = distinct = 0
        for token in range(bounds[page], last + 1):
            while menu < menu_bounds[page + 1] and origin + menus[menu] <= edges[2 * token]:
                menu += 1
            if menu & 1:  # After an odd number of menu edges, the token is inside a menu.
                continue
            row = np.uintp(rows[np.uintp(token)])
            seen[np.uintp(distinct)] = row
            distinct += on_page[row] == 0
            on_page[row] += 1
            content[np.uintp(length)] = row
            length += 1
            gap = edges[2 * token + 1]
            gap_end = text_starts[page + 1] if token == last else edges[2 * token + 2]
            if gap_end - gap > 1 or token == last:
                stops += _ends_sentence(data, gap, gap_end, token == last)
        sentences[page] = stops
        for place in range(distinct):
            row = np.uintp(seen[place])
            if on_page[row] == 1:
                once[row] += 1
            else:
                repeated[repeats, 0], repeated[repeats, 1] = row, on_page[row]
                repeats += 1
            on_page[row] = 0
        for place in range(min(FRINGE_WORDS, length // 2)):
            fringes[2 * page, place] = keys[content[place]]
            fringes[2 * page + 1, place] = keys[content[length - 1 - place]]
    return repeated[:repeats], sentences, fringes
