"""What the study should find in the demo, worked out from how the web was grown."""

import itertools
from collections.abc import Iterator

import polars as pl

from webstemma.core.text.words import words_in
from webstemma.demo.side_pages import Taken, side_pages
from webstemma.demo.web import MIRROR, MIRRORED, Page, Snapshot, home

_SENTENCE_WORDS = 25
"""Shared text of fewer words than this is a lone sentence, and no passage."""


def planted_relations(web: list[Snapshot]) -> pl.DataFrame:
    rows = [
        (old.name, new.name, r.parent.url, r.child.url, r.scope, r.kind, r.mirror, r.category)
        for old, new in itertools.pairwise(web)
        for r in new.relations
    ]
    columns = ["old", "new", "parent_url", "child_url", "scope", "kind", "mirror", "category"]
    return pl.DataFrame(rows, columns, orient="row").sort("new", "child_url")


def planted_components(web: list[Snapshot]) -> pl.DataFrame:
    """List the component of every instance that has a relation. All others are in `none`."""
    rows = []
    for scope, (place, snapshot) in itertools.product(("intra", "inter"), enumerate(web)):
        made, making = (
            [r for s in web[at : at + 1] for r in s.relations if r.scope == scope and not r.mirror]
            for at in (place, place + 1)
        )
        children = {r.child.number for r in made}
        parents, earlier = {r.parent.number for r in making}, {r.parent.number for r in made}
        for number in parents | children:
            if number not in parents:
                component = "child" if snapshot is web[-1] else "StC"
            else:
                component = "CnP" if number in children else "OlP" if number in earlier else "OrP"
            rows.append((snapshot.name, scope, snapshot.pages[number].url, component))
    columns = ["snapshot", "scope", "url", "component"]
    return pl.DataFrame(rows, columns, orient="row").sort(columns)


def _first_url(page: Page, site: str) -> str:
    """Return the page's address on this site or, if it has none there, its main URL."""
    return home(site) + page.path if site in page.sites else page.url


def _taken(page: Page, url: str, old: Snapshot | None, new: Snapshot) -> Iterator[Taken]:
    """Yield the paragraphs that one of a page's URLs gained from another URL."""
    site = next(site for site in page.sites if url.startswith(home(site)))
    before = old.pages[page.number].paragraphs if old and page.number in old.pages else ()
    planted = next((r for r in new.relations if r.child.number == page.number), None)
    for text in (text for text in page.paragraphs if text not in before):
        if old and planted and text in planted.parent.paragraphs:
            mirrored = site == MIRROR and planted.parent.sites == (MIRRORED,)
            category = "site_copy" if mirrored else planted.category
            yield Taken(text, old.year, _first_url(planted.parent, site), category)
        elif url != _first_url(page, site):  # the version for printing
            yield Taken(text, new.year, _first_url(page, site), "version")
        elif url != page.url:
            yield Taken(text, new.year, page.url, "site_copy")


def planted_passages(web: list[Snapshot]) -> pl.DataFrame:
    """List each pair of pages that shares paragraphs, with the number of words in those."""
    rows = []
    for old, new, sides in zip([None, *web], web, side_pages(web), strict=False):
        taken = {side.url: list(side.taken) for side in sides} | {
            url: list(_taken(page, url, old, new))
            for page in new.pages.values()
            for url in page.urls
        }
        rows += [
            (str(t.year), new.name, t.url, url, t.category, len(words_in(t.text)))
            for url, own in taken.items()
            for t in own
        ]
    pair = ["old", "new", "parent_url", "child_url", "category"]
    paragraphs = pl.DataFrame(rows, [*pair, "words"], orient="row")
    passages = paragraphs.group_by(pair).sum().filter(pl.col("words") >= _SENTENCE_WORDS)
    return passages.sort("new", "child_url", "old", "parent_url")
