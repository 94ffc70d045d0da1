"""Find the documents that contain a text, word for word or nearly."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import polars as pl
from rapidfuzz.distance import LCSseq

from webstemma.api.page_index import PageIndex
from webstemma.core.text.chinese import in_any_form
from webstemma.core.text.words import word_spans
from webstemma.corpus.lookup import PAGE
from webstemma.temporal.index import fulltext
from webstemma.temporal.index.reader import terms
from webstemma.temporal.query.views import Views

Affordable = Callable[[pl.DataFrame], pl.DataFrame]
"""Chooses which captures to read of those that the index suggests. The surest are offered first."""

FEWEST_WORDS, LEAST_SIMILARITY = 8, 0.6
"""Other wordings are sought only for a text of at least this many words, and must be this
similar."""

_RUN, _MOST_RUNS, _RUN_SHARE = 3, 24, 0.3
"""Up to 24 runs of three words are taken from the text. A page is read if it has this share."""

MOST_DOUBTFUL = 200
"""This many pages with only some of the runs are read, and more while they yield exact matches."""

_SIGN = re.compile(r"(?:(?<=\b[^\W\d])#|(?<=[^\W\d])\+\+?)(?![\w#+])")
"""Punctuation that belongs to the name before it, as in C# and C++."""


def _sign(text: str, word_end: int) -> str:
    return found[0] if (found := _SIGN.match(text, word_end)) else ""


def _occurrences(literal: str, text: str) -> Iterator[int]:
    """Yield where the literal starts. This is several times as fast as a regular expression."""
    at = text.find(literal)
    while at >= 0:
        yield at
        at = text.find(literal, at + len(literal))


