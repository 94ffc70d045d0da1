"""Surface the forms of some pages of a live site, into a folder."""

import functools
import logging
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
from turbohtml import Document

from webstemma.collect.http.client import Budget, Client, authority
from webstemma.collect.http.problems import BudgetSpent, Failed, Refused, Stopped
from webstemma.collect.journal import ARCHIVE, LOOKUPS, Journal
from webstemma.core.output.tables import csv_text
from webstemma.core.storage.files import write_whole
from webstemma.core.text.html import parse_html
from webstemma.core.urls import resolve
from webstemma.forms.form import Form, all_triples, cartesian, page_forms
from webstemma.forms.purpose import SURFACEABLE, classify, label_acts, link_acts
from webstemma.forms.schemas import SURFACED_FORMS, TRIED_TEMPLATES
from webstemma.forms.settings import Surfacing
from webstemma.forms.surfacing.boxes import load_types
from webstemma.forms.surfacing.cover import cover, own_lines
from webstemma.forms.surfacing.prober import Prober, Visitor
from webstemma.forms.surfacing.query_templates import Search

log = logging.getLogger(__name__)

NEARBY_PAGES = 8


@dataclass
class Surfaced:
    urls: list[str] = field(default_factory=list)
    records: list[str] = field(default_factory=list)
    """The URLs that the results link to."""
    forms: list[dict[str, object]] = field(default_factory=list)
    templates: list[dict[str, object]] = field(default_factory=list)
    problems: Counter[str] = field(default_factory=Counter)
    requests: int = 0
    stopped: str | None = None
    failed: bool = False
    """Whether the site, and not the budget, stopped the run."""

    def tables(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        return pl.DataFrame(self.forms, SURFACED_FORMS), pl.DataFrame(
            self.templates, TRIED_TEMPLATES
        )

    def save(self, folder: Path) -> None:
        write_whole(folder / "urls.txt", "".join(f"{url}\n" for url in self.urls))
        for name, table in zip(("forms", "templates"), self.tables(), strict=True):
            write_whole(folder / f"{name}.csv", csv_text(table))


def surface(pages: list[str], folder: Path, settings: Surfacing) -> Surfaced:
    """Surface the forms of these pages. A later run replays the folder's archive and carries on."""
    budget = Budget(settings.max_requests, settings.max_bytes, settings.max_hours * 3600)
    log.info(
        "Budget: %s requests, %s and %g hours, with %g s between requests.",
        *(f"{budget.requests:,}", settings.max_bytes.human_readable(decimal=True)),
        *(settings.max_hours, settings.delay),
    )
    hosts = map(authority, settings.hosts)
    # Loading the types now reports a mistake in them before the first request.
    load_types(settings.types)
    with (
        closing(Journal(folder / ARCHIVE)) as journal,
        closing(Journal(folder / LOOKUPS)) as lookups,
        closing(Client(hosts, settings, journal, budget, lookups)) as client,
    ):
        run = _Run(Visitor(client), settings)
        try:
            run.visit(pages)
        except Stopped as reason:
            run.found.stopped, run.found.failed = str(reason), not isinstance(reason, BudgetSpent)
        finally:
            run.found.requests = client.requests
            run.found.save(folder)
        if run.found.failed:
            journal.clear_unless_pages()
    for problem, count in run.found.problems.most_common():
        log.info("%d URLs gave no page: %s", count, problem)
    return run.found


class _Run:
    def __init__(self, visitor: Visitor, settings: Surfacing) -> None:
        self.visitor, self.settings = visitor, settings
        self.found = Surfaced(problems=visitor.problems)
        self.seen: set[str] = set()

    def visit(self, pages: list[str]) -> None:
        errors = []
        for page in pages:
            try:
                response = self.visitor.open(page)
                if not response.is_page:
                    raise Failed(f"HTTP {response.status}, {response.header('Content-Type')!r}")
            except (Refused, Failed) as error:
                errors.append(f"{page} gave no page: {error}")
                self.found.problems[str(error)] += 1
                continue
            document = parse_html(response.content(), response.charset)
            for form in page_forms(document, response.url):
                self._take(form, document, response.url)
        if len(errors) == len(pages):
            raise Stopped(errors[0])
        for link in dict.fromkeys(self.found.records if self.settings.follow else ()):
            self.visitor.read(link)

    def _take(self, form: Form, document: Document, page: str) -> None:
        kind = classify(form)
        if (identity := f"{kind} {form.submission({})}") in self.seen:
            return
        self.seen.add(identity)
        row: dict[str, object] = {"action": form.endpoint, "inputs": len(form.fields)}
        self.found.forms.append(row)
        if kind == SURFACEABLE and authority(form.endpoint) not in self.visitor.client.hosts:
            kind = "other host"
        elif kind == SURFACEABLE and not self.visitor.client.allows(form.submission({})):
            kind = "robots.txt"
        row["class"] = kind
        log.info("%s: %s", form.endpoint or page, kind if kind == SURFACEABLE else f"left ({kind})")
        if kind != SURFACEABLE:
            return
        search = Search(
            Prober(form, self.visitor),
            load_types(self.settings.types),
            functools.cache(lambda wide: self._site_text(document, page, wide)),
            self.settings.threshold,
            self.settings.seed,
        )
        before = self.visitor.client.requests
        try:
            search.run()
        finally:
            row |= self._conclude(search) | {"requests": self.visitor.client.requests - before}

    def _site_text(self, document: Document, page: str, wide: bool) -> list[str]:
        if not wide:
            return list(document.stripped_strings)
        anchors = document.select("a[href]")
        acting = {anchor.attr("href") for anchor in anchors if label_acts(anchor)}
        hrefs = ["/", *(a.attr("href") or "" for a in anchors if a.attr("href") not in acting)]
        links = dict.fromkeys(resolve(href, document.base_url(page)) for href in hrefs)
        nearby = [link for link in links if link and link != page and _may_follow(link, page)]
        read = filter(None, map(self.visitor.read, nearby[:NEARBY_PAGES]))
        return [text for other, _ in read for text in other.to_text().splitlines()]

    def _conclude(self, search: Search) -> dict[str, object]:
        form = search.prober.form
        pages = own_lines(search.useful_results(), search.prober.noise)
        chosen = cover(pages, cartesian(map(len, search.values.values())))
        self.found.urls += [result.url for result in chosen]
        # Keep one URL for each record, however many session ids its links carried.
        targets = {link: r.targets[link] for r in pages for line in pages[r] for link in line.links}
        harmless = set(targets.values()).difference(*(result.acting for result in pages))
        self.found.records += sorted(t for t in harmless if _may_follow(t, form.endpoint))
        emitted = {result.url for result in chosen}
        values = {place: set(kept) for place, kept in search.values.items()}
        for template in search.templates.values():
            fetched = {form.submission(dict(b)): b for b in template.fetched if template.useful}
            own = emitted & fetched.keys()
            emitted -= own
            for place, value in (pair for url in own for pair in fetched[url]):
                # A box kept only its best values, which may not include this one.
                values[place].add(value)
            self.found.templates.append(
                {
                    "action": form.endpoint,
                    "template": " + ".join(form.inputs[place].name for place in template.places),
                    "sampled": template.sampled,
                    "signatures": template.distinct,
                    "distinct_fraction": template.fraction,
                    "verdict": template.verdict,
                    "fetched": len(template.fetched),
                    "urls": len(own),
                }
            )
        sizes = list(map(len, values.values()))
        return {
            "templates_possible": cartesian([2] * len(sizes)) - 1,
            "templates_tested": sum(template.sampled > 0 for template in search.templates.values()),
            "urls": len(chosen),
            "all_triples": all_triples(sizes),
            "cartesian": cartesian(sizes),
        }


def _may_follow(link: str, page: str) -> bool:
    return authority(link) == authority(page) and not link_acts(link)
