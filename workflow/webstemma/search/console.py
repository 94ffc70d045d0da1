"""Search Console's export: a ZIP file with one table of queries, one of pages, and others."""

import itertools
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webstemma.core.errors import UserError
from webstemma.core.storage.tabular import (
    columns_in,
    find_columns,
    first_lines,
    is_parquet,
    open_bytes,
    split_cells,
)

HEADINGS = {
    "query": [
        *("top queries", "häufigste suchanfragen", "requêtes les plus fréquentes"),
        *("consultas principales", "query principali", "populairste zoekopdrachten"),
    ],
    "clicks": ["klicks", "clics", "clic", "klikken"],
    "impressions": ["impressionen", "impresiones", "impressioni", "vertoningen"],
}
"""The export is in the language of whoever made it."""
LARGEST_EXPORT = 10**9


def pages_heading(file: Path) -> str | None:
    """That of the URLs, if this is the table of pages. It has their clicks, and no queries."""
    if is_parquet(file) or columns_in(file, HEADINGS) != {"clicks", "impressions"}:
        return None
    lines = [*filter(str.strip, first_lines(file))]
    for (header, first), separator in itertools.product(itertools.pairwise([*lines, ""]), ",;\t"):
        headings, cells = split_cells(header, separator), split_cells(first, separator)
        if "clicks" in find_columns([*{*headings}], HEADINGS, file):
            for heading, cell in itertools.zip_longest(headings, cells, fillvalue=""):
                if cell.startswith("http") or heading == "Top pages":
                    return heading
    return None


def without_other_tables(files: list[Path]) -> list[Path]:
    """An export that was unzipped also has countries, devices, dates and filters."""
    exports = {file.parent for file in files if pages_heading(file)}
    return [file for file in files if file.parent not in exports or not _is_other(file)]


def _is_other(file: Path) -> bool:
    has = columns_in(file, HEADINGS)
    is_filters = not has and file.name.lower().startswith(("filt", "_filt"))
    return is_filters or (has == {"clicks", "impressions"} and not pages_heading(file))


def _is_wanted(file: Path) -> bool:
    return "query" in columns_in(file, HEADINGS) or bool(pages_heading(file))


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
def tables_in(file: Path, scratch: Path) -> Iterator[list[Path]]:
    """The file itself or, if it is a ZIP file, its tables of queries and of pages."""
    with open_bytes(file) as stream:
        is_zip = stream.read(4) == b"PK\3\4"
    if not is_zip:
        yield [file]
        return
    with _extracted(file, scratch) as tables:
        if not (wanted := list(filter(_is_wanted, tables))):
            raise UserError(
                f"{file} holds no CSV file of queries or pages. In Search Console, choose Export "
                "and then Download CSV. If it is a workbook, save its sheet as CSV"
            )
        yield wanted
