"""The pipeline language: a source, then stages after `|`. Each is one call of the Python API."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl
from lark import Token, Tree

from webstemma.core.errors import UserError
from webstemma.core.schemas import Table
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.temporal.algebra import RELATIONS, names
from webstemma.temporal.periods import period
from webstemma.temporal.query.archive import Archive
from webstemma.temporal.query.lineage import SOURCES
from webstemma.temporal.query.relation import Relation, explained
from webstemma.temporal.syntax import QueryError, parse

MOST_STAGES = 50

# A rule or an alias is named after the method that it calls, with its children as arguments.
_GRAMMAR = r"""
start: ["fixdate" TIME ";"] pipeline
pipeline: (source | count) ("|" stage)*

?source: "pages" -> pages | "sites" -> sites | "blocks" -> blocks | "frames" -> frames
    | "importances" -> importances | "media" -> media | "links" -> links
    | "relations" -> relations | "passages" -> passages | "page_pairs" -> page_pairs
    | "families" -> families | "provenance" -> provenance | "documents" -> documents
    | "document_pairs" -> document_pairs | "document_groups" -> document_groups
    | "search" words [INBLOCK] ["during" TIME] -> search
    | "changes" [MATCHING] words [INBLOCK] -> changes
    | "wayback" (TEXT | URL) [("at" | "during") TIME] [MODE] -> wayback
    | "diff" (TEXT | URL) ["from" TIME] ["to" TIME] -> diff

?stage: "where" sql -> where
    | "during" TIME -> during | "at" TIME -> at | "valid" ALLEN TIME -> valid
    | "contains" words [INBLOCK] -> contains
    | "select" sql ("," sql)* -> select | "project" sql ("," sql)* -> project
    | "plain" -> plain | "distinct" -> distinct | "collapse" -> collapse
    | "flatten" -> flatten | "text" -> text
    | "expand" _BY? UNIT [("in" | "during") TIME] -> expand
    | "join" _other "on" names ["when" ALLEN] -> join | "product" _other ["when" ALLEN] -> product
    | "union" _other -> union | "union" "all" _other -> union_all
    | "intersect" _other -> intersect | "except" _other -> difference
    | count | "group" list [_BY list] -> group
    | ("order" | "sort") [_BY? key ("," key)*] -> order | "limit" NUMBER -> limit
    | "next" -> next | "previous" -> previous | "out" -> out | "in" -> incoming
    | "jump" DIRECTION NUMBER -> jump | "coherent" [TEXT] -> coherent

count: "count" ["distinct" sql] [_BY list]

words: (TEXT | WORD | bracketed)+
!bracketed: "(" (TEXT | WORD | bracketed)* ")"
_other: "(" pipeline ")"
names: NAME ("," NAME)*
list: sql ("," sql)*
key: sql [SENSE]
sql: _piece+
_piece: SQL | nested
!nested: "(" (_piece | ",")* ")"

