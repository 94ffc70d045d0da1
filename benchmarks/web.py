"""A seeded synthetic web of any size, with planted copies.

Site sizes follow Zipf's law, with one site holding half of all pages. Page lengths are log-normal
and words Zipfian. Each site has a menu and a footer of plain prose. A twentieth of the pages have a
duplicate, and the middle snapshot has one cluster as large as a twentieth of all documents. Each
snapshot is one WARC file.
"""

import functools
import hashlib
import itertools
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from isal import igzip
from numpy.typing import NDArray

FIRST_YEAR = 2020
TURNOVER, COPIED, DUPLICATED = 0.2, 0.15, 0.05
PAGES_PER_SITE, PHRASES, WORDS = 200, 400_000, 60_000
SHORT_PAGES_FROM = 4 * 10**6
"""So many documents have shorter pages, since it is their number that tries the memory."""

_RECORD = (
    b"WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:synthetic:%d:%s>\r\n"
    b"WARC-Date: %d-03-01T00:00:00Z\r\nWARC-Target-URI: %s\r\n"
    b"Content-Type: application/http; msgtype=response\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n"
)
_PAGE = (
    "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n<!doctype html><html lang=en>"
    '<head><title>{title}</title><link rel="stylesheet" href="/site.css"><script>{script}</script>'
    '</head><body><div class="top"><ul>{menu}</ul></div><div class="wrap"><h1>{title}</h1>{text}'
    '<ul class="related">{links}</ul></div><div class="end">{footer}</div><!-- {stamp} --></body>'
)
_SCRIPT = "function track(e){window.queue.push([e.type,e.target.id,Date.now()])};" * 30


@dataclass(frozen=True)
class Shape:
    documents: int
    """About so many are in all snapshots together."""
    snapshots: int = 5
    bare: bool = False
    """Whether pages have only what it takes to give every stage work: 96 words of their own,
    a footer and four links."""

    @property
    def years(self) -> range:
        return range(FIRST_YEAR, FIRST_YEAR + self.snapshots)

    @property
    def name(self) -> str:
        return f"{self.documents}-in-{self.snapshots}{'-bare' * self.bare}"


@dataclass(frozen=True)
class Web:
    """Pages are numbered in order of birth."""

    shape: Shape
    site: NDArray[np.int64]
    parent: NDArray[np.int64]
    """The page whose own text this one also has, or -1."""
    alive: list[NDArray[np.int64]]
    cluster: int

    def url(self, page: int) -> str:
        return f"https://site{self.site[page]}.example/{page % 7}/{page % 41}/{page}.html"


