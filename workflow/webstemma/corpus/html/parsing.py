"""The one parse of a page: from its bytes to what only the tree can tell, and clean markup."""

import re
from dataclasses import dataclass, field
from datetime import datetime

import turbohtml
from turbohtml import Element

from webstemma.core.text.html import parse_html
from webstemma.corpus.html.analytics import analytics_id
from webstemma.corpus.html.forms import form_sources
from webstemma.corpus.html.hidden_text import (
    open_boxes,
    open_shadow_root,
    open_streamed,
    read_noframes,
)
from webstemma.corpus.html.publication_date import published_at
from webstemma.corpus.html.script_text import script_words

LONGEST_REFRESH = 15
"""A page that refreshes after more seconds than this is meant to be read, and is no redirect."""
MANY_FORMS = 8
SOURCE_BYTES = 8000
"""So much of a page with next to no text is kept, to tell whether it is a placeholder."""
GROWTH, SPARE_BYTES, LONGEST_MARKUP = 8, 10**6, 50 * 10**6
"""Escaping makes a page at most six times as long. Beyond that, it grows because the parser
repeats unclosed tags, with all their attributes, in every later paragraph."""
LARGEST_SCRIPTED_REDIRECT = 10_000

# This must match the whole script, so that a redirect under some condition does not count.
_REDIRECT_SCRIPT = re.compile(
    r"(?:<!--\s*)?(?:(?:window|document|top|self)\.)?location(?:\.href)?"
    r"(?:\s*=|\.replace\(|\.assign\()\s*['\"]([^'\"\\]+)['\"]"
    r"(?:\s*\+\s*(?:window\.)?location\.(?:search|hash))*[\s);/]*(?:-->)?"
)

# The content of these is written back unescaped, and must not be taken for markup.
_RAW_UNSEEN = frozenset({"script", "style", "iframe", "noembed"})
_RAW_SEEN = frozenset({"xmp", "plaintext"})
_HIDING = ("noframes", "noscript", "template")
_OF_INTEREST = (*_RAW_UNSEEN, *_RAW_SEEN, *_HIDING, "title", "base", "form", "meta", "time")


@dataclass(slots=True)
class Page:
    markup: bytes = b""
    """Well-formed HTML in UTF-8, for `corpus.html.flatten`."""
    title: str | None = None
    language: str | None = None
    charset: str | None = None
    base: str | None = None
    canonical: str | None = None
    published_at: datetime | None = None
    script_words: int = 0
    analytics_id: str | None = None
    refresh: str | None = None
    forms: list[str] = field(default_factory=list)
    source: bytes = b""
    """The start of the page as it was captured."""
    too_large: bool = False


def read_page(body: bytes, charset: str | None = None) -> Page:
    document = parse_html(body, charset)
    page = Page(
        charset=document.encoding, source=body[:SOURCE_BYTES], analytics_id=analytics_id(body)
    )
    metas, times, json_ld = list[Element](), list[Element](), list[str]()
    forms, fallbacks, waiting = 0, [], list(document.iter_elements(_OF_INTEREST))
    for element in waiting:
        tag = element.tag
        if tag == "script" and (script := element.text):
            kind = (element.attr("type") or "").lower()
            page.script_words += script_words(script, "json" in kind)
            if "ld+json" in kind:
                json_ld.append(script)
            elif len(body) < LARGEST_SCRIPTED_REDIRECT:
                found = _REDIRECT_SCRIPT.fullmatch(script.strip())
                page.refresh = page.refresh or (found[1] if found else None)
        if tag == "meta":
            metas.append(element)
        elif tag in _RAW_UNSEEN:
            element.clear()
        elif tag == "time":
            times.append(element)
        elif tag in _RAW_SEEN:
            element.tag = "pre"
        elif tag == "form":
            forms += 1
        elif tag == "title":
            if page.title is None and element.namespace is turbohtml.Namespace.HTML:
                page.title = " ".join(element.text.split())
        elif tag == "base":
            page.base = page.base or element.attr("href")
        elif tag == "noscript":
            fallbacks.append(element)
        elif tag == "template":
            is_shadow_root = element.attr("shadowrootmode") or element.attr("shadowroot")
            (open_shadow_root if is_shadow_root else open_streamed)(element)
        elif tag == "noframes":
            if element.closest("noscript"):
                element.clear()
            waiting += read_noframes(element)
    page.published_at = published_at(document, body, metas, times, json_ld)
    # Search engines heed a canonical link only in the head, where no reader can have put it.
    if (head := document.find("head")) and (link := head.select_one("link[rel~=canonical i]")):
        page.canonical = link.attr("href")
    open_boxes(document, fallbacks)
    # Most pages have no such <meta>, and are spared another walk through their tree.
    may_refresh = any("refresh" in (meta.attr("http-equiv") or "").lower() for meta in metas)
    if may_refresh and (refresh := document.meta_refresh()) and refresh[0] <= LONGEST_REFRESH:
        page.refresh = refresh[1] or None
    # Forms nest only in broken markup, and there each one's source repeats all those inside it.
    for form in document.select("form form form") if forms > MANY_FORMS else ():
        form.tag = "div"
    if root := document.root:
        if (markup := _markup(root, body)) is None:
            return Page(too_large=True)
        page.language, page.markup = root.attr("lang"), markup
    if forms:
        page.forms = form_sources(document)
    return page


def _markup(root: Element, body: bytes) -> bytes | None:
    """The tree as HTML, or None if that is many times as long as the page's own bytes."""
    pieces, room = [], min(GROWTH * len(body) + SPARE_BYTES, max(LONGEST_MARKUP, 2 * len(body)))
    for piece in root.serialize_iter():
        pieces.append(piece.encode())
        if (room := room - len(pieces[-1])) < 0:
            return None
    return b"".join(pieces)
