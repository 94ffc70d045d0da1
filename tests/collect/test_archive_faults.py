"""The ways in which the Wayback Machine and Common Crawl fail, as their users report them."""

import pytest

from tests.collect.collecting import (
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
    wayback,
)
from tests.collect.servers import DROP, captures, closed_port, gaps, serve, targets
from webstemma.collect.pulling.services import IndexClient
from webstemma.core.errors import UserError

PAGES = site(12)
OUTAGE = "<h1>Temporarily Offline</h1>"


def bodies(name="2016"):
    return sorted(body.decode() for *_, body in captures(archive_of(name)))


ALL = sorted(capture.body for capture in PAGES)


def failing(archive, trouble, when):
    return lambda request: trouble if when(request) else archive(request)


@pytest.mark.parametrize("status", [403, 503])
@pytest.mark.parametrize("start", [6, 14])
def test_four_minutes_of_throttling_leave_no_hole(status, start):
    def when(request):
        return start <= request.at < start + 240

    with serve(failing(common_crawl(PAGES), (status, {}, "Slow down"), when)) as server:
        collect(from_common_crawl(server, "2016"))
    assert (outcomes("2016"), bodies()) == ([("complete", 12)], ALL)
    assert 3 <= sum(map(when, server.log)) <= 8


def test_a_block_that_lasts_is_no_complete_snapshot_and_the_same_command_goes_on(clock):
    def when(request):
        return 7 < request.at < 7000

    with serve(failing(common_crawl(PAGES), (403, {}, ""), when)) as server:
        with pytest.raises(UserError, match=r"HTTP 403.*run again"):
            collect(from_common_crawl(server, "2016"))
        assert len(bodies()) == 3
        server.log.clear()
        collect(from_common_crawl(server, "2016"))
    assert targets(server) == ["/0.warc.gz"] * 9
    assert (outcomes("2016"), bodies()) == ([("complete", 12)], ALL)


@pytest.mark.parametrize("trouble", [OUTAGE, (302, {"Location": "/sry"}, ""), (500, {}, ""), DROP])
def test_what_has_no_memento_datetime_is_missing_until_a_later_run_gets_it(trouble):
    broken = {"/2", "/3", "/4", "/5"}
    archive = failing(wayback(PAGES), trouble, lambda request: request.path[-2:] in broken)
    with serve(archive) as server:
        collect(from_wayback(server, 2016))
        assert outcomes("2016", "failed") == [("incomplete", 8, 4)]
        assert set(bodies()) < set(ALL)
        broken.clear()
        server.log.clear()
        for _ in range(2):
            collect(from_wayback(server, 2016))
    assert replays(server) == ["/2", "/3", "/4", "/5"]
    assert (outcomes("2016"), bodies()) == ([("complete", 12)], ALL)


def test_a_long_row_of_broken_captures_cannot_hold_up_the_rest():
    held = site(30)
    archive = failing(wayback(held), (500, {}, ""), lambda r: r.path[-3:-1] == "/1")
    with serve(archive) as server:
        with pytest.raises(UserError, match="has failed for"):
            collect(from_wayback(server, 2016))
        collect(from_wayback(server, 2016))
    assert outcomes("2016") == [("incomplete", 20)]


def test_a_capture_that_the_archive_has_lost_gives_way_to_another_or_leaves_a_gap():
    held = [*site(3), Held("20160101", "http://a.test/1", "older")]
    archive = failing(wayback(held), None, lambda r: "/web/201607" in r.path and r.path[-1] > "0")
    with serve(archive) as server:
        for _ in range(2):
            collect(from_wayback(server, 2016))
    assert (outcomes("2016"), bodies()) == ([("with gaps", 2)], ["<p>page 0", "older"])
    assert replays(server) == ["/0", "/1", "/1", "/2", "/2"]


def test_an_excluded_page_is_a_gap_but_a_bare_403_passes():
    def archive(request):
        if request.path.endswith("/1"):
            return 403, {}, "This URL has been excluded from the Wayback Machine."
        return (403, {}, "Forbidden") if len(server.log) == 2 else wayback(site(3))(request)

    with serve(archive) as server:
        collect(from_wayback(server, 2016))
    assert replays(server) == ["/0", "/0", "/1", "/2"]
    assert outcomes("2016", "refused") == [("with gaps", 2, 1)]


