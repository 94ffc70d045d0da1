"""Split pages into blocks by their outline, many pages at a time."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers, stretches, utf8
from webstemma.core.arrays.factorize import Factorization, pair_keys
from webstemma.core.hashing import stable_hash
from webstemma.core.text.spans import on_one_line
from webstemma.corpus.html.elements import HEADING, PARAGRAPH
from webstemma.temporal.schemas import MOST_BLOCKS

DEEPEST = 12
"""The most levels in a Dewey id. Anything deeper is numbered consecutively on the last level."""
GRID_CELLS, GRID_BYTES = 16, 80
"""At least this many pieces, all shorter than this, are a menu or data table and stay one block."""

PAYLOAD_COLUMNS = [
    *("title", "base", "text", "outline_kinds", "outline_depths", "outline_starts", "outline_ends"),
    *("hrefs", "link_starts", "link_ends", "media", "media_starts"),
]

_IN_BODY = 2
_NEVER = 1 << 17


class Segments:
    """The blocks of pages with a text, an outline and link spans. Every page has at least one."""

    def __init__(self, pages: pl.DataFrame) -> None:
        self._pages = pages
        self._data, bounds = utf8(pages.select(on_one_line(pl.col("text"))).to_series())
        # A gap of one byte follows each page, so that even an empty page has an offset of its own.
        self._origins = bounds + np.arange(len(bounds))
        cuts, depths, headed = self._cuts()
        sizes = np.diff(cuts, append=self._origins[-1])
        kept, self._dewey = _dewey_ids(depths, np.where(headed, GRID_BYTES, sizes))
        self._starts = cuts[kept]
        self._ends = np.append(self._starts[1:], self._origins[-1]) - 1
        self._page = np.searchsorted(self._origins, self._starts, side="right") - 1
        self._first = np.searchsorted(self._starts, self._origins)

    def _flat(self, column: str) -> Integers:
        values = self._pages[column].explode(empty_as_null=False, keep_nulls=False)
        return values.to_numpy().astype(np.int64)

    def _offsets(self, column: str) -> tuple[Integers, Integers]:
        """For a column of offsets, return each item's page and its offset in all pages joined."""
        counts = self._pages[column].list.len().fill_null(0).to_numpy()
        page = np.repeat(np.arange(len(counts)), counts)
        return page, self._flat(column) + self._origins[page]

    def _cuts(self) -> tuple[Integers, Integers, NDArray[np.bool_]]:
        """Return each piece's start, the tree depth of that cut, and whether it is at a heading."""
        kind, depth = self._flat("outline_kinds"), self._flat("outline_depths") + 1
        (page, starts), (_, ends) = self._offsets("outline_starts"), self._offsets("outline_ends")
        heading, in_body = kind == HEADING, depth == _IN_BODY + 1
        under_heading = np.maximum.accumulate(np.where(heading & in_body, page, -1)) == page
        box = (kind < HEADING) | ((kind == PARAGRAPH) & in_body & ~under_heading)
        edges = [(starts, box | heading), (ends + 1, box)]
        coded = [at[which] * _NEVER + depth[which] for at, which in edges]
        cuts, depths = np.divmod(np.sort(np.concatenate([*coded, self._origins * _NEVER])), _NEVER)
        wanted = (np.diff(cuts, prepend=-1) > 0) & (cuts < self._origins[-1])
        cuts, depths = cuts[wanted], depths[wanted]
        number = np.arange(len(cuts))
        wanted = number - np.maximum.accumulate(np.where(depths == 0, number, 0)) < MOST_BLOCKS
        return cuts[wanted], depths[wanted], Factorization(starts[heading]).find(cuts[wanted]) >= 0

    def _block_at(self, offsets: Integers) -> Integers:
        return np.searchsorted(self._starts, offsets, side="right") - 1

    def _between(self, page: Integers, starts: Integers, ends: Integers) -> pl.Series:
        # A link inside another would send the edges backwards; it gets an empty label.
        edges = np.maximum.accumulate(np.column_stack((starts - page, ends - page)).ravel())
        return pl.Series(stretches(self._data, edges), dtype=pl.String)

    def _importance(self) -> NDArray[np.float64]:
        """Return each block's share of its page's weight.

        Long, unlinked, early blocks weigh most.
        """
        (_, starts), (_, ends) = self._offsets("link_starts"), self._offsets("link_ends")
        size = self._ends - self._starts + 1
        linked = np.bincount(self._block_at(starts), ends - starts, len(size))
        down = (self._starts - self._origins[self._page]) / np.diff(self._origins)[self._page]
        weight = size * (1 - 0.8 * np.minimum(linked / size, 1)) * (1 - 0.5 * down)
        shares = weight / np.bincount(self._page, weight)[self._page]
        # Digits beyond the seventh mean nothing, and would be a third of the model's size.
        return np.asarray(shares.astype(np.float32), np.float64)

    def blocks(self) -> pl.DataFrame:
        """Return each block's page `row`, `position`, `dewey`, `importance`, `text` and hashes."""
        text = pl.col("text")
        return pl.DataFrame(
            {
                "row": self._page,
                "position": (np.arange(len(self._page)) - self._first[self._page]).astype("u4"),
                "dewey": self._dewey,
                "importance": self._importance(),
                "text": self._between(self._page, self._starts, self._ends),
            }
        ).with_columns(content=stable_hash(text), opening=stable_hash(text.str.head(32)))

    def positions(self, column: str) -> Integers:
        """For each item in a column of offsets, return the position of its block in its page."""
        page, offsets = self._offsets(column)
        return self._block_at(offsets) - self._first[page]

    def labels(self) -> pl.Series:
        (page, starts), (_, ends) = self._offsets("link_starts"), self._offsets("link_ends")
        return self._between(page, starts, ends).str.strip_chars(" ").alias("label")


def _dewey_ids(depths: Integers, sizes: Integers) -> tuple[NDArray[np.bool_], pl.Series]:
    """Return which pieces start a block, and the Dewey ids of those blocks.

    Each round splits every group of pieces at its shallowest cuts, so a mere wrapper adds no level.
    """
    opens, rows = depths == 0, np.arange(len(depths))
    levels, paths = np.zeros((DEEPEST, len(depths)), np.int32), np.zeros(len(depths), np.uint64)
    for level in range(DEEPEST):
        own = opens[rows]
        lengths = np.diff(first := np.flatnonzero(own), append=len(own))
        inner = np.where(own, _NEVER, depths[rows] if level < DEEPEST - 1 else 1)
        shallowest = np.minimum.reduceat(inner, first)
        is_grid = (lengths >= GRID_CELLS) & (np.maximum.reduceat(sizes[rows], first) < GRID_BYTES)
        parted = ((shallowest < _NEVER) & ~is_grid | (level == 0)).repeat(lengths)
        own |= inner == shallowest.repeat(lengths)
        count = np.cumsum(own)
        numbers, rows = (count - count[first].repeat(lengths) + 1)[parted], rows[parted]
        opens[rows], levels[level, rows] = own[parted], numbers
        paths[rows] = pair_keys(paths[rows], numbers)
        if not len(rows):
            break
    distinct = Factorization(paths[kept := np.flatnonzero(opens)])
    parts = pl.DataFrame(levels[:, kept[distinct.firsts]], orient="col")
    ids = pl.concat_str(pl.when(pl.all() > 0).then(pl.all()), separator=".", ignore_nulls=True)
    return opens, parts.select(ids).to_series().gather(distinct.numbers)
