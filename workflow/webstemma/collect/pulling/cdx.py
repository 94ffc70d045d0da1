"""List an archive's captures through its CDX index, in the Wayback Machine's dialect or pywb's."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from webstemma.archive.content import HTML_TYPES
from webstemma.collect.http.client import Ask, Client
from webstemma.collect.http.problems import Failed, Stopped, Throttled, Unanswered
from webstemma.collect.request import Pull
from webstemma.core.dates import whole_stamp
from webstemma.core.urls import NOT_A_PAGE, resolve, without_user

STAMP = "%Y%m%d%H%M%S"
ROWS_PER_REPLY = (10_000, 3_000, 1_000, 300)
"""After a failure the next smaller size is asked for, and after ten answers the next larger."""
ANSWERS_TO_GROW = 10
ATTEMPTS = 8
LARGEST_REPLY = 256 * 10**6
_ALIASES = {"original": "url", "mimetype": "mime", "statuscode": "status"}
_NEVER_A_PAGE = re.compile(
    r"(?:image|audio|video|font)/|application/(?:pdf|postscript|rtf|msword|vnd\.(?!wap)|json"
    r"|(?:x-)?g?zip|x-(?:tar|rar|7z|bzip)|epub|rss|atom)"
)
_DIGEST = re.compile(r"(?i)(?:([\w-]+):)?([a-z0-9]{32,})=*")


@dataclass(frozen=True, slots=True)
class Capture:
    url: str
    address: str
    at: datetime
    mime: str | None
    status: int | None
    """Both `status` and `mime` are None if the index does not give them."""
    is_revisit: bool
    digest: str | None
    length: int
    filename: str | None
    offset: int
    location: str | None


def parse_stamp(stamp: str) -> datetime:
    whole = whole_stamp(stamp)
    return datetime.fromisoformat(f"{whole[:8]}T{whole[8:]}").replace(tzinfo=UTC)


def list_captures(client: Client, pull: Pull, pattern: str) -> Iterator[Capture | None]:
    """None stands for a row that cannot be read."""
    query = {"url": pattern, "from": pull.first.strftime(STAMP), "to": pull.last.strftime(STAMP)}
    for index in _indexes(client, pull):
        address = f"{index}{'&' if '?' in index else '?'}{urlencode(query)}&output=json"
        paging = _by_resume_key if index.endswith("/cdx/search/cdx") else _by_page
        yield from map(_capture, paging(client, address))


def _capture(listed: dict[str, Any]) -> Capture | None:
    row = {_ALIASES.get(name, name): str(v) for name, v in listed.items() if v not in ("-", None)}
    status, length, offset = (
        int(value) if (value := row.get(name, "")).isdecimal() else 0
        for name in ("status", "length", "offset")
    )
    try:
        # Old indexes write the default port, which the page's own links do not have.
        url = re.sub(r"^(http://[^/]*):80(?=/|$)", r"\1", without_user(row["url"]))
        url = url.replace(" ", "%20")
        at = parse_stamp(row["timestamp"])
    except (KeyError, ValueError):
        return None
    if not (address := resolve(url)):
        return None
    mime, digest = row.get("mime", "").lower(), _DIGEST.fullmatch(row.get("digest", ""))
    is_revisit = mime == "warc/revisit" or status == 304
    mime = _likeliest_type(mime, row.get("mime-detected", "").lower(), address)
    return Capture(
        *(url, address, at),
        mime=mime if "/" in mime and not is_revisit else None,
        # Status 203 is a page that came through a proxy.
        status={0: None, 304: None, 203: 200}.get(status, status),
        is_revisit=is_revisit,
        digest=f"{(digest[1] or 'sha1').lower()}:{digest[2]}" if digest else None,
        length=length,
        filename=row.get("filename"),
        offset=offset,
        location=resolve(row["redirect"], address) if "redirect" in row else None,
    )


def _likeliest_type(declared: str, detected: str, address: str) -> str:
    """Choose between the server's Content-Type and the one that Common Crawl found in the content.

    The detector calls many HTML pages PHP, ASP or XML, so such a type overrules nothing.
    """
    is_page = detected.startswith(HTML_TYPES) and not re.match(NOT_A_PAGE, address)
    return detected if is_page or _NEVER_A_PAGE.match(detected) else declared


def _indexes(client: Client, pull: Pull) -> list[str]:
    """The indexes to query. Common Crawl has one for each crawl, and lists them in a file."""
    if not pull.index.endswith("collinfo.json"):
        return [pull.index]
    first, last = (time.strftime("%Y-%m-%dT%H:%M:%S") for time in (pull.first, pull.last))
    try:
        (crawls,) = _ask(client, pull.index, is_valid=_lists_crawls)
    except Unanswered as problem:
        raise Stopped(
            f"the archive lists no crawls at {pull.index}, which means that it is having an "
            f"outage. Try again later ({problem})"
        ) from None
    crawls.sort(key=lambda crawl: crawl.get("from", ""))  # a page's rows must come in time order
    return [c["cdx-api"] for c in crawls if c.get("from", "") <= last and first <= c.get("to", "9")]


def _lists_crawls(values: list[Any]) -> bool:
    crawls = values[0] if len(values) == 1 and isinstance(values[0], list) else []
    return bool(crawls) and all(isinstance(c, dict) and "cdx-api" in c for c in crawls)


def _by_resume_key(client: Client, address: str) -> Iterator[dict[str, Any]]:
    """Page as the Wayback Machine does. An empty row and then a key say that more rows follow."""
    resume, size, answers = "", 0, 0
    while True:
        queries = [f"{address}&limit={rows}&showResumeKey=true{resume}" for rows in ROWS_PER_REPLY]
        reply, answered = _ask_for_less(client, queries, size)
        answers = answers + 1 if answered == size else 1
        size = max(0, answered - (answers == ANSWERS_TO_GROW))
        answers %= ANSWERS_TO_GROW
        if reply and not isinstance(reply[0], list):  # pywb, at an address like Wayback's
            yield from _by_page(client, address)
            return
        yield from _rows(reply)
        if not reply or reply[0][-2:-1] != [[]]:
            return
        # The key comes already encoded.
        before, resume = resume, f"&resumeKey={quote(reply[0][-1][0], safe='%+')}"
        if resume == before:
            raise Stopped(f"{address} gives the same page again and again")


def _ask_for_less(client: Client, queries: list[str], size: int) -> tuple[list[Any], int]:
    """Try ever smaller queries, from number `size` on. Return the reply and its query's number."""
    size = next((n for n, query in enumerate(queries) if client.remembered(query)), size)
    for _ in range(ATTEMPTS - 1):
        try:
            return _ask(client, queries[size], attempts=1), size
        except Unanswered as problem:
            size = min(size + (not isinstance(problem, Throttled)), len(queries) - 1)
    return _ask(client, queries[size], attempts=1), size


