"""A table as a reader sees it, on the report's page or on paper."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Self, TypeVar

import polars as pl

from webstemma.core.output.exhibits import Exhibit, citation
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.wording import printable, shortened
from webstemma.core.storage.store import collected, row_count

Item = TypeVar("Item")

OURS, PAPER = "this study", "paper"
"""The values of the first column, `source`, in a table that has rows from a paper."""

_ESTIMATES, _INTERVAL = ("ratio", "percent"), ("low", "high")

_LONGEST_CELL, _LONGEST_HEADING = 500, 80
_UNWRAPPED, _MOST_KEYS = 24, 4
"""Longer text than `_UNWRAPPED` wraps. Up to `_MOST_KEYS` columns at the left identify a row."""


def has_sources(table: pl.DataFrame | pl.LazyFrame) -> bool:
    names = table.columns if isinstance(table, pl.DataFrame) else table.collect_schema().names()
    return names[:1] == ["source"]


def cell(value: object) -> str:
    """Format a value for a printed table."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) or (isinstance(value, float) and 1000 <= abs(value) < 1e15):
        return f"{value:,.0f}"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


@lru_cache(2**14)
def _line(text: str, longest: int) -> str:
    return printable(shortened(" ".join(text.split()), longest))


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    is_number: bool
    squeezed: bool = False
    """Whether even short phrases wrap, to keep the table's columns together."""

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.cells), default=0)

    @cached_property
    def is_long(self) -> bool:
        return not self.is_number and self.longest > _UNWRAPPED

    @cached_property
    def wraps(self) -> bool:
        return self.is_long or (not self.is_number and self.longest > self.width)

    @cached_property
    def width(self) -> int:
        """The narrowest width, in characters, at which the column still reads well."""
        phrases = " ".join(self.cells).split() if self.squeezed and not self.is_long else self.cells
        return min(max(map(len, [*self.heading.split(), *phrases]), default=0), _UNWRAPPED)


@dataclass(frozen=True)
class Printed:
    """A table whose cells are formatted as text, with the number of rows that were `left_out`."""

    columns: list[Column]
    from_paper: list[bool]
    """Says of each row whether it comes from a paper."""
    left_out: int
    has_interval: bool = False

    @cached_property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def width(self) -> int:
        return _width(self.columns)

    def head(self, most_rows: int) -> Self:
        """Keep the rows that `printed` would have formatted for a smaller `most_rows`."""
        own = self.from_paper.count(False)
        if (kept := _own_rows(most_rows, len(self.from_paper) - own)) >= own:
            return self
        return replace(
            self,
            columns=[replace(c, cells=c.cells[:kept] + c.cells[own:]) for c in self.columns],
            from_paper=self.from_paper[:kept] + self.from_paper[own:],
            left_out=self.left_out + own - kept,
        )

    def bands(self, width: int) -> list[Self]:
        """Split a wide table into bands of columns that each fit the page's width.

        Every band repeats the columns that identify the rows.
        """
        if self.width <= width:
            return [self]
        keys: list[Column] = []
        columns = [replace(column, squeezed=True) for column in self.columns]
        for column in columns[:_MOST_KEYS]:
            named = len(set(zip(*(key.cells for key in keys), strict=True))) == len(column.cells)
            if keys and (column.is_number or (column.is_long and named)):
                break
            if _width([*keys, column]) > 0.7 * width:
                break
            keys.append(column)
        rest = columns[len(keys) :]
        groups = evenly(rest, [_width([column]) for column in rest], width - _width(keys))
        return [replace(self, columns=[*keys, *group]) for group in groups]


def evenly(items: list[Item], sizes: list[int], room: int) -> list[list[Item]]:
    """Split the items, in order, into as few groups as fit the room, and balance their sizes."""

    def grouped(most: int) -> list[list[Item]]:
        groups: list[list[Item]] = [[]]
        used = 0
        for item, size in zip(items, sizes, strict=True):
            if groups[-1] and used + size > most:
                groups.append([])
                used = 0
            groups[-1].append(item)
            used += size
        return groups

    fewest = len(grouped(room))
    return grouped(bisect_left(range(room), True, key=lambda most: len(grouped(most)) <= fewest))


def _width(columns: list[Column]) -> int:
    return sum(column.width + 2 for column in columns)


def _holds_numbers(column: pl.Series) -> bool:
    """Tell whether a text column holds numbers, as the year columns of a transposed table do."""
    return column.name.isdecimal() and column.dtype == pl.String


def _interval_first(columns: list[pl.Series]) -> list[pl.Series]:
    """Put an interval right after its estimate, and both before all other numbers.

    A wide table is cut off at the right, and an estimate must not be seen without its interval.
    """
    names = [column.name for column in columns]
    estimates = [name for name in _ESTIMATES if name in names][:1]
    if not (estimates and set(_INTERVAL) <= set(names)):
        return columns
    first = [*estimates, *_INTERVAL, *(["finding"] if "finding" in names else [])]
    keys = [own.name for own in takewhile(lambda own: not own.dtype.is_numeric(), columns)]
    return [columns[names.index(name)] for name in dict.fromkeys([*keys, *first, *names])]


def _own_rows(most_rows: int, from_paper: int) -> int:
    return max(1, most_rows - from_paper)


def printed(exhibit: Exhibit, table: pl.DataFrame | pl.LazyFrame, most_rows: int) -> Printed:
    """Format the first rows of a table of any length, followed by all its rows from a paper."""
    cites = bool(exhibit.paper) and has_sources(table)
    theirs, total = table.clear(), row_count(table)
    if cites:
        is_paper = pl.col("source").eq_missing(PAPER)
        theirs, table = table.filter(is_paper), table.filter(~is_paper)
    theirs = collected(theirs)
    own = Redactor()(collected(table.head(_own_rows(most_rows, len(theirs)))))
    # Years and ids take no thousands separator.
    shown = [c.cast(pl.String) if c.name in ("year", "family") else c for c in own.vstack(theirs)]
    shown = _interval_first(shown)
    labels = exhibit.labels | ({"source": {PAPER: citation(exhibit.paper)}} if cites else {})
    columns = [
        Column(
            _line(exhibit.heading(column.name), _LONGEST_HEADING),
            [
                _line(labels.get(column.name, {}).get(text, text), _LONGEST_CELL)
                for text in map(cell, column.to_list())
            ],
            column.dtype.is_numeric() or _holds_numbers(column),
        )
        for column in shown
    ]
    return Printed(
        columns,
        [False] * len(own) + [True] * len(theirs),
        total - len(own) - len(theirs),
        has_interval=_INTERVAL[0] in own.columns,
    )
