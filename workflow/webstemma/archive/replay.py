"""Map a capture of a web archive's own site back to the original page's URL and time."""

import re
from datetime import datetime
from typing import NamedTuple

from webstemma.archive.content import Record
from webstemma.archive.headers import record_date
from webstemma.core.dates import whole_stamp

_REPLAY = re.compile(
    r"(?i)https?://(?P<host>[^/?#]+)(?P<path>(?:/[^/?#]+){0,4}?)/(?P<time>\d{4,17})(?:[a-z]{2}_)?/"
    r"(?!\d{4,17}(?:[a-z]{2}_)?/)"  # Archive-It puts a collection's number before the time.
    r"(?:(?P<scheme>https?)(?::|%3A)/+|//)?(?P<rest>[\w\[][\w.:\[\]-]*(?:[/?].*)?)"
)
_OF_AN_ARCHIVE = re.compile(r"(?i)^(?:web\.archive\.org|[^/]*(?:wayback|webarchive))|/wayback")
_HOST = re.compile(r"(?i)(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:[/?]|$)")
_COMMENTED = (
    (b"<!-- BEGIN WAYBACK TOOLBAR INSERT", b"<!-- END WAYBACK TOOLBAR INSERT -->"),
    (b"<!-- WB Insert -->", b"<!-- End WB Insert -->"),
)
_BANNER = re.compile(
    rb"""<div\s[^<>]{0,300}?\bid=["']?(?:wm-(?:ipp|disclaim|maximize|media)|_wb_\w*banner)"""
)
_DIV = re.compile(rb"(?i)<(/?)div\b[^<>]*>")
_FRAME = b"replay_iframe"
"""Marks pywb's outer page, which holds only its banner and a frame for the archived page."""


class Replay(NamedTuple):
    url: str
    time: datetime
    host: str
    path: str
    """The part of the archive's path that comes before the time, such as /web."""


def replay_of(url: str | None) -> Replay | None:
    """Split a URL of the form PREFIX/TIME/URL, as the Wayback Machine and pywb write them."""
    if not (found := _REPLAY.fullmatch(url or "")):
        return None
    host, path, stamp, scheme, rest = found.groups()
    # Other sites, too, have numbers and URLs in their paths, but seldom in just this form.
    is_exact = scheme and len(stamp) >= 14
    if not (is_exact or (_OF_AN_ARCHIVE.search(host + path) and _HOST.match(rest))):
        return None
    time = record_date(whole_stamp(stamp).encode())
    return Replay(f"{scheme or 'http'}://{rest}", time, host, path) if time else None


def restore(record: Record) -> None:
    """Give a replayed record its original URL, time and links.

    The archive's own messages, such as that it lacks a page, keep the archive's URL.
    """
    if referred := replay_of(record.refers_to_url):
        record.refers_to_url = referred.url
        record.refers_to_date = record.refers_to_date and referred.time
    while replay := replay_of(record.url):
        if onward := record.location:
            if onward.startswith("/") and not onward.startswith("//"):
                onward = f"http://{replay.host}{onward}"
            if not (target := replay_of(onward)) or target.url == replay.url:
                return
            record.location = target.url
        elif record.outcome in ("error_status", "other_status") and not record.memento_date:
            return
        if record.body and record.mime != "application/pdf":
            if _FRAME in record.body and len(record.body) < 20_000:
                return
            record.body = _with_own_links(_without_banners(record.body), replay)
            record.size = len(record.body)
        record.url, record.captured_at = replay.url, record.memento_date or replay.time
        record.memento_date, record.date_estimated = None, False


def _without_banners(body: bytes) -> bytes:
    for opening, closing in _COMMENTED:
        if (start := body.find(opening)) >= 0 and (end := body.find(closing, start)) >= 0:
            body = body[:start] + body[end + len(closing) :]
    # The Wayback Machine's scripts and styles open the head, and only their end is marked.
    end = body.find(b"<!-- End Wayback Rewrite JS Include -->")
    if (start := body.find(b"<script", 0, max(0, end))) >= 0:
        body = body[:start] + body[end:]
    kept, at = [], 0
    while banner := _BANNER.search(body, at):
        depth = 0
        for tag in _DIV.finditer(body, banner.start()):
            if not (depth := depth + (-1 if tag[1] else 1)):
                break
        else:
            break
        kept.append(body[at : banner.start()])
        at = tag.end()
    return b"".join([*kept, body[at:]])


def _with_own_links(body: bytes, replay: Replay) -> bytes:
    host, path = (re.escape(part.encode()) for part in (replay.host, replay.path))
    prefix = rb"""(["'=(]|, )(?:(?:https?:)?//%s)?%s/\d{4,17}(?:[a-z]{2}_)?/""" % (host, path)
    rest = rb"(?:(https?:)/+|(?=mailto:|ftp:|tel:|//)|((?=[\w-]+\.[\w.-]+/)))"

    def own(found: re.Match[bytes]) -> bytes:
        scheme = found[2] or (b"http:" if found[3] is not None else b"")
        return found[1] + (scheme and scheme + b"//")

    return re.sub(prefix + rest, own, body)
