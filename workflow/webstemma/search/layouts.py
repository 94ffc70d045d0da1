"""Recognise a query log's layout, and bring its rows to the same few columns."""

import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.storage.tabular import (
    HEAD_LINES,
    Names,
    find_columns,
    first_lines,
    is_parquet,
    read_table,
)
from webstemma.search.console_tables import HEADINGS, ConsoleTable, console_table
from webstemma.search.counts import look_like_counts, whole_numbers
from webstemma.search.settings import LogColumn

PLAIN, AOL, ORCAS, CONSOLE, SESSIONS = "plain", "AOL", "ORCAS", "Search Console", "user and time"

_NAMES: dict[str, list[str]] = {
    "query": HEADINGS["query"],
    "count": ["counts", "frequency", "freq", "searches", "total searches", "requests"],
    "url": ["page", "landing page", "clicked url"],
    "clicks": ["url clicks", *HEADINGS["clicks"]],
    "impressions": HEADINGS["impressions"],
    "user": [
        *(who + end for who in ("user", "visitor", "client") for end in ("", "id", "name", "hash")),
        *("uid", "user pseudo id", "customer id", "account id", "member id", "email", "cookie"),
        *("cookie id", "device id", "ip", "ip address", "client ip", "session", "session id"),
    ],
    "AnonID": [],
    "QueryTime": [],
    "ClickURL": [],
}
_ORCAS_NAMES: dict[str, list[str]] = {name: [] for name in ("qid", "query", "did", "url")}
_ORCAS_ROW = re.compile(r'"?\d+"?([\t,;]).*\1"?D\d+"?\1"?https?://')
_NO_COUNT = re.compile(
    r"(?i:.*(?:[\W_]id|rank|position)|[uqs]?id|user(?:id)?|session(?:id)?|time(?:stamp)?|date"
    r"|year|month|week|day|hour|status|#|no\.?|row|index|unnamed: 0|__index_level_0__)|.*[a-z]I[Dd]"
)
"""Headings of columns whose numbers are ids, ranks or times, and so are not counts."""
_TOTAL = r"^(?:totals?|grand total|sum):?$"
_NO_VALUE = r"(?i)^(?:-|\\N|n/?a|nan|none|null)$"
# New in each run and never stored, so that not even a temporary file can be traced to a user.
_SALT = secrets.randbits(64)


def plain_query(query: pl.Expr) -> pl.Expr:
    """Spellings that differ only in case, spacing or Unicode form are one query."""
    spaced = query.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s\s+|[^\S ]", " ")
    return spaced.str.strip_chars().replace("", None)


def read_log(file: Path, columns: Mapping[LogColumn, str]) -> Iterator[tuple[str, pl.DataFrame]]:
    """The layout, and a block of `query`, `count` and, if the log has URLs, `url` and `clicks`.

    Where several rows may tell of the same requests, they have the same `event`. Where the log
    has user ids, `user` is a hash of them. A table of pages has only `url` and `clicks`.
    """
    unit = "row" if is_parquet(file) else "line"
    if unit == "line" and any(map(_ORCAS_ROW.match, first_lines(file))):
        for rows in read_table(file, _ORCAS_NAMES, header="optional"):
            clicks = pl.col("url").is_not_null()
            yield ORCAS, rows.select(plain_query(pl.col("query")), "url", count=1, clicks=clicks)
        return
    if table := console_table(file, columns):
        yield from _read_console_table(file, table, columns)
    else:
        yield from _read_by_headings(file, columns, unit)


