"""Which rules of robots.txt bind a crawl, by RFC 9309."""

from datetime import datetime, timedelta

import pytest

from tests.collect.servers import pages, serve, targets
from tests.collect.test_crawling import links, run
from webstemma.collect.http import client

CLOSED = "User-agent: *\nDisallow: /a\n"


@pytest.mark.parametrize(
    ("status", "rules", "is_allowed"),
    [
        *((status, CLOSED, False) for status in (200, 202, 203, 206)),
        (404, CLOSED, True),
        (200, CLOSED.encode("utf-16"), False),
        *(
            (200, f"User-agent: {other}\nAllow: /\n\n{CLOSED}", False)
            for other in ("web", "w", "web*", "webstemma-news", "stemma", "Web Copier")
        ),
        (200, "User-agent: web\rDisallow: /a", True),
        (200, "User-agent: web\nUser-agent: WebStemma/0.1 # us\nDisallow: /a", False),
        (200, f"{CLOSED}user-agent:WEBSTEMMA\nDisallow:", True),
        (200, "User-agent: webstemma\nAllow: /b\n\nUser-agent: webstemma\nDisallow: /a", False),
    ],
)
def test_any_success_carries_rules_and_only_our_own_name_means_us(
    status, rules, is_allowed, tmp_path
):
    with serve(pages({"/robots.txt": (status, {}, rules), "/": (203, {}, links("/a"))})) as server:
        run(tmp_path, f"{server.url}/", sitemaps=False)
    assert targets(server) == ["/robots.txt", "/"] + ["/a"] * is_allowed


def test_allowing_an_index_file_does_not_allow_its_folder(tmp_path):
    rules = "User-agent: *\nDisallow: /a\nAllow: /a/index.html # the list\n"
    with serve(
        pages({"/robots.txt": rules, "/": links("/a/"), "/b": links("/a/index.html")})
    ) as site:
        run(tmp_path / "folder", f"{site.url}/", sitemaps=False)
        run(tmp_path / "file", f"{site.url}/b", sitemaps=False)
    assert targets(site) == ["/robots.txt", "/", "/robots.txt", "/b", "/a/index.html"]


def test_a_long_crawl_reads_the_file_again_after_a_day(tmp_path, monkeypatch):
    class TenHoursARequest(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(hours=10 * len(server.log))

    def site(request):
        if request.path == "/robots.txt":
            return CLOSED * (len(server.log) > 1)
        return links("/1", "/2", "/a", "/3")

    monkeypatch.setattr(client, "datetime", TenHoursARequest)
    with serve(site) as server:
        run(tmp_path, f"{server.url}/", sitemaps=False)
    assert targets(server) == ["/robots.txt", "/", "/1", "/2", "/robots.txt", "/3"]
