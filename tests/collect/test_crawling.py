"""Crawls of loopback sites."""

import csv
import gzip
import json
import shutil
import ssl
import subprocess
from contextlib import closing

import pytest

from tests.collect.collecting import collect, outcomes
from tests.collect.servers import DROP, captures, closed_port, gaps, pages, serve, targets
from tests.support import need, page, prose, table, webstemma
from webstemma.collect.crawl import crawl, sites_of
from webstemma.collect.http import client
from webstemma.collect.journal import Journal
from webstemma.collect.request import Crawl, read_seeds
from webstemma.collect.settings import Politeness
from webstemma.core.errors import UserError


def run(folder, *seeds, delay=0, **limits):
    request = Crawl(seeds=seeds, **{"max_pages": 50, "max_depth": 10, "max_bytes": 10**8} | limits)
    with closing(Journal(folder / "c.warc.gz")) as journal:
        return crawl(request, Politeness(delay=delay), journal)


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a>' for href in hrefs)


def calendar(request):
    day = int(request.query.get("day", 0))
    return None if request.path == "/robots.txt" else links(f"/?day={day + 1}") + "." * 1000


def test_it_stays_on_the_site_obeys_robots_and_backs_off(tmp_path):
    with serve(lambda request: "elsewhere") as other:
        answers = {
            "/robots.txt": "User-agent: *\nDisallow: /*/secret\nCrawl-delay: 0.05",
            "/": links("a/", "/a/secret", "/away", "/moved", "/gone", "/paper", other.url)
            + '<img src="/i"><form action="/send"></form>',
            "/a/": links("café.html", "../"),
            "/a/caf%C3%A9.html": '<meta name="robots" content="nofollow">' + links("/unseen"),
            "/away": (302, {"Location": other.url}, ""),
            "/moved": (301, {"Location": "/new/"}, ""),
            "/new/": links("leaf"),
            "/new/leaf": "leaf",
            "/paper": (200, {"Content-Type": "application/pdf"}, "%PDF"),
        }
        troubles = [DROP, (429, {"Retry-After": "1"}, "")]

        def site(request):
            return troubles.pop() if request.path == "/a/" and troubles else pages(answers)(request)

        with serve(site) as server:
            (outcome,) = run(tmp_path, f"{server.url}/")
    assert other.log == []
    assert sorted(targets(server)) == sorted([*answers, "/gone", "/a/", "/a/", "/sitemap.xml"])
    assert min(gaps(server.log)) >= 0.05
    assert gaps(server.log)[targets(server).index("/a/")] >= 1
    assert (outcome.status, outcome.pages, outcome.failed, outcome.skipped) == ("complete", 5, 1, 1)
    bodies = {url: body for url, _, _, body in captures(tmp_path / "c.warc.gz")}
    assert bodies[f"{server.url}/"] == answers["/"].encode()


@pytest.mark.parametrize(
    ("limit", "expected"),
    [({"max_pages": 7}, 7), ({"max_depth": 3}, 4), ({"max_depth": 0}, 1), ({"max_bytes": 5500}, 5)],
)
def test_each_limit_ends_a_calendar(limit, expected, tmp_path):
    with serve(calendar) as server:
        (outcome,) = run(tmp_path, f"{server.url}/", **limit)
    assert outcome.pages == expected
    assert len(server.log) <= expected + 2


def test_a_crawl_resumes_without_fetching_anything_twice(tmp_path):
    with serve(calendar) as server:
        run(tmp_path, f"{server.url}/", max_pages=4)
        (outcome,) = run(tmp_path, f"{server.url}/", max_pages=9)
    assert outcome.pages == 9
    assert len(server.log) == len(set(targets(server))) == 10


def test_one_spelling_of_a_page_is_fetched_unless_it_only_leads_to_another(tmp_path):
    spellings = ["/a?utm_source=x", "/a", "/a?PHPSESSID=1", "/b/index.html", "/b/", "/c/"]
    answers = {
        "/": links(*spellings),
        "/a": "a",
        "/b/": "b",
        "/c/": '<meta http-equiv="refresh" content="0; url=index.html">',
        "/c/index.html": '<base href="/deep/"><frameset><frame src="d">',
        "/deep/d": "d",
    }
    with serve(pages(answers)) as server:
        run(tmp_path, f"{server.url}/", sitemaps=False)
    assert targets(server)[2:] == [spellings[0], *spellings[3:], "/c/index.html", "/deep/d"]


def test_sitemaps_add_the_pages_that_no_link_reaches(tmp_path):
    def site(request):
        here = server.url
        listed = [f"{here}/linked", f"{here}/q?a=1&amp;copy=2", f"<![CDATA[{here}/raw?a&b]]>"]
        listed += [f"{here}/secret", f"{other.url}/page"]
        urls = "".join(f"<url><loc> {url}</loc></url>" for url in listed)
        urls += f"<url><image:loc>{here}/picture</image:loc></url>"
        maps = (f"{here}/{name}" for name in ("1.xml.gz", "2.txt", "maps.xml"))
        index = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in (*maps, other.url))
        packed = gzip.compress(f"<urlset>{urls}</urlset>".encode())
        return {
            "/robots.txt": f"User-agent: *\nDisallow: /secret\nSitemap: {here}/maps.xml",
            "/": links("/linked"),
            "/maps.xml": f"\n<?xml version='1.0'?><sitemapindex>{index}</sitemapindex>",
            "/1.xml.gz": (200, {"Content-Type": "application/gzip"}, packed),
            "/2.txt": f"\ufeff{here}/plain\r\n",
        }.get(request.path, "text")

    with serve(lambda request: "") as other, serve(site) as server:
        run(tmp_path, f"{server.url}/")
    held = [url.removeprefix(server.url) for url, *_ in captures(tmp_path / "c.warc.gz")]
    assert held == ["/", "/linked", "/q?a=1&copy=2", "/raw?a&b", "/plain"]
    assert other.log == []
    assert len(set(targets(server))) == len(server.log)


