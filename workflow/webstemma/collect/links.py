"""Find the URLs to which a page leads a crawler."""

import re

from turbohtml import Document

from webstemma.collect.journal import Response
from webstemma.core.text.html import parse_html
from webstemma.core.urls import resolve

_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}


def page_links(page: Response) -> list[str]:
    """Links, frames and a refresh, unless the page asks robots not to follow them."""
    document = parse_html(page.content(), page.charset)
    for meta in document.select('meta[name="robots" i], meta[name="webstemma" i]'):
        if re.search(r"(?i)(^|[\s,])(nofollow|none)\b", meta.attr("content") or ""):
            return []
    base = _base(document, page.url)
    written = (e.attr(_TARGETS[e.tag]) for e in document.iter_elements(tuple(_TARGETS)))
    found = (resolve(target, base) for target in dict.fromkeys(written) if target)
    return list(dict.fromkeys(filter(None, [_refresh(document, base), *found])))


def refresh_target(page: Response) -> str | None:
    document = parse_html(page.content(), page.charset)
    return _refresh(document, _base(document, page.url))


def _base(document: Document, url: str) -> str:
    element = document.select_one("base[href]")
    return (resolve(element.attr("href") or "", url) if element is not None else None) or url


def _refresh(document: Document, base: str) -> str | None:
    refresh = document.meta_refresh()
    return resolve(refresh[1], base) if refresh and refresh[1] else None