def _unaccented(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.replace_all(r"[\p{M}\p{Cf}]", "")


class Place(NamedTuple):
    start: int
    end: int
    similarity: float


class Quotation:
    def __init__(self, text: str) -> None:
        self.words = terms(fulltext.phrase(text).written)
        size = len(self.words)
        self.length = _RUN if size >= FEWEST_WORDS else size
        starts = range(size - self.length + 1)
        self._starts = starts[:: -(-len(starts) // _MOST_RUNS)]
        spans = [*word_spans(text)]
        self._typed = [text[start:end] for start, end in spans]
        runs = (text[spans[at][0] : spans[at + self.length - 1][1]] for at in self._starts)
        self._literals = [" ".join(run.lower().split()) for run in runs]
        self._names = {
            word for word, (_, end) in zip(self.words, spans, strict=False) if _sign(text, end)
        }
        """The words that were typed with a sign, as in C#. The index has them without it."""
        self._signed = self._terms(text)
        signed = (text[a:b].lower() + sign for a, b in spans if (sign := _sign(text, b)))
        self._needed = set(signed) if size < FEWEST_WORDS else set()
        """Signed words that a page must contain. The test saves splitting each page that has a
        C."""
        self._spellings = [text[spans[0][0] : self._end(text, spans[-1][1])]]
        """The spellings of the exact words that were seen so far. Most pages repeat one of them."""
        self._exact = self.unread = 0
        """The counts of exact matches so far, and of the partly matching versions left unread."""

    def _terms(self, text: str) -> list[str]:
        if not self._names:
            return terms(text)
        return [
            word + _sign(text, end) if word in self._names else word
            for word, (_, end) in zip(terms(text), word_spans(text), strict=False)
        ]

    def _end(self, text: str, word_end: int) -> int:
        return word_end + len(_sign(text, word_end)) * (self.words[-1] in self._names)

    def _runs(self, words: list[str]) -> list[list[str]]:
        return [words[start : start + self.length] for start in self._starts]

    def _indexed(self, views: Views) -> Iterator[pl.DataFrame]:
        """Yield the page versions that the index suggests, the likeliest first."""
        match, runs = fulltext.Matcher(views.index), pl.col("count")
        phrases = (fulltext.phrase(" ".join(run)) for run in self._runs(self._typed))
        found = pl.concat(match(phrase, fulltext.PAGE)["version"].unique() for phrase in phrases)
        counts = found.value_counts().filter(runs >= _RUN_SHARE * len(self._starts))
        counts = counts.sort(runs, "version", descending=[True, False])
        sure = len(counts.filter(runs == len(self._starts)))
        yield views.versions_of(counts.head(sure))
        # The index lacks the runs that span two blocks, so these too may have the exact words.
        rest, size = counts[sure:], MOST_DOUBTFUL
        while len(rest):
            exact = self._exact
            yield views.versions_of(rest.head(size))
            rest, size = rest[size:], 2 * size
            if self._exact == exact:
                break
        self.unread = len(rest)

    def _candidates(
        self, index: PageIndex, columns: tuple[str, ...], affordable: Affordable
    ) -> Iterator[pl.DataFrame]:
        lookup, unindexed = index.lookup, index.unindexed
        for versions in self._indexed(index.views) if index.views else ():
            yield from index.read(affordable(index.captures(versions)), *columns)
        typed = pl.select(_unaccented(pl.lit(pl.Series(self._typed)))).to_series().to_list()
        patterns = ("(?i)" + r"\W*".join(map(re.escape, run)) for run in self._runs(typed))
        runs = pl.sum_horizontal(pl.col("text").str.contains(in_any_form(one)) for one in patterns)
        for rows in lookup.read(unindexed.select(PAGE), *columns, "text") if len(unindexed) else ():
            counts = rows.select(_unaccented(pl.col("text"))).select(runs).to_series()
            yield rows.filter(counts >= _RUN_SHARE * len(self._starts))

    def documents(
        self, index: PageIndex, *columns: str, affordable: Affordable = lambda captures: captures
    ) -> pl.DataFrame:
        """Return the documents that have the text, with their wording as `text`, and its
        `Place`."""
        found, known = [], dict[int, Place | None]()
        for rows in self._candidates(index, columns, affordable):
            keys = rows["text"].hash().to_list()
            for row, key in enumerate(keys):
                if key not in known:
                    known[key] = self.place(rows["text"][row])
            places = [known[key] for key in keys]
            schema = {"start": pl.Int64, "end": pl.Int64, "similarity": pl.Float64}
            placed = pl.DataFrame([p or (None,) * 3 for p in places], schema, orient="row")
            start, end = pl.col("start"), pl.col("end")
            rows = rows.hstack(placed).drop_nulls("start")
            self._exact += len(rows.filter(similarity=1))
            # The slices are copied through Python, since a view would keep the whole page in
            # memory.
            texts = rows.select(pl.col("text").str.slice(start, end - start))["text"].to_list()
            found.append(rows.with_columns(text=pl.Series(texts, dtype=pl.String)))
        return pl.concat(found)

    def place(self, text: str) -> Place | None:
        """Find where a page has the words, or else its closest wording if that is similar
        enough."""
        if not all(name in text.lower() for name in self._needed):
            return None
        for spelling in self._spellings:
            start = text.find(spelling)
            end = start + len(spelling)
            if start >= 0 and self._terms(text[max(0, start - 1) : end + 1]) == self._signed:
                return Place(start, end, 1)
        windows = self._windows(text)
        places = [
            Place(start + found.start, start + found.end, found.similarity)
            for start, end in windows
            if (found := self._word_by_word(text[start:end]))
        ]
        if places or (windows and len(self.words) >= FEWEST_WORDS):
            return max(places, key=lambda place: place.similarity, default=None)
        return self._word_by_word(text)

    def _windows(self, text: str) -> list[tuple[int, int]]:
        """Return the stretches around the text's runs, since splitting a whole page into words is
        slow.

        There are none if the page spells too many of the runs in another way than was typed.
        """
        lower, reach = text.lower().replace("\n", " "), 2 * len(self._spellings[0]) + 50
        hits = [[*_occurrences(run, lower)] for run in self._literals]
        if len(lower) != len(text) or sum(map(bool, hits)) < _RUN_SHARE * len(hits):
            return []
        windows: list[tuple[int, int]] = []
        for at in sorted(at for run in hits for at in run):
            joins = windows and at - reach <= windows[-1][1]
            windows.append((windows.pop()[0] if joins else max(0, at - reach), at + reach))
        return windows

    def _word_by_word(self, text: str) -> Place | None:
        words = self._terms(text)
        spelled = f" {' '.join(words)} "
        if (at := spelled.find(f" {' '.join(self._signed)} ")) >= 0:
            first = spelled.count(" ", 0, at)
            found = Place(first, first + len(self.words), 1)
        elif (found := self._nearest(words)).similarity < LEAST_SIMILARITY:
            return None
        spans = [*islice(word_spans(text), found.start, found.end)]
        start, end = spans[0][0], self._end(text, spans[-1][1])
        if found.similarity == 1:
            self._spellings.append(text[start:end])
        return Place(start, end, found.similarity)

    def _nearest(self, words: list[str]) -> Place:
        """Align the text with the stretch of `words` that has most of its runs.

        The place counts words.
        """
        own, size = self._signed, len(self.words)
        places = {run: at for at, run in enumerate(zip(own, own[1:], own[2:], strict=False))}
        runs = enumerate(zip(words, words[1:], words[2:], strict=False))
        origins = sorted(at - places[run] for at, run in runs if run in places)
        if size < FEWEST_WORDS or not origins:
            return Place(0, 0, 0)
        slack = size // 3
        low = max(range(len(origins)), key=lambda i: bisect_right(origins, origins[i] + slack) - i)
        last = origins[bisect_right(origins, origins[low] + slack) - 1]
        start = max(0, origins[low] - 2)
        blocks = LCSseq.editops(own, words[start : last + size + 2]).as_matching_blocks()[:-1]
        first, end = start + blocks[0].b, start + blocks[-1].b + blocks[-1].size
        return Place(first, end, 2 * sum(block.size for block in blocks) / (size + end - first))
