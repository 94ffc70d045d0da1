"""Split CSV and TSV into cells, with the many ways in which programs quote them."""

import csv
import io
import itertools
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.storage.unpacking import open_text

log = logging.getLogger(__name__)

BLOCK = 1 << 21
"""How many characters are read at a time."""
csv.field_size_limit(1 << 26)  # A cell may hold a whole page.


class Layout(NamedTuple):
    """How delimited text is laid out. A space as the separator means any run of white space."""

    separator: str
    places: dict[str, int]
    width: int
    header_line: int = 0
    padded: bool = False
    """Whether the rows usually end in a spare separator."""
    multiline: bool = False
    """Whether a quoted cell of a TSV file may hold line breaks. Otherwise each line is a row."""


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line as CSV or, if its quotes do not pair up, at every separator."""
    for text in (line, _doubled_quotes(line)):
        if (cells := _quoted_cells([text], separator)) is not None:
            return cells
    return line.rstrip("\n").split(separator)


def _quoted_cells(lines: Iterable[str], separator: str) -> list[str] | None:
    """Read the first row by the rules of CSV, or return None if it breaks them."""
    with suppress(csv.Error):
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    return None


def _doubled_quotes(line: str) -> str:
    """Spark and R's write.table put a backslash before a quote, where CSV doubles the quote."""
    return re.sub(r'\\(["\\])', lambda found: '""' if found[1] == '"' else "\\", line)


def _blocks(file: Path, stream: IO[str]) -> Iterator[str]:
    while block := stream.read(BLOCK) + stream.readline():
        if "\ufffd" in block:
            damaged = sum("\ufffd" in line for line in block.split("\n"))
            log.warning("%s: %d lines have bytes that are not text.", file, damaged)
        yield block.replace("\n\ufeff", "\n").removeprefix("\ufeff").removesuffix("\n") + "\n"


def _are_rows(lines: list[str], layout: Layout) -> bool:
    """Tell whether lines of a TSV file are rows of their own, and not the rest of a quoted cell."""
    rows = [line.rstrip("\n").split("\t") for line in lines if line.strip()]
    if (at := layout.places.get("url")) is None:
        return bool(rows) and all(len(row) == layout.width and row[0] for row in rows)
    has_url = (re.fullmatch(r"\S+[./]\S+", "".join(row[at : at + 1]).strip()) for row in rows)
    return all(1 < len(row) <= layout.width for row in rows) and any(has_url)


def _next_row(line: str, ahead: deque[str], stream: IO[str], layout: Layout) -> list[str] | None:
    """Return the cells of the row that starts on this line, or None if a quote never closes.

    The further lines of a quoted cell are taken from `ahead`, and then from `stream`.
    """
    separator, taken = layout.separator, list[str]()

    def lines() -> Iterator[str]:
        yield line
        while following := ahead.popleft() if ahead else stream.readline():
            taken.append(following)
            yield following

    def put_back() -> None:
        ahead.extendleft(reversed(taken))
        taken.clear()

    if not layout.multiline and separator not in ",;|":
        return split_cells(line, separator)
    typed, is_open = line.rstrip("\n").split(separator), False
    for escaped in (False, True):
        cells = _quoted_cells(map(_doubled_quotes, lines()) if escaped else lines(), separator)
        # Many programs write TSV with no quoting, so there a quote may be a part of the text.
        if separator == "\t" and len(typed) <= layout.width:
            has_merged = cells and not taken and len(cells) < len(typed) == layout.width
            is_last = cells is None and not "".join(taken).strip()
            if has_merged or _are_rows(taken, layout) or (is_last and '\\"' not in line):
                put_back()
                return split_cells(line, separator) if '\\"' in line else typed
        if cells and not "".join(cells[layout.width :]).strip():
            return cells
        is_open = is_open or (cells is None and bool(taken))
        put_back()
    return None if is_open else split_cells(line, separator)


def _standard(block: str, stream: IO[str], layout: Layout, file: Path, first: int) -> Iterator[str]:
    """Rewrite the lines as RFC 4180 has them, which Polars relies on.

    A row of several lines is followed by blank ones, so that rows can be numbered by their lines.
    """
    separator, width, ahead = layout.separator, layout.width, deque(io.StringIO(block))
    number = -1
    while ahead:
        line, number = ahead.popleft(), number + 1
        if '"' not in line and line.count(separator) < width:
            yield line
            continue
        if (cells := _next_row(line, ahead, stream, layout)) is None:
            raise UserError(
                f"{file}, line {first + number}: a quote opens a cell that never closes. "
                'Put the whole cell in quotes, and write a quote inside it as ""'
            )
        # An empty extra cell is harmless, unless a number such as 1,200 has shifted the row.
        if len(cells) > width and (
            "".join(cells[width:]).strip()
            or (not layout.padded and re.search(r"(^|,)[0-9]{1,3},[0-9]{3},", line))
        ):
            raise UserError(
                f"{file}, line {first + number}: {len(cells)} cells in a table of {width} columns. "
                f"Put quotes around a value that holds {separator!r}, or name it in the header"
            )
        row = "\r".join(cells[:width]).replace('"', '""').replace("\r", f'"{separator}"')
        first += (breaks := row.count("\n"))
        yield f'"{row}"\n' + "\n" * breaks


def read_delimited(file: Path, layout: Layout, comment: str = "") -> Iterator[pl.DataFrame]:
    """Yield blocks with `line` and the layout's columns. Blank rows and comments are left out."""
    separator, width, first = layout.separator, layout.width, layout.header_line + 1
    header = separator.join(map(str, range(width))) + "\n"
    quoted = r'[^"\n\t]' if layout.multiline else r'[^"\n]'
    cell = rf'(?:[^"\n{separator}]*|"(?:{quoted}|"")*")'
    standard = rf"^(?:{cell}(?:[{separator}]{cell}){{0,{width - 1}}}\n)*$"
    cells = {name: pl.nth(at).str.strip_chars() for name, at in layout.places.items()}
    with open_text(file) as stream:
        *_, top = "", *itertools.islice(stream, layout.header_line)
        # Joined files repeat their header, and a table copied from Markdown keeps its fence.
        skipped = pl.nth(0).str.contains(r"^```\w*\s*$")
        if len(top_cells := split_cells(top.lstrip("\ufeff"), separator)) == width > 1:
            alike = (pl.nth(at) == top_cells[at] for at in layout.places.values())
            skipped |= pl.all_horizontal(alike)
        for block in _blocks(file, stream):
            text = pl.Series([block.replace("\t", " ") if separator == " " else block])
            if separator == " " and text.str.contains("(?m)^ |  | $").item():
                text = text.str.replace_all(" +", " ").str.replace_all("(?m)^ | $", "")
            text = text.str.replace_all(f"(?m)^ *(?:{comment}).*", "") if comment else text
            block = text.item()
            if not text.str.contains(standard).item():
                block = "".join(_standard(block, stream, layout, file, first))
            rows = pl.read_csv((header + block).encode(), separator=separator, infer_schema=False)
            line = pl.int_range(first, first := first + len(rows), eager=True)
            rows = rows.select(line=line, **cells, skipped=skipped.fill_null(False))
            rows = rows.filter(pl.any_horizontal(pl.col(cells) != ""), ~pl.col("skipped"))
            yield rows.select("line", pl.when(pl.col(cells) != "").then(pl.col(cells)))