@pytest.mark.parametrize("status", [500, 503])
def test_a_url_that_fails_is_tried_again_at_the_end(status):
    def site(request):
        broken = request.path == "/a" and "/b" not in targets(server)
        return (status, {}, "") if broken else answers.get(request.path)

    answers = {"/": links("/a", "/b"), "/a": links("/c"), "/b": "b", "/c": "c"}
    with serve(site) as server:
        collect({"now": {"crawl": server.url}})
    assert outcomes("now") == [("complete", 4)]


def test_a_site_that_stays_dead_is_given_up_and_a_mistyped_seed_can_be_corrected():
    with serve(pages({"/": "up"})) as server, serve(lambda request: (503, {}, "")) as dead:
        with pytest.raises(UserError, match="got no page"):
            collect({"now": {"crawl": f"{server.url}/typo"}})
        asked = []
        for _ in range(5):
            dead.log.clear()
            collect({"now": {"crawl": [server.url, dead.url]}})
            asked.append(bool(dead.log))
    assert asked == [True, True, True, True, False]
    assert targets(server).count("/") == 1


def test_https(tmp_path, monkeypatch):
    need(shutil.which("openssl"), "openssl is not installed")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with serve(lambda request: links(f"{server.url}/a", f"{server.url[6:]}/b", "c"), tls) as server:
        (untrusted,) = run(tmp_path, f"{server.url}/")
        trusting = ssl.create_default_context(cafile=tmp_path / "cert")
        monkeypatch.setattr(client, "_certificates", lambda: trusting)
        run(tmp_path, f"{server.url}/")
    assert "certificate" in untrusted.detail
    held = captures(tmp_path / "c.warc.gz")
    assert [url for url, *_ in held] == [f"{server.url}/{path}" for path in ("", *"abc")]
    assert b"https://" in held[0][3]


@pytest.mark.parametrize(
    "text",
    [
        "a.test\nhttps://b.test/x\n",
        "\ufeffMy sites\r\n\r\n# first\r\n  A.TEST  # news\r\nhttps://b.test/x#top\r\n",
        "Name;Website\nThe A;https://a.test\n;\nThe B;b.test/x\n",
    ],
)
def test_seeds_as_people_save_them(text, tmp_path):
    (tmp_path / "seeds.csv").write_text(text, encoding="utf-8")
    assert read_seeds(tmp_path / "seeds.csv") == ["https://a.test/", "https://b.test/x"]


def test_a_bad_seed_is_named(tmp_path):
    (tmp_path / "seeds.txt").write_text("a.test\nb test\n")
    with pytest.raises(UserError, match="line 2: 'b test'"):
        read_seeds(tmp_path / "seeds.txt")


def test_a_study_collects_once_and_keeps_what_it_has(tmp_path):
    site = {"/": page(prose(1), extra=links("/a", "/late")), "/a": page(prose(2))}
    unwell = ["/late"]
    with (
        serve(lambda r: (503, {}, "") if r.path in unwell else site.get(r.path)) as server,
        serve(pages({"/robots.txt": "User-agent: *\nDisallow: /"})) as unwilling,
        closed_port() as dead,
    ):
        (tmp_path / "config").mkdir()
        (tmp_path / "seeds.txt").write_text(f"{server.url}\n{unwilling.url}\n{dead}\n")
        config = tmp_path / "config/config.yaml"
        config.write_text("snapshots:\n  today: {crawl: seeds.txt, max_pages: 500, delay: 0}\n")

        assert "would crawl from 3 seeds" in webstemma("run", tmp_path, "collect", "-n").stdout
        assert server.log == []

        webstemma("run", tmp_path, "collect", "corpus")
        assert sorted(table(tmp_path, "documents")["url"]) == [server.url + path for path in site]
        with (tmp_path / "results/tables/collected.csv").open() as stream:
            statuses = {f"http://{row['source']}": row["status"] for row in csv.DictReader(stream)}
        assert statuses == {server.url: "incomplete", unwilling.url: "refused", dead: "failed"}
        record = json.loads((tmp_path / "collected/today/request.json").read_text())
        assert record["request"]["max_pages"] == 500
        assert [event["event"] for event in record["events"]] == ["started", "finished"]

        server.log.clear()
        site["/late"], unwell[:] = page(prose(3)), []
        webstemma("run", tmp_path, "collect", "corpus")
        assert targets(server) == ["/late"]
        assert sorted(table(tmp_path, "documents")["url"]) == [server.url + path for path in site]

        kept = {file: file.read_bytes() for file in tmp_path.glob("collected/today/*.gz")}
        server.log.clear()
        webstemma("run", tmp_path, "collect", "--forceall")
        webstemma("run", tmp_path, "collect", "--delete-all-output")
        shutil.rmtree(tmp_path / "results")
        config.write_text(config.read_text().replace("500", "501"))
        done = webstemma("run", tmp_path, "collect", check=False)
        assert "another request (changed: max_pages)" in done.stderr
        assert {file: file.read_bytes() for file in kept} == kept
        assert server.log == []

        shutil.move(tmp_path / "collected/today", tmp_path / "aside")
        webstemma("run", tmp_path, "collect")
        assert len(server.log) == 5


def test_a_numbered_www_opens_no_other_host_to_the_crawl():
    seeds = ["http://a.test/", "http://www.a.test/b", "http://www2.a.test/"]
    assert sites_of(seeds) == {"a.test": seeds[:2], "www2.a.test": seeds[2:]}
