"""Pages that share text without making a relation: a listing, a notice and a scrapbook."""

import random
from collections import Counter
from dataclasses import dataclass

from webstemma.demo.prose import Prose
from webstemma.demo.web import SEED, Snapshot, home

LISTING_SITE, SCRAPBOOK_SITE = "gardens", "harbours"
NOTICE_SITES = ("harbours", "kitchens", "mountains")
NOTICE = (
    "All rights reserved. These notes come without warranty of any kind, and their writers are "
    "not liable for what you make of them. By reading on you agree to these terms, which may "
    "change at any time and without notice."
)
LISTED_PAGES = 4


@dataclass(frozen=True)
class Taken:
    """A paragraph, and the page and year that it came from."""

    text: str
    year: int
    url: str
    category: str


@dataclass(frozen=True)
class SidePage:
    site: str
    path: str
    title: str
    paragraphs: tuple[str, ...]
    taken: tuple[Taken, ...]
    """The paragraphs that the page copied from others in this snapshot."""

    @property
    def url(self) -> str:
        return home(self.site) + self.path


def _listing(earlier: list[Snapshot], snapshot: Snapshot) -> SidePage:
    """Make a news page that quotes the opening of each of the site's newest pages."""
    known = {text for old in earlier for page in old.pages.values() for text in page.paragraphs}
    newest = [
        Taken(page.paragraphs[0], snapshot.year, page.url, "listing")
        for page in snapshot.pages.values()
        if page.topic == LISTING_SITE and page.paragraphs[0] not in known
    ][-LISTED_PAGES:]
    texts = tuple(taken.text for taken in newest)
    return SidePage(LISTING_SITE, "news.html", "What is new", texts, tuple(newest))


def _notices(earlier: list[Snapshot], snapshot: Snapshot) -> list[SidePage]:
    first, *others = (SidePage(site, "terms.html", "Terms", (NOTICE,), ()) for site in NOTICE_SITES)
    taken = () if earlier else (Taken(NOTICE, snapshot.year, first.url, "boilerplate"),)
    return [first, *(SidePage(p.site, p.path, p.title, p.paragraphs, taken) for p in others)]


def _clipping(old: Snapshot, new: Snapshot) -> Taken:
    """Pick a paragraph that only one page had, and that a third site has just copied too."""
    page_frequency = Counter(text for page in old.pages.values() for text in page.paragraphs)
    return next(
        Taken(text, old.year, r.parent.url, "reuse")
        for r in new.relations
        if r.scope == "inter" and len(r.parent.urls) == 1
        if SCRAPBOOK_SITE not in (r.parent.topic, r.child.topic)
        for text in r.parent.paragraphs
        if page_frequency[text] == 1 and text in r.child.paragraphs
    )


def side_pages(web: list[Snapshot]) -> list[list[SidePage]]:
    """Return each snapshot's side pages.

    The scrapbook is an existing page that gains text each year.
    """
    prose, pages = Prose(random.Random(SEED + 1)), []
    texts = tuple(prose.paragraph(SCRAPBOOK_SITE) for _ in range(3))
    for place, snapshot in enumerate(web):
        earlier = web[:place]
        taken = tuple(_clipping(old, snapshot) for old in earlier[-1:])
        texts += tuple(clipping.text for clipping in taken)
        scrapbook = SidePage(SCRAPBOOK_SITE, "scrapbook.html", "Scrapbook", texts, taken)
        pages.append([scrapbook, _listing(earlier, snapshot), *_notices(earlier, snapshot)])
    return pages
