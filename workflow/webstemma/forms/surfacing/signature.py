"""Reduce a result page to its records, without layout, order, adverts, time stamps and echoes.

An echo is a line that only repeats the query.
"""

import functools
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote_plus

import xxhash
from turbohtml import Document, Element, Text

from webstemma.core.text.words import words_in
from webstemma.core.urls import resolve
from webstemma.forms.form import Form
from webstemma.forms.purpose import as_words, label_acts

_UNREAD = "head, script, style, template, iframe, select, textarea, button, label, aside, nav"
_ADVERT = re.compile(r"\b(ads?|advert\w*|adsbygoogle|banner|sponsor\w*|promo\w*)\b")
_INLINE = frozenset(
    {"a", "abbr", "b", "cite", "code", "em", "font", "i", "mark", "small", "span", "strong"}
    | {"sub", "sup", "time", "tt", "u", "td", "th"}
)
_STAMP = re.compile(
    r"(?i)(\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d[\d.,:+Z]*"
    r"|\b[\d.]+ ?(ms|sec(ond)?s?)\b|\b\d+\.\d+ ?s\b"
    r"|\b(generated|rendered|served|as of) (at |on )?\d[\d\s:./T-]*"
    r"|\b\d+ (minute|min|hour)s? ago\b"
    # A distance is measured from the place in the query, so it is no part of the record.
    r"|\b[\d.,]+ ?(mi|miles?|km) away\b|\b\d+\.\d\d? ?(mi|miles?|km)\b"
)
_COUNT = re.compile(
    r"(?i)\d (\w+ )?(results?|records?|rows?|match\w*|hits?|items?|found)\b(?! #?\d)"
    r"|\b(showing|found|page|results?:?|total:?) \d"
)
_PAGING = re.compile(r"(?i)_*(page|pg|start|offset|next|sort\w*|order\w*)")
_SESSION = re.compile(r"(?i)\w*sess(ion)?_?id\w*|utm_\w+")
DEEPEST = 200

_plain = functools.lru_cache(4096)(as_words)


class Line(NamedTuple):
    """A row, list item or paragraph. Most often it is a record, or a part of one."""

    text: str
    links: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Result:
    url: str
    query: frozenset[str]
    """The words that the page might repeat because they were asked for."""
    places: dict[str, list[Line]]
    """The lines, by their path in the tree."""
    targets: dict[str, str]
    """For each link of a line, the URL as the page has it."""
    acting: set[str] = field(default_factory=set)
    """The targets whose labels say that they delete, buy, subscribe or log out."""

    @property
    def lines(self) -> Iterator[Line]:
        return (line for lines in self.places.values() for line in lines)


def text_lines(text: str) -> list[Line]:
    return [Line(line) for line in map(_unstamped, text.splitlines()) if line]


def _unstamped(text: str) -> str:
    return " ".join(_STAMP.sub(" ", text).split())


class _Reader:
    def __init__(self, result: Result, base: str, form: Form) -> None:
        self.result, self.base, self.endpoint = result, base, form.endpoint
        self.names = {field.name for field in form.fields.values()}
        self.defaults = set(form.submission({}).partition("?")[2].split("&"))
        self.text: list[str] = []
        self.links: dict[str, None] = {}
        self.ranks: Counter[str] = Counter()

    def walk(self, element: Element, path: str = "", depth: int = 0) -> None:
        for node in element.children:
            if isinstance(node, Text):
                self.text.append(node.data)
            if not isinstance(node, Element) or _is_advert(node) or self._turns_page(node):
                continue
            if depth > DEEPEST:
                self.text.append(node.text)
            elif node.tag in _INLINE:
                self.walk(node, path, depth + 1)
                self.text.append(" " if node.tag in ("td", "th", "span", "a") else "")
            else:
                marks = re.sub(r" ?\b(\d+|odd|even)\b", "", _marks(node))
                inner = f"{path}/{node.tag}" + (f".{marks}" if marks else "")
                self._end_line(path)
                self.walk(node, inner, depth + 1)
                self._end_line(inner)

    def _end_line(self, path: str) -> None:
        if self.text or self.links:
            text = _unstamped("".join(self.text))
            if rank := re.match(rf"{self.ranks[path] + 1}[.)]( |$)", text):
                self.ranks[path] += 1
                text = text[rank.end() :]
            line = Line(text, tuple(self.links))
            if any(line):
                self.result.places[sys.intern(path)].append(line)
            self.text, self.links = [], {}

    def _turns_page(self, element: Element) -> bool:
        """Tell whether an element links to another page or order of these results.

        Record other links.
        """
        href = element.attr("href") if element.tag == "a" else None
        if not href or not (target := resolve(href, self.base)):
            return False
        address, _, query = target.partition("?")
        own = address == self.endpoint
        rest = [pair for pair in query.split("&") if pair and not self._is_state(pair, own)]
        if own and set(rest) <= self.defaults:
            return True
        link = f"{address}?{'&'.join(rest)}".rstrip("?")
        self.links[link] = None
        self.result.targets[link] = target
        if label_acts(element):
            self.result.acting.add(target)
        return False

    def _is_state(self, pair: str, own: bool) -> bool:
        """Tell whether a link's parameter only carries the query or the session, and names no
        record."""
        name, _, value = map(unquote_plus, pair.partition("="))
        if name in self.names:
            return own or self.result.query.issuperset(words_in(value))
        return bool(_SESSION.fullmatch(name) or (own and _PAGING.fullmatch(name)))


