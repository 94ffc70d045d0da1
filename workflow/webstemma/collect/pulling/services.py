"""How web archives want to be asked, and how they say that they cannot answer."""

import re
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from webstemma.collect.http.client import Budget, Client, authority
from webstemma.collect.http.pace import HOUR, duration
from webstemma.collect.http.problems import Refused, Stopped, Throttled, Unanswered, Unreachable
from webstemma.collect.journal import Journal, Response
from webstemma.collect.request import Order

LEAST_THROTTLE = 60
"""The Wayback Machine blocks a client for an hour if it ignores 429 for a minute."""
LONGEST_ERROR_PAUSE = 300
INDEX_TIMEOUT = 120
REPLAYED = re.compile(r"/(\d{14})(?:[a-z]{2}_)?/(https?:.*)")
_EXCLUDED = re.compile(rb"AccessControlException|has been excluded|robots\.txt")


class Rate(NamedTuple):
    delay: float
    """The seconds from the start of one request to the start of the next."""
    connections: int = 1


# The Internet Archive allows 30 queries and 600 captures a minute, and asks clients to use 80%.
INDEX_RATES = {"web.archive.org": Rate(2.5), "index.commoncrawl.org": Rate(2.5)}
CAPTURE_RATES = {"web.archive.org": Rate(0.125, 4), "data.commoncrawl.org": Rate(0.55)}


def rate_at(service: str, known: dict[str, Rate], order: Order) -> Rate:
    """A `delay` that the user gave can slow a public service down, but not hurry it."""
    delay, allowed = order.politeness.delay, known.get(urlsplit(service).hostname or "")
    if allowed and (delay <= allowed.delay or not order.delay_is_given):
        return allowed
    return Rate(delay)


class ArchiveClient(Client):
    """Archives shed load in many ways, and ask their users to keep trying."""

    rates = CAPTURE_RATES
    least_timeout = 0
    longest_wait = HOUR
    delay_from_answer = False
    drained_bytes = 8 * 10**6
    connections = 1
    _reached = False

    @classmethod
    def at(cls, service: str, order: Order, lookups: Journal, pauses: Path) -> Self:
        rate = rate_at(service, cls.rates, order)
        changes = {"delay": rate.delay, "timeout": max(order.politeness.timeout, cls.least_timeout)}
        politeness = order.politeness.model_copy(update=changes)
        client = cls([authority(service)], politeness, lookups, Budget(), lookups, pauses)
        client.connections = rate.connections
        return client

    def _check_answer(self, response: Response) -> None:
        # What these archives hold is public, so a 403 that names no reason means "not now".
        if response.status in (403, 429, 509):
            raise Throttled(f"HTTP {response.status}")
        if response.status >= 500 or response.status == 408:
            raise Unanswered(f"HTTP {response.status}")

    def _back_off(self, problem: Unanswered, attempt: int, stated: float) -> float:
        """Double the pause with each failure of the host, counted over all URLs and jobs."""
        if isinstance(problem, Throttled):
            return max(stated, min(LEAST_THROTTLE * 2.0 ** (self.pace.throttles - 1), HOUR))
        return max(stated, min(2.0 ** (self.pace.errors + 1), LONGEST_ERROR_PAUSE))

    def _note_setback(self, host: str, problem: Unanswered, pause: float) -> None:
        pace = self.pace
        self._reached |= not isinstance(problem, Unreachable) or self.requests > pace.errors
        if not self._reached and pace.errors >= 4:
            raise Stopped(f"{host} cannot be reached: {problem}") from problem
        if pace.waited > HOUR:
            raise Stopped(f"{host} has failed for {duration(pace.waited)}: {problem}") from problem
        pace.waited += pause * bool(pace.errors or pace.throttles)
        super()._note_setback(host, problem, pause)

    def _note_failure(self, url: str, problem: Unanswered) -> None:
        """Do not count failed URLs. An archive is given up only after an hour of failures."""

    def report(self, host: str) -> None:
        """A pull reports its own progress."""


def _is_exclusion(response: Response) -> bool:
    if response.status not in (403, 451):
        return False
    told = response.header("X-Archive-Wayback-Runtime-Error").encode() + response.content()
    return response.status == 451 or bool(_EXCLUDED.search(told))


class IndexClient(ArchiveClient):
    rates = INDEX_RATES
    least_timeout = INDEX_TIMEOUT

    def _check_answer(self, response: Response) -> None:
        start = response.content(10**4).removeprefix(b"\xef\xbb\xbf").lstrip()
        if response.status in (401, 403) and b"requires authorization" in start:
            raise Refused(
                "the archive lists this site only for authorized users. In place of this pattern, "
                "give its pages' URLs one by one, or pull it with archive: commoncrawl"
            )
        if _is_exclusion(response):
            raise Refused("the archive excludes this site")
        super()._check_answer(response)
        if response.status == 200 and start[:1] == b"<":
            told = " ".join(re.sub(r"<[^<>]*>", " ", start.decode(errors="replace")).split())
            raise Unanswered(f"a web page in place of CDX rows: {told[:80]!r}")


class ReplayClient(ArchiveClient):
    def _check_answer(self, response: Response) -> None:
        if response.is_memento:  # whatever its status, it is what the site said at the time
            return
        if _is_exclusion(response):
            raise Refused("the archive excludes this page")
        super()._check_answer(response)
        if response.status < 400 and not REPLAYED.search(response.redirect or ""):
            raise Unanswered("the archive's own page, without Memento-Datetime")
