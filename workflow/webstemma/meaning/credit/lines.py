"""Read credit lines, such as "This post first appeared on X", and the sources that they name."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from webstemma.core import urls
from webstemma.meaning.credit.phrases import credit_phrases

_BEFORE_BYTES, _AFTER_BYTES = 160, 300
_EDGE_BYTES = 400
"""A credit line this near the start or the end of the content is about the whole page."""
_NAME_WITHIN, _SUBJECT_CHARACTERS = 40, 8
_FIRST_UNSPACED = "\u0e00"
"""Thai, Chinese and Japanese, which put no spaces between words, come from here on."""

# A full stop after an initial or a title, as in "U.S." or "Dr.", ends no sentence.
_SENTENCE_END = re.compile(
    r"(?<![A-Z0-9])(?<!\b[A-Z][a-z])[.!?][\"”’)\]_*]*(?:\s|$)|(?<=\d{4})\.\s|[。！？]"
    r"|(?<![A-Z])[.!?](?=[A-Z][a-z]+ )"  # Some pages leave out the space.
)
_LEAD_IN = re.compile(r"(?s).*[:|(\[–—\n]")
_LAST_WORD = re.compile(r"[^\W\d](?:-|,? )\Z")
_HOST = re.compile(
    r"https?://[\w-]+\.[^\s<>\"”)\]，。]+|(?<![\w@.-])(?:[A-Za-z0-9-]+\.)+"
    r"(?:com|org|net|gov|edu|info|blog|news|int|dev|(?!js|py|md|rs|sh)[a-z]{2})\b(?:/[\w./%-]*)?"
)
_BYLINE = re.compile(r"\b(?:by|von|par|por|door) $")
_WEEKDAY = re.compile(r"\w+(?:day|tag), (?:\w+ )?\d")
_WORD = re.compile(r"\w[\w'’&-]*|[^\w\s]")
_JOINING = frozenset({"of", "for", "de", "la", "der", "für"})


class Credit(NamedTuple):
    kind: str
    start: int
    end: int
    """Bytes of the page's text."""
    source_url: str | None
    source_name: str | None


