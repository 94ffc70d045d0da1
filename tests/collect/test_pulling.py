"""Which captures a pull takes, what they cost, and what a study then makes of them."""

import json
import shutil

import polars as pl
import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.collect.collecting import (
    HEADER,
    REVISIT,
    Held,
    archive_of,
    collect,
    common_crawl,
    from_common_crawl,
    from_wayback,
    outcomes,
    plan,
    replays,
    site,
    take_in,
    wayback,
)
from tests.collect.servers import captures, serve, targets
from tests.support import prose, table
from webstemma.collect.jobs import estimates
from webstemma.collect.pulling import services
from webstemma.collect.pulling.services import CAPTURE_RATES, INDEX_RATES, Rate, rate_at
from webstemma.core.errors import UserError


def paths(name):
    return [url.partition(".test")[2] for url, *_ in captures(archive_of(name))]


def test_the_nearest_capture_of_the_plainest_spelling_is_taken():
    held = [
        Held("20160101", "http://a.test:80/", "january"),
        Held("20160620", "http://a.test:80/", "juné"),
        Held("20160702", "https://www.a.test/", status=301, location="http://a.test/"),
        Held("20161201", "https://a.test/", "december"),
        Held("20160301", "http://a.test/b?x=1", "b"),
        Held("20160601", "http://a.test/b?x=1", "b", listed=REVISIT),
        *(Held("20160702", f"http://a.test/b?x=1&{q}", q) for q in ("utm_source=a", "PHPSESSID=1")),
        Held(
            "20160701", "http://a.test/c/", '<meta http-equiv="refresh" content="0;url=index.html">'
        ),
        Held("20160801", "http://a.test/c/index.html", "c"),
        Held("20160701", "http://a.test/c", status=301, location="http://a.test/c/"),
    ]
    with serve(wayback(held, rows_per_reply=3)) as server:
        collect(from_wayback(server, 2016, index=["a.test", "empty.test"]))
    assert captures(archive_of("2016"))[:2] == [
        ("http://a.test/", "2016-06-20T00:00:00Z", 200, "juné".encode()),
        ("http://a.test/b?x=1", "2016-06-01T00:00:00Z", 200, b"b"),
    ]
    assert replays(server) == ["/", "/b?x=1", "/c/", "/c/index.html"]
    assert outcomes("2016") == [("complete", 3), ("empty", 0)]


def test_a_replay_of_another_time_is_dated_by_it_and_lends_no_body_to_the_listed_digest():
    listed = [Held("20160701", f"http://a.test/{name}", "same") for name in "ab"]
    index, replay = wayback(listed), wayback([*listed, Held("20160801", listed[0].url, "later")])

    def archive(request):
        if request.path.startswith("/web/20160701") and request.path.endswith("/a"):
            return 302, {"Location": "/web/20160801000000id_/http://a.test/a"}, ""
        return (replay if "/web/" in request.path else index)(request)

    with serve(archive) as server:
        collect(from_wayback(server, 2016))
    held = [(at[:7], body) for _, at, _, body in captures(archive_of("2016"))]
    assert held == [("2016-08", b"later"), ("2016-07", b"same")]


def test_what_is_plainly_no_page_is_not_asked_for_and_the_rest_keeps_its_connection():
    files = [f"/file{n}" for n in range(5)]
    held = [
        *site(1),
        Held("20160101", "http://a.test/logo", "png", mime="image/png"),
        Held("20160701", "http://a.test/logo", "png", mime="image/png", listed=REVISIT),
        Held("20160701", "http://a.test/f.woff2?v=3", "font", mime="font/woff2", listed=REVISIT),
        Held("20160701", "http://a.test/lost.png", status=404),
        *(
            Held("20160701", f"http://a.test{f}", prose(f, 999), mime="text/css", listed=REVISIT)
            for f in files
        ),
    ]
    with serve(wayback(held)) as server:
        collect(from_wayback(server, 2016))
    assert replays(server) == ["/0", *files]
    assert len({request.port for request in server.log[1:]}) == 1
    assert outcomes("2016") == [("complete", 1)]


