"""Documents that are the rows of a table: JSON, Parquet, CSV or TSV."""

import ast
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import quote

import polars as pl
import xxhash

from webstemma.archive.content import (
    HTML_TYPES,
    PAGE_STATUSES,
    PDF,
    TEXT,
    Record,
    is_markup,
    media_type,
    set_body,
    with_scheme,
)
from webstemma.archive.headers import read_response
from webstemma.archive.row_dates import DATE_NAMES, set_dates
from webstemma.archive.text import as_html, is_text, paragraphs_of, title_element
from webstemma.core.errors import UserError
from webstemma.core.output.wording import shortened
from webstemma.core.settings import field_name
from webstemma.core.storage import delimited, tabular
from webstemma.core.storage.json_records import is_json, is_json_lines
from webstemma.core.text.charsets import decoded

NAMES = {
    "url": ["uri", "page url", "target uri", "warc target uri", "original url", "link", "address"],
    "html": ["raw html", "content html", "body html"],
    "text": ["plain text", "full text"],
    "content": ["raw content", "body"],  # It may hold HTML or text.
    **DATE_NAMES,
    "title": [],
    "mime": ["mime type web server", "mime type", "content type"],
    "detected_mime": ["mime type tika"],
    "status": ["http status code", "status code"],
    "id": [],
    "series": [],
    "group": [],
}
LONGEST_FIELD = 1000
"""In characters. Fields go wherever a record goes, and a table may hold a second copy of a text."""
_ALSO_FIELDS = {"id", "series", "group", "year", "status"}
_HTTP_STATUS = re.compile(r"([1-5]\d\d)(?:\.0)?")
_BODIES = {"html", "text", "content"}
# The Archives Unleashed Toolkit writes no header. A row starts with the date of the crawl, and,
# depending on the version, the date of the last change and the domain come before the URL.
_UNLEASHED = re.compile(r"\d{8,14},(?:[^,:/]*,){0,2}\"?https?://")
_PAGE_LIST = re.compile(r'\{\s*"format":\s*"json-pages')
"""Starts the list of pages that Browsertrix writes beside its archives, which repeats them."""
_MISSING = re.compile(r"(?i)#?n/a|<?na>?|nan|nat|null|none|\\N")
"""What R, pandas, spreadsheets and databases write for a missing value."""
_WHOLE_PAGE = re.compile(r"(?i)\ufeff?<(?:!doctype html|html)[\s>]")
_TAG_START = re.compile(r"<[A-Za-z!]")
_BYTES = re.compile(r"""b(['"])(?:(?!\1)[ -\[\]-~]|\\[nrt'\\]|\\x[0-9a-f]{2})*+\1""")
_SAMPLED_RECORDS = 1000


class Table(NamedTuple):
    blocks: Iterator[pl.DataFrame]
    has_urls: bool = True
    unit: str = "line"
    """What the `line` of a row counts, for messages."""


def open_table(file: Path, named: bool = False) -> Table | None:
    """Return None if the file is no table of documents. `named` says that the config names it."""
    is_parquet = tabular.is_parquet(file)
    first = "" if is_parquet else "".join(tabular.first_lines(file)[:1])
    if layout := _unleashed_layout(first):
        return Table(delimited.read_delimited(file, layout))
    if _PAGE_LIST.match(first) and not named:
        return None
    in_json = not is_parquet and is_json(file)
    headers = tabular.possible_headers(file, NAMES)
    has = next((header for header in headers if _is_of_documents(header, named)), None)
    if has is None:
        return None
    if in_json:  # A record may leave out its empty keys.
        has = has.union(*itertools.islice(tabular.possible_headers(file, NAMES), _SAMPLED_RECORDS))
    required = {"url" if "url" in has else "id", min(has & _BODIES)}
    blocks = tabular.read_table(
        file, NAMES, () if in_json else required, others=True, multiline=True
    )
    by_row = is_parquet or (in_json and not is_json_lines(file))
    return Table(blocks, "url" in has, "row" if by_row else "line")


def date_columns(file: Path) -> set[str]:
    """Return the `DATE_NAMES` that are columns of a table of documents, reading only its start.

    Any other file has none.
    """
    try:
        has = tabular.columns_in(file, NAMES)
    except UserError:
        return set()  # The job that reads the file will say what is wrong with it.
    return has & DATE_NAMES.keys() if has & _BODIES else set()


def _is_of_documents(columns: set[str], named: bool) -> bool:
    """Many a stray table has an `id` and a `body`, so only passim's own columns count unasked."""
    is_passim = "id" in columns and (named or bool(columns & {"text", "series", "group"}))
    return bool(columns & _BODIES) and ("url" in columns or is_passim)


def why_no_table(file: Path) -> str | None:
    """Say what a file lacks that has some of the columns of a table of documents."""
    has = tabular.columns_in(file, NAMES)
    if not has and (tabular.is_parquet(file) or not is_json(file)):
        return None
    for _ in tabular.read_table(file, {"url": []}, ()) if is_json(file) else ():
        pass  # This raises the error of a broken line, which may have hidden the columns.
    needs = {"url (or id)": {"url", "id"}, "text (or html)": _BODIES}
    lacking = [words for words, columns in needs.items() if not has & columns] or [*needs]
    return f"it has no column {' and '.join(lacking)}. Add that, or rename the columns"


