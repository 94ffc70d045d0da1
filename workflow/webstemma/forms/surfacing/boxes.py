"""Find values for a text box by iterative probing: each answer suggests what to ask next."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import yaml
from pydantic import TypeAdapter, ValidationError

from webstemma.core.errors import UserError
from webstemma.core.paths import RESOURCES
from webstemma.core.settings import Section, Strings
from webstemma.core.text.words import character_pairs, words_in
from webstemma.forms.purpose import as_words
from webstemma.forms.surfacing.prober import DEFAULTS, Binding, Prober
from webstemma.forms.surfacing.signature import Line, signature

SEEDS = 50
GUESSES = 6
"""A box whose name suggests no type is tried with this many values of each type."""
ROUNDS = 15
ROUND_SIZE = 100


class BoxType(Section):
    names: re.Pattern[str] | None = None
    pattern: re.Pattern[str] | None = None
    values: Strings = ()

    def found_in(self, text: str) -> list[str]:
        return [match[0] for match in self.pattern.finditer(text)] if self.pattern else []


def load_types(extra: str | None = None) -> dict[str, BoxType]:
    """Load the types of text box. The user's types and values come before the shipped ones."""
    types: dict[str, BoxType] = {}
    for file in [*([Path(extra).expanduser()] if extra else []), RESOURCES / "forms/types.yaml"]:
        try:
            entries = yaml.load(file.read_bytes(), yaml.BaseLoader)  # keeps a postcode's zeros
            given = TypeAdapter(dict[str, BoxType]).validate_python(entries)
        except (OSError, yaml.YAMLError, ValidationError) as error:
            problem = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise UserError(
                f"{file}: {problem}. Write types as in: isbn: {{names: isbn, values: [0140449132]}}"
            ) from None
        for name, kind in given.items():
            own = types.get(name, BoxType())
            types[name] = BoxType(
                names=own.names or kind.names,
                pattern=own.pattern or kind.pattern,
                values=own.values + kind.values,
            )
    return types


def keywords(text: str) -> list[str]:
    """Return a text's words that are worth searching for. In unspaced scripts, character pairs."""
    long = [word for word in words_in(text) if 2 < len(word) < 30 and not word.isdigit()]
    return long + character_pairs(text)


def _commonest(texts: Iterable[str], find: Callable[[str], list[str]]) -> list[str]:
    counts = Counter(value for text in texts for value in find(text))
    return sorted(counts, key=lambda value: (-counts[value], -len(value), value))


class Box:
    def __init__(
        self,
        prober: Prober,
        place: int,
        types: dict[str, BoxType],
        site_text: Callable[[bool], list[str]],
        rng: random.Random,
    ) -> None:
        """`site_text(wide)` gives the text of the form's page or, if wide, of the pages around
        it."""
        self.prober, self.place, self.types = prober, place, types
        self.site_text, self.rng = site_text, rng
        self.kind: str | None = None
        self.tried: dict[str, None] = {}
        self.seen: set[Line] = set()

    def first_guesses(self) -> list[str]:
        """Return some values to try in a box that gave no results on its own."""
        return next((seeds for _, seeds in self._openings() if seeds), [])[:SEEDS]

    def probe(self, context: Binding = DEFAULTS) -> Iterator[list[Binding]]:
        """Yield rounds of submissions, with the first type of value that the box responds to."""
        nonsense = self._bindings(["zqxjkv", "99999999"], context)
        self.prober.contents([context, *nonsense])  # These pages supply the first candidate words.
        self.tried = {}
        for kind, seeds in self._openings():
            batch = self._bindings([s for s in seeds if s not in self.tried], context)
            self.tried |= dict.fromkeys(seeds)
            if not batch:
                continue
            self.prober.calibrate(self.prober.fullest(batch))
            idle = set(map(signature, self.prober.contents([context, *nonsense])))
            if any(signature(lines) not in idle for lines in self.prober.contents(batch) if lines):
                self.kind = kind or "keyword"
                yield batch
                yield from self._rounds(batch, context, kind)
                return
        yield self._bindings(list(self.tried)[:SEEDS], context)

    def _openings(self) -> Iterator[tuple[str | None, list[str]]]:
        """Yield each type to try (None for keywords) with its first values, the likeliest first."""
        field = self.prober.form.inputs[self.place]
        name = as_words(field.name, field.label, field.kind)
        named = [n for n, kind in self.types.items() if kind.names and kind.names.search(name)]
        seen = [*self.site_text(False), *(line.text for line in self.prober.known())]
        for kind in named:
            own = _commonest(seen, self.types[kind].found_in)[:SEEDS]
            yield kind, list(dict.fromkeys([*own, *self.types[kind].values]))
        common = _commonest(seen, keywords)
        yield None, common[: SEEDS // 2] + self._some(common[SEEDS // 2 :], SEEDS // 2)
        wide = self.site_text(True)
        for kind in named:
            yield kind, _commonest(wide, self.types[kind].found_in)[:SEEDS]
        yield None, [w for w in _commonest(wide, keywords) if w not in self.tried][:SEEDS]
        for kind in self.types:
            yield kind, list(self.types[kind].values[:GUESSES])

    def _rounds(
        self, batch: list[Binding], context: Binding, kind: str | None
    ) -> Iterator[list[Binding]]:
        find = self.types[kind].found_in if kind else keywords
        reserve = list(self.types[kind].values if kind else ())
        reserve += _commonest(self.site_text(False), find)
        counts: Counter[str] = Counter()
        idle_rounds = 0
        for _ in range(ROUNDS):
            new = set().union(*self.prober.contents(batch)) - self.seen
            self.seen |= new
            counts.update(value for line in new for value in set(find(line.text)))
            idle_rounds = 0 if new else idle_rounds + 1
            # A value seen in one record may find only that record, and a common one fills a page
            # with records already seen. So values seen in two records are tried first.
            waiting = self._some(sorted(counts.keys() - self.tried.keys()), len(counts))
            waiting.sort(key=lambda value: (counts[value] == 1, counts[value]))
            if kind:
                reserve += [near for value in sorted(counts) for near in _neighbours(value)]
            fresh = (value for value in [*waiting, *reserve] if value not in self.tried)
            values = list(dict.fromkeys(fresh))[:ROUND_SIZE]
            if not values or idle_rounds == 2:
                return
            self.tried |= dict.fromkeys(values)
            yield (batch := self._bindings(values, context))

    def _some(self, values: list[str], count: int) -> list[str]:
        return self.rng.sample(values, min(count, len(values)))

    def _bindings(self, values: list[str], context: Binding) -> list[Binding]:
        return [context | {(self.place, value)} for value in values]


def _neighbours(value: str) -> list[str]:
    """Return the numbers next to a value, since postcodes and years come in runs."""
    if not value.isdecimal() or len(value) > 9:
        return []
    steps = (1, -1, 100, -100) if len(value) > 4 else (1, -1)
    return [str(int(value) + step).zfill(len(value)) for step in steps if int(value) + step >= 0]
