"""robots.txt on another host. Names and transport are mocks, so no socket is opened."""

import socket

import httpx
import pytest

from tests.collect.test_crawling import links, run

ADDRESSES = {"site.test": ["8.8.1.1"], "cdn.test": ["8.8.2.2"], "lan.test": ["10.0.0.1"]}


@pytest.fixture
def crawl_with(tmp_path, monkeypatch):
    def crawl(seed, redirects, **addresses):
        known, log = ADDRESSES | {f"{name}.test": a for name, a in addresses.items()}, []

        def answer(_, request):
            host, path = request.headers["Host"], request.url.path
            log.append((host, path, request.url.host))
            if onward := redirects.get(host + path):
                return httpx.Response(
                    301, headers={"Location": onward}, stream=httpx.ByteStream(b"")
                )
            rules = "User-agent: *\nDisallow: /secret"
            text = rules if path == "/robots.txt" else links("/secret", "/away")
            return httpx.Response(200, stream=httpx.ByteStream(text.encode()))

        def resolve(host, *_):
            return [(0, 0, 0, "", (address, 0)) for address in known.get(host, [host])]

        monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it connected"))
        monkeypatch.setattr("webstemma.collect.http.addresses.getproxies", dict)
        return run(tmp_path, seed, sitemaps=False)[0], log

    return crawl


def test_only_robots_txt_is_followed_and_to_the_address_that_was_checked(crawl_with):
    redirects = {f"site.test/{path}": f"https://cdn.test/{path}" for path in ("robots.txt", "away")}
    outcome, log = crawl_with("https://site.test/", redirects)
    assert log == [
        ("site.test", "/robots.txt", "site.test"),
        ("cdn.test", "/robots.txt", "8.8.2.2"),
        ("site.test", "/", "site.test"),
        ("site.test", "/away", "site.test"),
    ]
    assert (outcome.pages, outcome.refused) == (1, 2)


@pytest.mark.parametrize(
    "addresses",
    [
        ["10.1.2.3"],
        ["127.0.0.2"],
        ["169.254.1.1"],
        ["100.64.0.1"],
        ["fd00::1"],
        ["::ffff:10.1.2.3"],
        ["8.8.3.3", "192.168.1.1"],
    ],
)
def test_a_public_host_cannot_send_us_to_a_private_address(addresses, crawl_with):
    redirects = {"site.test/robots.txt": "http://inner.test/robots.txt"}
    outcome, log = crawl_with("https://site.test/", redirects, inner=addresses)
    assert [host for host, *_ in log] == ["site.test"]
    assert "private address" in outcome.detail


@pytest.mark.parametrize(("first", "pages"), [("inner", 2), ("cdn", 0)])
def test_a_private_host_can_unless_by_way_of_a_public_one(first, pages, crawl_with):
    redirects = {
        "lan.test/robots.txt": f"http://{first}.test/robots.txt",
        "cdn.test/robots.txt": "http://inner.test/robots.txt",
    }
    assert crawl_with("http://lan.test/", redirects, inner=["10.0.0.2"])[0].pages == pages
