"""Recognise a table of Search Console's Performance report, in whatever language it was exported.

Its columns are a label, clicks, impressions, click-through rate and position. An export that
compares two periods has each of the last four twice, with the period in the heading.
"""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from webstemma.core.storage.tabular import SEPARATORS, first_lines, is_parquet, split_cells
from webstemma.search.settings import LogColumn

HEADINGS = {
    "query": [
        *("top queries", "häufigste suchanfragen", "requêtes les plus fréquentes"),
        *("consultas principales", "query principali", "populairste zoekopdrachten"),
    ],
    "clicks": [
        *("klicks", "clics", "clic", "klikken", "cliques", "kliknięcia", "клики", "tıklamalar"),
        *("クリック数", "클릭수", "点击次数", "點擊"),
    ],
    "impressions": [
        *("impressionen", "impresiones", "impressioni", "vertoningen", "impressões"),
        *("wyświetlenia", "показы", "gösterimler", "表示回数", "노출", "展示", "曝光"),
    ],
}
"""Translated headings. A table in another language is recognised by its numbers."""

_WORD_FOR_QUERIES = re.compile(
    r"(?i)\bquer(?:y|ies)\b|suchanfrage|requête|consulta|zoekopdracht|zapytani|запрос|запит|sorgu"
    r"|dotaz|クエリ|검색어|查询|查詢|طلبات البحث|שאילת|คำค้นหา|ข้อความค้นหา|क्वेरी"
)
_OTHER_LABEL = re.compile(r"(?i)country|device|date|search appearance")
_NUMBER = re.compile(r"[-+\d\s.,'’%٪\u200e\u200f]*|[\d.,]+[eE][-+]?\d+")
_DATE = re.compile(r"\d+\D{1,2}\d+\D{1,2}\d+")
_RATE_TOLERANCE = 0.00501
"""A click-through rate may be rounded to a whole percent."""


@dataclass(frozen=True)
class ConsoleTable:
    columns: dict[LogColumn, str]
    """The headings of `clicks` and `impressions`, and of `query` and `url` if it has those."""
    label: str
    """The heading of the column that names the rows."""
    is_comparison: bool
    may_have_queries: bool
    """Whether neither its heading nor its rows show what it lists."""

    @property
    def is_log(self) -> bool:
        return bool({"query", "url"} & self.columns.keys())


def console_table(file: Path, mapped: Mapping[LogColumn, str]) -> ConsoleTable | None:
    """Return None for any other file. `mapped` has the headings that the user gave."""
    lines = [] if is_parquet(file) else [line for line in first_lines(file) if line.strip()]
    if lines and lines[0].lstrip().startswith("{"):  # JSON Lines
        return None
    for separator in SEPARATORS:
        rows = [[cell.strip() for cell in split_cells(t[:10_000], separator)] for t in lines]
        rows = [row for row in rows if len(row) > 2 and any(row)]
        for number, header in enumerate(rows):  # a title may come before the header
            below = [row for row in rows[number + 1 :] if row != header]
            cells = list(itertools.zip_longest(header, *below, fillvalue=""))
            columns = {column[0]: column[1:] for column in cells if column[0]}
            if {"query", "impressions"} <= {heading.casefold() for heading in columns}:
                return None  # an ordinary log, which may have more columns that count
            if metrics := _named_metrics(columns) or _metrics_by_arithmetic(columns):
                return _described(columns, *metrics, mapped)
    return None


def _named_metrics(columns: Mapping[str, Sequence[str]]) -> tuple[list[str], list[str]] | None:
    """The headings that have a known word for clicks, and those that have one for impressions."""
    clicks, impressions = (
        [h for h in columns if re.search(rf"(?i)\b(?:{'|'.join([name, *HEADINGS[name]])})\b", h)]
        for name in ("clicks", "impressions")
    )
    if clicks and impressions and clicks[0] != impressions[0] and _are_numbers(columns[clicks[0]]):
        return clicks, impressions
    return None


def _metrics_by_arithmetic(
    columns: Mapping[str, Sequence[str]],
) -> tuple[list[str], list[str]] | None:
    """Take the columns by their places, if the third measure is the first divided by the second."""
    headings = list(columns)[1:]
    periods, spare = divmod(len(headings), 4)
    if spare or not periods or any(map(_NUMBER.fullmatch, headings)):
        return None
    rows = list(zip(*(columns[heading] for heading in headings[::periods][:3]), strict=True))
    # Zeros fit any division, so without a percent sign some row must have a click.
    is_telling = any(re.search(r"[1-9%٪]", rate) for *_, rate in rows)
    if is_telling and 2 * sum(itertools.starmap(_is_rate, rows)) > len(rows):
        return headings[:periods], headings[periods : 2 * periods]
    return None


def _is_rate(clicks: str, impressions: str, rate: str) -> bool:
    if not all(map(_NUMBER.fullmatch, (clicks, impressions, rate))):
        return False
    try:
        part, whole = (int(re.sub(r"[.,]0{1,2}$|\D", "", cell)) for cell in (clicks, impressions))
        share = float(re.sub(r"[^\d.eE-]", "", rate.replace(",", ".")) or 0)
    except ValueError:
        return False
    share /= 100 if re.search("[%٪]", rate) else 1
    return abs(part / max(whole, 1) - share) <= _RATE_TOLERANCE


def _are_numbers(cells: Sequence[str]) -> bool:
    """A few other cells are allowed, so that reading the table can name the line of each."""
    return len(cells) < 3 or 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _described(
    cells: Mapping[str, Sequence[str]],
    clicks: list[str],
    impressions: list[str],
    mapped: Mapping[LogColumn, str],
) -> ConsoleTable | None:
    columns: dict[LogColumn, str] = {"clicks": clicks[0], "impressions": impressions[0]}
    others = [heading for heading in cells if heading not in (*clicks, *impressions)]
    if not others:
        return None
    labels = [h for h in others if not all(map(_NUMBER.fullmatch, cells[h]))] or others[:1]
    given = mapped.get("query", "").casefold()
    for heading in others:
        urls = sum(cell.lower().startswith(("http://", "https://")) for cell in cells[heading])
        if heading.casefold() == given or _WORD_FOR_QUERIES.search(heading):
            columns.setdefault("query", heading)
        elif 2 * urls >= max(1, sum(map(bool, cells[heading]))) or heading == "Top pages":
            columns.setdefault("url", heading)
    label, is_unsure = labels[0], False
    names = [name for name in cells[label] if name and not _DATE.search(name)]
    if len(columns) == 2 and names and not given and not _OTHER_LABEL.fullmatch(label):
        # Search Console writes queries in lower case, and countries and devices with a capital.
        if len(labels) == 1 and 2 * sum(map(str.islower, names)) > len(names):
            columns["query"] = label
        else:
            is_unsure = 2 * sum(name != name.lower() for name in names) < len(names)
    is_comparison = len(clicks) > 1 and len(impressions) > 1
    return ConsoleTable(columns, label, is_comparison, is_unsure)
