"""One page's ancestors and descendants, looked up without reading the corpus."""

import difflib
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import polars as pl

from webstemma.core import urls
from webstemma.core.errors import UserError
from webstemma.core.output.masking import MASK, is_shown_as, masked
from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import run_command, scan_whole
from webstemma.corpus.lookup import PAGE, Lookup
from webstemma.genealogy.schemas import RELATIONS
from webstemma.meaning.dates import PUBLICATION
from webstemma.provenance.families.lineage import links
from webstemma.provenance.schemas import LANGUAGES, LINK, PASSAGES

Row = dict[str, Any]
Page = tuple[str, str]
"""A snapshot and a URL."""

OF_CAPTURE = ("title", "captured_at", "source", "offset", *PUBLICATION, "dated_by", "fields")
"""The columns of `documents` that a trace tells of."""

_SIDES = {"parent": "old", "child": "new"}
_OF_PASSAGE = [
    *("parent_start", "parent_end", "child_start", "child_end"),
    *("words", "similarity", "kind", "category", "reason", "family", "credit", "credited_url"),
    *("days", *LANGUAGES),
]


@dataclass
class Branch:
    """A link, and the links beyond the page that it leads to."""

    link: Row
    page: Page
    beyond: "Branches" = field(default_factory=lambda: Branches())


@dataclass
class Branches:
    shown: list[Branch] = field(default_factory=list)
    left_out: int = 0

    def walk(self) -> list[Branch]:
        return [each for branch in self.shown for each in (branch, *branch.beyond.walk())]


def _carries_on(link: Row, before: Row, far: str, near: str) -> bool:
    """Tell whether a link continues the text that led to its page, and not some other part of
    it."""
    return link["kind"] != "passage" or any(
        (one["family"] is not None and one["family"] == other["family"])
        or (
            one[f"{far}_start"] < other[f"{near}_end"]
            and other[f"{near}_start"] < one[f"{far}_end"]
        )
        for one in before["rows"]
        for other in link["rows"]
    )


def _read_url(typed: str) -> tuple[str, str, str, str]:
    """Return a typed URL without its quotes, and as an address, a spelling and a page's key."""
    typed = typed.strip().strip("<>\"'")
    address = urls.resolve(typed) or urls.resolve(f"https://{typed.lstrip('/')}") or typed
    written = pl.lit(address)
    spelling, key = pl.select(a=urls.spelling(written), b=urls.page_key(written)).row(0)
    return typed, address, spelling, key