class CreditReader:
    """Reads one page, which is a row of `payloads` with its `address`."""

    def __init__(self, page: dict[str, Any]) -> None:
        self._page, self._text = page, page["text"].encode()
        self._site, self._phrases = urls.site_of(page["address"]), credit_phrases()
        edges = (*page["outline_starts"], *page["outline_ends"], *page["item_starts"])
        self._edges = sorted({0, *edges, len(self._text)})
        menus = [0, *page["navigation"], len(self._text)]
        self._content = [(a, b) for a, b in zip(menus[::2], menus[1::2], strict=True) if b > a + 1]

    def credits(self, character: int, phrase: str) -> Iterator[Credit]:
        """Yield what the phrase that starts at this character credits, if anything."""
        at = len(self._page["text"][:character].encode())
        stop = at + len(phrase.encode())
        block_start = self._edges[bisect_right(self._edges, at) - 1]
        before = self._read(max(block_start, at - _BEFORE_BYTES), at)
        if agency := self._phrases.agencies.get(phrase):
            if self._read(stop, stop + 5).lstrip().startswith(("-", "–", "—")):
                yield Credit("page", at, stop, agency, phrase.strip("()"))
            return
        group = self._phrases.groups.get(phrase.lower())
        if (
            not group
            or _joins(before[-1:], phrase[0])
            or _joins(phrase[-1], self._read(stop, stop + 2)[:1])
        ):
            return
        before = _SENTENCE_END.split(before)[-1]
        if self._phrases.not_the_text.search(before):
            return
        start, end = at - len(before.encode()), self._sentence_end(stop)
        if self._phrases.picture_sources.search(self._read(stop, end)):
            return
        kind = self._kind(group, before, phrase, start, end)
        sources = self._sources(start, at, stop, end, of_author=group == "authored")
        if kind in ("hint", "crossposted"):
            yield from (Credit(kind, start, end, *source) for source in sources)
        elif sources:
            if sources[0][0] or group != "authored":
                yield Credit(kind, start, end, *sources[0])
        elif group != "authored" and self._phrases.rights_holder.search(self._read(at, end)):
            yield Credit(kind, start, end, None, None)
        if kind in ("page", "nearby") and not any(url for url, _ in sources):
            # A note on a text's history may give its address only in the next sentence.
            for url, name in self._links(end, end + _AFTER_BYTES):
                yield Credit("hint", start, end, url, name)

    def _read(self, start: int, end: int) -> str:
        return str(self._text[start:end].decode(errors="ignore"))

    def _sentence_end(self, stop: int) -> int:
        # A label such as "Source:" may be a block of its own, with the source in the next.
        edge = self._edges[min(bisect_right(self._edges, stop + 1), len(self._edges) - 1)]
        after = self._read(stop, min(edge, stop + _AFTER_BYTES))
        return stop + len(_SENTENCE_END.split(after, maxsplit=1)[0].encode())

    def _kind(self, group: str, before: str, phrase: str, start: int, end: int) -> str:
        if group in ("hint", "crossposted"):
            return group
        is_label = phrase.endswith((":", "："))
        if not is_label and self._phrases.this_text.search(before):
            return "page"
        if (
            phrase[0] >= _FIRST_UNSPACED
        ):  # A short subject, such as "the scripture", may precede it.
            opens = is_label or len(before) <= _SUBJECT_CHARACTERS
        elif is_label:  # "Error source:" and a setting called "source:" are no credits.
            opens = before.endswith("(") or not (phrase.islower() or _LAST_WORD.search(before))
        else:
            opens = not re.search(r"\w", _LEAD_IN.sub("", before))
        if not opens and not self._phrases.this_passage.search(before):
            return "hint"
        ahead = sum(max(min(b, start) - a, 0) for a, b in self._content)
        behind = sum(max(b - max(a, end), 0) for a, b in self._content)
        return "page" if group == "republished" or min(ahead, behind) <= _EDGE_BYTES else "nearby"

    def _links(self, start: int, end: int) -> list[tuple[str, str | None]]:
        """Return the address and text of the links there. Those on an author's name come last."""
        page, found = self._page, []
        base = (page["base"] and urls.resolve(page["base"], page["address"])) or page["address"]
        for row in range(bisect_right(page["link_ends"], start), len(page["hrefs"])):
            if (first := page["link_starts"][row]) >= end:
                break
            url = urls.resolve(page["hrefs"][row], base)
            if url and urls.site_of(url) not in self._phrases.licence_sites:
                is_author = bool(_BYLINE.search(self._read(max(first - 6, 0), first)))
                found.append((is_author, url, self._read(first, page["link_ends"][row]) or None))
        return [(url, name) for _, url, name in sorted(found, key=lambda link: link[0])]

    def _sources(
        self, start: int, at: int, stop: int, end: int, of_author: bool
    ) -> list[tuple[str | None, str | None]]:
        """Return the addresses or the name that a sentence gives, the likeliest source first."""
        after = self._read(stop, end)
        if self._phrases.own_site.match(after.lstrip()):
            return list(self._links(at, end))
        # In "on the X blog by Y", a link on Y leads to the author and not to the source.
        if not of_author and (author := after.find(" by ")) > 0 and _name(after[:author]):
            after, end = after[:author], stop + len(after[:author].encode())
        hosts = (host.rstrip(".,;") for host in _HOST.findall(after))
        written = [urls.resolve(host if "//" in host else f"http://{host}") for host in hosts]
        sources: list[tuple[str | None, str | None]] = [
            *(self._links(at, end) or self._links(start, at)),
            *(
                (url, None)
                for url in written
                if url and urls.site_of(url) not in self._phrases.licence_sites
            ),
        ]
        return sources or ([(None, name)] if (name := _name(after)) else [])


def _joins(left: str, right: str) -> bool:
    """Tell whether two characters belong to one word, in a script that has word spaces."""
    return all(one.isalnum() and one < _FIRST_UNSPACED for one in (left, right))


def _name(text: str) -> str | None:
    """Return the first run of capitalised words, unless it is part of a date."""
    words, run = [*_WORD.finditer(text)], list[str]()
    for place, found in enumerate(words):
        word = found[0]
        beside = (other[0] for other in words[max(place - 1, 0) : place + 2])
        is_date = any(re.fullmatch(r"\d+(?:st|nd|rd|th)?", other) for other in beside)
        is_date |= bool(_WEEKDAY.match(text, found.start()))
        is_proper = word[0].isalnum() and not word[0].islower()
        if (is_proper and not is_date) or (run and word in _JOINING):
            run.append(word)
        elif run or found.start() > _NAME_WITHIN:
            break
    return " ".join(run[:8]) or None
