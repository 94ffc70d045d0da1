"""Decide what a record holds: a page, or else the reason why it has none."""

import functools
import re
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import quote_from_bytes

from webstemma.archive.bodies import TooLargeError, decode, ends_properly
from webstemma.archive.compression import Fault
from webstemma.archive.framing import Frame
from webstemma.archive.headers import Header, Response, http_date, read_response, record_date
from webstemma.archive.text import as_html, is_binary, is_text, paragraphs_of
from webstemma.core.text.charsets import decoded
from webstemma.core.urls import NOT_A_DOCUMENT

HTML_TYPES = ("text/html", "application/xhtml+xml")
PDF, TEXT = "application/pdf", "text/plain"
PAGE_STATUSES = frozenset({200, 203})
NOT_MODIFIED = 304
NOT_FETCHED = b"listed-but-not-fetched:"
"""Starts the metadata record that a pull leaves for a page that it could not get."""
MOST_TAGS = 250_000
"""The most tags in a page. For each, the parser may reopen 16 unclosed ones, which takes 2 kB."""

_CAPTURE_TYPES = frozenset({"response", "resource", "revisit", "conversion"})
_NOT_GET = (b"POST ", b"HEAD ", b"OPTIONS ", b"PUT ", b"PATCH ", b"DELETE ")
_UNKNOWN_TYPES = frozenset({"", "unknown/unknown", "application/unknown", "*/*", "no-type"})
_CHARSET = re.compile(r"""charset\s*=[\s"']*([\w.:-]+)""", re.ASCII)
# These are the MIME Sniffing standard's signs of HTML, and a few more tags.
HTML_START = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!--|(?:!doctype html|html|head|script"
    rb"|iframe|h1|div|font|table|a|style|title|b|body|br|p|meta|frameset)[\s>])"
)
_ELEMENTS = (
    rb"(?:a|abbr|address|article|aside|audio|b|base|big|blockquote|body|br|button|caption|center"
    rb"|cite|code|dd|del|details|dialog|div|dl|dt|em|embed|fieldset|figcaption|figure|font|footer"
    rb"|form|frame|frameset|h[1-6]|head|header|hgroup|hr|html|i|iframe|img|input|ins|label|li|link"
    rb"|main|mark|marquee|menu|meta|nav|noscript|object|ol|p|picture|pre|q|s|samp|script|search"
    rb"|section|select|small|span|strong|style|sub|summary|sup|svg|table|tbody|td|template|th|thead"
    rb"|time|title|tr|tt|u|ul|video)"
)
_TAG = re.compile(rb"(?i)</?%s(?:\s[^<>]*)?/?>" % _ELEMENTS)
_FRAGMENT_START = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<!doctype\s+html|</?%s[\s/>]|<([a-z]+-[\w-]+)[\s>](?s:.*)</\1>)"
    % _ELEMENTS
)
PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1000}%PDF-")
_DATA_START = re.compile(r"""\s*(?:<\?xml|\{\s*["}]|\[\s*["\[{\]]|\)\]\}'|[\w$.]+\(\s*[\[{"])""")
_LEAST_TEXT = 100
_PDF_TYPES = (PDF, "application/x-pdf")
_MAY_BE_DOCUMENTS = (
    *HTML_TYPES,
    *_PDF_TYPES,
    TEXT,
    "application/octet-stream",
    "binary/octet-stream",
    None,
)
_BARE_URL = re.compile(r"(?://)?(?:[\w-]+(?:\.[\w-]+)+\.?(?::\d+)?|localhost(?::\d+)?)(?:[/?#]|$)")
_MEMENTO = re.compile(rb"(?i)\nMemento-Datetime:([^\n]*)")
_OTHER_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\3\4")
_SELF_CLOSED = re.compile(rb"<(script|style|title|textarea|iframe)((?:\s[^<>]*)?)/>")
_HALF_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")


@dataclass(slots=True)
class Record:
    """One record of an archive, row of a table or saved file. Most fields become columns."""

    position: int
    offset: int
    outcome: str = "damaged"
    member: str | None = None
    url: str | None = None
    captured_at: datetime | None = None
    record_type: str | None = None
    status: int | None = None
    mime: str | None = None
    charset: str | None = None
    location: str | None = None
    truncated: bool = False
    size: int | None = None
    """The page's size in bytes, once decoded."""
    body: bytes | None = None
    """The page's HTML or PDF. Plain text is turned into HTML. Other records have no body."""
    record_id: bytes | None = None
    digest: bytes | None = None
    refers_to: bytes | None = None
    """The ID of a revisit's original or, for a request other than GET, that of its answer."""
    refers_to_url: str | None = None
    refers_to_date: datetime | None = None
    date_estimated: bool | None = None
    """If this is None and the record has no date, it takes the earliest date of its file."""
    memento_date: datetime | None = None
    """If a web archive served this record, when that archive had captured the page."""
    published_at: datetime | None = None
    """These three come only from a table's row."""
    published_precision: str | None = None
    fields: str | None = None
    doubtful_extension: bool = False
    """Whether this is a saved page whose .html may have been added by `wget -E`."""
    unread: int = field(default=0, compare=False)
    """How many bytes of the file are lost with this record, if it is damaged."""
    ends_file: bool = field(default=False, compare=False)
    """Whether the file is cut off within this record."""