@functools.cache
def grow(shape: Shape) -> Web:
    documents = shape.documents
    rng, cluster = np.random.default_rng(documents), documents // 20
    size = round((documents - cluster) / shape.snapshots / (1 + DUPLICATED))
    born = round(size * TURNOVER)
    total = size + born * (shape.snapshots - 1)
    weights = 1 / np.arange(1, max(2, size // PAGES_PER_SITE))
    site = rng.choice(len(weights) + 1, total, p=np.append(0.5, weights / weights.sum() / 2))
    parent, alive = np.full(total, -1), [np.arange(size)]
    for first in range(size, total, born):
        # No page is copied twice, so each copy has one best parent.
        sources = rng.choice(np.setdiff1d(alive[-1], parent), round(born * COPIED), replace=False)
        parent[first : first + len(sources)] = sources
        survivors = np.sort(rng.choice(alive[-1], size - born, replace=False))
        alive.append(np.append(survivors, np.arange(first, first + born)))
    return Web(shape, site, parent, alive, cluster)


@functools.cache
def _phrases() -> list[str]:
    rng = np.random.default_rng(0)
    letters = np.array(list("eeettaaooiinnsshrdlcumwfgypbvk"))
    words = np.array(
        ["".join(rng.choice(letters, 2 + int(np.log(n + 1) * 0.7))) for n in range(WORDS)]
    )
    weights = 1 / np.arange(3, WORDS + 3)
    chosen = words[rng.choice(WORDS, (PHRASES, 4), p=weights / weights.sum())].tolist()
    return [" ".join(four) + ("." if n % 4 == 0 else "") for n, four in enumerate(chosen)]


def text(*seed: int, phrases: int | None = None) -> list[str]:
    rng, known = np.random.default_rng(seed), _phrases()
    count = phrases or 40 + int(rng.lognormal(4.2, 0.9))
    return [known[number] for number in rng.integers(PHRASES, size=count).tolist()]


def _draws(count: int, *seed: int) -> list[int]:
    """Draw 32-bit numbers. Seeding a generator for each page would take longer than all else."""
    return memoryview(hashlib.shake_128(repr(seed).encode()).digest(4 * count)).cast("I").tolist()


@functools.cache
def _template(site: int, bare: bool) -> dict[str, str]:
    labels = enumerate(text(1, site, phrases=2 if bare else 25))
    menu = "".join(f'<li class="item"><a href="/{n}/">{label}</a></li>' for n, label in labels)
    footer = " ".join(text(2, site, phrases=4 if bare else 12))
    return {"menu": menu, "footer": footer, "script": "" if bare else _SCRIPT}


def _own_text(web: Web, page: int) -> list[str]:
    """A copy adds no more than it takes, so that it is well over the threshold."""
    if web.shape.bare:
        # A copy adds less here, since so few shingles could miss the threshold by chance.
        count = 24 if web.parent[page] < 0 else 12
        return [_phrases()[number % PHRASES] for number in _draws(count, 0, page)]
    parent, own = int(web.parent[page]), text(0, page)
    if web.shape.documents >= SHORT_PAGES_FROM:
        own = own[: max(40, len(own) // 3)]
    return own[: len(_own_text(web, parent)) if parent >= 0 else None]


def _html(web: Web, page: int, year: int) -> bytes:
    phrases = _own_text(web, page)
    title = phrases[0]
    if web.parent[page] >= 0:
        phrases = _own_text(web, int(web.parent[page])) + phrases
    paragraphs = (" ".join(phrases[start : start + 16]) for start in range(0, len(phrases), 16))
    # Early pages gather the most links.
    draws = _draws(2 if web.shape.bare else 12, 3, page)
    targets = (int((number / 2**32) ** 3 * len(web.site)) for number in draws)
    return _PAGE.format(
        title=title,
        text="".join(f'<p class="text">{paragraph}</p>\n' for paragraph in paragraphs),
        links="".join(f'<li><a href="{web.url(t)}">Read more</a></li>' for t in targets),
        stamp=year if page % 4 else 0,  # most pages differ by a few bytes in every crawl
        **_template(int(web.site[page]), web.shape.bare),
    ).encode()


def _write_snapshot(shape: Shape, number: int, file: Path) -> None:
    web, year = grow(shape), shape.years[number]
    pages, has_cluster = web.alive[number], number == shape.snapshots // 2
    with file.open("wb") as stream:
        for page in pages[np.argsort(web.site[pages], kind="stable")].tolist():
            block = _html(web, page, year)
            copies = web.cluster if has_cluster and page == pages[0] else page % 20 == 0
            for end in ["", *(f"?view={copy}" for copy in range(copies))]:
                url = (web.url(page) + end).encode()
                record = _RECORD % (year, url, year, url, len(block), block)
                stream.write(igzip.compress(record, 1, mtime=0))


def planted_relations(shape: Shape) -> pl.DataFrame:
    web = grow(shape)
    rows = [
        (str(year), web.url(web.parent[page]), web.url(page))
        for year, (old, new) in zip(shape.years[1:], itertools.pairwise(web.alive), strict=True)
        for page in np.setdiff1d(new, old).tolist()
        if web.parent[page] >= 0
    ]
    return pl.DataFrame(rows, ["new", "parent_url", "child_url"], orient="row")


def write_web(shape: Shape, cache: Path) -> dict[str, Path]:
    """Each snapshot's file."""
    folder = cache / f"web-{shape.name}"
    files = {str(year): folder / f"{year}.warc.gz" for year in shape.years}
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor() as pool:
            numbers = range(shape.snapshots)
            list(pool.map(_write_snapshot, itertools.repeat(shape), numbers, files.values()))
        (folder / "complete").touch()
    return files


def write_as_one_file(shape: Shape, cache: Path) -> Path:
    """All snapshots end to end. Their own files are removed, to spare the disk."""
    if not (whole := cache / f"web-{shape.name}.warc.gz").exists():
        files = [*write_web(shape, cache).values()]
        with (unfinished := files[0].with_name("all")).open("wb") as stream:
            for file in files:
                with file.open("rb") as part:
                    shutil.copyfileobj(part, stream)
        unfinished.rename(whole)
        shutil.rmtree(unfinished.parent)
    return whole