class Tracer:
    def __init__(self, study: Study) -> None:
        self.study, self.lookup = study, Lookup(study)
        if not self.lookup.files:
            raise UserError(
                f"{study.results.parent} has no results. Run the study first: {run_command(study)}"
            )
        self.pages, self.passages = self.lookup.pages, scan_whole(study, PASSAGES)
        self.order = self._order()

    def _order(self) -> dict[str, int]:
        """Return each snapshot's position in time: as the study compared them, and otherwise by
        date."""
        pairs = {tuple(file.parent.name.split("+")) for file in self.study.files(RELATIONS)}
        pairs |= {*self.passages.select("old", "new").unique().collect().rows()}
        dates = self.pages.group_by("snapshot").agg(pl.median("captured_at"))
        is_studied = ~pl.col("snapshot").is_in(self.lookup.references)
        waiting = dates.sort(is_studied, "captured_at", "snapshot")["snapshot"].to_list()
        order: dict[str, int] = {}
        while waiting:
            first = min(waiting, key=lambda new: any((o, new) in pairs for o in {*waiting} - {new}))
            order[first] = len(order)
            waiting.remove(first)
        return order

    def captures_at(self, typed: str) -> list[Page]:
        """Return the page's captures, oldest first, however its URL is spelled."""
        typed, address, spelling, key = _read_url(typed)
        url = pl.col("url")
        found = self.pages.filter(is_shown_as(url, typed) if MASK in typed else url == typed)
        same = (
            self.lookup.names.select("snapshot", "url", "key")
            .filter(pl.col("key").str.contains(urls.site_of(address), literal=True))
            .filter(urls.key_of_spelling(pl.col("key")) == key)
        )
        # A snapshot has two pages under this key, so prefer the spelling that was typed.
        if same.n_unique(["snapshot", "key"]) > same["snapshot"].n_unique():
            alike = same.filter(urls.spelling(pl.col("url")) == spelling)
            same = alike if len(alike) else same
        pages = {*found["snapshot", "url"].rows(), *same["snapshot", "url"].rows()}
        return sorted(pages, key=lambda page: (self.order[page[0]], page[1]))

    def find(self, typed: str) -> list[Page]:
        """As `captures_at`, but if there is no such page, raise an error that suggests others."""
        if pages := self.captures_at(typed):
            return pages
        typed, _, _, key = _read_url(typed)
        near = "".join(f"\n  {url}" for url in dict.fromkeys(map(masked, self._near(key))))
        hint = f"Did you mean:{near}" if near else "None has a URL like it."
        raise UserError(f"no page of the study is at {masked(typed)}. {hint}")

    def _near(self, key: str) -> list[str]:
        """Suggest known URLs like this one: shortlisted by shared trigrams, then ranked by
        similarity."""
        key = key.lower().rstrip("/")[:300]
        pieces = sorted({key[i : i + 3] for i in range(len(key) - 2)})
        if not pieces:
            return []
        lower = pl.col("url").str.to_lowercase()
        known = self.pages.lazy().select("url")
        on_site = known.filter(pl.col("url").str.contains(key.split("/")[0] + "/", literal=True))
        known = on_site if len(on_site.head(1).collect()) else known
        shared = lower.str.extract_many(pieces, overlapping=True).list.n_unique()
        rough = known.top_k(200, by=[shared, "url"], reverse=[False, True]).collect()["url"]

        def likeness(url: str) -> float:
            bare = urls.from_site_on(url.lower())
            ratio = difflib.SequenceMatcher(None, unquote(key), unquote(bare)[:300]).ratio()
            return ratio + (key in bare)

        ranked = sorted((-likeness(url), url) for url in set(rough))
        return [url for score, url in ranked[:5] if score <= -0.5]

    def _around(
        self, urls: set[str], near: str
    ) -> tuple[dict[str, set[Page]], dict[Page, list[Row]]]:
        """Return each URL's captures and duplicates, and the links that have those at the `near`
        end.

        A relation names just one URL of an instance, which is why duplicates count.
        """
        url, is_own = pl.col("url"), pl.col("url").is_in(urls)
        own = self.pages.filter(is_own)
        alike = self.pages.filter(is_own | pl.col("instance").is_in(own["instance"].implode()))
        touching = pl.col(f"{near}_url").is_in(alike["url"].implode())
        rows = self.passages.filter(touching).sort("child_start").group_by(LINK)
        found = (
            links(self.study, touching)
            .join(rows.agg(rows=pl.struct(_OF_PASSAGE)), on=LINK, how="left")
            .collect()
        )
        by_page = defaultdict(list)
        for link in found.to_dicts():
            link["rows"] = link["rows"] or []
            by_page[link[_SIDES[near]], link[f"{near}_url"]].append(link)
        # Join only the duplicates that have links, or a large cluster would be joined with itself.
        linked = alike.filter(url.is_in(found[f"{near}_url"].implode()))
        same = own.join(linked, on=["snapshot", "instance"], how="left")
        copies = defaultdict[str, set[Page]](set)
        for snapshot, mine, other in same["snapshot", "url", "url_right"].iter_rows():
            copies[mine] |= {(snapshot, mine), (snapshot, other or mine)}
        return copies, by_page

    def _links_of(
        self,
        pages: list[Page],
        towards: str,
        copies: dict[str, set[Page]],
        by_page: dict[Page, list[Row]],
    ) -> list[tuple[Page, Row]]:
        """Return where a page's links lead, strongest first.

        A URL counts as one page through time.
        """
        direction = -1 if towards == "parent" else 1
        since = min(direction * self.order[snapshot] for snapshot, _ in pages)
        own = {url for _, url in pages}
        ends = {
            end for url in own for end in copies[url] if direction * self.order[end[0]] >= since
        }
        found: dict[tuple[str, Page], Row] = {}
        for end in sorted(ends, key=lambda page: (page[1] not in own, page)):
            for link in by_page[end]:
                # Every new URL has its own passages, but only one URL of an instance has the
                # relation.
                if towards == "child" or end[1] in own or link["kind"] != "passage":
                    far = (link[_SIDES[towards]], link[f"{towards}_url"])
                    first = found.setdefault((end[0], far), link)
                    if first["kind"] == "passage":
                        first.update(kind=link["kind"], share=link["share"])
        return sorted(
            ((far, link) for (_, far), link in found.items()),
            key=lambda pair: (pair[1]["kind"] == "passage", -pair[1]["words"], pair[0]),
        )

    def family(
        self, pages: list[Page], towards: str, most: int | None
    ) -> tuple[Branches, Branches]:
        """Follow links `towards` the parent or the child, at most `most` from any one page.

        Return two trees. The second starts with the page's links of unknown direction.
        """
        near = "child" if towards == "parent" else "parent"
        directed, undirected, seen = Branches(), Branches(), set[tuple[Page, Page]]()
        waiting: list[tuple[Branches, list[Page], Row | None]]
        waiting = [(directed, pages, None), (undirected, pages, None)]
        while waiting:
            copies, by_page = self._around({url for _, own, _ in waiting for _, url in own}, near)
            following: list[tuple[Branches, list[Page], Row | None]] = []
            for branches, pages, before in waiting:
                ranked = [
                    (far, link)
                    for far, link in self._links_of(pages, towards, copies, by_page)
                    if (
                        _carries_on(link, before, towards, near)
                        if before
                        else (link["direction"] == "unknown") == (branches is undirected)
                    )
                ]
                branches.left_out = len(ranked) - len(ranked[:most])
                for far, link in ranked[:most]:
                    identity = ((link["old"], link["parent_url"]), (link["new"], link["child_url"]))
                    if identity not in seen:
                        seen.add(identity)
                        branches.shown.append(branch := Branch(link, far))
                        following.append((branch.beyond, [far], link))
            waiting = following
        return directed, undirected

    def documents(self, pages: set[Page]) -> dict[Page, Row]:
        wanted = pl.DataFrame(list(pages), PAGE, orient="row")
        chunks = self.lookup.read(wanted, *OF_CAPTURE, "text", "navigation")
        return {(row["snapshot"], row["url"]): row for rows in chunks for row in rows.to_dicts()}
