"""The text around a match."""

import re
from collections.abc import Iterable
from itertools import islice

import polars as pl

from webstemma.core.output.masking import masked
from webstemma.core.text.words import word_spans
from webstemma.temporal.index.fulltext import Phrase
from webstemma.temporal.index.reader import Index, terms

AROUND = 80
"""A snippet shows this many characters on each side of the match."""


def _around(text: str, needles: list[str]) -> str:
    spelled, start, end = f" {' '.join(terms(text))} ", 0, 0
    if found := [(m.start(), m[1]) for needle in needles if (m := re.search(needle, spelled))]:
        at, words = min(found)
        first = spelled.count(" ", 0, at)
        spans = [*islice(word_spans(text), first, first + words.count(" ") + 1)]
        start, end = spans[0][0], spans[-1][1]
    text = masked(text, keep_length=True)
    before, after = text[max(0, start - AROUND) : start], text[end : end + AROUND]
    if start > AROUND:
        before = "…" + before.split(" ", 1)[-1]
    if end + AROUND < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before + text[start:end] + after


def snippet(index: Index, phrases: Iterable[Phrase]) -> pl.Expr:
    """Return an expression that makes a snippet of the text in the column `number`.

    Polars evaluates it only for the rows that a query keeps.
    """
    needles = [phrase.pattern(terms(phrase.written)) for phrase in phrases]

    def of(numbers: pl.Series) -> pl.Series:
        distinct = numbers.unique().sort()
        made = pl.Series(
            [_around(text, needles) for text in index.texts(distinct)], dtype=pl.String
        )
        return made.gather(distinct.search_sorted(numbers))

    return pl.col("number").map_batches(of, pl.String, is_elementwise=True).alias("snippet")
