"""Crawl sites breadth first, then by their sitemaps. A later run reuses the stored responses."""

import logging
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

from webstemma.collect.http.client import Ask, Budget, Client, authority
from webstemma.collect.http.pace import duration
from webstemma.collect.http.problems import BudgetSpent, Failed, Refused, Stopped, Unanswered
from webstemma.collect.journal import LOOKUPS, Journal, Response
from webstemma.collect.keys import page_keys, same_page
from webstemma.collect.links import page_links, refresh_target
from webstemma.collect.outcome import Outcome
from webstemma.collect.request import Crawl
from webstemma.collect.settings import Politeness
from webstemma.collect.sitemaps import LARGEST_SITEMAP, read_sitemap
from webstemma.core.urls import resolve

log = logging.getLogger(__name__)

SITES_AT_ONCE = 16
REDIRECTS_PER_PAGE = 3
LONGEST_CHAIN = 10
MOST_SITEMAPS = 50
QUEUED_PER_PAGE = 1000
"""At most this many URLs are queued for each of `max_pages`, to bound a site's memory."""
RETRY_DELAYS = 30
"""Before it retries the URLs that gave no answer, a crawl waits this many times `delay`."""
_MEDIA = re.compile(r"(?i)\.(jpe?g|png|gif|webp|svg|ico|mp[34]|avi|mov|zip|gz|tgz|exe|dmg|iso)$")


def sites_of(seeds: list[str]) -> dict[str, list[str]]:
    sites: dict[str, list[str]] = defaultdict(list)
    for seed in seeds:
        sites[page_keys([seed])[0].partition("/")[0]].append(seed)
    return dict(sorted(sites.items()))


def crawl(
    request: Crawl, politeness: Politeness, journal: Journal, pauses: Path | None = None
) -> list[Outcome]:
    sites, clients, leaving = sites_of(request.seeds), list[Client](), False

    def visit(site: str) -> Outcome:
        hosts = {site, f"www.{site}"}
        budget = Budget(bytes=request.max_bytes)
        with closing(_SiteClient(hosts, politeness, journal, budget, lookups, pauses)) as client:
            clients.append(client)
            client.most_pages, client.pace.closed = request.max_pages, leaving
            outcome = _Site(site, request, client).crawl(sites[site])
        log.info("%s", outcome)
        return outcome

    lookups = Journal(journal.file.with_name(LOOKUPS))
    pool = ThreadPoolExecutor(SITES_AT_ONCE)
    try:
        return list(pool.map(visit, sites))
    finally:
        leaving = True
        for client in clients:
            client.pace.closed = True
        pool.shutdown(cancel_futures=True)
        lookups.close()


class _SiteClient(Client):
    most_pages = 0

    def report(self, host: str) -> None:
        left = max(0, self.most_pages - self.requests) * self.watch.seconds / max(1, self.sent)
        told = f"{self.requests:,} requests so far, and about {duration(left)} to max_pages"
        log.info("%s: %s.", host, told)


class _Visit(NamedTuple):
    url: str
    key: str
    depth: int
    hops: int = 0
    """How many redirects led to this URL."""
    again: bool = False


