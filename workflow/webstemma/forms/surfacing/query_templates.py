"""The incremental search for informative templates (Madhavan et al.)."""

import itertools
import logging
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from webstemma.forms.purpose import is_presentation
from webstemma.forms.surfacing.boxes import Box, BoxType
from webstemma.forms.surfacing.presentation import only_presents
from webstemma.forms.surfacing.prober import DEFAULTS, Binding, Prober
from webstemma.forms.surfacing.signature import Result, common_lines, signature

log = logging.getLogger(__name__)

MOST_INPUTS = 3
MOST_URLS = 10_000
MOST_KEYWORDS = 500
MOST_CONTEXTS = 10
SAMPLE, STEP = 200, 40
FULL = 0.7
"""A page with at least this share of the lines of its template's longest page may be cut short."""

INFORMATIVE, SPARSE = "informative", "sparse"
PRESENTATION, REDUNDANT = "presentation", "adds nothing"


@dataclass
class QueryTemplate:
    places: tuple[int, ...]
    candidates: list[Binding] = field(default_factory=list)
    fetched: list[Binding] = field(default_factory=list)
    sampled: int = 0
    distinct: int = 0
    verdict: str = "unfinished"

    @property
    def fraction(self) -> float | None:
        return round(self.distinct / self.sampled, 3) if self.sampled else None

    @property
    def useful(self) -> bool:
        return self.verdict in (INFORMATIVE, SPARSE)


def is_informative(distinct: int, sampled: int, threshold: float) -> bool:
    """Apply the informativeness test. It needs two distinct pages, or one in four would pass."""
    return distinct >= max(2, threshold * sampled)


