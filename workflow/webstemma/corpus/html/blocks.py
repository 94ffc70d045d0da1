"""Pages cut into blocks of text, and sums between blocks and the elements that hold them."""

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.corpus.html.elements import BREAKS, KIND
from webstemma.corpus.html.flatten import Flat
from webstemma.corpus.html.roles import named_roles

Mask = NDArray[np.bool_]


class Blocks:
    """A block runs from one edge of a box, paragraph or cell to the next, with the space after it.

    `page`, `edges` and `size` describe the blocks. The other columns describe the elements that
    have text, and that part words or have a role. `owner` is an element's page.
    """

    def __init__(self, flat: Flat) -> None:
        own, (roles, classes) = flat.elements, named_roles(flat)
        tells = (own.traits & BREAKS | roles) > 0
        rows = np.flatnonzero(tells & (own.end > own.start))
        self.flat, self.rows = flat, rows
        self.start, self.end, self.owner = own.start[rows], own.end[rows], own.page[rows]
        self.tag, self.names, self.classes = own.traits[rows], roles[rows], classes[rows]
        self.kind, self.is_box = self.tag & KIND, self.tag & BREAKS > 0
        parent = own.parent[rows]
        self.parent = np.where(parent < 0, self.owner, parent + len(flat.text_bounds))
        """A number that is equal for siblings. For those at the top, it is that of their page."""
        self.edges, self.first, self.stop = _cut(
            self.start, self.end, self.is_box, flat.text_bounds
        )
        self.size = np.diff(self.edges)
        self.page_bounds = np.searchsorted(self.edges, flat.text_bounds)
        self.page = np.arange(len(self.page_bounds) - 1).repeat(np.diff(self.page_bounds))

    def sums(self, values: Integers | Mask) -> Integers:
        """For each element, the sum of the values of its blocks."""
        return _sums(values.astype(np.int64, copy=False), self.first, self.stop)

    def page_sums(self, values: Integers | Mask) -> Integers:
        bounds = self.page_bounds
        return _sums(values.astype(np.int64, copy=False), bounds[:-1], bounds[1:])

    def around(self, which: Mask) -> Integers:
        """For each block, how many of these elements hold it."""
        return _around(which, self.first, self.stop, len(self.size))

    def inside(self, which: Mask) -> Mask:
        return self.around(which) > 0

    def covered(self, starts: Integers, ends: Integers) -> Integers:
        """For each block, how many of its bytes these stretches hold. They are in order."""
        return _covered(starts, ends, self.edges)

    def starting(self, offsets: Integers) -> Integers:
        """For each block, how many of these offsets in the text are in it. They are in order."""
        return _starting(offsets, self.edges)

    def last(self, which: Mask, pages: Integers) -> Integers:
        """For each page, the last of these blocks or elements, or -1."""
        rows, found = np.flatnonzero(which), np.full(len(self.page_bounds) - 1, -1)
        np.maximum.at(found, pages[rows], rows)
        return found

    def spans(self, chosen: Mask) -> Integers:
        """Rows of start and end in the text, one for each run of chosen blocks on a page."""
        joined = chosen[1:] & chosen[:-1] & (self.page[1:] == self.page[:-1])
        firsts, lasts = chosen.copy(), chosen.copy()
        firsts[1:] &= ~joined
        lasts[:-1] &= ~joined
        return np.column_stack((self.edges[:-1][firsts], self.edges[1:][lasts] - 1))


@inlined
def _edges(starts: Integers, ends: Integers, is_box: Mask, bounds: Integers) -> Integers:
    is_edge = np.zeros(bounds[-1] // 8 + 1, np.uint64)
    marks = is_edge.view(np.bool_)
    for at in bounds:
        marks[at] = True
    for box in range(len(is_box)):
        if is_box[box]:
            marks[starts[box]] = marks[ends[box] + 1] = True
    edges, count = np.empty(len(bounds) + 2 * len(starts) + 1, np.int64), 0
    for eight in range(len(is_edge)):
        if not is_edge[eight]:  # Eight bytes are tested at once, as most have no edge.
            continue
        for at in range(8 * eight, 8 * eight + 8):
            edges[count] = at
            count += int(marks[at])
    return edges[:count]


@kernel
def _cut(
    starts: Integers, ends: Integers, is_box: Mask, bounds: Integers
) -> tuple[Integers, Integers, Integers]:
    """The edges of the blocks, and the range of blocks that each element holds whole."""
    edges = _edges(starts, ends, is_box, bounds)
    first, stop, block = np.empty_like(starts), np.empty_like(starts), 0
    for row in range(len(starts)):
        while edges[block] < starts[row]:
            block += 1
        first[row] = after = block
        while after + 1 < len(edges) and edges[after + 1] <= ends[row] + 1:
            after += 1
        stop[row] = after
    return edges, first, stop


@kernel
def _sums(values: Integers, first: Integers, stop: Integers) -> Integers:
    before, sums = np.zeros(len(values) + 1, np.int64), np.empty_like(first)
    for block in range(len(values)):
        before[block + 1] = before[block] + values[block]
    for row in range(len(first)):
        sums[row] = before[np.uintp(stop[row])] - before[np.uintp(first[row])]
    return sums


@kernel
def _around(which: Mask, first: Integers, stop: Integers, blocks: int) -> Integers:
    counts = np.zeros(blocks + 1, np.int64)
    for row in range(len(which)):
        if which[row]:
            counts[first[row]] += 1
            counts[stop[row]] -= 1
    for block in range(blocks):
        counts[block + 1] += counts[block]
    return counts[:blocks]


@kernel
def _covered(starts: Integers, ends: Integers, edges: Integers) -> Integers:
    sizes, reach, block = np.zeros(len(edges) - 1, np.int64), 0, 0
    for row in range(len(starts)):
        at, reach = max(starts[row], reach), max(ends[row], reach)
        while at < reach:
            while edges[block + 1] <= at:
                block += 1
            sizes[block] += min(edges[block + 1], reach) - at
            at = edges[block + 1]
    return sizes


@kernel
def _starting(offsets: Integers, edges: Integers) -> Integers:
    counts, block = np.zeros(len(edges), np.int64), 0
    for offset in offsets:
        while block + 1 < len(edges) and edges[block + 1] <= offset:
            block += 1
        counts[block] += 1
    return counts[:-1]