class _Site:
    def __init__(self, name: str, request: Crawl, client: Client) -> None:
        self.request, self.client, self.outcome = request, client, Outcome(name)
        self.queue = deque[_Visit]()
        self.queued: set[str] = set()
        self.asked: set[str] = set()
        self.held: set[str] = set()
        """The page keys of the pages that the snapshot already has."""
        self.secure: set[str] = set()
        """The hosts that have served a page by https."""
        self.missing: dict[_Visit, Failed] = {}
        self.counts = Counter[str]()

    def crawl(self, seeds: list[str]) -> Outcome:
        try:
            self.queue += map(_Visit, seeds, page_keys(seeds), [0] * len(seeds))
            self._drain()
            if self.request.sitemaps and self.request.max_depth and self.outcome.pages:
                for urls in self._sitemaps():
                    self._enqueue(urls, depth=1)
                    self._drain()
            if any(isinstance(problem, Unanswered) for problem in self.missing.values()):
                self.client.pace.pause(min(RETRY_DELAYS * self.client.pace.delay, 300))
            for visit in list(self.missing):
                self._visit(visit._replace(again=True))
                del self.missing[visit]
                self._drain()
        except Stopped as stop:
            self.outcome.stopped, self.outcome.limited = str(stop), isinstance(stop, BudgetSpent)
        for problem in self.missing.values():
            self.outcome.note(problem)
        return self.outcome

    def _enqueue(self, urls: list[str], depth: int) -> None:
        own = (url for url in urls if authority(url) in self.client.hosts)
        new = [url for url in own if url not in self.queued and not _MEDIA.search(url)]
        if len(self.queued) > QUEUED_PER_PAGE * self.request.max_pages:
            self.outcome.skipped += len(new)
        elif new:
            self.queued.update(new)
            self.queue += map(_Visit, new, page_keys(new), [depth] * len(new))

    def _drain(self) -> None:
        while self.queue:
            visit = self.queue.popleft()
            # Links often still say http on a site that redirects each such request.
            upgrade = not visit.hops and visit.url not in self.client.journal
            if upgrade and authority(visit.url) in self.secure:
                visit = visit._replace(url="https:" + visit.url.partition(":")[2])
            if visit.url not in self.asked and (visit.hops or visit.key not in self.held):
                self.asked.add(visit.url)
                self._visit(visit)

    def _visit(self, visit: _Visit) -> None:
        most = self.request.max_pages
        if self.counts["page"] >= most or self.counts["redirect"] >= most * REDIRECTS_PER_PAGE:
            raise BudgetSpent(f"max_pages ({most:,}) is reached")
        try:
            response = self.client.page(visit.url, afresh=visit.again)
        except (Refused, Failed) as problem:
            if isinstance(problem, Unanswered) and not visit.again:
                self.missing[visit] = problem
            else:
                self.outcome.note(problem)
            return
        if not visit.again or response.is_page:
            self.counts["redirect" if response.redirect else "page"] += 1
        if response.redirect:
            self._follow(response.redirect, visit)
        elif response.is_page:
            self._take(response, visit)
        elif response.status >= 500 and not visit.again:  # a server error is retried at the end
            self.missing[visit] = Failed(f"HTTP {response.status}")
        elif response.status >= 400:
            kind = Refused if response.status in (401, 403, 451) else Failed
            self.outcome.note(kind(f"HTTP {response.status}"))
        else:
            self.outcome.skipped += 1

    def _follow(self, target: str, visit: _Visit) -> None:
        if visit.hops == LONGEST_CHAIN:
            self.outcome.note(Failed("it redirects without end"))
        elif (key := page_keys([target])[0]) == visit.key or key not in self.held:
            self.queue.appendleft(_Visit(target, key, visit.depth, visit.hops + 1))

    def _take(self, page: Response, visit: _Visit) -> None:
        self.outcome.pages += 1
        self.outcome.bytes += len(page.body)
        self.held.add(visit.key)
        if page.url.startswith("https:"):
            self.secure.add(authority(page.url))
        links = page_links(page)
        # `/` may only refresh to `/index.html`. Follow that, although both have one page key.
        if links and same_page(links[0], page.url) and links[0] == refresh_target(page):
            self._follow(links[0], visit)
        if visit.depth < self.request.max_depth:
            self._enqueue(links, visit.depth + 1)

    def _sitemaps(self) -> Iterator[list[str]]:
        """Yield each sitemap's URLs. The next is fetched only if the crawl has budget left."""
        home = next(e.url for e in self.client.journal.entries if e.is_page and e.url in self.asked)
        named = filter(None, (resolve(url, home) for url in self.client.robots(home).sitemaps))
        files = list(dict.fromkeys(named))
        guess = None if files else urljoin(home, "/sitemap.xml")
        files += filter(None, [guess])
        for number, file in enumerate(files):  # a sitemap index appends to this list
            if number == MOST_SITEMAPS:
                self.outcome.reasons[f"sitemaps past the first {number}"] = len(files) - number
                self.outcome.gaps += len(files) - number
                return
            try:
                response = self.client.follow(file, self._sitemap)
            except (Refused, Failed) as problem:
                self._note_unread_sitemap(str(problem), is_gap=file != guess)
                self.outcome.missing += isinstance(problem, Unanswered)
                continue
            if not 200 <= response.status < 300:
                if file != guess:
                    is_gone = response.status in (404, 410)
                    self._note_unread_sitemap(f"HTTP {response.status}", is_gap=not is_gone)
                continue
            sitemap = read_sitemap(response)
            if sitemap.fault or not (sitemap.is_recognised or file == guess):
                self._note_unread_sitemap(sitemap.fault or "its format is unknown", is_gap=True)
            if sitemap.is_index:
                known = set(files)
                files += [url for url in dict.fromkeys(sitemap.urls) if url not in known]
            else:
                yield list(dict.fromkeys(sitemap.urls))

    def _note_unread_sitemap(self, reason: str, is_gap: bool) -> None:
        """It is a gap if the site has such a sitemap, whose pages the crawl may then lack."""
        self.outcome.reasons[f"a sitemap: {reason}"] += 1
        self.outcome.gaps += is_gap

    def _sitemap(self, url: str) -> Response:
        if not self.client.allows(url):
            raise Refused("robots.txt forbids it")
        if (sitemap := self.client.lookup(url, Ask(limit=LARGEST_SITEMAP))).status >= 500:
            raise Failed(f"HTTP {sitemap.status}")
        return sitemap
