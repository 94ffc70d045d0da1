"""Collect a config's snapshots in this process, and mocks of the two public archives."""

import base64
import gzip
import hashlib
import io
import json
import re
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path
from typing import NamedTuple

import polars as pl

from webstemma.archive.sources import Span
from webstemma.archive.writer import write_response
from webstemma.collect.jobs import collect_snapshot, plan_orders
from webstemma.collect.snapshots import Snapshot
from webstemma.core.storage.store import Study
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.intake.parse import parse_batch


def plan(snapshots):
    return plan_orders({name: Snapshot(**keys) for name, keys in snapshots.items()}, False)


def collect(snapshots):
    for name, order in plan(snapshots).items():
        collect_snapshot(Study(Path("results")), name, order)


def archive_of(name):
    return Path("collected", name, "captures.warc.gz")


def outcomes(name, *columns):
    return pl.read_csv(f"collected/{name}/outcomes.csv")["status", "pages", *columns].rows()


def take_in(*names):
    """The study of these collected snapshots, as far as its captures."""
    study, earlier = Study(Path("results")), {}
    for name in names:
        parse_batch(study, name, [Span(str(archive_of(name)))])
        write_captures(study, name, [name], earlier)
        earlier[name] = [name]
    return study


class Held(NamedTuple):
    """A capture in a mock archive. `listed` overrides what the index says of it."""

    stamp: str
    url: str
    body: str = ""
    status: int = 200
    mime: str = "text/html"
    location: str = ""
    listed: tuple = ()
    detected: str = ""

    @property
    def at(self):
        return datetime.strptime(self.stamp.ljust(14, "0"), "%Y%m%d%H%M%S").replace(tzinfo=UTC)

    @property
    def row(self):
        digest = base64.b32encode(hashlib.sha1(self.body.encode()).digest()).decode()
        mime, status = self.listed or (self.mime, str(self.status))
        return ["key", f"{self.at:%Y%m%d%H%M%S}", self.url, mime, status, digest, "100"]

    def matches(self, query):
        pattern = re.escape(query["url"]).replace(r"\*", ".*")
        address = re.sub(r"^https?://(www\.)?|:80", "", self.url)
        return re.fullmatch(pattern, address) and query["from"] <= self.row[1] <= query["to"]


REVISIT = ("warc/revisit", "-")
HEADER = ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"]


def wayback(held, rows_per_reply=10**9):
    """It gzips its replays, so that their bytes do not have the index's digest."""

    def index(query):
        start = int(query.get("resumeKey", "test,a)/ 0").removeprefix("test,a)/ "))
        end = start + min(rows_per_reply, int(query["limit"]))
        rows = [capture.row for capture in held if capture.matches(query)]
        more = [[], [f"test%2Ca%29%2F+{end}"]] if rows[end:] else []
        return json.dumps([HEADER, *rows[start:end], *more] if rows else [])

    def answer(request):
        if request.path == "/cdx/search/cdx":
            return index(request.query)
        stamp, url = re.fullmatch(r"/web/(\d{14})id_/(.*)", request.target).groups()
        found = next(c for c in held if (c.row[1], c.url.replace(":80", "")) == (stamp, url))
        headers = {
            "Memento-Datetime": format_datetime(found.at, usegmt=True),
            "X-Archive-Orig-Date": "Fri, 01 Jan 1999 00:00:00 GMT",
            "Content-Encoding": "gzip",
            "Content-Type": found.mime,
        }
        if found.location:
            headers["Location"] = f"/web/{stamp}id_/{found.location}"
        return found.status, headers, gzip.compress(found.body.encode(), mtime=int(stamp[:8]))

    return answer


def from_wayback(server, *years, **settings):
    source = {"index": "a.test/*", "archive": f"{server.url}/cdx/search/cdx"}
    return {str(year): source | settings for year in years}


def replays(server):
    """The site's paths that were asked for."""
    return [r.target.partition(".test")[2] for r in server.log if r.path.startswith("/web/")]


def common_crawl(held, left_out=()):
    """A crawl a year, whose index has two rows a block and five blocks a page."""
    file, rows = io.BytesIO(), []
    for capture in held:
        start = file.tell()
        headers = [("Content-Type", capture.mime), ("Location", capture.location)]
        write_response(
            file, capture.url, capture.at, capture.body.encode(), capture.status, headers
        )
        row = dict(
            zip(["timestamp", "url", "mime", "status", "digest"], capture.row[1:], strict=False)
        )
        row |= {"filename": "0.warc.gz", "offset": str(start), "length": str(file.tell() - start)}
        row |= {"mime-detected": capture.detected} if capture.detected else {}
        rows.append({name: value for name, value in row.items() if name not in left_out})

    def answer(request):
        if request.path == "/collinfo.json":
            here = f"http://{request.headers['Host']}"
            crawls = (
                (f"{here}/CC-{y}", f"{y}-02-01T00:00:00", f"{y}-11-01T00:00:00")
                for y in range(2014, 2018)
            )
            return json.dumps(
                [dict(zip(("cdx-api", "from", "to"), c, strict=True)) for c in crawls]
            )
        if request.path == "/0.warc.gz":
            first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
            return 206, {}, file.getvalue()[first : last + 1]
        own = [row for row in rows if row["timestamp"][:4] == request.path[-4:]]
        blocks = int(request.query.get("pageSize", 5))
        if "showNumPages" in request.query:
            return json.dumps({"pages": -(-len(own) // (2 * blocks)), "pageSize": blocks})
        found = own[2 * blocks * int(request.query["page"]) :][: 2 * blocks]
        return "".join(json.dumps(row) + "\n" for row in found)

    return answer


def from_common_crawl(server, year):
    return {
        year: {"index": "a.test/*", "archive": f"{server.url}/collinfo.json", "warcs": server.url}
    }


def site(count, year=2016):
    return [Held(f"{year}0701", f"http://a.test/{n}", f"<p>page {n}") for n in range(count)]
