"""Scalar expressions, in the SQL that Polars reads.

Polars' SQL can read files through a subquery. So it never sees what a user wrote: the expression
is cut into tokens and written anew, from columns, literals and a fixed list of words.
"""

import itertools
import re
from datetime import datetime, timedelta

import polars as pl

from webstemma.core.dates import FOREVER
from webstemma.core.errors import UserError
from webstemma.temporal.periods import period
from webstemma.temporal.syntax import suggestion

MOST_TOKENS = 1000

_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|"[^"]*"|\d{4}(?:-\d\d){1,2}(?:T[\d:]+Z?)?(?!\d)|\d+(?:\.\d+)?|\w+"""
    r"|<=|>=|<>|!=|==|\|\||!?~\*?|\S"
)
_SIGNS = {*"+-*/%()<>=,~", "<=", ">=", "<>", "!=", "==", "||", "~*", "!~", "!~*"}
_KEYWORDS = {
    *("and", "or", "not", "is", "null", "true", "false", "in", "like", "ilike", "between", "as"),
    *("case", "when", "then", "else", "end", "distinct", "interval", "integer", "double"),
    "varchar",
}
_FUNCTIONS = {
    *("abs", "ceil", "floor", "round", "ln", "log10", "sqrt", "pow", "greatest", "least", "cast"),
    *("coalesce", "nullif", "lower", "upper", "length", "left", "right", "substr", "strpos"),
    *("ltrim", "rtrim", "starts_with", "ends_with", "split_part", "regexp_like", "concat"),
    *("year", "month", "day", "date_part", "strftime"),
    *("count", "min", "max", "sum", "avg", "median", "stddev"),
}
_AGAINST_PERIOD = {
    "<": "{at} < {start}",
    ">=": "{at} >= {start}",
    "<=": "{at} < {end}",
    ">": "{at} >= {end}",
    **dict.fromkeys(("=", "=="), "({at} >= {start} and {at} < {end})"),
    **dict.fromkeys(("!=", "<>"), "({at} < {start} or {at} >= {end})"),
}
_KEEP_TYPE = {"coalesce", "greatest", "least", "nullif", "min", "max", "median"}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


def column(name: str, schema: pl.Schema) -> str:
    for known in (name, name.lower()):
        if known in schema:
            return known
    raise UserError(f"there is no column '{name}' here. {suggestion(name, schema)}")


def scalar(text: str, schema: pl.Schema) -> pl.Expr:
    tokens = _TOKEN.findall(text)
    if len(tokens) > MOST_TOKENS:
        raise UserError(f"an expression may have {MOST_TOKENS:,} words and signs at most")
    if tokens[:1] == ["distinct"]:
        raise UserError("`distinct` is a stage of its own, as in: select url | distinct")
    alias = None
    if len(tokens) > 2 and tokens[-2].lower() == "as" and tokens[-1].isidentifier():
        *tokens, _, alias = tokens
    try:
        expression = pl.sql_expr(_sql(tokens, schema))
    except pl.exceptions.PolarsError as error:
        raise UserError(f"cannot read '{text}': {str(error).splitlines()[0]}") from None
    # By default, year(valid_from) is named `year`, and max(score) `max_score`.
    if alias is None and tokens[1:]:
        words = [token.lower() for token in tokens if token.isidentifier()]
        alias = "_".join(words[: 1 if words[:1] in (["year"], ["month"], ["day"]) else 3])
    return expression.alias(alias) if alias else expression


def _sql(tokens: list[str], schema: pl.Schema) -> str:
    written, at = [], 0
    while at < len(tokens):
        arguments = at > 0 and tokens[at - 1].lower() in _FUNCTIONS and tokens[at] == "("
        before = [token.lower() for token in tokens[max(0, at - 2) : at]]
        if (
            tokens[at][0].isdigit()
            and before[1:]
            and before[1] in _AGAINST_PERIOD
            and schema.get(before[0]) == pl.String
        ):
            # A number that is compared with a text column is text, as in snapshot = 2021.
            tokens = [*tokens[:at], f"'{tokens[at]}'", *tokens[at + 1 :]]
        sql, used = (not arguments and _time_comparison(tokens[at:], schema)) or (
            _token(tokens[at], tokens[at - 1] if at else "", tokens[at + 1 : at + 2], schema),
            1,
        )
        written.append(sql)
        at += used
    return " ".join(written)