def test_an_archived_error_is_history_and_costs_no_pause(clock):
    errors = [
        Held("20160701", f"http://a.test/e{status}", str(status), status, listed=REVISIT)
        for status in (429, 500, 502, 503, 504)
    ]
    with serve(wayback([*errors, *site(1)])) as server:
        collect(from_wayback(server, 2016))
    assert [status for *_, status, _ in captures(archive_of("2016"))] == [
        429,
        500,
        502,
        503,
        504,
        200,
    ]
    assert (len(replays(server)), clock.now) == (6, 7)
    assert outcomes("2016") == [("complete", 1)]


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}])
@pytest.mark.parametrize("start", [0, 3])
def test_twenty_minutes_of_429_get_five_requests(start, headers):
    archive = failing(wayback(PAGES), (429, headers, ""), lambda r: start <= r.at < start + 1200)
    with serve(archive) as server:
        collect(from_wayback(server, 2016))
    assert [gap for gap in gaps(server.log) if gap > 1][:5] == [60, 120, 240, 480, 960]
    assert sum(start <= request.at < start + 1200 for request in server.log) == 5
    assert outcomes("2016") == [("complete", 12)]


def test_the_pause_binds_the_next_job_and_the_next_run():
    with serve(lambda request: (429, {}, "")) as server:
        for year in (2016, 2017):
            with pytest.raises(UserError, match="HTTP 429"):
                collect(from_wayback(server, year))
    assert gaps(server.log) == [60, 120, 240, 480, 960, 1920, 3600, 3600, 3600]


def test_a_wait_of_a_day_stops_every_job_without_a_request():
    with serve(lambda request: (429, {"Retry-After": "86400"}, "")) as server:
        for year in (2016, 2017):
            with pytest.raises(UserError, match=r"asks for a wait of 24\.0 hours"):
                collect(from_wayback(server, year))
    assert len(server.log) == 1


def test_without_a_network_it_says_so_within_a_minute(clock):
    with closed_port() as url, pytest.raises(UserError, match="cannot be reached"):
        collect({"2016": {"index": "a.test", "archive": f"{url}/cdx/search/cdx"}})
    assert clock.now < 60


@pytest.mark.parametrize("trouble", [(504, {}, ""), OUTAGE, '[["urlkey","timest'])
def test_an_index_that_fails_is_asked_for_less(trouble):
    archive = failing(wayback(PAGES, 5), trouble, lambda r: int(r.query.get("limit", 0)) > 1000)
    with serve(archive) as server:
        collect(from_wayback(server, 2016))
        assert [r.query["limit"] for r in server.log[:5]] == ["10000", "3000", *["1000"] * 3]
        server.log.clear()
        archive_of("2016").with_name("outcomes.csv").unlink()
        collect(from_wayback(server, 2016))
    assert (server.log, bodies()) == ([], ALL)


def test_a_paged_index_that_fails_is_asked_block_by_block():
    def when(request):
        return request.query.get("page") == "1" and "pageSize" not in request.query

    with serve(failing(common_crawl(PAGES), (504, {}, ""), when)) as server:
        collect(from_common_crawl(server, "2016"))
    assert bodies() == ALL


def test_an_index_has_two_minutes_to_answer():
    order = plan({"2016": {"index": "a.test"}})["2016"]
    client = IndexClient.at(order.request.index, order, None, None)
    client.close()
    assert client._http.timeout.read == 120


def test_a_site_that_the_index_refuses_stops_no_other_and_can_be_replaced():
    refusals = {
        "0.test/*": (403, {}, "<h1>Forbidden</h1>This type of CDX query requires authorization."),
        "x.test/*": (403, {}, "org.archive.wayback.exception.AdministrativeAccessControlException"),
    }
    archive = wayback([*PAGES, Held("20160701", "http://0.test/page", "named")])
    with serve(
        lambda request: refusals.get(request.query.get("url")) or archive(request)
    ) as server:
        collect(from_wayback(server, 2016, index=["a.test", *refusals]))
        assert outcomes("2016") == [("refused", 0), ("complete", 12), ("refused", 0)]
        assert "give its pages' URLs one by one" in outcomes("2016", "detail")[0][2]
        with pytest.raises(UserError, match="another request"):
            plan(from_wayback(server, 2016, index=["0.test/page"]))
        collect(from_wayback(server, 2016, index=["a.test", "0.test/page"]))
    assert outcomes("2016") == [("complete", 1), ("complete", 12)]
    assert len(replays(server)) == 13


def test_a_site_whose_index_stays_down_stops_the_study_after_the_others_are_fetched():
    archive = failing(wayback(PAGES), (504, {}, ""), lambda r: r.query.get("url") == "0.test/*")
    with serve(archive) as server, pytest.raises(UserError, match=r"0\.test/\*, the index gave no"):
        collect(from_wayback(server, 2016, index=["0.test", "a.test"]))
    assert bodies() == ALL
