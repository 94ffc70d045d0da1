"""Find page bodies that the study has already pulled, so that none is fetched twice."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from webstemma.collect.journal import ARCHIVE, Entry, Journal, Response
from webstemma.collect.record import COLLECTED, pulled_snapshots
from webstemma.core.errors import UserError

_OF_THE_BODY = ("content-type", "content-encoding")


class Body(NamedTuple):
    entry: Entry
    journal: Journal
    lender: str | None
    """The snapshot that holds it, if that is another."""


class Holdings:
    def __init__(self, snapshot: str, journal: Journal, earlier: list[str]) -> None:
        self.journal, self.earlier = journal, earlier
        self._bodies: dict[str, Body] = {}
        self._opened: list[Journal] = []
        others = [name for name in pulled_snapshots() if name != snapshot]
        # The last body noted for a digest wins, so note last the snapshots that a revisit may name.
        for name in sorted(others, key=lambda name: name in earlier):
            with suppress(UserError):  # a damaged snapshot is reported by its own job
                self._opened.append(other := Journal(COLLECTED / name / ARCHIVE, writable=False))
                for entry in other.entries:
                    self._note(Body(entry, other, name))
        for entry in journal.entries:
            self.add(entry)

    def close(self) -> None:
        for journal in self._opened:
            journal.close()

    def add(self, entry: Entry) -> None:
        self._note(Body(entry, self.journal, None))

    def find(self, digest: str | None) -> Body | None:
        return self._bodies.get(digest or "")

    def original(self, entry: Entry) -> Body | None:
        """Return a page's body, unless it is in a snapshot where the study will not look."""
        body = (
            Body(entry, self.journal, None) if entry.kind == "response" else self.find(entry.digest)
        )
        return body if body and self._is_in_reach(body) else None

    def lenders(self) -> list[str]:
        bodies = (self.original(entry) for entry in self.journal.entries if entry.is_page)
        return sorted({body.lender for body in bodies if body and body.lender})

    def repeat(self, body: Body, seen: Response) -> tuple[Entry, Response]:
        """Record that a held body was `seen` again: as a revisit, or else as a copy."""
        held = body.journal.read(body.entry)
        headers = [header for header in held.headers if header[0].lower() in _OF_THE_BODY]
        page = replace(held, url=seen.url, at=seen.at, headers=headers)
        if self._is_in_reach(body):
            return self.journal.add_revisit(page, body.entry), page
        self.add(entry := self.journal.add(page, listed_digest=body.entry.listed_digest))
        return entry, page

    def take_over_originals(self) -> bool:
        """Copy in the bodies of revisits whose snapshot left the study. Say if all were found."""
        revisits = [entry for entry in self.journal.entries if entry.kind == "revisit"]
        for entry in revisits:
            if not self.original(entry) and (body := self.find(entry.digest)):
                self.repeat(body, self.journal.read(entry))
        return all(map(self.original, revisits))

    def _is_in_reach(self, body: Body) -> bool:
        """A study looks for a revisit's original in its own snapshot and in those before it."""
        return body.lender is None or body.lender in self.earlier

    def _note(self, body: Body) -> None:
        entry = body.entry
        # An empty body is left out, since most redirects have the same digest.
        if entry.kind == "response" and entry.is_page and entry.size:
            self._bodies |= dict.fromkeys(filter(None, (entry.digest, entry.listed_digest)), body)