def _is_literal(token: str) -> bool:
    return (len(token) > 1 and token[0] in "'\"") or token[0] in "0123456789"


def _time(tokens: list[str], schema: pl.Schema) -> tuple[str, int] | None:
    """If the tokens begin with a time, return it as SQL, and how many tokens it takes."""
    word = tokens[0].lower() if tokens else ""
    if schema.get(word) == pl.Datetime:
        known = f'cast("{word}" as timestamp)'
        open_end = _timestamp(FOREVER - timedelta.resolution)
        return f"coalesce({known}, {open_end})" if word.startswith("valid_to") else known, 1
    opening = int(word in _KEEP_TYPE)
    if tokens[opening : opening + 1] != ["("]:
        return None
    depths = itertools.accumulate((token == "(") - (token == ")") for token in tokens[opening:])
    end = next((at for at, depth in enumerate(depths, opening + 1) if not depth), len(tokens))
    words = {token.lower() for token in tokens[:end]} - {*"(),", *_KEEP_TYPE}
    if not words or any(schema.get(word) != pl.Datetime for word in words):
        return None
    inner = (f'"{t.lower()}"' if t.lower() in words else t for t in tokens[:end])
    return f"cast({' '.join(inner)} as timestamp)", end


def _timestamp(at: datetime) -> str:
    return f"timestamp '{at.replace(tzinfo=None).isoformat()}'"


def _time_comparison(tokens: list[str], schema: pl.Schema) -> tuple[str, int] | None:
    """If the tokens begin by comparing a time, return that as SQL, and how many tokens it takes.

    A date stands for its whole period, so `at <= 2010` means up to the end of that year.
    """
    mirrored = _is_literal(tokens[0])
    if not (found := _time(tokens[2:] if mirrored else tokens, schema)):
        return None
    time, length = found
    rest = [_MIRRORED.get(tokens[1], tokens[1]), tokens[0]] if mirrored else tokens[length:]
    if len(rest) < 2:
        return None
    if rest[0].lower() in ("in", "not"):  # Polars would read a year as microseconds
        raise UserError(
            "compare a time with =, <, > or between, as in: not at between 2010 and 2012"
        )
    if not _is_literal(rest[1]):
        return None
    sign, when, used = rest[0].lower(), rest[1].strip("'\""), length + 2
    if sign == "between" and len(rest) >= 4 and rest[2].lower() == "and":
        sign, when, used = "=", f"{when}.." + rest[3].strip("'\""), length + 4
    if sign not in _AGAINST_PERIOD:
        return None
    span = period(when)
    start, end = _timestamp(span.start), _timestamp(span.end)
    return _AGAINST_PERIOD[sign].format(at=time, start=start, end=end), used


def _token(token: str, before: str, after: list[str], schema: pl.Schema) -> str:
    word = token.lower()
    if len(token) > 1 and token[0] in "'\"":
        return token if token[0] == "'" else "'" + token[1:-1].replace("'", "''") + "'"
    if token in _SIGNS or re.fullmatch(r"[0-9]+(\.[0-9]+)?", token) or word in _KEYWORDS:
        return token
    if word == "from" and before.lower() == "distinct":
        return token
    if word in ("select", "from", "with"):
        raise UserError("an expression cannot hold a subquery. Use `join` or `intersect`")
    if not token.isidentifier():
        raise UserError(f"unexpected {token} in an expression. Put text in 'single quotes'")
    if after == ["("]:
        if word not in _FUNCTIONS:
            raise UserError(f"there is no function '{token}'. {suggestion(token, _FUNCTIONS)}")
        return token
    if before in ("=", "!=", "<>") and not {token, word} & {*schema}:
        raise UserError(f"there is no column '{token}' here. If it is text, put it in quotes")
    return f'"{column(token, schema)}"'
