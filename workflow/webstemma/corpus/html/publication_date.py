"""The date on which a page says that it was first published, from its own structured data."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from turbohtml import Document, Element

from webstemma.core.dates import date_bounds

SAME_DATE = timedelta(hours=36)
"""Two statements of one date can be this far apart, if one lacks its time of day and its zone."""

_FIRST_YEAR = 1990
"""Earlier dates are the defaults of empty fields, or the dates of printed works."""

# A plain "date" is left out, since it is as often that of the site's last build.
_META_NAMES = frozenset(
    {
        *("article:published_time", "article:published", "og:published_time", "og:pubdate"),
        *("og:article:published_time", "datepublished", "pubdate", "publishdate", "publish-date"),
        *("publish_date", "publication_date", "originalpublicationdate", "parsely-pub-date"),
        *("dc.date.issued", "dcterms.issued", "citation_publication_date", "citation_date"),
    }
)
_ARTICLE_TYPE = re.compile(r"(?i)(?:article|posting|report|recipe|howto)\b")
_PAGE_TYPE = re.compile(r"(?i)(?:page|creativework|blog|claimreview)\b|^$")
_BESIDE_THE_ARTICLE = (
    "aside, nav, blockquote, figure, article article, [role=complementary], :is(.comment,"
    " .comments, [class*=comment-], [id^=comment], .sidebar, #sidebar, [class^=related])"
    ":not(html, body, main, :has(h1))"
)
_UPDATED = re.compile(r"(?i)updat|modif|edited|revis|aktualis|geändert|jour\b|a[ct]+ualiz|更新")
_BYLINE_CHARACTERS, _MOST_ELEMENTS = 120, 50


def published_at(
    document: Document, body: bytes, metas: list[Element], times: list[Element], json_ld: list[str]
) -> datetime | None:
    """Return the page's date, or None if it states none or contradicts itself.

    The arguments after `body` are the page's <meta> and <time> elements and its JSON-LD scripts.
    """
    stated = [*_if_one(_in_json_ld(json_ld)), *_parsed([*_in_metas(metas)])]
    if body.rfind(b"datePublished") >= 0:  # This spares most pages a walk through their tree.
        stated += _if_one(_in_microdata(document))
    marked, plain = _in_times(document, times) if times else ([], [])
    declared, shown = stated + _if_one(marked), _if_one(plain)
    # An unmarked time may be that of an update, so only an earlier one is a contradiction.
    dates = declared + [time for time in shown if time < declared[0]] if declared else shown
    return dates[0] if _agree(dates) else None


def _agree(dates: list[datetime]) -> bool:
    return bool(dates) and max(dates) - min(dates) <= SAME_DATE


def _if_one(values: list[Any]) -> list[datetime]:
    """Several dates in one kind of markup are those of a list of articles, and none is kept."""
    return dates if _agree(dates := _parsed(values)) else []


def _parsed(values: list[Any]) -> list[datetime]:
    times = (_time(value.strip()) for value in values if isinstance(value, str))
    return [time for time in times if time and time.year >= _FIRST_YEAR]


def _time(value: str) -> datetime | None:
    for read in (datetime.fromisoformat, _typed_day, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            time = read(value)
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    return None


def _typed_day(value: str) -> datetime:
    start, end = date_bounds(value)
    if end - start > timedelta(days=1):
        raise ValueError("a year or a month is too coarse to order pages by")
    return start


def _in_metas(metas: list[Element]) -> Iterator[str | None]:
    for meta in metas:
        if (meta.attr("property") or meta.attr("name") or "").strip().lower() in _META_NAMES:
            yield meta.attr("content")


def _of_main_entities(dated: list[tuple[str, Any]]) -> list[Any]:
    """Of pairs of a schema.org type and a date, return the articles' dates or else the page's."""
    articles = [date for kind, date in dated if _ARTICLE_TYPE.search(kind)]
    return articles or [date for kind, date in dated if _PAGE_TYPE.search(kind)]


def _in_json_ld(scripts: list[str]) -> list[Any]:
    """Other nested entities, such as comments, images and related articles, are not visited."""
    nodes, dated = [], []
    for script in scripts:
        if "datePublished" in script:
            with suppress(ValueError, RecursionError):
                nodes.append(json.loads(script, strict=False))
    for node in nodes:
        if isinstance(node, list):
            nodes += node
        elif isinstance(node, dict):
            nodes += [node.get("@graph"), node.get("mainEntity")]
            if date := node.get("datePublished"):
                dated.append((str(node.get("@type", "")), date))
    return _of_main_entities(dated)


def _value(element: Element) -> str:
    value = element.attr("content") or element.attr("datetime") or element.attr("title")
    return value or element.text


def _in_microdata(document: Document) -> list[str]:
    dated = []
    for element in document.select("[itemprop~=datePublished]")[:_MOST_ELEMENTS]:
        scope = element.closest("[itemscope]")
        is_nested = scope and scope.attr("itemprop") not in (None, "mainEntity", "blogPost")
        if not is_nested and not element.closest(_BESIDE_THE_ARTICLE):
            dated.append(((scope and scope.attr("itemtype")) or "", _value(element)))
    return _of_main_entities(dated)


def _in_times(document: Document, times: list[Element]) -> tuple[list[str], list[str]]:
    """Return the times in the article's byline: those marked as its publication, and the rest."""
    marked, plain = list[str](), list[str]()
    title = document.select_one("article h1")
    article = title and title.closest("article")
    for time in times[:_MOST_ELEMENTS]:
        if "itemprop" in time.attrs or time.closest(_BESIDE_THE_ARTICLE):
            continue
        if article and time.closest("article") != article:
            continue
        classes, line = time.attr("class") or "", time.parent
        if "pubdate" in time.attrs or "published" in classes:
            marked.append(_value(time))
        elif time.closest("article") and isinstance(line, Element):
            words = "" if line.tag in ("article", "header") else line.text.strip()
            if len(words) <= _BYLINE_CHARACTERS and not _UPDATED.search(f"{classes} {words}"):
                plain.append(_value(time))
    return marked, plain