def to_record(frame: Frame, largest: int) -> Record:
    record, header = Record(frame.position, frame.offset), frame.header
    if header is None:
        return record
    kind = record.record_type = _word(header.type)
    record.captured_at = record_date(header.date)
    if kind not in _CAPTURE_TYPES and frame.fault is not Fault.CORRUPT:
        record.outcome = "not_capture" if frame.fault is not Fault.CUT else "damaged"
        if kind == "request" and frame.data.startswith(_NOT_GET, frame.start, frame.stop):
            record.refers_to, record.refers_to_url = header.concurrent_to, _target(header.url)
        elif kind == "metadata" and frame.data.startswith(NOT_FETCHED, frame.start, frame.stop):
            record.outcome, record.url, record.status = "not_fetched", _url(header.url), 200
        return record
    record.url, record.record_id, record.digest = _target(header.url), header.id, header.digest
    response = _response(frame, header, kind)
    record.status = response.status
    record.mime, record.charset = media_type(response.content_type)
    record.captured_at = record.captured_at or http_date(response.date)
    record.truncated = kind != "revisit" and bool(header.truncated or frame.fault)

    if b"emento-" in (head := frame.data[frame.start : response.body_start]):
        record.memento_date = http_date(found[1]) if (found := _MEMENTO.search(head)) else None

    if frame.fault is Fault.CORRUPT:
        is_page = record.status in PAGE_STATUSES and record.mime in HTML_TYPES
        record.outcome = "unreadable_page" if is_page else "damaged"
    elif frame.fault and kind == "response" and not response.blank_line and not record.mime:
        record.outcome = "damaged"
    elif record.status and record.status >= 400:
        record.outcome = "error_status"
    elif response.location and record.status in (300, 301, 302, 303, 307, 308):
        record.outcome, record.location = "redirect", _url(response.location)
    elif record.status == NOT_MODIFIED or (
        kind == "revisit" and record.status in (None, *PAGE_STATUSES)
    ):
        record.outcome = "revisit"
    elif record.status not in PAGE_STATUSES:
        record.outcome = "other_status"
    elif record.mime in _MAY_BE_DOCUMENTS:
        record.outcome = _read_page(record, frame, header, response, largest)
    else:
        record.outcome = "not_html"
    if kind == "revisit" or record.outcome == "revisit":
        _note_original(record, header)
    return record


def _response(frame: Frame, header: Header, kind: str | None) -> Response:
    if kind != "conversion" and (response := read_response(frame.data, frame.start, frame.stop)):
        return response
    own_type = header.content_type
    if own_type and b"application/http" in own_type.lower():
        own_type = None
    if kind == "revisit" or (kind == "response" and frame.start == frame.stop):
        return Response(frame.start, None)
    return Response(frame.start, 200, own_type)  # HTTP/0.9 has no header, so it ends here too.


def _note_original(record: Record, header: Header) -> None:
    record.refers_to, record.refers_to_url = (
        header.refers_to,
        _target(header.refers_to_url),
    )
    record.refers_to_date = record_date(header.refers_to_date)
    if record.status == NOT_MODIFIED or b"not-modified" in (header.profile or b""):
        record.digest = None  # Crawlers give the empty answer's digest, not the original's.


def _read_page(
    record: Record, frame: Frame, header: Header, response: Response, largest: int
) -> str:
    """Decode the body and return the outcome. If it is a page, set it as the record's body."""
    size = record.size = frame.size - (response.body_start - frame.start)
    try:
        if size > largest:
            raise TooLargeError
        data = frame.data[response.body_start : frame.stop]
        claimed = (response.length or b"").strip()
        length = int(claimed) if claimed.isdigit() and len(claimed) < 19 else None
        if frame.fault is Fault.LENGTH and length and _fits(data, length):
            data, record.truncated = data[:length], bool(header.truncated)
        transfer_coding = response.transfer_coding or b""
        body, ended, broken = decode(data, transfer_coding, response.content_coding or b"", largest)
    except TooLargeError:
        return "too_large" if record.mime in (*HTML_TYPES, *_PDF_TYPES) else "not_html"
    # Lengths and codings are often misstated, so a page that ends in </html> counts as whole.
    falls_short = not ended or (body is data and not transfer_coding and len(data) < (length or 0))
    if broken and not body and record.mime in HTML_TYPES:
        return "unreadable_page"
    truncated = record.truncated
    record.truncated |= broken or (falls_short and not ends_properly(body))
    if (outcome := set_body(record, body, largest)) != "page":
        record.truncated = truncated
    return outcome


