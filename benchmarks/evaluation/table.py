"""The table of docs/evaluation.md, in which each set owns the rows that bear its name."""

import re
from dataclasses import dataclass

_TABLE = re.compile(r"(\| Set \|.*\n\|[-:| ]+\n)((?:\|.*\n)*)")

Figure = float | str | None
"""A float is shown with three decimals, and None as a dash."""


@dataclass(frozen=True, kw_only=True)
class Row:
    measure: str
    ours: Figure
    baseline: Figure = None
    """The score of a plain method, measured in the same run on the same data."""
    published: Figure = None
    """The best score that others report. The set's notes in the document say whose it is."""
    tuned: bool
    """Whether the method's rules or settings were chosen with these labels in view."""


def _cell(figure: Figure) -> str:
    return "–" if figure is None else f"{figure:.3f}" if isinstance(figure, float) else str(figure)


def line(name: str, row: Row) -> str:
    figures = map(_cell, (row.ours, row.baseline, row.published))
    return f"| {' | '.join([f'`{name}`', row.measure, *figures, 'yes' if row.tuned else 'no'])} |\n"


def with_rows(page: str, name: str, rows: list[Row]) -> str:
    """Return the page with these rows in place of the set's old ones. Sets are sorted by name."""

    def set_of(text: str) -> str:
        return text.split("|")[1].strip(" `")

    if not (table := _TABLE.search(page)):
        raise ValueError("the page has no table whose first heading is 'Set'")
    lines = [old for old in table[2].splitlines(keepends=True) if set_of(old) != name]
    lines += [line(name, row) for row in rows]
    return page[: table.end(1)] + "".join(sorted(lines, key=set_of)) + page[table.end() :]