def _read_console_table(
    file: Path, table: ConsoleTable, mapped: Mapping[LogColumn, str]
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Of a comparison, read the first period, which is what an export without one would have."""
    columns, note = {**table.columns, **mapped}, ""
    if table.is_comparison and table.is_reordered and not {"clicks", "impressions"} <= {*mapped}:
        raise UserError(
            f"{file} compares two periods, and its columns have been moved. Choose the period by "
            "giving the log `columns: {clicks: HEADING, impressions: HEADING}`"
        )
    if table.is_comparison:
        note = f" ({columns['impressions' if 'query' in table.columns else 'clicks']})"
    if "query" in table.columns or (columns.get("query") and not table.is_log):
        for layout, rows in _read_by_headings(file, columns, "line"):
            yield layout + note, rows
    elif table.is_log:
        url, clicks = columns["url"], columns["clicks"] or table.columns["clicks"]
        for found in read_table(file, {url: [], clicks: []}):
            rows = found.select("line", url=url, clicks=clicks)
            rows = rows.filter(~pl.col("url").str.to_lowercase().str.contains(_TOTAL))
            counts = whole_numbers(rows, "clicks", file).fill_null(0)
            yield CONSOLE + note, rows.select("url", counts)
    else:
        raise UserError(
            f"{file} has clicks and impressions by {table.label!r}, and we see no queries or pages "
            "in it. Name Search Console's whole export, or its tables of queries and pages. If "
            f"these are queries, give the log `columns: {{query: {table.label}}}`"
        )


def _read_by_headings(
    file: Path, columns: Mapping[LogColumn, str], unit: str
) -> Iterator[tuple[str, pl.DataFrame]]:
    # A mapped heading takes the place of ours, which the log may use for something else.
    taken = {heading.casefold() for heading in columns.values()}
    names = {
        name: [other for other in others if other not in taken]
        for name, others in _NAMES.items()
        if name not in columns and name.casefold() not in taken
    }
    unsettled = [name for name in ("count", "clicks") if name not in columns]
    columns = {name: heading for name, heading in columns.items() if heading}
    names |= {heading: [] for heading in columns.values()}
    required = list(dict.fromkeys([columns.get("query", "query"), *columns.values()]))
    if not {"time", "impressions"} & columns.keys():
        _refuse_unknown_counts(file, names, required, unsettled, "url" in columns)
    counted, totals = 0, dict[float, int]()
    for found in read_table(file, names, required):
        mapped = {name: pl.col(heading) for name, heading in columns.items()}
        rows = found.select(pl.exclude([*columns.values(), *columns]), **mapped)
        numbers = [name for name in ("count", "impressions", "clicks") if name in rows.columns]
        rows = rows.with_columns(whole_numbers(rows, name, file, unit) for name in numbers)
        rows = rows.with_columns(plain_query(pl.col("query")))
        if "url" in rows.columns:
            rows = _checked_urls(rows, f"{file}, {unit}")
        if numbers:
            counted += int(rows[numbers[0]].sum())
            named_so = rows.filter(pl.col("query").str.contains(_TOTAL))
            totals.update(named_so.select(numbers[0], "line").rows())
        yield _meaning(rows)
    if counted > 2 and (line := totals.get(counted / 2)):
        raise UserError(
            f"{file}, {unit} {line}: this looks like the total of the other rows, not like a "
            "query. Remove the row or, if it is a query, split it in two"
        )


def _refuse_unknown_counts(
    file: Path, names: Names, required: list[str], unsettled: list[str], has_urls: bool
) -> None:
    """Stop at an unknown column of whole numbers, since ignoring a count gives wrong sums."""
    first = next(read_table(file, names, required, others=True), pl.DataFrame()).head(HEAD_LINES)
    has, unknown = set(first.columns), []
    for column in first.select(pl.exclude("line", *names)):
        heading = column.name.partition(":")[2]
        replaced = find_columns([heading], _NAMES, file)  # by a mapped column
        known = replaced or column.name == "0:" or _NO_COUNT.fullmatch(heading)  # 0: numbers rows
        if not known and look_like_counts(column.drop_nulls()):
            unknown.append(heading)
    if not unknown or has & {"impressions", "AnonID"}:
        return
    for name in unsettled:
        if name not in has and (name == "count" or has_urls or "url" in has):
            which = f"the column {unknown[0]!r}" if unknown[0] else "a column with no heading"
            unit = "request" if name == "count" else "click"
            raise UserError(
                f"{file}: {which} holds whole numbers, and no column is named {name}. If they are "
                f"the {unit}s, name it so, or give the log `columns: {{{name}: HEADING}}`. "
                f'If a row is one {unit}, give it `columns: {{{name}: ""}}`'
            )


def _checked_urls(rows: pl.DataFrame, where: str) -> pl.DataFrame:
    url = pl.col("url")
    if len(wrong := rows.filter(url.str.contains(r"^[0-9]+$"))):
        raise UserError(
            f"{where} {wrong['line'][0]}: the URL is a number. Put quotes around a count such as "
            "1,200 or, if the column holds no URLs, rename it"
        )
    return rows.with_columns(pl.when(~url.str.contains(_NO_VALUE)).then(url))


def _meaning(rows: pl.DataFrame) -> tuple[str, pl.DataFrame]:
    layout, has = PLAIN, set(rows.columns)
    if {"AnonID", "QueryTime"} <= has:
        layout = AOL
        rows = rows.with_columns(user="AnonID", time="QueryTime")
        rows = rows.with_columns(pl.col("query").replace("-", None))  # AOL's blank
    elif {"user", "time"} <= has:
        layout = SESSIONS
    elif "impressions" in has and "count" not in has:
        layout = CONSOLE

    count = pl.col("count").fill_null(1) if "count" in has else pl.lit(1)
    columns = {"query": pl.col("query"), "count": count}
    url = pl.coalesce(*sorted(has & {"url", "ClickURL"}), pl.lit(None, pl.String))
    if has & {"url", "ClickURL"}:
        clicks = pl.col("clicks").fill_null(0) if "clicks" in has else url.is_not_null()
        columns |= {"url": url, "clicks": clicks.cast(pl.Int64)}
    if layout == CONSOLE:
        columns |= {"count": pl.col("impressions").fill_null(1), "event": url.hash(_SALT)}
    elif layout != PLAIN:
        columns["event"] = pl.struct("user", "time").hash(_SALT)
    if users := sorted(has & {"AnonID", "user"}):
        user = pl.coalesce(users)
        columns["user"] = pl.when(~user.str.contains(_NO_VALUE)).then(user.hash(_SALT))
    return layout, rows.select(**columns)
