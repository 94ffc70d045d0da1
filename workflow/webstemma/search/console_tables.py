"""Recognise a table of Search Console's Performance report, in whatever language it was exported.

Its columns are a label, clicks, impressions, click-through rate and position. An export that
compares two periods has each of the last four twice, with the period in the heading.
"""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from webstemma.core.storage.delimited import split_cells
from webstemma.core.storage.tabular import SEPARATORS, first_lines, is_parquet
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
_OF_A_PLAIN_LOG = ("query", "count", "frequency", "searches", "requests")
_MOST_MOVED_COLUMNS = 7
_RATE_TOLERANCE = 0.00501
"""A click-through rate may be rounded to a whole percent."""


@dataclass(frozen=True)
class ConsoleTable:
    columns: dict[LogColumn, str]
    """The headings of `clicks` and `impressions`, and of `query` and `url` if it has those."""
    label: str
    """The heading of the column that names the rows."""
    is_comparison: bool
    is_reordered: bool
    """Whether the label is no longer the first column, so that the periods may be swapped too."""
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
            # A query may have these words in it too, but its row also has numbers.
            metrics = None if any(map(str.isdecimal, header)) else _named_metrics(columns)
            if not (metrics or mapped.get("count")):
                metrics = _metrics_by_arithmetic(columns)
            if metrics:
                return _described(columns, *metrics, mapped)
    return None


def _named_metrics(columns: Mapping[str, Sequence[str]]) -> tuple[list[str], list[str]] | None:
    """The headings that have a known word for clicks, and those that have one for impressions."""
    clicks, impressions = (
        [h for h in columns if re.search(rf"(?i)\b(?:{'|'.join([name, *HEADINGS[name]])})\b", h)]
        for name in ("clicks", "impressions")
    )
    return (clicks, impressions) if clicks and impressions and clicks[0] != impressions[0] else None


def _metrics_by_arithmetic(
    columns: Mapping[str, Sequence[str]],
) -> tuple[list[str], list[str]] | None:
    """Find the clicks and the impressions as two columns whose ratio is a third, the rate."""
    if any(_NUMBER.fullmatch(h) or h.casefold() in _OF_A_PLAIN_LOG for h in columns):
        return None

    def fits(headings: Sequence[str]) -> bool:
        rows = list(zip(*(columns[heading] for heading in headings), strict=True))
        # Zeros fit any division, so without a percent sign some row must have a click.
        is_telling = any(re.search(r"[1-9%٪]", rate) for *_, rate in rows)
        return is_telling and 2 * sum(itertools.starmap(_is_rate, rows)) > len(rows)

    measures = list(columns)[1:]
    if (periods := len(measures) // 4) and fits(measures[::periods][:3]):
        return measures[:periods], measures[periods : 2 * periods]
    # If columns were moved or removed, only one order of them may fit.
    numeric = [heading for heading, cells in columns.items() if _are_mostly_numbers(cells)]
    triples = itertools.permutations(numeric, 3) if len(numeric) <= _MOST_MOVED_COLUMNS else ()
    found = [triple for triple in triples if "%" in "".join(columns[triple[2]]) and fits(triple)]
    return ([found[0][0]], [found[0][1]]) if len(found) == 1 else None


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


def _are_mostly_numbers(cells: Sequence[str]) -> bool:
    """A few other cells are allowed, so that reading the table can name the line of each."""
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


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
    labels = [h for h in others if not _are_mostly_numbers(cells[h])] or others[:1]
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
        if 2 * sum(map(str.islower, names)) > len(names):
            columns["query"] = label
        else:
            is_unsure = 2 * sum(name != name.lower() for name in names) < len(names)
    is_comparison = len(clicks) > 1 and len(impressions) > 1
    return ConsoleTable(columns, label, is_comparison, label != next(iter(cells)), is_unsure)
