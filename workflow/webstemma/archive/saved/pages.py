"""Read a saved file as the capture of its URL."""

import email
import functools
import html
import io
import mimetypes
import os
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from webstemma.archive.bodies import TooLargeError, decode
from webstemma.archive.content import (
    HTML_TYPES,
    PAGE_STATUSES,
    PDF,
    TEXT,
    Record,
    media_type,
    set_body,
)
from webstemma.archive.saved.folders import HOST_FOLDER
from webstemma.archive.saved.marks import main_part, saved_response
from webstemma.archive.saved.origins import Origin, SavedFiles
from webstemma.core.urls import resolve

_TYPES = mimetypes.MimeTypes().types_map[True] | {".xhtml": HTML_TYPES[1], ".md": TEXT}
"""Python's own table, which is the same on every machine."""
_DOCUMENT_TYPES = (*HTML_TYPES, PDF, TEXT, "application/octet-stream", None)
_PAGE_START = re.compile(
    rb"(?is)(?:\xef\xbb\xbf)?(?:\s|<\?xml[^>]*>|<!--.*?-->)*+"
    rb"<(?:!doctype\s+html|html|head|body|title|meta)[\s>]"
)
"""Starts a whole page. Scripts and SVG images may start with a comment or a tag too."""
_LINK = re.compile(
    rb"""(?i)(\s(?:href|src)\s*=\s*["']|;\s*url=)(?![a-z][\w+.-]*:|/)"""
    rb"""((?:&#\d+;|[^"'<>#?])+)([^"'<>#]*)"""
)
_EMBEDDED = re.compile(rb"(?<=;base64,)[\w+/=]{100,}")
_START = 1 << 14
_WITH_MEDIA = 5
"""A file that holds a page's images too may be so many times as large as a page."""


def read_saved(
    file: str, site: str | None, origin: Origin, largest: int, saved: SavedFiles
) -> Record:
    """The record has a date only if its tool has noted one."""
    record = Record(0, 0, url=origin.url, record_type="file", status=origin.status)
    record.doubtful_extension = origin.doubtful_extension
    record.captured_at, record.date_estimated = origin.time, not origin.time
    try:
        record.outcome = _read_body(record, Path(file), origin, largest)
    except TooLargeError:
        record.size = Path(file).stat().st_size
        record.outcome = "too_large" if record.mime in (*HTML_TYPES, PDF, TEXT) else "not_html"
    if record.body and record.mime in HTML_TYPES and origin.tool in (None, "httrack"):
        record.body = _with_own_links(record.body, file, site, origin.url, saved)
    return record


def _read_body(record: Record, file: Path, origin: Origin, largest: int) -> str:
    """Return the outcome, and set the record's body if it is a document."""
    with file.open("rb") as stream:
        data = stream.read(_START)
        if origin.tool in ("mhtml", "singlefile"):
            record.mime, data = HTML_TYPES[0], data + stream.read(_WITH_MEDIA * largest)
            unpack = _mhtml_page if origin.tool == "mhtml" else _singlefile_page
            record.charset, body = unpack(data, largest)
            if len(body) > largest or (origin.tool == "singlefile" and stream.read(1)):
                raise TooLargeError
            return set_body(record, body, largest) if body else "unreadable_page"
        response = saved_response(data)
        start = response.body_start if response else 0
        if response:
            record.status = response.status
            record.mime, record.charset = media_type(response.content_type)
        record.mime = record.mime or media_type((origin.mime or "").encode(errors="replace"))[0]
        record.mime = record.mime or _guessed_type(file.name, data[start:])
        if record.status not in PAGE_STATUSES:
            return "error_status" if (record.status or 0) >= 400 else "other_status"
        if record.mime not in _DOCUMENT_TYPES:
            return "not_html"
        body = data[start:] + stream.read(largest + 1)
    if len(body) > largest:
        raise TooLargeError
    # wget has undone the chunks that the header names, and perhaps the compression.
    if response and response.content_coding and not _PAGE_START.match(body):
        body = decode(body, b"", response.content_coding, largest).data or body
    return set_body(record, body, largest)


def _guessed_type(name: str, start: bytes) -> str | None:
    """A name such as Node.js need not tell the type, so a whole page is HTML under any name."""
    suffixes = (Path(part).suffix.lower() for part in (name, name.partition("?")[0]))
    by_name = next((_TYPES[suffix] for suffix in suffixes if suffix in _TYPES), None)
    return HTML_TYPES[0] if by_name not in HTML_TYPES and _PAGE_START.match(start) else by_name


def _mhtml_page(data: bytes, largest: int) -> tuple[str | None, bytes]:
    part = main_part(email.message_from_bytes(data))
    body = None if part is None else part.get_payload(decode=True)
    if part is None or not isinstance(body, bytes):
        return None, b""
    # Internet Explorer calls UTF-16 "unicode", which its byte order mark shows anyway.
    return part.get_content_charset(), body


def _singlefile_page(data: bytes, largest: int) -> tuple[str | None, bytes]:
    """The self-extracting form is a ZIP file as well, with the page itself as index.html."""
    unreadable = (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, ValueError, EOFError)
    if b"data-sfz" in data[:_START]:
        packed, data = io.BytesIO(data), b""
        with suppress(*unreadable), zipfile.ZipFile(packed) as package:
            pages = (name for name in package.namelist() if name.endswith("index.html"))
            with package.open(min(pages, key=len)) as page:
                data = page.read(largest + 1)
    return "utf-8", _EMBEDDED.sub(b"", data) if len(data) > largest else data


def _with_own_links(
    body: bytes, file: str, site: str | None, page_url: str, saved: SavedFiles
) -> bytes:
    """The tools rewrite links to lead to their files, whose names are not always the URLs'."""
    folder = os.path.split(file)[0]

    @functools.cache
    def corrected(raw: bytes) -> str | None:
        written = html.unescape(os.fsdecode(raw))
        linked = os.path.normpath(Path(folder, unquote(written, errors="surrogateescape")))
        target = _origin_of(linked, site, saved)
        if not target or (written.isascii() and target.url == resolve(written, page_url)):
            return None
        # A link with a scheme would pass for the site's own proof that the .html is real.
        return target.url.removeprefix("http:") if target.doubtful_extension else target.url

    def own(link: re.Match[bytes]) -> bytes:
        if not (url := corrected(link[2])):
            return link[0]
        return link[1] + html.escape(url).encode() + (b"" if "?" in url else link[3])

    return body if re.search(rb"""(?i)<base\s+href=["']?[h/]""", body) else _LINK.sub(own, body)


def _origin_of(file: str, site: str | None, saved: SavedFiles) -> Origin | None:
    """Return the origin of a linked file, which is in this site's folder or in one beside it."""
    if site:
        root = os.path.split(site)[0]
        host, _, rest = os.path.relpath(file, root or ".").partition("/")
        if not (rest and HOST_FOLDER.fullmatch(host)):
            return None
        file, site = str(Path(root, host, rest)), str(Path(root, host))
    return saved.origin(file, site) if os.path.isfile(file) else None  # noqa: PTH113