class Search:
    def __init__(
        self,
        prober: Prober,
        types: dict[str, BoxType],
        site_text: Callable[[bool], list[str]],
        threshold: float,
        seed: int,
    ) -> None:
        self.prober, self.threshold, self.rng = prober, threshold, random.Random(seed)
        self.fields = prober.form.fields
        self.boxes = {
            place: Box(prober, place, types, site_text, self.rng)
            for place, field in self.fields.items()
            if field.is_box
        }
        self.values = {place: list(field.choices) for place, field in self.fields.items()}
        self.templates: dict[tuple[int, ...], QueryTemplate] = {}
        self.presentation = {p for p, field in self.fields.items() if is_presentation(field)}
        self.filters: set[int] = set()
        self.whole: set[Binding] = set()
        """The submissions that show all their matches, so that narrowing them finds nothing new."""

    def run(self) -> None:
        for place in self.presentation:
            self.templates[place,] = QueryTemplate((place,), verdict=PRESENTATION)
        self.prober.calibrate(DEFAULTS)
        for size in range(1, MOST_INPUTS + 1):
            for places in self._next_templates(size):
                if not self.presentation.isdisjoint(places):
                    continue
                self.templates[places] = template = QueryTemplate(places)
                self._test(template)
                names = " + ".join(self.fields[place].name for place in places)
                log.info("%r: %s", names, template.verdict)
                self._unmask_presentation()

    def _next_templates(self, size: int) -> list[tuple[int, ...]]:
        """Return the templates that extend a useful one, or all of this size until records are
        found."""
        useful = {frozenset(t.places) for t in self.templates.values() if t.useful}
        found = [
            places
            for places in itertools.combinations(
                sorted(self.fields.keys() - self.presentation), size
            )
            if size == 1
            or not self._has_records
            or any(frozenset(places) - {p} in useful for p in places)
        ]
        # Menus go first, since their results hold the words that boxes need.
        return sorted(found, key=lambda places: sum(place in self.boxes for place in places))

    def _test(self, template: QueryTemplate) -> None:
        if template.places[0] in self.boxes and len(template.places) == 1:
            self._probe(template, self.boxes[template.places[0]], DEFAULTS)
            return
        if (candidates := self._candidates(template.places)) is None:
            template.verdict = "too large"
            return
        template.candidates = self.rng.sample(candidates, len(candidates))
        if not candidates:
            template.verdict = "not needed"
            return
        patient = not self._has_records
        self.prober.calibrate(self.prober.fullest(template.candidates[:STEP]))
        for end in range(STEP, SAMPLE + 1, STEP):
            self._judge(template, template.candidates[:end])
            share = template.distinct / template.sampled
            hopeless = template.verdict == REDUNDANT or (template.distinct == 1 and not patient)
            if hopeless or share >= 2 * self.threshold:
                break
        if template.useful:
            self._harvest(template)
            for place in template.places:
                if (box := self.boxes.get(place)) and (not box.kind or self._widens(template)):
                    self._probe_within(template, box)

    def _widens(self, template: QueryTemplate) -> bool:
        """Tell whether the template pairs a box with a menu that has no "any" option.

        Each option then shows other records, whose words the box has not been tried with.
        """
        menus = [self.fields[place] for place in template.places if place not in self.boxes]
        return len(template.places) == 2 and any(not menu.open_by_default for menu in menus)

    def _probe_within(self, template: QueryTemplate, box: Box) -> None:
        """Probe a box under the best values of the template's other inputs."""
        sizes = dict(
            zip(template.fetched, map(len, self.prober.contents(template.fetched)), strict=True)
        )
        fullest = sorted(sizes, key=lambda binding: -sizes[binding])
        contexts = dict.fromkeys(frozenset(p for p in b if p[0] != box.place) for b in fullest)
        for context in list(contexts)[:MOST_CONTEXTS]:
            self._probe(template, box, context)
        candidates = self._candidates(template.places) or []
        template.candidates = self.rng.sample(candidates, len(candidates))
        self._harvest(template)

    def _probe(self, template: QueryTemplate, box: Box, context: Binding) -> None:
        for batch in box.probe(context):
            if not template.useful:
                self._judge(template, batch)
                template.verdict = SPARSE if box.kind and not template.useful else template.verdict
            template.fetched = list(dict.fromkeys(template.fetched + batch))
            self.prober.contents(batch)
        if not box.kind:
            self.values[box.place] = list(box.first_guesses())
            return
        if context == DEFAULTS:
            template.candidates = template.fetched
            sample = self.rng.sample(template.fetched, min(SAMPLE, len(template.fetched)))
            informative = is_informative(*self._measure(template, sample), self.threshold)
            template.verdict = INFORMATIVE if informative else SPARSE
        # Keep one value for each distinct page, the fullest pages first.
        pages = dict(zip(self.prober.contents(template.fetched), template.fetched, strict=True))
        best = sorted(pages, key=len, reverse=True)[:MOST_KEYWORDS]
        self.values[box.place] = list(dict.fromkeys(dict(pages[page])[box.place] for page in best))
        self._note_whole(template)

    def _measure(self, template: QueryTemplate, sample: list[Binding]) -> tuple[int, int]:
        template.distinct = len(set(map(signature, self.prober.contents(sample))))
        template.sampled = len(sample)
        return template.distinct, template.sampled

    def _judge(self, template: QueryTemplate, sample: list[Binding]) -> None:
        distinct, sampled = self._measure(template, sample)
        template.fetched = list(sample)
        parents = (self.templates.get(places) for places in _without_one(template.places))
        if distinct > 1 and any(p and p.useful and not self._adds_to(p, sample) for p in parents):
            template.verdict = REDUNDANT
        elif is_informative(distinct, sampled, self.threshold):
            template.verdict = INFORMATIVE
        else:
            template.verdict = SPARSE if distinct > 2 else "uninformative"

    def _adds_to(self, parent: QueryTemplate, sample: list[Binding]) -> bool:
        wider = [frozenset(p for p in binding if p[0] in parent.places) for binding in sample]
        pairs = zip(self.prober.contents(sample), self.prober.contents(wider), strict=True)
        return any(signature(narrow) != signature(wide) for narrow, wide in pairs)

    def _candidates(self, places: tuple[int, ...]) -> list[Binding] | None:
        """Return a template's submissions, or None if there are too many.

        A submission is left out if it only narrows one that already shows all its matches.
        """
        bindings = [DEFAULTS]
        for place in places:
            field, values = self.fields[place], self.values[place]
            if len(places) > 1 and field.open_by_default:
                values = [v for v in values if v is not None and v not in field.default]
            grown = (binding | {(place, value)} for binding in bindings for value in values)
            wanted = (binding for binding in grown if not self._inside_whole(binding, places))
            if len(bindings := list(itertools.islice(wanted, MOST_URLS + 1))) > MOST_URLS:
                return None
        return bindings

    def _inside_whole(self, binding: Binding, places: tuple[int, ...]) -> bool:
        narrowing = {place for place in places if self.fields[place].open_by_default}
        return any(
            frozenset(part) in self.whole and set(places) - dict(part).keys() <= narrowing
            for size in range(1, len(places))
            for part in itertools.combinations(binding, size)
        )

    def _harvest(self, template: QueryTemplate) -> None:
        """Fetch the rest of a useful template, until it stops finding new lines."""
        done, known = set(template.fetched), self.prober.known()
        waiting = [binding for binding in template.candidates if binding not in done]
        # The fewer of a template's pages differ, the longer it may go on without finding new lines.
        patience = STEP * max(1, template.sampled / template.distinct)
        idle = 0
        for binding in waiting:
            (lines,) = self.prober.contents([binding])
            template.fetched.append(binding)
            idle = idle + 1 if lines <= known else 0
            known |= lines
            if idle >= patience and len(template.places) > 1:
                break
        self._note_whole(template)

    def _note_whole(self, template: QueryTemplate) -> None:
        """Add to `whole` the template's submissions whose pages are too short to have been cut
        off."""
        pages = self.prober.contents(template.fetched)
        frame = common_lines(pages)
        sizes = [len(lines - frame) for lines in pages]
        # A site may show nothing for a query that is too wide, so an empty page for a single input
        # proves nothing.
        blank = min(sizes) if len(template.places) == 1 else -1
        full = FULL * max(sizes)
        self.whole |= {
            binding
            for binding, lines, size in zip(template.fetched, pages, sizes, strict=True)
            if lines and blank < size < full
        }

    def _unmask_presentation(self) -> None:
        """Find the menus that passed for filters, but only set the order or the page size.

        Where result pages are cut short, those too make other records appear.
        """
        for place in sorted(self.fields.keys() - self.boxes.keys() - self.filters):
            if not ((single := self.templates.get((place,))) and single.useful):
                continue
            if presents := only_presents(self.prober, place, self.whole):
                self.presentation.add(place)
                self.whole = {binding for binding in self.whole if place not in dict(binding)}
                for template in self.templates.values():
                    if place in template.places:
                        template.verdict = PRESENTATION
                # Test the other menus again, since this one's pages may have misled those tests.
                self.filters.clear()
            elif presents is not None:
                self.filters.add(place)

    @property
    def _has_records(self) -> bool:
        """Whether a template gave over two kinds of page.

        Two may both just ask for another input.
        """
        return any(t.useful and t.distinct > 2 for t in self.templates.values())

    def useful_results(self) -> list[Result]:
        """Return the useful templates' results.

        This fetches nothing, so it works after a stop too.
        """
        bindings = [binding for t in self.templates.values() if t.useful for binding in t.fetched]
        urls = (self.prober.form.submission(dict(b)) for b in bindings and [DEFAULTS, *bindings])
        results = self.prober.results
        return [results[url] for url in dict.fromkeys(urls) if url in results]


def _without_one(places: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
    return itertools.combinations(places, len(places) - 1)
