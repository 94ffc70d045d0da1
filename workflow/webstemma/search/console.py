"""Search Console's export: a ZIP file or a folder with tables of queries, pages and more."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from webstemma.core.errors import UserError
from webstemma.core.storage.delimited import split_cells
from webstemma.core.storage.tabular import (
    SEPARATORS,
    columns_in,
    first_lines,
    open_bytes,
)
from webstemma.search.console_tables import HEADINGS, ConsoleTable, console_table
from webstemma.search.settings import LogColumn

LARGEST_EXPORT = 10**9


def without_other_tables(files: list[Path], columns: Mapping[LogColumn, str]) -> list[Path]:
    """Leave out an export's tables of countries, devices, dates and filters."""
    tables = {file: console_table(file, columns) for file in files}
    unwanted = set()
    for folder in {file.parent for file, table in tables.items() if table and table.is_log}:
        beside = {file: table for file, table in tables.items() if file.parent == folder}
        _check_queries_are_known(beside)
        for file, table in beside.items():
            if not table.is_log if table else _is_filters_or_empty(file, columns):
                unwanted.add(file)
    return [file for file in files if file not in unwanted]


def _check_queries_are_known(tables: Mapping[Path, ConsoleTable | None]) -> None:
    """Refuse to go on with clicks alone if a table that would be left out may have the queries."""
    if any(table and "query" in table.columns for table in tables.values()):
        return
    if unsure := {file: t.label for file, t in tables.items() if t and t.may_have_queries}:
        raise UserError(
            f"{min(unsure).parent}: this Search Console export is in a language in which we cannot "
            f"tell the table of queries. Give the log `columns: {{query: HEADING}}`, with one of: "
            f"{', '.join(unsure.values())}. If none has queries, name the table of pages alone"
        )


def _has_queries(file: Path, columns: Mapping[LogColumn, str]) -> bool:
    return bool(columns_in(file, {"query": [*HEADINGS["query"], columns.get("query", "query")]}))


def _is_filters_or_empty(file: Path, columns: Mapping[LogColumn, str]) -> bool:
    """In any language, the table of filters has two columns, and a table may lack rows."""
    lines = [line for line in first_lines(file) if line.strip()]
    if _has_queries(file, columns) or "\0" in "".join(lines):
        return False
    return len(lines) < 2 or any(len(split_cells(lines[0], s)) == 2 for s in SEPARATORS)


@contextmanager
def _extracted(file: Path, scratch: Path) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        try:
            with zipfile.ZipFile(file) as package:
                entries = [e for e in package.infolist() if e.filename.lower().endswith(".csv")]
                if sum(entry.file_size for entry in entries) > LARGEST_EXPORT:
                    raise UserError(f"{file} holds over 1 GB. Unzip it, and name its tables")
                tables = [Path(package.extract(entry, folder)) for entry in entries]
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise UserError(f"{file} is cut off, damaged or locked. Export it again") from None
        try:
            yield [table for table in tables if not table.name.startswith(".")]
        except UserError as error:
            raise UserError(str(error).replace(folder, str(file))) from None


@contextmanager
def tables_in(file: Path, scratch: Path, columns: Mapping[LogColumn, str]) -> Iterator[list[Path]]:
    """The file itself or, if it is a ZIP file, its tables of queries and of pages."""
    with open_bytes(file) as stream:
        is_zip = stream.read(4) == b"PK\3\4"
    if not is_zip:
        yield [file]
        return
    with _extracted(file, scratch) as files:
        tables = {member: console_table(member, columns) for member in files}
        _check_queries_are_known(tables)
        wanted = [m for m, t in tables.items() if (t.is_log if t else _has_queries(m, columns))]
        if not wanted:
            raise UserError(
                f"{file} holds no CSV file of queries or pages. In Search Console, open "
                "Performance, and choose Export and then Download CSV. If it is a workbook, save "
                "its sheets of queries and of pages as CSV"
            )
        yield wanted
