"""Reduce an index's rows to the few captures of each page that are worth fetching."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice

from webstemma.archive.content import HTML_TYPES
from webstemma.collect.http.client import Client
from webstemma.collect.http.problems import Failed, Refused, Stopped
from webstemma.collect.keys import in_sample, loose_keys, page_keys
from webstemma.collect.outcome import Outcome
from webstemma.collect.pulling.cdx import Capture, list_captures
from webstemma.collect.request import Pull
from webstemma.core.urls import NOT_A_PAGE

ROWS_AT_ONCE = 10_000
REMEMBERED_DIGESTS = 200_000
ERRORS_PER_CAPTURE = 10
"""URLs with only errors cost no request, so a pull may list many more of them."""
EMPTY_DIGEST = "sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"


def is_redirect(capture: Capture) -> bool:
    return 300 <= (capture.status or 0) < 400


def is_known_page(capture: Capture) -> bool:
    return capture.status == 200 and capture.mime is not None


def path_of(capture: Capture) -> str:
    return capture.address.split("/", 3)[3].partition("?")[0].partition(";")[0]


@dataclass(slots=True)
class History:
    """What the index says of one page in the period, under all its spellings."""

    key: str
    outcome: Outcome
    pages: list[Capture] = field(default_factory=list)
    """Captures that are or may be the page, best first."""
    other: Capture | None = None
    """The nearest redirect or error."""
    last_page: Capture | None = None
    ending: Capture | None = None
    """The first 404, 410 or redirect after `last_page`, at the same address."""

    def add(self, capture: Capture, pull: Pull) -> None:
        def rank(c: Capture) -> tuple[bool, bool, bool, timedelta, datetime, str]:
            unservable = c.is_revisit and bool(pull.warcs)  # its record holds no body
            # A URL with a session id or tracking parameter would differ in each snapshot.
            decorated = c.address.partition("?")[2] != self.key.partition("?")[2] or ";" in c.url
            distance = abs(c.at - pull.near)
            return unservable, c.digest == EMPTY_DIGEST, decorated, distance, c.at, c.url

        last = self.last_page
        if capture.status in (200, None):
            ranked = sorted({*self.pages, capture}, key=rank)
            known = [c for c in ranked if is_known_page(c)][:2]
            # Keep a capture of another path too, since `/` may only refresh to `/index.html`.
            sibling = [c for c in ranked if path_of(c) != path_of(ranked[0])][:1]
            self.pages = [c for c in ranked if c in (*ranked[:2], *known, *sibling)]
            if not last or last.at < capture.at:
                self.last_page = capture
                if self.ending and self.ending.at <= capture.at:
                    self.ending = None
            return
        self.other = min(filter(None, (self.other, capture)), key=rank)
        ends = capture.status in (404, 410) or is_redirect(capture)
        if ends and last and last.address == capture.address and last.at < capture.at:
            self.ending = min(filter(None, (self.ending, capture)), key=lambda c: c.at)

    @property
    def costs_a_request(self) -> bool:
        return bool(self.pages or (self.other and is_redirect(self.other)))


@dataclass
class Listing:
    outcomes: list[Outcome] = field(default_factory=list)
    histories: dict[str, History] = field(default_factory=dict)


def list_pages(client: Client, pull: Pull, max_captures: int) -> Listing:
    """A pattern that the index refuses or fails on does not stop the others."""
    listing, costly = Listing(), 0
    for pattern in pull.patterns:
        listing.outcomes.append(outcome := Outcome(pattern, sample=pull.sample))
        try:
            for key, capture in _wanted(client, pull, outcome):
                if not (history := listing.histories.get(key)):
                    history = listing.histories[key] = History(key, outcome)
                costly -= history.costs_a_request
                history.add(capture, pull)
                costly += history.costs_a_request
                if max(costly, len(listing.histories) / ERRORS_PER_CAPTURE) > max_captures:
                    raise Stopped(
                        f"the archive has over {max_captures:,} URLs for these patterns. Narrow "
                        f"them, raise max_captures, or give every snapshot `sample: "
                        f"{pull.sample / 10:g}` to take the same part of the URLs in each"
                    )
        except Refused as problem:
            outcome.note(problem)
            outcome.listed = False
        except Failed as problem:
            outcome.stopped, outcome.listed = f"the index gave no answer: {problem}", False
    _drop_redirects_between_spellings(listing.histories)
    return listing


def _drop_redirects_between_spellings(histories: dict[str, History]) -> None:
    """Skip redirects such as /a to /a/. The study infers them, and Wayback does not replay them."""
    keyed = list(zip(loose_keys(histories), histories.values(), strict=True))
    shown = {key for key, history in keyed if history.pages}
    for key, history in keyed:
        if key in shown and not history.pages and history.other and is_redirect(history.other):
            histories.pop(history.key).outcome.skipped += 1


def _wanted(client: Client, pull: Pull, outcome: Outcome) -> Iterator[tuple[str, Capture]]:
    """Yield the page key and capture of each row in the period and sample that may be a page."""
    rows = list_captures(client, pull, outcome.source)
    originals: dict[tuple[str, str | None], tuple[int | None, str | None]] = {}
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        outcome.skipped += len(batch)
        captures = [c for c in batch if c and pull.first <= c.at <= pull.last]
        keys = page_keys(capture.address for capture in captures)
        if len(originals) > REMEMBERED_DIGESTS:
            originals.clear()
        for key, capture, drawn in zip(keys, captures, in_sample(keys, pull.sample), strict=True):
            if not capture.is_revisit:
                originals[key, capture.digest] = (capture.status, capture.mime)
            elif capture.digest and (original := originals.get((key, capture.digest))):
                capture = replace(capture, status=capture.status or original[0], mime=original[1])
            if drawn and _tells_of_a_page(capture):
                outcome.skipped -= 1
                yield key, capture


def _tells_of_a_page(capture: Capture) -> bool:
    if capture.status == 200 and capture.mime:
        return capture.mime.startswith(HTML_TYPES)
    if re.match(NOT_A_PAGE, capture.address):
        return False
    return capture.status in (200, None) or (capture.status or 0) >= 300
