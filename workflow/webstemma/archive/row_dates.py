"""When the document in a table's row was published, and when it was captured."""

import contextlib
import functools
import re
from datetime import UTC, datetime, time
from typing import NamedTuple

from webstemma.archive.content import Record
from webstemma.archive.headers import http_date
from webstemma.core.dates import date_bounds

DATE_NAMES = {
    "published": [
        *("published at", "published on", "published date", "publish date", "publication date"),
        *("date published", "date publish", "pub date", "issue date", "issued", "posted at"),
    ],
    "date": ["datetime"],
    "year": [],
    "crawl_date": [
        *("captured at", "capture date", "warc date", "crawled at", "fetch time", "fetched at"),
        *("scraped at", "scrape date", "retrieved at", "download date", "date download"),
        "timestamp",
    ],
}

_NO_DATE = re.compile(r"(?i)unknown|undated|n\. ?d\.|[0 :-]+")
_FLAG = re.compile(r"(?i)true|false|yes|no|[tf1]")
"""A column named `published` often says whether, and not when."""


class Date(NamedTuple):
    start: datetime
    precision: str


def set_dates(record: Record, row: dict[str, str]) -> None:
    """Raise a ValueError for a date that cannot be read.

    A row that does not say when it was captured counts as captured when it was published, so that
    filters, piles and queries by time place it there.
    """
    stated = row.get("published", "")
    explicit, plain = None if _FLAG.fullmatch(stated) else _date(stated), _date(row.get("date"))
    captured = _date(row.get("crawl_date"))
    if published := explicit or plain or _date(row.get("year")):
        record.published_at, record.published_precision = published
    if known := captured or plain or published:
        record.captured_at = known.start
    record.date_estimated = False


@functools.lru_cache(maxsize=1024)
def _date(text: str | None) -> Date | None:
    if not text or _NO_DATE.fullmatch(text):
        return None
    if moment := _moment(text):
        # Databases and data frames write a day as its midnight.
        return Date(moment, "day" if moment.time() == time.min else "time")
    start, end = date_bounds(text.removesuffix(".0"))
    days = (end - start).days
    if days > 1:
        return Date(start, "year" if days > 31 else "month")
    return Date(start, "day" if start.time() == time.min else "time")


def _moment(text: str) -> datetime | None:
    """Read the forms that programs write. Those that people type are left to `date_bounds`."""
    if since_1970 := re.fullmatch(r"([89]\d{8}|1[0-8]\d{8})(?:\d{3}|\.\d+)?", text):
        return datetime.fromtimestamp(int(since_1970[1]), UTC)
    if re.fullmatch(r"\d{5}(?:\.\d+)?", text):
        raise ValueError(f"'{text}' is a spreadsheet's count of days. Format the column as a date")
    if not text.isdigit():
        with contextlib.suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return http_date(text.encode()) if ":" in text else None
