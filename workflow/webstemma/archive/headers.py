"""The headers of WARC and ARC records and of HTTP responses, as they are really written.

Each is read by one regular expression, which costs a fraction of a loop over its lines.
"""

import functools
import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple

LONGEST_HEADER = 1 << 17
FIRST_YEAR, LAST_YEAR = 1990, 2100
"""A capture with a date outside these years comes from a clock that was never set."""

_VALUE = rb"([^\n]*)\n"
_FOLDED_VALUE = rb"([^\n]*(?:\n[ \t][^\n]*)*)\n"


def _fields(names: bytes, value: bytes = _VALUE) -> bytes:
    return b"|".join(b"(?i:%s):%s" % (name, value) for name in names.split())


_VERSION = rb"WARC/[01]\.\d+[ \t]*\r?\n"
_WARC_START = re.compile(_VERSION + rb"(?=[A-Za-z][\w-]*:)")
_WARC = re.compile(
    rb"%s(?:(?i:WARC-)(?:%s)|%s|[^\r\n][^\n]*\n)*(\r?\n)?"
    % (
        _VERSION,
        _fields(
            b"Type Target-URI Date Record-ID Payload-Digest Refers-To Refers-To-Target-URI "
            b"Refers-To-Date Profile Concurrent-To Truncated|Segment-Number"
        ),
        _fields(b"Content-Type Content-Length"),
    )
)
# Both versions of ARC start with URL, address, date and type, and end with the length.
_ARC_REST = rb" (?:[\da-fA-F.:]{3,45}|-) (\d{8,17}) ([^\n]{0,4096} )?(\d{1,15})\r?\n"
_ARC = re.compile(rb"([A-Za-z][\w+.-]{1,20}:[^\n]{0,8192}?)" + _ARC_REST)
_ARC_START = re.compile(rb"(?:https?://|dns:|filedesc:)[^\s\0<>\"]{1,2048}+" + _ARC_REST)
_HTTP = re.compile(
    rb"\s{0,8}(?i:HTTP)/?[\d.]*[ \t]+(\d{3})[^\n]*\n(?:%s|%s|[^\r\n<][^\n]*\n)*(\r*\n)?"
    % (
        _fields(rb"Content-Type\x20*", _FOLDED_VALUE),
        _fields(b"Content-Length Content-Encoding Transfer-Encoding Location Date"),
    )
)
_DAY_OF_YEAR = re.compile(r"(\d{4})-(\d\d)-(\d{2,3})(T.*)")


class Header(NamedTuple):
    """A record's header. The values are raw bytes, with the white space around them."""

    size: int
    length: int | None
    """The length of the record's block, or None if the header is broken."""
    separator: bytes
    type: bytes | None = None
    url: bytes | None = None
    date: bytes | None = None
    id: bytes | None = None
    digest: bytes | None = None
    refers_to: bytes | None = None
    refers_to_url: bytes | None = None
    refers_to_date: bytes | None = None
    profile: bytes | None = None
    concurrent_to: bytes | None = None
    truncated: bytes | None = None
    content_type: bytes | None = None


class Response(NamedTuple):
    body_start: int
    status: int | None
    content_type: bytes | None = None
    length: bytes | None = None
    content_coding: bytes | None = None
    transfer_coding: bytes | None = None
    location: bytes | None = None
    date: bytes | None = None
    blank_line: bytes | None = None


def starts_record(data: bytes, at: int = 0) -> bool:
    return bool(_WARC_START.match(data, at) or _ARC.match(data, at))


def find_record(data: bytes, at: int = 0) -> int | None:
    warc = _WARC_START.search(data, at)
    found = _ARC_START.search(data, at, warc.start() if warc else len(data)) or warc
    return found.start() if found else None


def read_header(data: bytes, at: int) -> Header | None:
    if match := _WARC.match(data, at, at + LONGEST_HEADER):
        *values, length, blank_line = match.groups()
        end, length = match.end(), (length or b"").strip()
        sound = blank_line and values[0] and length.isdigit() and len(length) < 19
        # A header that is cut off runs on into that of the next record.
        if data.find(b"WARC/", at + 5, end) > 0 and _WARC_START.search(data, at + 5, end):
            return Header(0, None, b"")
        return Header(end - at, int(length) if sound else None, b"\r\n\r\n", *values)
    if match := _ARC.match(data, at):
        url, date, content_type, length = match.groups()
        kind = b"warcinfo" if url.startswith(b"filedesc:") else b"response"
        date = b"%sT%sZ" % (date[:8], date[8:14].ljust(6, b"0"))
        size = match.end() - at
        return Header(size, int(length), b"\n", kind, url, date, content_type=content_type)
    return None


def read_response(data: bytes, start: int, stop: int) -> Response | None:
    """Read the final HTTP header, skipping any such as 100 Continue or a proxy's greeting."""
    response, stop = None, min(stop, start + LONGEST_HEADER)
    while match := _HTTP.match(data, start, stop):
        status, *values = match.groups()
        start = match.end()
        response = Response(start, int(status), *values)
        if status >= b"200" and (response.content_type or status != b"200"):
            break
    return response


@functools.lru_cache(maxsize=16)
def record_date(value: bytes | None) -> datetime | None:
    text = (value or b"").strip().decode("latin-1")
    if len(text) == 14 and text.isdigit():  # ARC files and indexes write dates like this.
        text = f"{text[:8]}T{text[8:]}"
    try:
        return _plausible(datetime.fromisoformat(text))
    except ValueError:
        return _from_day_of_year(text)


def _from_day_of_year(text: str) -> datetime | None:
    """ClueWeb09 has the day of the year in place of the day of the month."""
    if match := _DAY_OF_YEAR.fullmatch(text):
        year, month, day, time = match.groups()
        if first := record_date(f"{year}0101{time}".encode()):
            date = first + timedelta(days=int(day) - 1)
            return date if (date.year, date.month) == (int(year), int(month)) else None
    return None


def http_date(value: bytes | None) -> datetime | None:
    try:
        return _plausible(parsedate_to_datetime((value or b"").decode("latin-1")))
    except (ValueError, OverflowError):
        return None


def _plausible(date: datetime) -> datetime | None:
    if not FIRST_YEAR <= date.year < LAST_YEAR:
        return None
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
