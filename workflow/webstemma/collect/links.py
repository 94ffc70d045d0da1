"""Where a page or a sitemap leads a crawler."""

import io
import re
from collections.abc import Iterator
from xml.sax.saxutils import unescape

from turbohtml import Document
from warcio.bufferedreaders import BufferedReader

from webstemma.collect.journal import Response
from webstemma.core.text.html import parse_html
from webstemma.core.urls import resolve

LARGEST_SITEMAP = 50 * 2**20
"""As in the Sitemaps protocol."""
_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
# Not an XML parser, which would give up at the first bare `&`.
_LOCATION = re.compile(r"<loc>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*+))")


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


def sitemap_links(sitemap: Response) -> tuple[bool, Iterator[str]]:
    """Whether it is an index of further sitemaps, and the URLs that it lists."""
    content = sitemap.content(LARGEST_SITEMAP)
    # The reader passes on unchanged what is not gzip.
    content = BufferedReader(io.BytesIO(content), decomp_type="gzip").read(LARGEST_SITEMAP)
    text = content.decode("utf-8-sig", "replace").lstrip()
    if text.startswith("<"):
        entities = {"&apos;": "'", "&quot;": '"', "&#38;": "&", "&#038;": "&"}
        listed = (
            found[1] or unescape(found[2] or "", entities) for found in _LOCATION.finditer(text)
        )
    else:
        listed = (line for line in text.splitlines())
    return "<sitemapindex" in text, filter(None, (resolve(url.strip()) for url in listed))
