"""Write a query's result as a table to read, as CSV or as JSON Lines."""

from collections.abc import Iterator
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from webstemma.core.output.formatting import cell
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.tables import csv_text
from webstemma.core.output.wording import CONTROLS, json_safe
from webstemma.core.storage.store import row_count
from webstemma.temporal.query.relation import Relation
from webstemma.temporal.query.views import CAPTURE

SHOWN_ROWS = 50
WIDEST_TEXT, DIFF_CONTEXT = 300, 8
"""The most characters shown of a cell, and the words of context on each side of a change."""

_PROSE = ("snippet", "text", "parent_text", "child_text", "text_right", "media", "replay")
"""These columns are too long for a table, so each is printed on its own line under the row."""
_DETAILS = r"^(title|site|captured_at|last_seen|frame|position)(_right\d*)?$"


def with_iso_times(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        cs.datetime().dt.strftime("%Y-%m-%dT%H:%M:%S%.fZ"), cs.duration().dt.to_string("iso")
    )


def write_result(result: Relation, form: str, stream: BinaryIO, most_rows: int | None) -> None:
    if form == "table":
        stream.write("".join(f"{line}\n" for line in _lines(result, most_rows)).encode())
        return
    rows = _redacted(result if most_rows is None else result.limit(most_rows))
    for number, batch in enumerate(list(rows.iter_slices(20_000)) or [rows]):
        batch = with_iso_times(batch)
        if form == "jsonl":
            text = json_safe(batch.write_ndjson())
        else:
            text = csv_text(batch, include_header=not number)
        stream.write(text.encode())


def _redacted(result: Relation) -> pl.DataFrame:
    return Redactor(result.archive.study.results)(result.collect())


def _lines(result: Relation, most_rows: int | None) -> Iterator[str]:
    is_diff = result.rows.collect_schema().names() == ["change", "text", "url", *CAPTURE]
    if is_diff and len(runs := _redacted(result)):
        yield from _diff_lines(runs)
        return
    most_rows = SHOWN_ROWS if most_rows is None else most_rows
    rows = _redacted(result.limit(most_rows))
    total = len(rows) if len(rows) < most_rows else row_count(result.rows)
    if result.is_whole:
        rows = rows.select(pl.exclude(_DETAILS))
        if {"source", "offset"} <= set(rows.columns):
            rows = rows.with_columns(source=pl.format("{} @ {}", "source", "offset")).drop("offset")
    if total:
        yield from _table_lines(rows)
    if total > len(rows):
        yield f"{len(rows):,} of {total:,} rows. See more with --rows N, or all with --format csv."
    else:
        yield f"{total:,} row{'s' * (total != 1)}."
    if result.note:
        yield result.note


def printed_cells(rows: pl.DataFrame, name: str) -> list[str]:
    column = rows[name]
    if column.dtype == pl.Datetime:
        midnights = (column.dt.truncate("1d") == column).all()
        column = column.dt.strftime("%Y-%m-%d" if midnights else "%Y-%m-%d %H:%M:%S")
        column = column.fill_null("open") if name.startswith("valid_to") else column
    elif column.dtype.is_integer():
        column = column.cast(pl.String)  # years, statuses and offsets take no commas
    cells = [CONTROLS.sub(" ", cell(value)) for value in column]
    if name.startswith(("text", "parent_text", "child_text", "media", "label", "title")):
        return [text if len(text) <= WIDEST_TEXT else text[:WIDEST_TEXT] + "…" for text in cells]
    return cells


def _table_lines(rows: pl.DataFrame) -> Iterator[str]:
    prose = [*_PROSE, "source"] if rows.width > 4 or "child_text" in rows.columns else []
    below = {name: printed_cells(rows, name) for name in prose if name in rows.columns}
    columns = []
    for name in (name for name in rows.columns if name not in below):
        cells = [name, *printed_cells(rows, name)]
        width, pad = max(map(len, cells)), str.rjust if rows[name].dtype.is_numeric() else str.ljust
        columns.append([pad(text, width) for text in (name, "─" * width, *cells[1:])])
    for row, cells in enumerate(map(list, zip(*columns, strict=True)), start=-2):
        yield "  ".join(cells).rstrip()
        for name, texts in below.items() if row >= 0 else ():
            if rows[name][row]:
                yield f"    {name}: {texts[row]}"


def _diff_lines(rows: pl.DataFrame) -> Iterator[str]:
    """Print a diff as `git diff --word-diff` does, with a line for each place that changed."""
    sides = with_iso_times(rows.unique("captured_at").sort("captured_at"))
    for side in sides.iter_rows(named=True):
        heading = "{url} at {captured_at} ({source} @ {offset})".format(**side)
        yield CONTROLS.sub(" ", heading)
    if (rows["change"] == "same").all():
        yield "No word differs."
        return
    line: list[str] = []
    for number, (change, text) in enumerate(rows.select("change", "text").iter_rows()):
        words = CONTROLS.sub(" ", text).split()
        if change != "same":
            marks = ("[-", "-]") if change == "removed" else ("{+", "+}")
            line.append(" ".join(words).join(marks))
        elif len(words) <= 2 * DIFF_CONTEXT:
            line += words
        else:
            if number:
                yield "\n" + " ".join([*line, *words[:DIFF_CONTEXT], "…"])
            line = ["…", *words[-DIFF_CONTEXT:]] if number + 1 < len(rows) else []
    if line:
        yield "\n" + " ".join(line)
