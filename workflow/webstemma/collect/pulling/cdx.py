"""List an archive's captures through its CDX index, in the Wayback Machine's dialect or pywb's."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from webstemma.collect.http.client import Ask, Client
from webstemma.collect.http.problems import Failed, Stopped, Throttled, Unanswered
from webstemma.collect.request import Pull
from webstemma.core.dates import whole_stamp
from webstemma.core.urls import resolve

STAMP = "%Y%m%d%H%M%S"
ROWS_PER_REPLY = (10_000, 3_000, 1_000, 300)
"""Each failure moves on to the next, and a run of answers moves back."""
ANSWERS_TO_GROW = 10
ATTEMPTS = 8
LARGEST_REPLY = 256 * 10**6
_ALIASES = {"original": "url", "mimetype": "mime", "statuscode": "status"}
_DIGEST = re.compile(r"(?i)(?:([\w-]+):)?([a-z0-9]{32,})=*")


@dataclass(frozen=True, slots=True)
class Capture:
    url: str
    address: str
    at: datetime
    mime: str | None
    status: int | None
    """None, like `mime`, if the index does not say."""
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
        url = re.sub(r"^(http://[^/]*):80(?=/|$)", r"\1", row["url"]).replace(" ", "%20")
        at = parse_stamp(row["timestamp"])
    except (KeyError, ValueError):
        return None
    if not (address := resolve(url)):
        return None
    mime, digest = row.get("mime", "").lower(), _DIGEST.fullmatch(row.get("digest", ""))
    is_revisit = mime == "warc/revisit" or status == 304
    return Capture(
        *(url, address, at),
        mime=mime if "/" in mime and not is_revisit else None,
        status=status if status not in (0, 304) else None,
        is_revisit=is_revisit,
        digest=f"{(digest[1] or 'sha1').lower()}:{digest[2]}" if digest else None,
        length=length,
        filename=row.get("filename"),
        offset=offset,
        location=resolve(row["redirect"], address) if "redirect" in row else None,
    )


def _indexes(client: Client, pull: Pull) -> list[str]:
    """Common Crawl has an index for each crawl, and a list of them."""
    if not pull.index.endswith("collinfo.json"):
        return [pull.index]
    first, last = (time.strftime("%Y-%m-%dT%H:%M:%S") for time in (pull.first, pull.last))
    crawls = [crawl for listed in _ask(client, pull.index) for crawl in listed]
    crawls.sort(key=lambda crawl: crawl.get("from", ""))  # a page's rows must come in time order
    return [c["cdx-api"] for c in crawls if c.get("from", "") <= last and first <= c.get("to", "9")]


def _by_resume_key(client: Client, address: str) -> Iterator[dict[str, Any]]:
    """A reply is a table. If there is more, it ends with an empty row and a row with the key."""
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
    """The reply to one of the queries, which ask for less and less, and that one's number."""
    size = next((n for n, query in enumerate(queries) if client.remembered(query)), size)
    for _ in range(ATTEMPTS - 1):
        try:
            return _ask(client, queries[size], attempts=1), size
        except Unanswered as problem:
            size = min(size + (not isinstance(problem, Throttled)), len(queries) - 1)
    return _ask(client, queries[size], attempts=1), size


def _by_page(client: Client, address: str) -> Iterator[dict[str, Any]]:
    """An index that is not cut into blocks has no pages, and pywb would end it at 100,000 rows."""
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


def _ask(client: Client, url: str, attempts: int = ATTEMPTS, optional: bool = False) -> list[Any]:
    """The JSON values of a reply: one, or one a line."""
    ask = Ask(limit=LARGEST_REPLY, attempts=attempts)
    response = client.follow(url, lambda step: client.lookup(step, ask))
    content = response.content(LARGEST_REPLY)
    text = content.decode(errors="replace").strip()
    if response.status == 404 and "no captures found" in text.lower():
        return []
    if response.truncated or len(content) == LARGEST_REPLY:
        raise Stopped(f"the answer to {url} is over 256 MB. Ask for fewer URLs or a shorter period")
    if response.status == 200:
        try:
            return list(
                map(json.loads, [text] if text[:1] == "[" else text.split("\n") * bool(text))
            )
        except ValueError:
            pass
    if optional:
        return []
    client.distrust(response.url)
    # A busy index may break off in the middle of its rows.
    problem = Unanswered if response.status == 200 else Failed
    raise problem(f"{url} gave HTTP {response.status} and no CDX rows in JSON: {text[:120]!r}")
