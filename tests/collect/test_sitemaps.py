"""The formats of sitemaps.org, RSS 1.0 and 2.0, and Atom (RFC 4287), as sites really serve them."""

import gzip
from datetime import UTC, datetime

import pytest

from tests.collect.servers import pages, serve
from tests.collect.test_crawling import run
from webstemma.collect.journal import Response
from webstemma.collect.sitemaps import read_sitemap

SITE = "http://a.test"
PATHS = ["/it's", "/caf%C3%A9?a=1&copy=2"]
ONE, TWO = f"{SITE}/it&#39;s", f"{SITE}/café?a=1&amp;copy=2"
URLSET = f"<urlset><url><loc>{ONE}</loc></url><url><loc>\n {TWO} </loc></url></urlset>"


def read(body):
    body = body.encode() if isinstance(body, str) else body
    return read_sitemap(Response(f"{SITE}/maps/1.xml", datetime.now(UTC), 200, [], body))


@pytest.mark.parametrize(
    "body",
    [
        URLSET,
        URLSET.replace("&#39;", "&#x27;").replace("&amp;", "&#038;").replace("é", "&#233;"),
        URLSET.replace("&#39;", "&apos;").replace("&amp;", "&"),
        URLSET.replace(TWO, f"<![CDATA[{SITE}/café?a=1&]]>copy=2"),
        URLSET.replace("<", "<sm:")
        .replace("<sm:/", "</sm:")
        .replace("set>", 'set xmlns:sm="x">', 1),
        URLSET.replace("<loc>", '<image:image><image:loc>/x</image:loc></image:image><loc id="1">'),
        URLSET.replace("<url>", f"<!-- <url><loc>{SITE}/old</loc></url> --><url>\x0b"),
        URLSET.replace(SITE, ""),
        f"\n<b>Warning</b><?xml version='1.0'?><!-- no <sitemapindex> -->{URLSET}<p>Cached",
        f'<?xml version="1.0" encoding="ISO-8859-1"?>{URLSET}'.encode("latin-1"),
        f'<?xml version="1.0" encoding="UTF-16"?>{URLSET}'.encode("utf-16"),
        f'<?xml version="1.0" encoding="utf-16"?>{URLSET}',
        gzip.compress(URLSET.encode("utf-8-sig")),
        f"""<rss><channel><link>{SITE}/home</link><image><link>{SITE}/logo</link></image>
        <item><title>a&nbsp;b</title><guid>{SITE}/?p=1</guid><link>{ONE}</link>
        <atom:link href="/feed"/></item><item><guid>{TWO}</guid></item>
        <item><guid isPermaLink="false">{SITE}/id</guid></item></channel></rss>""",
        f"""<rdf:RDF><channel><link>{SITE}/home</link></channel>
        <item><link>{ONE}</link></item><item><link>{TWO}</link></item></rdf:RDF>""",
        f"""<feed xml:base="{SITE}/x/"><link href="/home"/><entry><link href="../it&#39;s"/>
        <link rel="enclosure" href="/talk"/><source><link href="/other"/></source></entry>
        <entry><link rel='alternate' href='{TWO}'></link></entry></feed>""",
        f"{SITE}/it's\r\n\r\n{SITE}/café?a=1&copy=2".encode("utf-16"),
    ],
)
def test_every_format_gives_the_same_urls(body):
    sitemap = read(body)
    assert sitemap.urls == [SITE + path for path in PATHS]
    assert (sitemap.is_index, sitemap.is_recognised, sitemap.fault) == (False, True, "")


def test_a_prefixed_index_is_an_index():
    sitemap = read(f"<s:sitemapindex><s:sitemap><s:loc>{ONE}</s:loc></s:sitemap></s:sitemapindex>")
    assert (sitemap.is_index, sitemap.urls) == (True, [SITE + PATHS[0]])


def test_declared_entities_are_not_expanded_and_nesting_is_bounded():
    assert read('<!DOCTYPE a [<!ENTITY e "x">]>' + URLSET.replace("&#39;", "&e;")).urls[0] == (
        f"{SITE}/it&e;s"
    )
    assert "nested too deeply" in read("<urlset>" + "<a>" * 5000).fault


@pytest.mark.parametrize(
    ("robots", "body", "expected"),
    [
        ("", (203, {}, "<rss><item><link>/a</link></item></rss>"), ("complete", 2, "")),
        ("", "<html>Not found</html>", ("complete", 1, "")),
        ("Sitemap: /sitemap.xml", None, ("complete", 1, "a sitemap: HTTP 404")),
        ("Sitemap: /sitemap.xml", "<html>Hello</html>", ("with gaps", 1, "format is unknown")),
        ("", "<urlset><url><loc>/a</loc></url><url><loc>/cut", ("with gaps", 2, "XML is broken")),
    ],
)
def test_a_crawl_is_not_complete_if_a_sitemap_was_not_read(robots, body, expected, tmp_path):
    with serve(
        pages({"/robots.txt": robots, "/": "home", "/a": "a", "/sitemap.xml": body})
    ) as site:
        (outcome,) = run(tmp_path, f"{site.url}/")
    assert (outcome.status, outcome.pages) == expected[:2]
    assert expected[2] in outcome.detail
