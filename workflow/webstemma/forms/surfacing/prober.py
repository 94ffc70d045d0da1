"""Submits one form, and remembers what came back."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from turbohtml import Document

from webstemma.collect.http.client import Client
from webstemma.collect.http.problems import Failed, Refused
from webstemma.collect.journal import Response
from webstemma.core.text.html import parse_html
from webstemma.forms.form import Form, Value
from webstemma.forms.purpose import link_acts
from webstemma.forms.surfacing.signature import Line, Noise, Result, read_result
from webstemma.forms.surfacing.tracking import Tracking

Binding = frozenset[tuple[int, Value]]
"""Values for some of a form's inputs, as pairs of the input's position and its value."""

DEFAULTS: Binding = frozenset()
MOST_REPEATS = 3


@dataclass
class Visitor:
    """Fetches pages. It follows redirects, but never to a URL that deletes, buys or logs out."""

    client: Client
    problems: Counter[str] = field(default_factory=Counter)

    def open(self, url: str) -> Response:
        def fetch(step: str) -> Response:
            # A submission's own parameters hold words from the site, and a redirect may repeat
            # them, so they are not checked.
            said = set(url.partition("?")[2].split("&"))
            address, _, query = step.partition("?")
            if step != url and link_acts("&".join([address, *set(query.split("&")) - said])):
                raise Refused("it redirects to a page that deletes, buys, subscribes or logs out")
            return self.client.page(step)

        return self.client.follow(url, fetch)

    def read(self, url: str) -> tuple[Document, str] | None:
        """Return a page and the base URL of its links. A failure is counted, and gives None."""
        try:
            response = self.open(url)
        except (Refused, Failed) as error:
            self.problems[str(error)] += 1
            return None
        if not response.is_page:
            self.problems["not HTML" if response.status == 200 else f"HTTP {response.status}"] += 1
            return None
        document = parse_html(response.content(), response.charset)
        return document, document.base_url(response.url)


class Prober:
    def __init__(self, form: Form, visitor: Visitor) -> None:
        self.form, self.visitor, self.noise = form, visitor, Noise()
        self.results: dict[str, Result] = {}
        self._as_read: dict[str, Result] = {}
        self._tracking = Tracking()
        self._repeated: set[str] = set()
        self._compared: list[tuple[str, str]] = []

    def submit(self, binding: Binding) -> Result:
        url = self.form.submission(dict(binding))
        if url not in self.results:
            self._read(url, binding)
        return self.results[url]

    def calibrate(self, binding: Binding) -> None:
        """Repeat a submission, to learn which parts of the page change by themselves.

        Each repeat adds an `&` to the URL. Servers ignore that, and each URL is still requested
        only once.
        """
        result = self.submit(binding)
        if result.places and result.url not in self._repeated:
            self._repeated.add(result.url)
            agreed = 0
            for repeat in range(1, MOST_REPEATS + 1):
                self._read(again := result.url + "&" * repeat, binding)
                agreed += not self._compare(result.url, again)
                self._compared.append((result.url, again))
                # The default page must agree twice, since adverts from a small pool may agree by
                # chance.
                if agreed > (binding == DEFAULTS):
                    break

    def contents(self, bindings: Iterable[Binding]) -> list[frozenset[Line]]:
        # All are submitted first, since each page teaches `noise` what to leave out of the others.
        urls = [self.submit(binding).url for binding in bindings]
        return [self.noise.content(self.results[url]) for url in urls]

    def fullest(self, bindings: list[Binding]) -> Binding:
        sizes = [len(content) for content in self.contents(bindings)]
        return bindings[sizes.index(max(sizes))]

    def known(self) -> set[Line]:
        return {line for result in self.results.values() for line in self.noise.content(result)}

    def _compare(self, url: str, again: str) -> bool:
        one, other = self.results[url], self.results[again]
        return bool(other.places) and self.noise.compare(one, other)

    def _read(self, url: str, binding: Binding) -> None:
        bound = dict(binding)
        query = " ".join(
            field.shown(value)
            for place, field in self.form.fields.items()
            for value in ((bound[place],) if place in bound else field.default)
        )
        page = self.visitor.read(url)
        result = self._as_read[url] = (
            read_result(url, query, *page, self.form) if page else Result(url, frozenset(), {}, {})
        )
        if not self._tracking.learn(result):
            self._take(result)
            return
        # Start again: while their links kept changing, records were mistaken for adverts.
        self.noise = Noise()
        for earlier in self._as_read.values():
            self._take(earlier)
        for pair in self._compared:
            self._compare(*pair)

    def _take(self, result: Result) -> None:
        self.results[result.url] = bare = self._tracking.removed(result)
        self.noise.see(bare)