def _by_page(client: Client, address: str) -> Iterator[dict[str, Any]]:
    """Page as pywb and Common Crawl do. If a page fails, ask for its blocks one at a time."""
    # An index without blocks has no pages, and pywb would by default stop at 100,000 rows.
    address += f"&limit={10**9}"
    count, blocks = _pages(client, address)
    if count is None:
        yield from _rows(_ask(client, address))
    for page in range(count or 0):
        try:
            reply = _ask(client, f"{address}&page={page}", attempts=2 if blocks > 1 else ATTEMPTS)
        except Unanswered:
            if blocks == 1:
                raise
            small = f"{address}&pageSize=1"
            for block in range(page * blocks, _pages(client, small)[0] or 1):
                yield from _rows(_ask(client, f"{small}&page={block}"))
            return
        yield from _rows(reply)


def _pages(client: Client, address: str) -> tuple[int | None, int]:
    """How many pages there are, and how many blocks each has."""
    told = next(iter(_ask(client, f"{address}&showNumPages=true", optional=True)), None)
    told = told if isinstance(told, dict) else {"pages": told}
    return told["pages"] if isinstance(told.get("pages"), int) else None, told.get("pageSize", 1)


def _rows(reply: list[Any]) -> Iterator[dict[str, Any]]:
    for value in reply:
        if isinstance(value, dict):
            yield value
        elif value and value[0]:  # a page with no rows may still end with a key
            header, *rows = value[: value.index([])] if [] in value else value
            yield from (dict(zip(header, row, strict=False)) for row in rows)


def _ask(
    client: Client,
    url: str,
    attempts: int = ATTEMPTS,
    optional: bool = False,
    is_valid: Callable[[list[Any]], bool] = lambda _: True,
) -> list[Any]:
    """Return the reply's JSON value, or one for each line. A useless reply is not kept cached."""
    ask = Ask(limit=LARGEST_REPLY, attempts=attempts)
    response = client.follow(url, lambda step: client.lookup(step, ask))
    content = response.content(LARGEST_REPLY)
    text = content.decode(errors="replace").strip()
    if response.status == 404 and "no captures found" in text.lower() and is_valid([]):
        return []
    if response.truncated or len(content) == LARGEST_REPLY:
        raise Stopped(f"the answer to {url} is over 256 MB. Ask for fewer URLs or a shorter period")
    if response.status == 200:
        with suppress(ValueError):
            documents = [text] if text[:1] == "[" else text.split("\n") * bool(text)
            if is_valid(values := list(map(json.loads, documents))):
                return values
    if optional:
        return []
    client.distrust(response.url)
    # A busy index may break off in the middle of its rows.
    problem = Unanswered if response.status == 200 else Failed
    raise problem(f"{url} gave HTTP {response.status} and no CDX rows in JSON: {text[:120]!r}")