INBLOCK: "inblock"
MATCHING: "matching"
MODE: /(?:recent|nearest|both)\b/
UNIT: /(?:year|month|day)\b/
DIRECTION: /(?:out|in)\b/
ALLEN: /(?:RELATIONS)\b/
SENSE.2: /(?:asc|desc)\b/
_BY.2: /by\b/
TEXT: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|“[^”]*”/s
WORD: /(?!(?i:inblock|during|matching)(?![^\s|)]))[^\s|()"'“][^\s|()]*/
URL: /[^\s|"'“][^\s|]*/
TIME: /[\d.][\w:.+\/-]*|"[^"]*"|'[^']*'/
NUMBER: /[0-9]{1,18}/
NAME: /\w+/
SQL: /'(?:[^']|'')*'|"[^"]*"|\w+|\|\||[^\w\s|(),'"]/
%ignore /\s+/
""".replace("RELATIONS", "|".join(RELATIONS))
# Keywords may be typed in any case.
_GRAMMAR = re.sub(r'("[a-z_]+"|\\b/)', r"\1i", _GRAMMAR)

_DESCRIBED = {
    "TEXT": 'a text in "quotes"',
    "WORD": "a word",
    "URL": "a URL",
    "TIME": "a time such as 2010-08-19",
    "NUMBER": "a number",
    "NAME": "a column",
    "SQL": "an expression",
}


_HOW_TO_START = "Start with a source, as in `search WORDS` or `pages | sort by url`"


def check_syntax(text: str) -> Tree[Token]:
    tree = parse(_GRAMMAR, text, _DESCRIBED, _HOW_TO_START)
    if sum(len(pipeline.children) for pipeline in tree.find_data("pipeline")) > MOST_STAGES:
        raise UserError(f"a query may have {MOST_STAGES} stages at most")
    return tree


def tables_read(text: str) -> list[Table]:
    """Return the tables of other stages that a query reads."""
    steps = {step.data for step in check_syntax(text).iter_subtrees()}
    tables = [table for name, (table, _) in SOURCES.items() if name in steps]
    return [DOCUMENTS, *tables] if tables or "documents" in steps else []


def run_query(archive: Archive, text: str) -> Relation:
    with explained():
        fixed, pipeline = check_syntax(text).children
        compiler = _Compiler(archive, text)
        if fixed:
            compiler.archive = archive.fixdate(compiler.value(fixed))
        result: Relation = compiler.value(pipeline)
    return result


class _Compiler:
    def __init__(self, archive: Archive, text: str) -> None:
        self.archive, self.text = archive, text

    @contextmanager
    def pointing_at(self, place: int) -> Iterator[None]:
        try:
            with explained():
                yield
        except QueryError:
            raise
        except UserError as error:
            raise QueryError(self.text, place, str(error)) from None

    def value(self, node: Tree[Token] | Token | None) -> Any:
        if node is None:
            return None
        if isinstance(node, Token):
            return self.word(node)
        if node.data == "words":
            return self.words(node)
        if node.data == "sql":
            return self.text[node.meta.start_pos : node.meta.end_pos]
        if node.data == "pipeline":
            return self.pipeline([step for step in node.children if isinstance(step, Tree)])
        return [*map(self.value, node.children)]

    def words(self, node: Tree[Token]) -> str:
        """Return the search words as they were typed, but without quotes that enclose them all."""
        if (
            isinstance(first := node.children[0], Token)
            and first.type == "TEXT"
            and len(node.children) == 1
        ):
            return str(self.word(first))
        typed = self.text[node.meta.start_pos : node.meta.end_pos]
        bare = re.sub('"[^"]*"|“[^”]*”', lambda quoted: "_" * len(quoted[0]), typed)
        if stage := re.search(r"(?i)(?<=\s)((count|sort|order|group) by\s|limit \d)", bare):
            problem = "put a bar | before this stage or, to search for these words, quote them"
            raise QueryError(self.text, node.meta.start_pos + stage.start(), problem)
        return typed

    def word(self, token: Token) -> str | int:
        if token.type == "TEXT":
            return re.sub(r"""\\(["'\\])""", r"\1", token[1:-1])
        if token.type == "TIME":
            with self.pointing_at(token.start_pos or 0):
                period(when := token.strip("\"'"))
            return when
        if token.type == "URL":
            return str(token)
        return int(token) if token.type == "NUMBER" else token.lower()

    def pipeline(self, steps: list[Tree[Token]]) -> Relation:
        archive = self.archive
        if [step.data for step in steps[:2]] in (["search", "during"], ["search", "at"]):
            # The ranking has to know the period.
            archive = archive.fixdate(archive.period & period(self.value(steps[1].children[0])))
        result: Any = archive.pages() if steps[0].data == "count" else archive
        for step in steps:
            with self.pointing_at(step.meta.start_pos):
                result = _call(result, str(step.data), self.value(step))
                # Checking the schema now reports a type error at the stage that causes it.
                result.rows.collect_schema()
        relation: Relation = result
        return relation


def _call(target: Any, method: str, arguments: list[Any]) -> Any:
    match method, arguments:
        case "changes", [matching, phrase, inblock]:
            return target.changes(phrase, bool(matching), bool(inblock))
        case "wayback", [url, at, mode]:
            return target.wayback(url, at, mode or "recent")
        case "union_all", [other]:
            return target.union(other, keep_all=True)
        case "count", [distinct, by]:
            return target.count(distinct, by or ())
        case "group", [aggregates, by]:
            return target.group(*aggregates, by=by or ())
        case "order", [] | [None]:
            return target.order(*(pl.col(name) for name in names(target.rows)))
        case "order", keys:
            descending = [sense == "desc" for _, sense in keys]
            return target.order(*(key for key, _ in keys), descending=descending)
        case "jump", [direction, steps]:
            return target.jump(steps, direction)
    return getattr(target, method)(*arguments)