def set_body(record: Record, body: bytes, largest: int) -> str:
    """Return the outcome for a decoded body. If it is a document, set it as the record's body."""
    size = len(body)
    if PDF_START.match(body):  # Its text is extracted later, unless a filter leaves it out.
        record.mime, record.size, record.body = PDF, size, body
        return "page"
    is_extract = record.mime == TEXT and record.record_type == "conversion"
    if record.mime in (None, TEXT, *_PDF_TYPES) and not is_extract and HTML_START.match(body):
        if record.mime and re.match(NOT_A_DOCUMENT, record.url or ""):
            return "not_html"
        record.mime = "text/html"
    if record.mime in _PDF_TYPES and body:
        return "broken_pdf"
    if record.mime not in (*HTML_TYPES, TEXT) or body.startswith(_OTHER_STARTS):
        return "not_html"
    if is_binary(body, record.charset):
        return "not_html"
    if record.truncated:  # Half a character at the end would make UTF-8 look like another charset.
        body = body[:-3] + _HALF_CHARACTER.sub(b"", body[-3:])
    if record.mime == TEXT:
        text = decoded(body, record.charset or ("utf-8" if is_extract else None))
        if not is_extract and not _is_for_people(text, record.url or ""):
            return "not_html"
        paragraphs = text.split("\n") if is_extract else paragraphs_of(text)
        body, record.charset = as_html(paragraphs), "utf-8"
    elif record.mime != "text/html":
        body = _SELF_CLOSED.sub(rb"<\1\2></\1>", body)
    if _has_more_elements(body, max(MOST_TAGS, largest // 80)):
        return "too_large"
    record.size, record.body = size, body
    return "page"


def is_markup(data: bytes) -> bool:
    """Tell HTML, even a part of a page, from plain text that may mention a tag or two."""
    if HTML_START.match(data) or _FRAGMENT_START.match(data):
        return True
    tags = _TAG.findall(data)
    is_dense = 10 * sum(map(len, tags)) > len(data)
    has_end_tag = any(tag.lower().startswith((b"</", b"<br")) for tag in tags)
    return has_end_tag and (is_dense or data.rstrip().endswith(tags[-1]))


def _is_for_people(text: str, url: str) -> bool:
    """Tell prose from the data, scripts and "OK" replies that servers also send as plain text."""
    if re.match(NOT_A_DOCUMENT, url) or not is_text(text) or _DATA_START.match(text):
        return False
    if url.lower().endswith((".txt", ".md")):
        return bool(text.strip())
    return len(text) >= _LEAST_TEXT and (not text.isascii() or text.count(" ") > len(text) // 30)


def _has_more_elements(body: bytes, most: int) -> bool:
    """Estimate from the tags. An end tag with no start, such as </p>, makes an element too."""
    if len(body) <= 2 * most:
        return False
    end_tags = body.count(b"</")
    return max(body.count(b"<") - end_tags, end_tags) > most


def _fits(data: bytes, length: int) -> bool:
    return len(data) >= length and not data[length:].strip(b"\r\n")


@functools.lru_cache(maxsize=64)
def _word(value: bytes | None) -> str | None:
    return value.strip().lower().decode("ascii", "replace") if value else None


@functools.lru_cache(maxsize=1024)
def media_type(value: bytes | None) -> tuple[str | None, str | None]:
    text = _word(value) or ""
    mime, charset = re.split(r"[;,\s]", text, maxsplit=1)[0].strip("\"'"), _CHARSET.search(text)
    known = mime not in _UNKNOWN_TYPES and "/" in mime
    return mime if known else None, charset[1] if charset else None


def with_scheme(url: str | None) -> str | None:
    """Put http:// before a URL that starts with its host."""
    return f"http://{url.removeprefix('//')}" if url and _BARE_URL.match(url) else url


def _target(value: bytes | None) -> str | None:
    return with_scheme(_url(value))


def _url(value: bytes | None) -> str | None:
    value = (value or b"").strip()
    if value.startswith(b"<"):
        value = value[1:].removesuffix(b">")
    try:
        return value.decode() or None
    except UnicodeDecodeError:  # Escape the bytes of another charset, as a browser does.
        return quote_from_bytes(value, safe=bytes(range(32, 127)))
