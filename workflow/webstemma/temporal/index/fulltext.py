"""Full-text selections: their syntax, and the blocks that satisfy them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
from lark import Token, Tree

from webstemma.core.errors import UserError
from webstemma.temporal.index.reader import Index, terms
from webstemma.temporal.schemas import MOST_BLOCKS
from webstemma.temporal.syntax import QueryError, parse

_GRAMMAR = r"""
?start: any
?any: all (_OR all)*
?all: near (_AND? near)*
?near: term (_IN_BLOCK term)*
?term: atom | _NOT atom -> without
    | atom (_MILD_NOT atom)+ -> outside | atom (_ORDERED atom)+ -> ordered
?atom: (WORD | PHRASE) -> phrase | "(" any ")"

_OR.2: /OR(?![^\s("'])/
_AND.2: /AND(?![^\s("'])/
_NOT.2: /NOT(?![^\s("'])/
_MILD_NOT.2: /MILD-NOT(?![^\s("'])/
_ORDERED.2: /ORDERED(?![^\s("'])/
_IN_BLOCK.2: /IN-BLOCK(?![^\s("'])/
PHRASE: /"[^"]*"|'[^']*'|“[^”]*”/
WORD: /(?!(OR|AND|NOT|MILD-NOT|ORDERED|IN-BLOCK)(?![^\s("']))[^\s()"'“][^\s()"]*/
%ignore /\s+/
"""
_DESCRIBED = {
    **dict.fromkeys(("WORD", "PHRASE", "_NOT"), "a word, a 'quoted phrase'"),
    **dict.fromkeys(("_OR", "_AND", "_MILD_NOT", "_ORDERED", "_IN_BLOCK"), "an operator"),
}

PAGE = pl.col("version").cast(pl.Int64)
BLOCK = PAGE * MOST_BLOCKS + pl.col("position")
"""`PAGE` and `BLOCK` number the units within which a selection can be required to hold."""


@dataclass(frozen=True)
class Phrase:
    written: str

    @property
    def is_prefix(self) -> bool:
        """Whether the last word is only a prefix, as in `vulnerab*`."""
        return bool(re.search(r"""[^\s*"'(]\*["'”]?$""", self.written))

    def pattern(self, words: list[str]) -> str:
        """Return a regex that finds the `words` in a text with a space on both sides of every
        word."""
        rest = r"\S*" if self.is_prefix else ""
        return f" (?=({re.escape(' '.join(words))}{rest}) )"


@dataclass(frozen=True)
class Combined:
    operator: str
    operands: tuple["Selection", ...]


Selection = Phrase | Combined


def phrase(text: str) -> Phrase:
    if not terms(text):
        raise UserError(f"'{text}' has no letter or digit to look for")
    return Phrase(text)


def selection(text: str) -> Selection:
    """Parse a full-text selection, such as `a AND NOT 'b c'`, into a tree."""

    def build(node: Tree[Token], may_exclude: bool = False) -> Selection:
        at = node.meta.start_pos
        if node.data == "phrase":
            if re.match(r"-[^\W\d]", written := str(node.children[0])):
                raise QueryError(text, at, f"to leave a word out, write NOT {written[1:]}")
            if re.fullmatch(r"\w+\*\w+\*?|\*\w+\*?", written):
                raise QueryError(text, at, "a * can stand only at the end of a word, as in comput*")
            return phrase(written)
        conjunction = node.data in ("all", "near")
        children = [child for child in node.children if isinstance(child, Tree)]
        # Ignore punctuation that stands alone between words, such as a dash.
        if node.data == "all":
            children = [child for child in children if not is_punctuation(child)] or children
        if node.data == "without" and not may_exclude:
            raise QueryError(text, at, "NOT needs something to take away from, as in: a NOT b")
        may_exclude = conjunction and any(child.data != "without" for child in children)
        operands = tuple(build(child, may_exclude) for child in children)
        if node.data in ("outside", "ordered") and any(isinstance(o, Combined) for o in operands):
            raise QueryError(text, at, "MILD-NOT and ORDERED take only words and 'phrases'")
        return Combined(str(node.data), operands)

    def is_punctuation(node: Tree[Token]) -> bool:
        return node.data == "phrase" and not terms(str(node.children[0]))

    return build(parse(_GRAMMAR, text, _DESCRIBED))


def positive_phrases(wanted: Selection) -> Iterator[Phrase]:
    """Yield the phrases that count towards a match, leaving out those that only exclude."""
    if isinstance(wanted, Phrase):
        yield wanted
    elif wanted.operator != "without":
        for operand in wanted.operands[: 1 if wanted.operator == "outside" else None]:
            yield from positive_phrases(operand)


class Matcher:
    """Evaluates selections. A result has one row for each phrase in each block that matches."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.found: dict[tuple[tuple[str, ...], bool], pl.DataFrame] = {}
        """The blocks of each phrase looked up so far. The column `phrase` numbers these entries."""

    def __call__(self, wanted: Selection, unit: pl.Expr) -> pl.DataFrame:
        if isinstance(wanted, Phrase):
            key = tuple(self._index.terms(wanted.written)), wanted.is_prefix
            if key not in self.found:
                self.found[key] = self._index.find(*key).with_columns(phrase=len(self.found))
            return self.found[key]
        operator, operands = wanted.operator, wanted.operands
        phrases = [operand for operand in operands if isinstance(operand, Phrase)]
        if operator in ("any", "without"):
            return pl.concat(self(operand, unit) for operand in operands)
        if operator == "outside":
            return self._outside(phrases[0], phrases[1:])
        if operator == "ordered":
            return self._ordered(phrases, unit)
        return self._all(operands, BLOCK if operator == "near" else unit)

    def _all(self, operands: tuple[Selection, ...], unit: pl.Expr) -> pl.DataFrame:
        hits, conditions = [], []
        for operand in operands:
            blocks = self(operand, unit)
            holds = unit.is_in(blocks.select(unit).to_series().implode())
            if isinstance(operand, Combined) and operand.operator == "without":
                conditions.append(~holds)
            else:
                conditions.append(holds)
                hits.append(blocks)
        return pl.concat(hits).filter(conditions)

    def _as_terms(self, numbers: pl.Series) -> list[str]:
        """Return these texts as index terms, with a space on both sides of every word."""
        return [f" {' '.join(self._index.terms(text))} " for text in self._index.texts(numbers)]

    def _outside(self, wanted: Phrase, others: list[Phrase]) -> pl.DataFrame:
        """Evaluate MILD-NOT: find the blocks where the phrase stands clear of all the `others`."""
        blocks = self(wanted, BLOCK)
        mixed = pl.concat(self(other, BLOCK) for other in others)["number"]
        numbers = blocks["number"].filter(blocks["number"].is_in(mixed.implode())).unique()

        def stands_alone(text: str) -> bool:
            covered = bytearray(len(text))
            for start, end in (span for other in others for span in self._spans(other, text)):
                covered[start:end] = b"\1" * (end - start)
            return any(1 not in covered[start:end] for start, end in self._spans(wanted, text))

        alone = pl.Series([*map(stands_alone, self._as_terms(numbers))], dtype=pl.Boolean)
        return blocks.filter(~pl.col("number").is_in(numbers.filter(~alone).implode()))

    def _ordered(self, phrases: list[Phrase], unit: pl.Expr) -> pl.DataFrame:
        """Evaluate ORDERED: find the units where each phrase occurs after the end of the one
        before."""
        blocks = self._all(tuple(phrases), unit).with_columns(unit=unit)
        numbers = blocks["number"].unique()
        texts = list(zip(numbers, self._as_terms(numbers), strict=True))
        reached = blocks.select("unit", reached=pl.lit(0, pl.Int64)).unique()
        origin = pl.col("position").cast(pl.Int64) * 2**32
        for wanted in phrases:
            rows = [(number, *span) for number, text in texts for span in self._spans(wanted, text)]
            spans = pl.DataFrame(rows, dict.fromkeys(("number", "start", "end"), int), orient="row")
            reached = (
                blocks.join(spans, on="number")
                .join(reached, on="unit")
                .filter(origin + pl.col("start") >= pl.col("reached"))
                .group_by("unit")
                .agg(reached=(origin + pl.col("end")).min())
            )
        return blocks.join(reached, on="unit", how="semi").drop("unit")

    def _spans(self, wanted: Phrase, spelled: str) -> Iterator[tuple[int, int]]:
        pattern = wanted.pattern(self._index.terms(wanted.written))
        return (match.span(1) for match in re.finditer(pattern, spelled))
