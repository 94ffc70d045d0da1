"""Show two documents' shared passages with their edits, in a terminal or as an HTML page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import jinja2
import polars as pl

from webstemma.archive.layout.running_text import RunningText
from webstemma.core.output.wording import count, printable, wrapped_quote
from webstemma.core.paths import RESOURCES
from webstemma.core.text.words import word_spans
from webstemma.corpus.language import languages
from webstemma.provenance.edits import Run, passage_runs
from webstemma.provenance.pairwise import align_as_written
from webstemma.provenance.settings import PassageSettings

SIGNATURE = '<!doctype html>\n<meta name="generator" content="webstemma compare">'
"""Every comparison page starts with this, and `compare` overwrites no file that does not."""


class Document(NamedTuple):
    name: str
    text: str

    @property
    def words(self) -> int:
        return _words(RunningText(self.text).text)


class Passage(NamedTuple):
    parent_start: int
    parent_end: int
    child_start: int
    child_end: int
    similarity: float
    kind: str
    words: int
    runs: list[Run]
    languages: tuple[str, ...] = ()
    """Those of A and B, if it is a translation. Each run is then a sentence or a few."""

    @property
    def summary(self) -> str:
        # Rounding must not make an edited passage look verbatim.
        alike = f", similarity {min(self.similarity, 0.99):.2f}" if self.similarity < 1 else ""
        kind = self.kind + f" ({' and '.join(self.languages)})" * bool(self.languages)
        return (
            f"{count(self.words, 'word')}, {kind}{alike}; "
            f"characters {self.parent_start}–{self.parent_end} of A, "
            f"{self.child_start}–{self.child_end} of B"
        )


def _words(text: str) -> int:
    return sum(1 for _ in word_spans(text))


def _marked(run: Run) -> str:
    """Return the run's text, with an edit marked as by `git diff --word-diff`."""
    if run.same:
        return run.child
    old, new = run.parent.strip(), run.child.strip()
    return f"[-{old}-] " * bool(old) + f"{{+{new}+}} " * bool(new) + "\n" * run.child.endswith("\n")


def _by_sentence(runs: list[Run], width: int) -> Iterator[str]:
    for run in runs:
        yield ""
        for letter, text in zip("AB", (run.parent, run.child), strict=True):
            for number, line in enumerate(wrapped_quote(text, width, " " * 6)):
                yield line if number else f"   {letter}: {line[6:]}"


@dataclass(frozen=True)
class Comparison:
    parent: Document
    child: Document
    passages: list[Passage]

    @property
    def differ_in_language(self) -> bool:
        texts = pl.Series([self.parent.text, self.child.text])
        return languages(pl.Series([None, None]), texts).drop_nulls().n_unique() > 1

    @property
    def summary(self) -> str:
        if not self.passages:
            return "No shared passage."
        shared, words = sum(one.words for one in self.passages), self.child.words
        return (
            f"{count(len(self.passages), 'shared passage')}, "
            f"with {shared:,} of B's {count(words, 'word')} ({100 * shared // words}%)."
        )

    def lines(self, width: int) -> Iterator[str]:
        for letter, document in zip("AB", (self.parent, self.child), strict=True):
            yield printable(f"{letter}: {document.name}, {count(document.words, 'word')}")
        yield self.summary
        if any(passage.similarity < 1 and not passage.languages for passage in self.passages):
            yield "Edits are marked [-only in A-] {+only in B+}."
        for number, passage in enumerate(self.passages, 1):
            yield f"\n{number}. {passage.summary}"
            if passage.languages:
                yield from _by_sentence(passage.runs, width)
            else:
                yield from wrapped_quote("".join(map(_marked, passage.runs)), width, "   ")

    def html(self) -> str:
        """Return a page that shows all of the child, with the parent's side beside each passage."""
        starts = [0, *(passage.child_end for passage in self.passages)]
        ends = [*(passage.child_start for passage in self.passages), None]
        between = [self.child.text[start:end] for start, end in zip(starts, ends, strict=True)]
        source = (RESOURCES / "provenance" / "comparison.html").read_text("utf-8")
        template: jinja2.Template = jinja2.Template(
            source, autoescape=True, undefined=jinja2.StrictUndefined
        )
        return SIGNATURE + template.render(
            comparison=self, between=[text.strip() if _words(text) else "" for text in between]
        )


def compare(
    parent: Document, child: Document, settings: PassageSettings, translations: bool | str = False
) -> Comparison:
    """Quotes lack line numbers and running heads, but offsets are those of the whole documents."""
    passages, source, copy = [], RunningText(parent.text), RunningText(child.text)
    found = align_as_written(source.text, copy.text, settings, translations)
    for a, b, c, d, similarity, kind, *codes in found.rows():
        old, new = source.text[a:b], copy.text[c:d]
        runs = passage_runs(old, new, kind)
        spans = *source.original_span(a, b), *copy.original_span(c, d)
        passages.append(
            Passage(*spans, similarity, kind, _words(new), runs, tuple(filter(None, codes)))
        )
    return Comparison(parent, child, passages)
