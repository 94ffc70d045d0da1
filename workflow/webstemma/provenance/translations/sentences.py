"""Split stretches of text into sentences, in any language."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from webstemma.core.text.tokens import split_words
from webstemma.corpus.language import paragraph_languages

UNKNOWN_LANGUAGE = "und"

STRETCH_GAP = 64
"""The `position` of sentences jumps by this much between two stretches of a page. The search never
looks that far, so no passage runs across the text between them."""

_SHORTEST, _LONGEST, _UNPUNCTUATED = 12, 500, 60
"""In characters. The last is the least length in Thai and Lao, where a space may end a sentence."""

_CLOSERS = r"""["'”’»«“)\]」』）]*"""
_BOUNDARY = re.compile(
    rf"[.!?…؟۔।॥։።។။\u037e]{_CLOSERS}\s+|[。！？]+{_CLOSERS}\s*|\n\s*|(?P<space>[ก-໿] +(?=[ก-໿]))"
)
_PAUSES = [
    re.compile(rf"(?s).{{{_LONGEST // 4},}}{end}") for end in (r"[;:]\s", r"[,，、،]", r"\s")
]


def _ends(text: str) -> Iterator[tuple[int, bool]]:
    """Yield where each sentence ends, with the space after it, and whether a paragraph does too."""
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        end, ends_line = boundary.end(), "\n" in boundary[0]
        # A small letter follows an abbreviation, or a line break that only wraps the text.
        goes_on = text[end : end + 1].islower() and (not ends_line or boundary[0] == "\n")
        least = 0 if ends_line else _UNPUNCTUATED if boundary["space"] else _SHORTEST
        if not goes_on and end - start >= least and end < len(text):
            yield end, ends_line
            start = end
    yield len(text), True


def sentence_spans(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield each sentence's start and end, and whether it opens a paragraph. Long ones are cut."""
    start, opens = 0, True
    for last, closes in _ends(text):
        while start < last:
            end = last
            if last - start > _LONGEST:
                limit = min(start + _LONGEST, last - _LONGEST // 4)
                pauses = filter(None, (pause.match(text, start, limit) for pause in _PAUSES))
                end = next((pause.end() for pause in pauses), limit)
            sentence = text[start:end]
            if length := len(sentence.strip()):
                first = end - len(sentence.lstrip())
                yield first, first + length, opens
                opens = False
            start = end
        opens = opens or closes


def split_sentences(stretches: pl.DataFrame) -> pl.DataFrame:
    """Return the sentences that have words, each with its paragraph's `language`.

    A stretch has a page's `number` and `language`, a `text`, and the `start` of that in the page.
    A page's stretches must be adjacent and in order.
    """
    found = [
        (row, start, end, opens, text[start:end])
        for row, text in enumerate(stretches["text"])
        for start, end, opens in sentence_spans(text)
    ]
    schema = {"stretch": int, "start": int, "end": int, "opens_paragraph": bool, "text": str}
    sentences = pl.DataFrame(found, schema, orient="row")
    own = stretches[sentences["stretch"]]
    paragraph = pl.col("paragraph")
    sentences = sentences.with_columns(
        own["number"],
        own["language"],
        pl.col("start", "end") + own["start"],
        words=np.diff(split_words(sentences["text"]).bounds),
        paragraph=pl.col("opens_paragraph").cum_sum(),
    ).filter(pl.col("words") > 0)
    paragraphs = sentences.group_by(paragraph, maintain_order=True).agg(
        pl.first("language"), pl.col("text").str.join(" ")
    )
    languages = paragraph_languages(paragraphs["language"], paragraphs["text"])
    position = pl.int_range(pl.len()) + STRETCH_GAP * pl.col("stretch").rle_id()
    return sentences.with_columns(
        language=pl.lit(languages.fill_null(UNKNOWN_LANGUAGE)).gather(paragraph.rle_id()),
        position=position.over("number"),
        opens_paragraph=paragraph.is_first_distinct(),
    ).drop("stretch", "paragraph")
