"""Find the parameters of links that follow a visitor or a search, and name no record."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from webstemma.forms.surfacing.signature import Result

MIN_SIGHTINGS = 3


def _parts(link: str) -> tuple[str, frozenset[str]]:
    """Split a link into address and parameters, which include a `;jsessionid` in the path."""
    address, *pairs = re.split(r"[?&;]", link)
    return address, frozenset(pairs)


def _name(pair: str) -> str:
    return pair.partition("=")[0]


class Tracking:
    """Learns the tracking parameters: those that change while the line and its link otherwise do
    not."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._first: dict[tuple[str, int, str], frozenset[str]] = {}
        self._sightings: dict[str, set[tuple[str, frozenset[str]]]] = defaultdict(set)
        self._needed: set[str] = set()
        """The parameters that alone tell two links of one page apart, and so must be kept."""
        self._texts: dict[tuple[str, str], set[str]] = {}
        self._loyalty: Counter[str] = Counter()
        """For each parameter, how much more often a value came back with the same lines than with
        others. Records may share a title, but a record's id always comes back with its own lines.
        """

    def learn(self, result: Result) -> bool:
        """Learn from a result page, and return whether the set of tracking `names` has changed."""
        on_page: dict[tuple[str, frozenset[str], str], str] = {}
        texts: dict[tuple[str, str], set[str]] = defaultdict(set)
        for line in result.lines:
            for place, (address, pairs) in enumerate(map(_parts, line.links)):
                first = self._first.setdefault((line.text, place, address), pairs)
                for pair in pairs:
                    texts[address, pair].add(line.text)
                    if on_page.setdefault((address, pairs - {pair}, _name(pair)), pair) != pair:
                        self._needed.add(_name(pair))
                    if pair not in first:
                        self._sightings[_name(pair)].add((address, pairs & first))
        for key, said in texts.items():
            if key in self._texts:
                self._loyalty[_name(key[1])] += 1 if said == self._texts[key] else -1
            self._texts[key] = said
        before = self.names
        self.names = {n for n, seen in self._sightings.items() if len(seen) >= MIN_SIGHTINGS}
        self.names -= self._needed | set(+self._loyalty)
        return self.names != before

    def removed(self, result: Result) -> Result:
        if not self.names:
            return result
        bare = {link: self._bare(link) for link in result.targets}
        places = {
            path: [line._replace(links=tuple(bare[link] for link in line.links)) for line in lines]
            for path, lines in result.places.items()
        }
        targets = {bare[link]: target for link, target in result.targets.items()}
        return replace(result, places=places, targets=targets)

    def _bare(self, link: str) -> str:
        address, pairs = _parts(link)
        kept = sorted(pair for pair in pairs if _name(pair) not in self.names)
        return f"{address}?{'&'.join(kept)}".rstrip("?")
