"""The polite HTTP layer. Every request that webstemma makes is a GET that passes through here."""

import logging
import math
import ssl
import string
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

import httpx

from webstemma.collect.http.addresses import check_redirect
from webstemma.collect.http.pace import Pace, Stopwatch, duration
from webstemma.collect.http.problems import (
    BudgetSpent,
    Failed,
    Refused,
    Stopped,
    Throttled,
    Unanswered,
    Unreachable,
)
from webstemma.collect.http.robots import ROBOT, Robots
from webstemma.collect.journal import LARGEST_BODY, Journal, Response
from webstemma.collect.settings import Politeness

log = logging.getLogger(__name__)

FRESH = timedelta(days=1)
"""How long robots.txt (RFC 9309), sitemaps and an index's replies are trusted."""
MOST_REDIRECTS = 5
FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class Budget:
    requests: float = math.inf
    bytes: float = math.inf
    seconds: float = math.inf


@dataclass(frozen=True)
class Ask:
    """How to make a request."""

    headers: tuple[tuple[str, str], ...] = ()
    pages_only: bool = False
    limit: int = LARGEST_BODY
    attempts: int = 3
    again: bool = False
    """The URL has failed before, so another failure does not count against its host."""
    address: str | None = None
    """Connect to this IP address, whatever the host's name resolves to by now."""


