"""The demo's pages as HTML."""

from collections.abc import Iterable, Iterator

from webstemma.demo.side_pages import SidePage
from webstemma.demo.web import MIRROR, MIRRORED, Snapshot, home

_TEMPLATE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>
<body>
<nav><a href="/">Home</a> <a href="/about.html">About</a></nav>
<main><h1>{title}</h1>
{body}
</main>
<footer>A synthetic page about {topic}, made for the webstemma demo</footer>
</body></html>
"""

_SEARCH_FORM = """<form action="/search"><input name="q">
<select name="section"><option>guides<option>notes<option>history</select>
<button>Search</button></form>"""


def _links(links: list[tuple[str, str]]) -> str:
    return "<ul>" + "".join(f'<li><a href="{url}">{label}</a>' for url, label in links) + "</ul>"


def _article(topic: str, title: str, paragraphs: Iterable[str], urls: Iterable[str]) -> str:
    # Links within a site are relative, so that the mirror's stay on the mirror.
    links = [(url.replace(home(topic), "/"), "See also") for url in urls]
    text = "\n".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    body = f"<article>{text}</article>\n<aside>{_links(links)}</aside>"
    return _TEMPLATE.format(title=title, body=body, topic=topic)


def render(snapshot: Snapshot, side_pages: list[SidePage]) -> Iterator[tuple[str, str]]:
    """Yield the URL and HTML of every page. Home and about pages have no prose, so no relatives."""
    pages = list(snapshot.pages.values())
    for site in sorted({site for page in pages for site in page.sites}):
        topic = MIRRORED if site == MIRROR else site
        index = [(f"/{page.path}", page.title) for page in pages if site in page.sites]
        index += [(f"/{page.path}", page.title) for page in side_pages if page.site == site]
        body = _links(index) + _SEARCH_FORM
        yield home(site), _TEMPLATE.format(title=topic.capitalize(), body=body, topic=topic)
        about = f"<p>Notes on {topic}, as of {snapshot.year}.</p>"
        yield f"{home(site)}about.html", _TEMPLATE.format(title="About", body=about, topic=topic)
    for page in pages:
        html = _article(page.topic, page.title, page.paragraphs, page.links)
        yield from ((url, html) for url in page.urls)
    for side in side_pages:
        listed = [taken.url for taken in side.taken if taken.category == "listing"]
        yield side.url, _article(side.site, side.title, side.paragraphs, listed)
