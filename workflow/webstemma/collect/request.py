"""What a snapshot asks for."""

import re
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

from webstemma.collect.settings import Politeness, web_address
from webstemma.collect.snapshots import CRAWL_LIMITS, Snapshot
from webstemma.core.dates import date_bounds
from webstemma.core.errors import UserError
from webstemma.core.storage.tabular import load_table

SERVICES = {
    "wayback": "https://web.archive.org/cdx/search/cdx",
    "commoncrawl": "https://index.commoncrawl.org/collinfo.json",
}
COMMON_CRAWL_FILES = "https://data.commoncrawl.org"
_LIST_FILE = re.compile(r"(?i)[^:]*\.(txt|csv|tsv|list|xlsx?|ods)(\.gz)?")
_HEADINGS = ("url", "seed", "seed url", "site", "website", "domain", "host", "link", "homepage")
_SEED_COLUMN = {"url": [heading + plural for heading in _HEADINGS for plural in ("", "s")]}


class Crawl(BaseModel):
    seeds: list[str]
    max_pages: int
    max_depth: int
    max_bytes: int
    sitemaps: bool = True


class Pull(BaseModel):
    patterns: list[str]
    index: str
    replay: str | None
    warcs: str | None
    first: datetime
    last: datetime
    near: datetime
    sample: float = 1


class Order(BaseModel):
    """Only `request` decides what is collected, so the rest may change at any time."""

    request: Crawl | Pull
    politeness: Politeness
    delay_is_given: bool
    max_captures: int
    earlier: list[str]
    """The pulled snapshots before this one, into which its revisits may point."""


def plan_order(name: str, snapshot: Snapshot, earlier: list[str]) -> Order:
    try:
        request = _crawl(snapshot) if snapshot.crawl else _pull(name, snapshot)
    except ValueError as error:
        raise UserError(f"snapshots.{name}: {error}") from None
    politeness = Politeness(**snapshot.model_dump(include=set(Politeness.model_fields)))
    return Order(
        request=request,
        politeness=politeness,
        delay_is_given="delay" in snapshot.model_fields_set,
        max_captures=snapshot.max_captures,
        earlier=earlier,
    )


def read_seeds(file: Path) -> list[str]:
    """Read a list of sites. Comments, and titles above the first address, are skipped."""
    seeds: list[str] = []
    for line, typed in load_table(file, _SEED_COLUMN, header="optional").iter_rows():
        cell = re.sub(r"(^|\s+)#.*", "", typed)
        found = [part for part in re.split(r"[;,]\s|[;,](?=https?:)|\s", cell) if part]
        if all(re.search(r"\w\.\w|://|:\d", part) for part in found):
            try:
                seeds += map(web_address, found)
            except ValueError as error:
                raise UserError(f"{file}, line {line}: {error}") from None
        elif seeds or re.search(r"://|\w\.[a-z]{2}", cell):
            raise UserError(
                f"{file}, line {line}: '{cell}' is not a web address. "
                "Give one a line, or head their column 'url'"
            )
    if not seeds:
        raise UserError(f"{file} lists no site. Give one a line, or head their column 'url'")
    return seeds


def _crawl(snapshot: Snapshot) -> Crawl:
    seeds: set[str] = set()
    for entry in snapshot.crawl:
        if _LIST_FILE.fullmatch(entry) or entry[:1] in "./~" or Path(entry[:200]).is_file():
            seeds.update(read_seeds(Path(entry).expanduser()))
        else:
            seeds.add(web_address(entry))
    return Crawl(seeds=sorted(seeds), **snapshot.model_dump(include=CRAWL_LIMITS))


def _pull(name: str, snapshot: Snapshot) -> Pull:
    index = SERVICES.get(re.sub(r"[\W_]", "", snapshot.archive.lower()), snapshot.archive)
    if "://" not in index:
        raise ValueError(f"archive '{index}' is unknown. Use wayback, commoncrawl or a URL")
    index = web_address(index)
    warcs = snapshot.warcs or (COMMON_CRAWL_FILES if index == SERVICES["commoncrawl"] else None)
    replay = snapshot.replay
    if not (replay or warcs):
        if index.endswith("/cdx/search/cdx"):
            replay = index.removesuffix("/cdx/search/cdx") + "/web"
        elif index.endswith("/cdx"):
            replay = index.removesuffix("/cdx")
        else:
            raise ValueError(f"say where the captures of {index} are, with replay: or warcs:")
    period = [_span(text) for text in snapshot.period]
    if snapshot.date or re.fullmatch(r"(19|20)\d\d([-./ ]?\d\d?){0,2}", name) or not period:
        start, end = _span(snapshot.date or name)
    else:
        start, end = period[0][0], period[-1][1]
    near = (start + (end - start) / 2).replace(microsecond=0)
    margin = timedelta(days=183 if end - start < timedelta(days=1) else 0)
    first, last = (period[0][0], period[-1][1]) if period else (start - margin, end + margin)
    if first > last:
        raise ValueError("the period ends before it starts. Give the earlier date first")
    return Pull(
        patterns=sorted({_pattern(typed) for typed in snapshot.index}),
        index=index,
        replay=replay and web_address(replay).rstrip("/"),
        warcs=warcs and web_address(warcs).rstrip("/"),
        first=first,
        last=last,
        near=near,
        sample=snapshot.sample,
    )


def _pattern(typed: str) -> str:
    """Drop the scheme and any user name. A bare site means all its pages."""
    pattern = re.sub(r"(?i)^(?:https?://)?(?:[^/?#]*@)?", "", typed.strip())
    return pattern.rstrip("/") + "/*" if re.fullmatch(r"[^/*]+/?", pattern) else pattern


def _span(text: str) -> tuple[datetime, datetime]:
    """The first and last second of a date."""
    start, end = date_bounds(text)
    return start, max(start, end - timedelta(seconds=1))
