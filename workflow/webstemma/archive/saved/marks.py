"""What the start of a saved file says about where and when it came from."""

import codecs
import email
import html
import re
from datetime import datetime
from email.message import Message
from pathlib import Path
from typing import Literal, NamedTuple

from webstemma.archive.headers import Response, http_date, read_response

_HEAD, _LONGEST_HEAD = 1 << 13, 1 << 20
_COMMENT = re.compile(
    r"<!--\s*(?:Mirrored from (?P<httrack>\S+) by HTTrack [^,<>]{0,80}, "
    r"(?P<mirrored>[^<>]{0,40}) -->"
    r"|saved from url=\(\d+\)(?P<browser>https?://\S+?)\s*-->"
    r"|[\w ]{0,40}SingleFileZ?\s+url: (?P<singlefile>https?://\S+?)(?=\s|-->)"
    r"(?:\s+saved date: (?P<saved>[^(\n]{0,60}))?)"
)
_SCRIPT_DATE = re.compile(r"\w{3} (\w{3}) (\d\d?) (\d{4})(?: ([\d:]+) GMT([+-]\d{4})?)?")
_DECLARATION = re.compile(
    r"""(?i)<(?:link\s(?=[^<>]*\brel=["']?canonical\b)[^<>]*?\bhref"""
    r"""|meta\s(?=[^<>]*["'=]og:url\b)[^<>]*?\bcontent)=["']?([^"'\s<>]+)"""
)
_MIME_HEADER = re.compile(rb"(?im)^MIME-Version:")


class Mark(NamedTuple):
    tool: Literal["httrack", "browser", "singlefile", "mhtml"]
    url: str
    time: datetime | None = None


class Head(NamedTuple):
    marks: list[Mark]
    """The notes that tools have left in the file, in their order."""
    declared: list[str]
    """The page's canonical link and its og:url, as they are written."""
    served_at: datetime | None = None
    """The date in its HTTP header, if that was saved with it."""


def read_head(file: str, is_loose: bool) -> Head:
    """Read more of a page outside a site's folder, as it has no other way to tell its URL."""
    with Path(file).open("rb") as stream:
        data = stream.read(_HEAD)
        is_mime = re.match(rb"[\w-]+:", data) and _MIME_HEADER.search(data)
        is_markup = _text(data[:256]).lstrip().startswith("<")
        is_in_head = is_markup and b"<body" not in data.lower()
        # SingleFile's comment follows the <html> tag, which may hold a whole style sheet.
        if is_mime or (is_in_head and (is_loose or b">" not in data[1024:])):
            data += stream.read(_HEAD if is_mime else _LONGEST_HEAD)
    if is_mime:
        return Head(_mhtml_marks(email.message_from_bytes(data)), [])
    response = saved_response(data)
    text = _text(data[response.body_start :] if response else data)
    served_at = http_date(response.date) if response else None
    if not text.lstrip().startswith("<"):
        return Head([], [], served_at)
    text = escaped(re.split(r"<(?:body|BODY)[\s>]", text, maxsplit=1)[0])
    declares = "canonical" in text or "og:url" in text
    declared = [*map(html.unescape, _DECLARATION.findall(text))] if declares else []
    return Head([*map(_mark, _COMMENT.finditer(text))], declared, served_at)


def saved_response(data: bytes) -> Response | None:
    """Return the last of the HTTP headers that `wget --save-headers` or `curl -i` put first."""
    response, at = None, 0
    while data.startswith(b"HTTP/", at) and (found := read_response(data, at, len(data))):
        if not found.blank_line:
            break
        response, at = found, found.body_start
        if not found.location:
            break
    return response


def main_part(message: Message) -> Message | None:
    """Return the part of an MHTML file that is the page itself, as RFC 2387 finds it."""
    pages = [part for part in message.walk() if part.get_content_type().endswith(("html", "+xml"))]
    start = message.get_param("start")
    named = (part for part in pages if start and part["Content-ID"] == start)
    return next(named, pages[0] if pages else None)


def _mhtml_marks(message: Message) -> list[Mark]:
    part = main_part(message)
    own = None if part is None else part["Content-Location"]
    for location in (own, message["Snapshot-Content-Location"], message["Content-Location"]):
        if re.match("https?://", url := "".join(str(location).split())):  # A long one is folded.
            return [
                Mark(
                    "mhtml", escaped(url), http_date(str(message["Date"]).encode(errors="replace"))
                )
            ]
    return []


def escaped(text: str) -> str:
    """Escape the bytes that were not UTF-8, as a browser does in a URL."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", text)


def _text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode(
        "utf-16" if is_wide else "utf-8-sig", "surrogateescape" if not is_wide else "replace"
    )


def _mark(comment: re.Match[str]) -> Mark:
    if url := comment["httrack"]:
        url = url if re.match("https?://", url) else f"http://{url}"
        return Mark("httrack", url, http_date(comment["mirrored"].encode(errors="replace")))
    if url := comment["browser"]:
        return Mark("browser", url)
    # JavaScript writes a date as in "Tue Mar 05 2019 10:03:43 GMT+0100".
    if not (date := _SCRIPT_DATE.match(comment["saved"] or "")):
        return Mark("singlefile", comment["singlefile"])
    month, day, year, time, zone = date.groups()
    as_in_http = f"{day} {month} {year} {time or '00:00'} {zone or 'GMT'}"
    return Mark("singlefile", comment["singlefile"], http_date(as_in_http.encode(errors="replace")))