def authority(url: str) -> str:
    """The host of a resolved URL, with its port unless that is the usual one."""
    return urlsplit(url).netloc


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Client:
    """Makes requests with a pause before each, to the named hosts alone."""

    longest_wait = 900
    delay_from_answer = True
    drained_bytes = 2**16
    """An unwanted body up to this size is read and dropped, to keep the connection open."""

    def __init__(
        self,
        hosts: Iterable[str],
        politeness: Politeness,
        journal: Journal,
        budget: Budget,
        lookups: Journal,
        pauses: Path | None = None,
    ) -> None:
        """Pages go to the `journal`. Answers that are no part of a snapshot go to `lookups`."""
        self.hosts, self.politeness, self.budget = set(hosts), politeness, budget
        self.journal, self.lookups = journal, lookups
        self.pace = Pace(min(self.hosts, key=len), politeness.delay, pauses)
        self.requests = self.bytes = self._failures = 0
        """Responses reused from the journal count too, so that a budget holds over all runs."""
        self.sent = 0
        self._counted: set[str] = set()
        self._robots: dict[str, Robots] = {}
        self.watch = Stopwatch()
        agent = f"{ROBOT}/{version('webstemma')} ({politeness.contact or 'web archive research'})"
        self._http = httpx.Client(
            headers={"User-Agent": agent, "Accept-Encoding": "gzip"},
            # A session would make answers depend on what came before.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            timeout=politeness.timeout,
            limits=httpx.Limits(keepalive_expiry=120),
            verify=_certificates(),
        )

    def close(self) -> None:
        self._http.close()

    def allows(self, url: str) -> bool:
        """A URL in the journal was allowed when it was fetched, so it is not checked again."""
        return url in self.journal or self.robots(url).allows(url)

    def page(self, url: str, afresh: bool = False) -> Response:
        """A site's answer, if robots.txt allows asking. Only HTML is kept."""
        if not afresh and (known := self._recall(url, self.journal)):
            return known
        if not self.robots(url).allows(url):
            raise Refused("robots.txt forbids it")
        return self._keep(self.request(url, Ask(pages_only=True)), self.journal)

    def follow(self, url: str, fetch: Callable[[str], Response]) -> Response:
        for _ in range(MOST_REDIRECTS + 1):
            response = fetch(url)
            if not response.redirect:
                return response
            url = response.redirect
        raise Failed("it redirects without end")

    def remembered(self, url: str) -> Response | None:
        known = self._recall(url, self.lookups)
        return known if known and _is_fresh(known.at) else None

    def lookup(self, url: str, ask: Ask | None = None) -> Response:
        """Fetch a file that is no part of the snapshot, or reuse an answer under a day old."""
        return self.remembered(url) or self._remember(self.request(url, ask or Ask()))

    def distrust(self, url: str) -> None:
        """Supersede a useless cached answer with an expired one, so that it is fetched again."""
        self.lookups.add(Response(url, datetime.now(UTC) - FRESH, 502, []))

    def request(self, url: str, ask: Ask) -> Response:
        """Make a request with retries and back-off. Nothing is cached or stored."""
        self._check_named(url)
        return self._request(url, ask)

    def robots(self, url: str) -> Robots:
        """The rules for this URL's site, read again once they are a day old (RFC 9309).

        A missing file allows everything. An unreachable one allows nothing, so it stops the site.
        """
        self._check_named(url)
        address = urljoin(url, "/robots.txt")
        if not ((rules := self._robots.get(address)) and _is_fresh(rules.fetched_at)):
            try:
                self._robots[address] = rules = self._fetch_robots(address)
            except (Failed, Refused) as error:
                raise Stopped(f"{address} cannot be read: {error}") from None
            self.pace.delay = max(self.pace.delay, rules.crawl_delay)
        return rules

    def _fetch_robots(self, url: str) -> Robots:
        """Only for robots.txt are redirects to other hosts followed, as RFC 9309 asks."""
        trail: list[Response] = []

        def fetch(step: str) -> Response:
            answer = self.lookup(step) if authority(step) in self.hosts else self.remembered(step)
            if not answer:
                address = check_redirect([earlier.url for earlier in trail], step)
                answer = self._remember(self._request(step, Ask(address=address)))
            trail.append(answer)
            return answer

        if (response := self.follow(url, fetch)).status >= 500:
            raise Failed(f"HTTP {response.status}")
        return Robots(response, fetched_at=min(answer.at for answer in trail))

    def _check_named(self, url: str) -> None:
        if (host := authority(url)) not in self.hosts:
            raise Refused(f"it leads to {host}, which is not a named host")

    def _request(self, url: str, ask: Ask) -> Response:
        host, pace = authority(url), self.pace
        for attempt in range(1, ask.attempts + 1):
            with pace.turn(lambda wait: self._check_wait(host, wait), self.delay_from_answer):
                self.requests += 1
                self.sent += 1
                stated, throttles, errors = 0.0, pace.throttles, pace.errors
                try:
                    response = self._send(url, ask)
                    stated = _retry_after(response)
                    self._check_answer(response)
                except Unanswered as error:
                    problem = error
                else:
                    self._failures = 0
                    pace.recover()
                    return response
                # Concurrent requests start from the same count, so together they add only one.
                if isinstance(problem, Throttled):
                    pace.throttles = throttles + 1
                elif isinstance(problem, Unreachable) or not ask.again:
                    pace.errors = errors + 1
                pace.pause(pause := self._back_off(problem, attempt, stated))
                if stated or isinstance(problem, Throttled):
                    pace.share()
                self._note_setback(host, problem, pause)
        self._note_failure(url, problem)
        raise problem

    def _check_answer(self, response: Response) -> None:
        if response.status in (429, 502, 503, 504):
            raise (Throttled if response.status == 429 else Unanswered)(f"HTTP {response.status}")

    def _back_off(self, problem: Unanswered, attempt: int, stated: float) -> float:
        if isinstance(problem, Throttled) and not stated:
            doubled = max(1, 30 * self.pace.delay) * 2.0 ** (self.pace.throttles - 1)
            return min(doubled, self.longest_wait)
        return max(stated, max(self.pace.delay, 0.1) * 2.0**attempt)

    def _note_setback(self, host: str, problem: Unanswered, pause: float) -> None:
        level = logging.WARNING if pause >= 30 else logging.INFO  # a dry run shows only warnings
        log.log(level, "%s: %s. Backing off for %s.", host, problem, duration(pause))

    def _note_failure(self, url: str, problem: Unanswered) -> None:
        # A resumed run retries all its broken URLs in a row. Only a URL's first failure counts,
        # or the host would seem dead.
        if (mark := f"{url}#failed") not in self.lookups:
            self.distrust(mark)
            self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            raise Stopped(f"{authority(url)} has stopped answering: {problem}")

    def _check_wait(self, host: str, wait: float) -> None:
        if wait > max(self.longest_wait, self.politeness.delay) + 1:
            raise Stopped(f"{host} asks for a wait of {duration(wait)}")
        if self.requests >= self.budget.requests:
            raise BudgetSpent(f"the budget of {self.budget.requests:,} requests is spent")
        if self.bytes >= self.budget.bytes:
            raise BudgetSpent(f"the budget of {self.budget.bytes:,} bytes is spent")
        if self.watch.seconds + wait > self.budget.seconds:
            raise BudgetSpent(f"the budget of {self.budget.seconds / 3600:.3g} hours is spent")
        if self.watch.report_is_due():
            self.report(host)

    def report(self, host: str) -> None:
        log.info("%s: %d requests, %.1f MB so far.", host, self.requests, self.bytes / 1e6)

    def _send(self, url: str, ask: Ask) -> Response:
        try:
            request = self._http.build_request("GET", url, headers=ask.headers)
            if ask.address:
                request.extensions["sni_hostname"] = request.url.raw_host.decode()
                request.url = request.url.copy_with(host=ask.address)
            reply = self._http.send(request, stream=True)
            try:
                return self._read(url, reply, ask)
            finally:
                reply.close()
        except httpx.InvalidURL as error:
            raise Refused("it is not a valid URL") from error
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise Unreachable(str(error).rstrip(".") or "no connection") from None
        except httpx.TimeoutException:
            allowed = f"timeout: {self.politeness.timeout:g} s"
            raise Unanswered(f"no whole answer in time ({allowed})") from None
        except httpx.HTTPError as error:
            raise Unanswered(str(error).rstrip(".") or "the connection dropped") from None

    def _read(self, url: str, reply: httpx.Response, ask: Ask) -> Response:
        deadline = time.monotonic() + 3 * self.politeness.timeout  # ends a body that trickles in
        sent = [(n.decode(), quote(v, string.printable)) for n, v in reply.headers.raw]
        kept = [(name, value) for name, value in sent if name.lower() != "transfer-encoding"]
        response = Response(url, datetime.now(UTC), reply.status_code, kept)
        wanted = not ask.pages_only or response.is_html or bool(response.redirect)
        body, limit = bytearray(), ask.limit if wanted else self.drained_bytes
        hopeless = not wanted and int(reply.headers.get("Content-Length", 0)) > limit
        for chunk in () if hopeless else reply.iter_raw():
            body += chunk
            self.bytes += len(chunk) * wanted
            if self.bytes > self.budget.bytes:
                raise BudgetSpent(f"the budget of {self.budget.bytes:,} bytes is spent")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("too slow")
            if len(body) > limit:
                break
        if not wanted:
            return replace(response, truncated=True)
        return replace(response, body=bytes(body[:limit]), truncated=len(body) > limit)

    def _recall(self, url: str, journal: Journal) -> Response | None:
        if (known := journal.get(url)) and url not in self._counted:
            self._counted.add(url)
            self.requests += 1
            self.bytes += len(known.body)
        return known

    def _remember(self, response: Response) -> Response:
        return response if response.status >= 500 else self._keep(response, self.lookups)

    def _keep(self, response: Response, journal: Journal) -> Response:
        journal.add(response)
        self._counted.add(response.url)
        return response


def _is_fresh(fetched_at: datetime) -> bool:
    return datetime.now(UTC) - fetched_at < FRESH


def _retry_after(response: Response) -> float:
    value = response.header("Retry-After").strip()
    if date := parsedate_tz(value):
        return max(0, mktime_tz(date) - time.time())
    return float(value) if value.replace(".", "", 1).isdecimal() else 0