def test_an_index_page_may_hold_only_its_key():
    def archive(request):
        if "/web/" in request.path:
            return wayback(site(1))(request)
        return json.dumps([HEADER, site(1)[0].row] if "resumeKey" in request.query else [[], ["k"]])

    with serve(archive) as server:
        collect(from_wayback(server, 2016))
    assert paths("2016") == ["/0"]


@pytest.mark.parametrize("left_out", [(), ("status", "mime")])
def test_common_crawl_by_pages_and_ranges_also_without_status_and_type(left_out):
    others = [("logo.png", "image/png"), ("paper", "application/pdf")]
    held = [
        *site(12, 2015),
        *(Held("20150701", f"http://a.test/{n}", n, mime=m) for n, m in others),
    ]
    with serve(common_crawl([*held, *site(1, 2016)], left_out)) as server:
        collect(from_common_crawl(server, "2015"))
    assert outcomes("2015") == [("complete", 12)]
    assert [body for *_, body in captures(archive_of("2015")) if body] == [
        c.body.encode() for c in held[:12]
    ]
    assert targets(server).count("/0.warc.gz") == 12 + bool(left_out)
    assert "/CC-2016" not in {request.path for request in server.log}


def four_years(changes, spellings=("",)):
    """20 pages stay the same, and page n of the other 20 changes `changes(n)` times."""
    return [
        Held(
            f"{2016 + year}0701",
            f"http://a.test/{n}{spelling}",
            f"{n} {min(year, changes(n)) * (n >= 20)}",
        )
        for year in range(4)
        for n in range(40)
        for spelling in spellings[: 1 if n % 4 else None]
    ]


@pytest.mark.parametrize(
    ("held", "share"),
    [
        (four_years(lambda n: 1), 0.40),
        (four_years(lambda n: 3), 0.65),  # 100 of its 160 captures differ
        (four_years(lambda n: 3, ("", "?utm_source=a", "?fbclid=b", "?PHPSESSID=c")), 0.38),
    ],
)
def test_each_body_costs_one_request_as_the_dry_run_says(held, share):
    with serve(wayback(held)) as server:
        snapshots = from_wayback(server, *range(2016, 2020), delay=2)
        told = list(estimates(plan(snapshots)))
        assert replays(server) == []
        collect(snapshots)
    bodies = len({capture.body for capture in held})
    assert len(replays(server)) == bodies
    assert len(server.log) <= share * len(held)
    assert told[0] == "2016: would fetch 40 captures, 4,000 bytes as stored, in about 1 min."
    assert told[-1].startswith(f"In all about {2 * bodies / 60:.0f} min")
    assert [outcomes(name) for name in snapshots] == [[("complete", 40)]] * 4


def test_revisits_outlive_the_snapshot_that_they_point_into():
    def documents(*names):
        shutil.rmtree("results/data", ignore_errors=True)
        take_in(*names)
        return table(".", "captures").filter(snapshot=names[-1], outcome="document").height

    with serve(wayback([c for year in range(2015, 2019) for c in site(3, year)])) as server:
        collect(from_wayback(server, 2016, 2017, 2018))
        assert (paths("2017"), documents("2016", "2017")) == ([], 3)
        collect(from_wayback(server, 2015))  # it cannot point forward, so it gets copies
        assert (documents("2015"), len(replays(server))) == (3, 3)
        server.log.clear()
        collect(from_wayback(server, 2017))
        assert (documents("2017"), server.log) == (3, [])
        for year in (2015, 2016, 2017):
            shutil.rmtree(f"collected/{year}")
        collect(from_wayback(server, 2018))
        assert (documents("2018"), len(replays(server))) == (3, 3)


def test_a_sample_is_the_same_urls_in_each_year_and_the_refusal_names_it():
    later = [
        c._replace(url=c.url.replace("http://", "https://www.") + "/") for c in site(300, 2017)
    ]
    with serve(wayback([*site(200), *later])) as server:
        with pytest.raises(UserError, match=r"over 100 URLs.*`sample: 0.1`"):
            collect(from_wayback(server, 2016, max_captures=100))
        with pytest.raises(UserError, match="different samples"):
            plan(from_wayback(server, 2016) | from_wayback(server, 2017, sample=0.2))
        collect(from_wayback(server, 2016, 2017, max_captures=100, sample=0.2))
    take_in("2016", "2017")
    numbers = table(".", "captures").with_columns(
        n=pl.col("url").str.extract(r"(\d+)/?$").cast(int)
    )
    old, new = (set(numbers.filter(snapshot=name)["n"]) for name in ("2016", "2017"))
    assert old == {n for n in new if n < 200}
    assert 25 <= len(old) <= 55


