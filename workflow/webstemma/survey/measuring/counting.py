"""Count the words and sentences of groups of pages. Only distinct words are made into strings."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, Numbers, pair_keys
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.core.text.tokens import split_words

_CONTENT, _PAGES, _LEAST, _PAGE, _ON_PAGE = range(5)
_SPACE, _PERIOD, _BANG, _QUESTION = b" .!?"
_NEVER = 2**31 - 1
FRINGE_WORDS = 32


class Counts(NamedTuple):
    words: pl.DataFrame
    """A row for each `group` and `word` hash, with its `form` and its `count`. `content` is its
    count outside menus, `pages` is how many pages have it there, and `least` is its lowest count on
    those."""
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
    found = np.zeros((len(distinct), 5), np.int32)
    found[:, [_LEAST, _PAGE, _ON_PAGE]] = _NEVER
    sentences, outer_words = _count(
        *(
            found,
            distinct.numbers,
            words.hashes,
            words.edges,
            words.bounds,
            words.data,
            words.text_starts,
        ),
        menus.explode(empty_as_null=False).to_numpy().astype(np.int64),
        bounds_of(menus.list.len().to_numpy()),
    )
    first = distinct.firsts.astype(np.int64)
    counted = {
        "group": groups[first],
        "word": words.hashes[first],
        "form": words.strings(first),
        "count": distinct.counts,
        "content": found[:, _CONTENT],
        "pages": found[:, _PAGES],
        "least": np.minimum(found[:, _LEAST], found[:, _ON_PAGE]),
    }
    fringes = {
        "group": np.repeat(pages["group"].to_numpy(), 2),
        "is_end": np.tile([False, True], len(pages)),
        "words": outer_words,
    }
    return Counts(pl.DataFrame(counted), pl.Series(sentences), pl.DataFrame(fringes))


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
    found: NDArray[np.int32],
    rows: Numbers,
    hashes: NDArray[np.uint64],
    edges: Integers,
    bounds: Integers,
    data: Bytes,
    text_starts: Integers,
    menus: Integers,
    menu_bounds: Integers,
) -> tuple[Integers, NDArray[np.uint64]]:
    """Add each token outside the menus to its row of `found`, which `rows` gives.

    Return each page's number of sentences, and its first and last words.
    """
    pages = len(bounds) - 1
    sentences = np.empty(pages, np.int64)
    fringes = np.zeros((2 * pages, FRINGE_WORDS), np.uint64)
    content = np.empty(len(hashes), np.uint64)
    for page in range(pages):
        origin, last, menu, stops = text_starts[page], bounds[page + 1] - 1, menu_bounds[page], 0
        length = 0
        for token in range(bounds[page], last + 1):
            while menu < menu_bounds[page + 1] and origin + menus[menu] <= edges[2 * token]:
                menu += 1
            if menu & 1:  # After an odd number of menu edges, the token is inside a menu.
                continue
            row = np.uintp(rows[np.uintp(token)])
            if found[row, _PAGE] != page:
                found[row, _LEAST] = min(found[row, _LEAST], found[row, _ON_PAGE])
                found[row, _PAGE], found[row, _ON_PAGE] = page, 0
                found[row, _PAGES] += 1
            found[row, _ON_PAGE] += 1
            found[row, _CONTENT] += 1
            content[np.uintp(length)] = hashes[np.uintp(token)]
            length += 1
            gap = edges[2 * token + 1]
            gap_end = text_starts[page + 1] if token == last else edges[2 * token + 2]
            if gap_end - gap > 1 or token == last:
                stops += _ends_sentence(data, gap, gap_end, token == last)
        sentences[page] = stops
        for place in range(min(FRINGE_WORDS, length // 2)):
            fringes[2 * page, place] = content[place]
            fringes[2 * page + 1, place] = content[length - 1 - place]
    return sentences, fringes
