"""Documents that are the rows of a table: JSON Lines, Parquet or CSV."""

import contextlib
import functools
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import polars as pl
import xxhash

from webstemma.archive.content import (
    HTML_START,
    HTML_TYPES,
    PAGE_STATUSES,
    PDF,
    TEXT,
    Record,
    media_type,
    set_body,
    with_scheme,
)
from webstemma.archive.headers import http_date, read_response
from webstemma.archive.text import as_html, title_element, unwrapped
from webstemma.core.dates import date_bounds
from webstemma.core.errors import UserError
from webstemma.core.storage import tabular

NAMES = {
    "url": ["uri", "page url", "target uri", "warc target uri", "original url", "link", "address"],
    "html": ["raw html", "content html", "body html"],
    "text": ["plain text", "full text"],
    "content": ["raw content", "body"],  # may be either
    "date": [
        *("crawl date", "captured at", "capture date", "warc date", "crawled at", "fetch time"),
        *("timestamp", "datetime", "year"),
    ],
    "title": [],
    "mime": ["mime type web server", "mime type", "content type"],
    "status": ["http status code", "status code"],
    "id": [],
    "series": ["group"],
}
_BODIES = {"html", "text", "content"}
# The Archives Unleashed Toolkit writes no header. Its versions differ before and after the URL.
_UNLEASHED = re.compile(r"\d{8,14},(?:[^,:/]*,){0,2}\"?https?://")
_NO_DATE = re.compile(r"(?i)-|n/?a|nan|nat|null|none|unknown|[0 :-]+")


def table_rows(file: Path) -> Iterator[pl.DataFrame] | None:
    """Blocks of the rows, or None if the file is no table of documents."""
    has = tabular.columns_in(file, NAMES)
    if has & _BODIES and ("url" in has or {"id", "series"} <= has):
        return tabular.read_table(
            file, NAMES, has & _BODIES if len(has & _BODIES) == 1 else (), multiline=True
        )
    if not has and _UNLEASHED.match(first := "".join(tabular.first_lines(file)[:1])):
        cells = tabular.split_cells(first, ",")
        url = next(at for at, cell in enumerate(cells) if "://" in cell)
        if (
            "/" in cells[url + 1][:20]
            and not cells[url + 1].startswith("http")
            and len(cells) > url + 4
        ):
            places = {"date": 0, "url": url, "mime": url + 1, "content": url + 4}
            if len(cells[url + 3]) <= 5:  # a language, where a list of files has a hash
                return tabular.read_delimited(file, tabular.Layout(",", places, url + 5))
    return None


def row_records(blocks: Iterator[pl.DataFrame], largest: int) -> Iterator[Record]:
    """A record's offset is its line or, in Parquet, its row."""
    for block in blocks:
        for row in block.iter_rows(named=True):
            record = Record(0, row["line"], url=_url(row), record_type="row", status=200)
            try:
                record.captured_at, record.date_estimated = _date(row.get("date")), False
            except ValueError as error:
                raise UserError(f"line {row['line']}: {error}") from None
            record.outcome = _read_body(record, row, largest)
            yield record


def _url(row: dict[str, str]) -> str | None:
    """passim's series is the source of a document, as a site is."""
    if (url := row.get("url")) or not (name := row.get("id")):
        return with_scheme(url)
    if not (series := row.get("series")) or re.match("https?://", name):
        return name if "://" in name else None
    host = re.sub("[^a-z0-9]+", "-", series.lower())[:50].strip("-")
    if host != series or host == "www":  # so that two series never share a host
        host = f"{host}-{xxhash.xxh32_hexdigest(series.encode())}".lstrip("-")
    return f"http://{host}.invalid/{quote(name, safe='')}"


@functools.lru_cache(maxsize=1024)
def _date(text: str | None) -> datetime | None:
    if not text or _NO_DATE.fullmatch(text):
        return None
    if since_1970 := re.fullmatch(r"([89]\d{8}|1[0-8]\d{8})(?:\d{3}|\.\d+)?", text):
        return datetime.fromtimestamp(int(since_1970[1]), UTC)
    if re.fullmatch(r"\d{5}(?:\.\d+)?", text):
        raise ValueError(f"'{text}' is a spreadsheet's count of days. Format the column as a date")
    if not text.isdigit():
        with contextlib.suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(text)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    as_in_http = http_date(text.encode()) if ":" in text else None
    return as_in_http or date_bounds(text.removesuffix(".0"))[0]


def _read_body(record: Record, row: dict[str, str], largest: int) -> str:
    markup, text, title = row.get("html"), row.get("text"), row.get("title")
    if not (markup or text) and (text := row.get("content")):
        data = text.encode()
        data = (
            data[response.body_start :] if (response := read_response(data, 0, len(data))) else data
        )
        markup, text = (data.decode(), None) if HTML_START.match(data) else (None, data.decode())
    if re.fullmatch(r"[1-5]\d\d", status := row.get("status") or ""):
        record.status = int(status)
    record.mime = media_type((row.get("mime") or "").encode())[0]
    if record.url and record.status not in PAGE_STATUSES:
        return "error_status" if int(status) >= 400 else "other_status"
    if not (record.url and (markup or text)):
        return "empty_row"
    if record.mime not in (*HTML_TYPES, TEXT, PDF, None):
        return "not_html"
    record.size, record.charset = len((markup or text or "").encode()), "utf-8"
    if record.size > largest:
        return "too_large"
    record.mime = HTML_TYPES[0]
    if markup:  # a page's own title comes first, and so counts
        return set_body(record, markup.encode() + title_element(title), largest)
    outcome = set_body(record, as_html(unwrapped(text or ""), title), largest)
    record.record_type, record.mime = "conversion", TEXT
    record.size = len((text or "").encode())
    return outcome
