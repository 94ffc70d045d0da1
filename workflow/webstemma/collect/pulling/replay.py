"""Get one capture as it was made: by replay, or by range from the archive's WARC file."""

from dataclasses import replace
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz

from warcio.exceptions import ArchiveLoadFailed

from webstemma.archive.content import HTML_TYPES
from webstemma.collect.http.client import MOST_REDIRECTS, Ask, Client
from webstemma.collect.http.problems import Failed, Stopped
from webstemma.collect.journal import Response, read_record
from webstemma.collect.keys import same_page
from webstemma.collect.pulling.cdx import STAMP, Capture, parse_stamp
from webstemma.collect.pulling.services import REPLAYED
from webstemma.collect.request import Pull
from webstemma.core.urls import resolve

_ORIGINAL = "x-archive-orig-"
_OF_THE_TRANSFER = ("content-type", "content-encoding", "content-length", "transfer-encoding")


def fetch_capture(client: Client, pull: Pull, capture: Capture, ask: Ask) -> tuple[Response, str]:
    """The site's answer, whatever its status, and the archive's URL that gave it."""
    answer, source = (_by_range if pull.warcs else _by_replay)(client, pull, capture, ask)
    if answer.body and not answer.is_html and (capture.mime or "").startswith(HTML_TYPES):
        answer = _as_html(answer) if pull.warcs else answer  # a replay may be of another capture
    if not (answer.is_html or answer.redirect):
        answer = replace(answer, body=b"", truncated=True)
    return replace(answer, url=capture.url), source


def _as_html(answer: Response) -> Response:
    """Correct the type of a page that the index detected as HTML, and keep the server's word."""
    charset = f"; charset={answer.charset}" if answer.charset else ""
    headers = [
        ("X-Original-Content-Type" if name.lower() == "content-type" else name, value)
        for name, value in answer.headers
    ]
    return replace(answer, headers=[*headers, ("Content-Type", f"text/html{charset}")])


def _by_range(client: Client, pull: Pull, capture: Capture, ask: Ask) -> tuple[Response, str]:
    if not (capture.filename and capture.length):
        raise Stopped("the index does not say where its records are. Use replay: and not warcs:")
    if capture.is_revisit:
        raise Failed("the archive's record is a revisit, without the page")
    source = f"{pull.warcs}/{capture.filename}"
    wanted = f"bytes={capture.offset}-{capture.offset + capture.length - 1}"
    headers = (("Range", wanted), ("Accept-Encoding", "identity"))
    ask = replace(ask, headers=headers, limit=capture.length)
    reply = client.follow(source, lambda step: client.request(step, ask))
    if reply.status == 200:
        raise Stopped(f"{source} ignores range requests. Use replay: and not warcs:")
    if reply.status != 206:
        raise Failed(f"HTTP {reply.status}")
    try:
        answer = Response.from_record(read_record(reply.body))
        whole = answer.status and len(reply.body) == capture.length
    except (ArchiveLoadFailed, StopIteration, AttributeError, TypeError, ValueError):
        whole = False
    if not (whole and same_page(resolve(answer.url) or "", capture.address)):
        raise Failed("the range does not hold the record")
    return answer, source


def _by_replay(client: Client, pull: Pull, capture: Capture, ask: Ask) -> tuple[Response, str]:
    """Follow the archive's redirects to another time of the same page, but not to another page."""
    url, stamp = f"{pull.replay}/{capture.at:{STAMP}}id_/{capture.address}", f"{capture.at:{STAMP}}"
    for _ in range(MOST_REDIRECTS + 1):
        reply = client.request(url, replace(ask, pages_only=True))
        if reply.is_memento:
            break
        if not (onward := REPLAYED.search(url := reply.redirect or "")):
            raise Failed(f"HTTP {reply.status}")
        if "id_/" not in onward[0] or not same_page(resolve(onward[2]) or "", capture.address):
            raise Failed("the replay leads to another URL")
        stamp = onward[1]
    else:
        raise Failed("it redirects without end")
    served = parsedate_tz(reply.header("Memento-Datetime"))
    at = datetime.fromtimestamp(mktime_tz(served), UTC) if served else parse_stamp(stamp)
    if not pull.first <= at <= pull.last:
        raise Failed("the replay is not of the period")
    return replace(reply, at=at, headers=_own_headers(reply)), reply.url


def _own_headers(reply: Response) -> list[tuple[str, str]]:
    """The Wayback Machine renames the site's headers and adds its own. pywb keeps their names."""
    renamed = [
        (n[len(_ORIGINAL) :], v) for n, v in reply.headers if n.lower().startswith(_ORIGINAL)
    ]
    own = renamed if reply.header("X-Archive-Src") or reply.header(f"{_ORIGINAL}date") else []
    restored = {name: reply.header(name) for name in (*_OF_THE_TRANSFER, "location")}
    if replayed := REPLAYED.search(restored["location"]):
        restored["location"] = replayed[2]
    kept = [header for header in own or reply.headers if header[0].lower() not in restored]
    return kept + [(name.title(), value) for name, value in restored.items() if value]
