"""A small web whose pages are added, copied, moved and deleted, one snapshot after another.

Every copy takes a paragraph that only its parent has, so that its best parent is beyond doubt
under any method.
"""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

from webstemma.collect.snapshots import DEMO_SNAPSHOTS
from webstemma.demo.prose import Prose

SEED = 2008
FIRST_YEAR = 2020
MIRRORED, MIRROR = "birds", "wildlife-mirror"
SECTIONS = ("guides", "notes", "notes/field", "history")

FIRST_PAGES = (46, 38, 32, 28, 24, 20, 16, 14)
BIRTHS, DEATHS, EDITS, MOVES, COPIES = 40, 10, 20, 5, 26


@dataclass(frozen=True)
class Page:
    number: int
    """Identifies the page across snapshots, for as long as it keeps its URL."""
    topic: str
    path: str
    title: str
    paragraphs: tuple[str, ...]
    sites: tuple[str, ...]
    links: tuple[str, ...] = ()
    has_print_version: bool = False

    @property
    def urls(self) -> list[str]:
        endings = ["", "?print=1"] if self.has_print_version else [""]
        return sorted(home(site) + self.path + end for site in self.sites for end in endings)

    @property
    def url(self) -> str:
        return self.urls[0]


@dataclass(frozen=True)
class Planted:
    parent: Page
    child: Page
    kind: str

    @property
    def scope(self) -> str:
        return "intra" if set(self.parent.sites) & set(self.child.sites) else "inter"

    @property
    def mirror(self) -> bool:
        return self.scope == "inter" and {*self.parent.sites, *self.child.sites} == {
            MIRRORED,
            MIRROR,
        }

    @property
    def category(self) -> str:
        if self.kind == "moved":
            return "moved"
        if self.mirror:
            return "site_copy"
        return "version" if self.child.title == self.parent.title else "reuse"


@dataclass
class Snapshot:
    year: int
    pages: dict[int, Page]
    relations: list[Planted] = field(default_factory=list)
    redirects: dict[str, str] = field(default_factory=dict)
    gone: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(self.year)


def home(site: str) -> str:
    return f"https://{site}.example/"


class _Grower:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.prose = Prose(self.rng)
        self.topics = list(self.prose.topics)
        self.count = 0

    def page(self, topic: str, paragraphs: tuple[str, ...], others: list[Page]) -> Page:
        self.count += 1
        title = self.prose.title(topic)
        slug = "-".join(word for word in title.lower().split() if word not in ("the", "and"))
        # The mirror lacks a few pages, and earlier pages gather more links.
        mirrored = topic == MIRRORED and self.count % 10 != 0
        near = [page for page in others if page.topic == topic]
        # One site gets no links from the others and one gives none, so the bow-tie has an IN and an
        # OUT.
        far = [page for page in others if page.topic != self.topics[-1]]
        pools = [near, near, near if topic == self.topics[-2] else far]
        return Page(
            number=self.count,
            topic=topic,
            path=f"{self.rng.choice(SECTIONS)}/{slug}-{self.count}.html",
            title=title,
            paragraphs=paragraphs,
            sites=(topic, MIRROR) if mirrored else (topic,),
            links=tuple(p[int(len(p) * self.rng.random() ** 2)].url for p in pools if p),
            has_print_version=self.rng.random() < 0.08,
        )

    def fresh(self, topic: str, least: int, most: int) -> tuple[str, ...]:
        return tuple(self.prose.paragraph(topic) for _ in range(self.rng.randint(least, most)))

    def first(self) -> Snapshot:
        topics = [t for t, size in zip(self.topics, FIRST_PAGES, strict=True) for _ in range(size)]
        self.rng.shuffle(topics)
        pages: list[Page] = []
        for topic in topics:
            pages.append(self.page(topic, self.fresh(topic, 4, 7), pages))
        return Snapshot(FIRST_YEAR, {page.number: page for page in pages})

    def next(self, old: Snapshot) -> Snapshot:
        new = Snapshot(old.year + 1, dict(old.pages), redirects=dict(old.redirects))
        pages = list(old.pages.values())
        page_frequency = Counter(paragraph for page in pages for paragraph in page.paragraphs)
        own = {p.number: [t for t in p.paragraphs if page_frequency[t] == 1] for p in pages}
        fertile = [page for page in pages if own[page.number]]

        leaving = self.rng.sample(fertile, MOVES + DEATHS)
        for page in leaving:
            del new.pages[page.number]
        for page in leaving[MOVES:]:
            new.gone += page.urls
        for page in leaving[:MOVES]:
            self.count += 1
            moved = replace(page, number=self.count, path=f"{new.year}/{page.path.split('/')[-1]}")
            new.redirects |= dict(zip(page.urls, moved.urls, strict=True))
            new.relations.append(Planted(page, moved, "moved"))

        # As in the paper, pages that already have relatives are the likeliest to be copied.
        related = {page.number for r in old.relations for page in (r.parent, r.child)}
        staying = [page for page in fertile if page.number in new.pages]
        weights = [6 if page.number in related else 1 for page in staying]
        for parent in self.rng.choices(staying, weights, k=COPIES):
            new.relations.append(self.copy(parent, own[parent.number], pages))
        for parent in [page for page in staying if page.sites == (MIRRORED,)][:1]:
            planted = self.copy(parent, own[parent.number], pages)
            new.relations.append(replace(planted, child=replace(planted.child, sites=(MIRROR,))))

        for page in self.rng.sample(list(new.pages.values()), EDITS):
            longer = page.paragraphs + self.fresh(page.topic, 1, 1)
            new.pages[page.number] = replace(page, paragraphs=longer)
        topics = self.rng.choices(self.topics, FIRST_PAGES, k=BIRTHS)
        new_pages = [self.page(topic, self.fresh(topic, 4, 7), pages) for topic in topics]
        new.pages |= {page.number: page for page in new_pages + [r.child for r in new.relations]}
        return new

    def copy(self, parent: Page, own: list[str], pages: list[Page]) -> Planted:
        within = self.rng.random() < 0.4
        topic = parent.topic if within else self.rng.choice(self.topics)
        if self.rng.random() < 0.25:
            kind, paragraphs = "copy", (*parent.paragraphs, self.prose.paragraph(topic, 1))
        else:
            first = min(parent.paragraphs.index(self.rng.choice(own)), len(parent.paragraphs) - 2)
            kind, paragraphs = (
                "partial",
                parent.paragraphs[first : first + 2] + self.fresh(topic, 2, 2),
            )
        child = self.page(topic, paragraphs, pages)
        if kind == "copy" and topic == parent.topic:  # a second edition
            child = replace(child, title=parent.title)
        if self.rng.random() < 0.2 and topic != self.topics[-2] and parent.topic != self.topics[-1]:
            child = replace(child, links=(*child.links, parent.url))
        return Planted(parent, child, kind)


def grow_web(seed: int = SEED) -> list[Snapshot]:
    grower = _Grower(seed)
    snapshots = [grower.first()]
    while len(snapshots) < DEMO_SNAPSHOTS:
        snapshots.append(grower.next(snapshots[-1]))
    return snapshots