@pytest.mark.parametrize(
    ("delay", "expected"),
    [({}, (0.125, 4)), ({"delay": 0}, (0.125, 4)), ({"delay": 1}, (1, 1))],
)
def test_a_public_service_is_asked_at_its_rate_and_cannot_be_hurried(delay, expected):
    order = plan({"2016": {"index": "a.test/*", **delay}})["2016"]
    assert rate_at(order.request.replay, CAPTURE_RATES, order) == expected
    assert rate_at(order.request.index, INDEX_RATES, order) == (2.5, 1)


def test_several_connections_share_one_pace_and_report_the_time_left(monkeypatch, clock, caplog):
    monkeypatch.setitem(services.CAPTURE_RATES, "127.0.0.1", Rate(0.5, 4))
    caplog.set_level("INFO", "webstemma")
    held = [c._replace(body=str(n // 2)) for n, c in enumerate(site(120))]
    with serve(wayback(held)) as server:
        collect(from_wayback(server, 2016))
    assert len(replays(server)) == 60
    assert clock.now == pytest.approx(1 + 60 * 0.5)  # the index's delay, and then the captures'
    assert len({request.port for request in server.log[1:]}) <= 4
    assert "/60 captures, about " in caplog.text
    assert outcomes("2016") == [("complete", 120)]


def test_common_crawls_detected_type_overrules_the_server_where_it_is_reliable():
    types = {
        "plain": ("text/plain", "text/html"),
        "bytes": ("application/octet-stream", "application/xhtml+xml"),
        "unknown": ("unk", "text/html"),
        "script": ("text/html", "text/x-php"),
        "paper": ("text/html", "application/pdf"),
        "picture": ("unk", "image/png"),
        "gone.png": ("image/png", "text/html"),
    }
    held = [
        Held("20150701", f"http://a.test/{name}", f"<p>{prose(name)}", mime=sent, detected=found)
        for name, (sent, found) in types.items()
    ]
    with serve(common_crawl(held)) as server:
        collect(from_common_crawl(server, "2015"))
    assert targets(server).count("/0.warc.gz") == 4
    assert outcomes("2015") == [("complete", 4)]
    taken = table(take_in("2015").results.parent, "captures")
    assert sorted(taken["url", "outcome"].rows()) == sorted((c.url, "document") for c in held[:4])


@pytest.mark.parametrize("outage", ["[]", "", "{}", '{"message": "down"}', "[{}]"])
def test_an_empty_list_of_crawls_is_an_outage_and_is_not_cached(outage):
    archive, replies = common_crawl(site(1, 2015)), [outage]
    with serve(lambda request: replies.pop() if replies else archive(request)) as server:
        with pytest.raises(UserError, match="outage") as caught:
            collect(from_common_crawl(server, "2015"))
        collect(from_common_crawl(server, "2015"))
    assert "dates" not in str(caught.value)
    assert outcomes("2015") == [("complete", 1)]


def test_a_revisit_has_the_fields_that_warc_1_1_asks_for():
    with serve(wayback(site(1, 2015) + site(1, 2016))) as server:
        collect(from_wayback(server, 2015, 2016))
    with archive_of("2015").open("rb") as first, archive_of("2016").open("rb") as second:
        original, revisit = (next(ArchiveIterator(file)).rec_headers for file in (first, second))
    assert (revisit["WARC-Type"], revisit["WARC-Truncated"]) == ("revisit", "length")
    assert revisit["WARC-Refers-To"] == original["WARC-Record-ID"]
    taken = table(take_in("2015", "2016").results.parent, "captures")
    assert taken["outcome", "truncated"].rows() == [("document", False)] * 2