def _unleashed_layout(first_line: str) -> delimited.Layout | None:
    """After the URL come the server's type, the detected type, the language and the text."""
    if not _UNLEASHED.match(first_line):
        return None
    cells = delimited.split_cells(first_line, ",")
    url = next(at for at, cell in enumerate(cells) if "://" in cell)
    if len(cells) <= url + 4 or len(cells[url + 3]) > 5:
        return None
    if not any(re.match(r"[\w-]+/[\w.+-]+|unknown$", cell) for cell in cells[url + 1 : url + 3]):
        return None
    places = {"url": url, "mime": url + 1, "detected_mime": url + 2, "content": url + 4}
    return delimited.Layout(",", {"crawl_date": 0, **places}, url + 5)


def row_records(table: Table, largest: int) -> Iterator[Record]:
    """A record's offset is its line or, in Parquet and JSON arrays, the number of its row."""
    for block in table.blocks:
        for cells in block.iter_rows(named=True):
            line = cells.pop("line")
            row = {name: cell for name, cell in cells.items() if cell and not _is_missing(cell)}
            record = Record(0, line, url=_url(row, table.has_urls), record_type="row", status=200)
            try:
                set_dates(record, row)
            except ValueError as error:
                raise UserError(f"{table.unit} {line}: {error}") from None
            record.outcome, record.fields = _read_body(record, row, largest), _fields(row)
            yield record


def _is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def _url(row: dict[str, str], has_urls: bool) -> str | None:
    """Make up a URL for a record of passim's. Its series, the document's source, is its site."""
    if (url := row.get("url")) or not (name := row.get("id")):
        return with_scheme(url)
    if re.match("https?://", name):
        return name
    # As in passim, a document without a series is a series of its own.
    if not (series := row.get("series") or row.get("group") or (None if has_urls else name)):
        return None
    host = re.sub("[^a-z0-9]+", "-", series.lower())[:50].strip("-")
    if host != series or host == "www":  # The hash keeps two series from sharing a host.
        host = f"{host}-{xxhash.xxh32_hexdigest(series.encode())}".lstrip("-")
    return f"http://{host}.invalid/{quote(name, safe='')}"


def _fields(row: dict[str, str]) -> str | None:
    """Return the cells that describe the document, as a JSON object by their headings."""
    fields = {}
    for name, cell in row.items():
        heading = name if name in _ALSO_FIELDS else field_name(name.partition(":")[2])
        if heading and not (name == "status" and _HTTP_STATUS.fullmatch(cell)):
            # Values that look the same must fall into one group.
            value = normalize("NFC", shortened(cell, LONGEST_FIELD))
            fields[heading] = " ".join(value.split())
    return json.dumps(fields, ensure_ascii=False, sort_keys=True) if fields else None


def _markup_or_text(row: dict[str, str]) -> tuple[str | None, str | None]:
    """Return the row's HTML or else its plain text, whichever column holds them."""
    markup, text, content = (_without_repr(row.get(n, "")) for n in ("html", "text", "content"))
    # Each program has its own word for a missing value, and none of them has a tag.
    if markup and (_TAG_START.search(markup) or not (text or content)):
        return markup, None
    if text:  # Scrapers often store `response.text`, or an element's markup, under this name.
        is_html = _WHOLE_PAGE.match(text) or (_ends_in_tags(text) and is_markup(text.encode()))
        return (text, None) if is_html else (None, text)
    data = content.encode()
    if response := read_response(data, 0, len(data)):
        data = data[response.body_start :]
    return (data.decode(), None) if is_markup(data) else (None, data.decode())


def _ends_in_tags(text: str) -> bool:
    return bool(_TAG_START.match(text) and re.search(r"</\w+>\Z", text[-20:]))


def _without_repr(cell: str) -> str:
    """pandas and Python's csv module write a response's bytes as b'...'."""
    if cell.startswith(("b'", 'b"')) and _BYTES.fullmatch(cell):
        return decoded(ast.literal_eval(cell))
    return cell


def _read_body(record: Record, row: dict[str, str], largest: int) -> str:
    """Return the row's outcome, and set the record's body if the row is a document."""
    (markup, text), title = _markup_or_text(row), row.get("title")
    if status := _HTTP_STATUS.fullmatch(row.get("status", "")):
        record.status = int(status[1])
    stated, detected = (media_type(row.get(n, "").encode())[0] for n in ("mime", "detected_mime"))
    record.mime = detected if detected in HTML_TYPES else stated
    if record.url and record.status not in PAGE_STATUSES:
        return "error_status" if (record.status or 0) >= 400 else "other_status"
    if not (record.url and (markup or text)):
        return "empty_row"
    if record.mime not in (*HTML_TYPES, TEXT, PDF, None) or not (markup or is_text(text or "")):
        return "not_html"
    record.size, record.charset = len((markup or text or "").encode()), "utf-8"
    if record.size > largest:
        return "too_large"
    record.mime = HTML_TYPES[0]
    if markup:  # The first title counts, so the page's own wins over the table's.
        return set_body(record, markup.encode() + title_element(title), largest)
    outcome = set_body(record, as_html(paragraphs_of(text or ""), title), largest)
    record.record_type, record.mime = "conversion", TEXT
    record.size = len((text or "").encode())
    return outcome