def read_result(url: str, query: str, document: Document, base: str, form: Form) -> Result:
    result = Result(url, frozenset(words_in(query)), defaultdict(list), {})
    if root := document.root:
        root.remove(_UNREAD)
        _Reader(result, base, form).walk(root)
    return result


def _marks(element: Element) -> str:
    return _plain(f"{element.attr('class') or ''} {element.attr('id') or ''}")


def _is_advert(element: Element) -> bool:
    """Tell an advert by its class or id.

    On a site of classified ads the records are marked the same way, so long lists are exempt.
    """
    if not _ADVERT.search(_marks(element)) or element.tag in ("body", "main"):
        return False
    parent, kind = element.parent, element.attr("class")
    siblings = parent.children if parent else ()
    alike = sum(isinstance(s, Element) and s.attr("class") == kind for s in siblings)
    return not (kind and alike > 4) and len(element.select("li, tr, a")) < 8


class Noise:
    """Learns, from a form's result pages, which lines say nothing about the records."""

    def __init__(self) -> None:
        self._slots: dict[str, set[int | None]] = defaultdict(set)
        """For each path, the positions of the lines that change by themselves. None means all."""
        self._suspects: set[tuple[str, int | None]] = set()
        self._steady: dict[Line, set[tuple[str, int | None]]] = defaultdict(set)
        self._passing: set[Line] = set()
        self._adverts: set[tuple[str, str]] = set()
        """Pairs of a path and a link destination that only the path's changing lines have."""
        self._leads: dict[tuple[str, str], set[Line]] = defaultdict(set)
        self._patterns: dict[tuple[str, ...], set[Line]] = defaultdict(set)
        self._unasked: dict[Line, tuple[str, ...]] = {}
        self._echoes: set[Line] = set()

    def see(self, result: Result) -> None:
        """Learn echoes from a result: lines that other pages have too, each with its own query."""
        for line in result.lines:
            said = words_in(" ".join([line.text, *map(unquote_plus, line.links)]))
            counts = len(said) < 25 and not line.links and _COUNT.search(line.text)
            rest = tuple(w for w in said if w not in result.query and not (counts and w.isdigit()))
            if len(rest) == len(said):
                self._unasked[line] = rest
                continue
            alike = self._patterns[rest]
            alike.add(line)
            if len(alike) > 1 or counts:
                self._echoes.update(alike if len(alike) == 2 else [line])

    def compare(self, one: Result, again: Result) -> bool:
        """Learn where two answers to the same query differ, and say whether they did."""
        differed = self.content(one) != self.content(again)
        changed = set(one.lines) ^ set(again.lines)
        self._passing |= changed
        for path, lines in [*one.places.items(), *again.places.items()]:
            moving = [line in self._passing for line in lines]
            if all(moving) and "." in path:
                self._suspects.add((path, None))
            for place, line in enumerate(lines):
                if line.links:
                    self._leads[path, _destination(line)].add(line)
                from_start, from_end = (path, place), (path, place - len(lines))
                if line not in changed:
                    self._steady[line] |= {from_start, from_end, (path, None)}
                    continue
                # The number of records varies, so positions after them are counted from the end.
                first, last = all(moving[:place]), all(moving[place:])
                self._suspects |= {from_start} if first or not last else set()
                self._suspects |= {from_end} if last or not first else set()
        steady = (slots for line, slots in self._steady.items() if line not in self._passing)
        self._slots = defaultdict(set)
        for path, slot in self._suspects.difference(*steady):
            self._slots[path].add(slot)
        # An advert may stand anywhere in a list of records, but it leads somewhere else.
        passing = {lead for lead, lines in self._leads.items() if lines <= self._passing}
        lists = {path for path, _ in self._leads.keys() - passing}
        self._adverts = {(path, lead) for path, lead in passing if path in lists}
        return differed

    def content(self, result: Result) -> frozenset[Line]:
        return frozenset(
            line
            for path, lines in result.places.items()
            if None not in (slots := self._slots.get(path, ()))
            for place, line in enumerate(lines)
            if not (slots and (place in slots or place - len(lines) in slots))
            and line not in self._passing
            and not (self._adverts and line.links and (path, _destination(line)) in self._adverts)
            and not self._is_echo(line)
        )

    def _is_echo(self, line: Line) -> bool:
        # A line without the query's words may still be the echo of an empty query.
        if said := self._unasked.get(line):
            return len(self._patterns.get(said, ())) > 1 and not line.links
        return line in self._echoes


def _destination(line: Line) -> str:
    """Return the host and first folder of a line's first link."""
    return "/".join(line.links[0].partition("?")[0].split("/")[:-1][:4])


def signature(lines: Iterable[Line]) -> int:
    """Hash the set of the lines' words and links, which neither layout nor order changes."""
    said = {part for line in lines for part in (*words_in(line.text), *line.links)}
    return xxhash.xxh3_64_intdigest("\n".join(sorted(said)).encode())


def common_lines(pages: Iterable[frozenset[Line]]) -> frozenset[Line]:
    """Return the lines that all non-empty pages have, which are the frame around their results."""
    answered = [lines for lines in pages if lines]
    return frozenset.intersection(*answered) if answered else frozenset()
