"""Parse with Lark, and turn its errors into a message that points at the place."""

import difflib
import functools
import re
from collections.abc import Iterable, Mapping

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.lexer import PatternStr

from webstemma.core.errors import UserError

LONGEST, DEEPEST = 10_000, 40
"""The most characters that a query may have, and the most levels of its syntax tree."""


class QueryError(UserError):
    """An error whose message quotes the query and points at the place of the problem."""

    def __init__(self, text: str, at: int, problem: str) -> None:
        line_start = text.rfind("\n", 0, at) + 1
        start = max(line_start, at - 70)
        line = text[start : at + 30].split("\n")[0].replace("\t", " ")
        super().__init__(f"{problem}\n  {line}\n  {' ' * (at - start)}^")


def suggestion(word: str, known: Iterable[str]) -> str:
    choices = {choice.lower(): choice for choice in sorted(known)}
    near = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean '{choices[near[0]]}'?" if near else f"Use: {', '.join(choices.values())}"


@functools.cache
def _parser(grammar: str) -> Lark:
    return Lark(grammar, parser="lalr", propagate_positions=True)


def parse(grammar: str, text: str, described: Mapping[str, str], opening: str = "") -> Tree[Token]:
    """Parse a text, or raise an error that says what was expected where.

    `described` gives words for the terminals that match more than one string. `opening` is advice
    for a text whose first word is wrong.
    """
    if len(text) > LONGEST:
        raise UserError(f"the query has {len(text):,} characters; the limit is {LONGEST:,}")
    if stray := re.search("[\ud800-\udfff]", text):
        raise UserError(f"character {stray.end()} of the query is not UTF-8. Check your locale")
    parser = _parser(grammar)
    try:
        tree = parser.parse(text)
    except UnexpectedToken as error:
        at_end = error.token.type == "$END"
        at = len(text.rstrip()) if at_end else error.token.start_pos or 0
        expected = error.accepts or error.expected
    except UnexpectedCharacters as error:
        at, expected = error.pos_in_stream, error.allowed
    else:
        level = [tree]
        for _ in range(DEEPEST):
            level = [child for node in level for child in node.children if isinstance(child, Tree)]
        if level:
            raise UserError("the query nests too deeply. Use fewer levels of parentheses")
        return tree
    words, kinds = set(), set()
    for terminal in parser.terminals:
        if terminal.name in expected and terminal.name in described:
            kinds.add(described[terminal.name])
        elif terminal.name in expected:
            value = terminal.pattern.value
            plain = isinstance(terminal.pattern, PatternStr)
            words |= {value} if plain else set(_alternatives(value))
    advice = opening * (not text[:at].strip())
    raise QueryError(text, at, _problem(text[at:], words, kinds, advice))


def _alternatives(pattern: str) -> list[str]:
    return pattern.removesuffix(r"\b").removeprefix("(?:").removesuffix(")").split("|")


def _problem(rest: str, words: set[str], kinds: set[str], advice: str) -> str:
    expected = " or ".join([*sorted(kinds), *([", ".join(sorted(words))] if words else [])])
    if not rest.strip():
        return f"the query ends too early. Add {expected}"
    found = rest.split()[0]
    if found[0] in "\"'" and found[0] not in rest[1:]:
        return f"this quote is never closed. Add {found[0]} at its end"
    if near := difflib.get_close_matches(found.lower(), words, n=1, cutoff=0.7):
        return f"unexpected '{found}'. Did you mean '{near[0]}'?"
    return ". ".join(filter(None, [f"unexpected '{found}'", advice, f"Expected {expected}"]))
