"""What the servers' own logs say of the surfacer."""

import signal
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

from tests.collect.servers import DROP, captures, closed_port, gaps, pages, serve, targets
from tests.forms import deep_sites
from tests.support import webstemma
from webstemma.forms.settings import Surfacing
from webstemma.forms.surfacing.surface import surface

MENU = deep_sites.menu("kind", ["ant", "bee", "cat"])
FORM = f'<form action="/find">{MENU}</form>'


def small_site(request):
    return {"/": FORM, "/find": f"<p>{request.query.get('kind', '')[::-1]} lives</p>"}.get(
        request.path
    )


def run(server, folder, **settings):
    return surface(
        [f"{server.url}/"], folder, Surfacing(hosts=server.url, **{"delay": 0} | settings)
    )


def test_by_default_it_waits_a_second_names_itself_and_reads_robots_first(tmp_path):
    with serve(small_site) as server:
        surface([f"{server.url}/"], tmp_path, Surfacing(hosts=server.url, max_requests=3))
    assert targets(server) == ["/robots.txt", "/", "/find?kind="]
    assert min(gaps(server.log)) >= 1
    assert all(r.headers["User-Agent"].startswith("webstemma/") for r in server.log)


def test_only_harmless_get_forms_of_the_named_host_are_submitted(tmp_path):
    harmful = [
        '<input type="password" name="p">',
        '<input type="file" name="f">',
        '<input name="email">',
        '<label>Your phone number <input name="f7"></label>',
        '<input type="hidden" name="do" value="deleteItem">',
        "<button>Buy now</button>",
        '<input type="submit" value="Subscribe">',
        '<button formmethod="post">Go</button>',
    ]
    with serve(small_site) as other:
        home = FORM + "".join(f'<form action="/no">{MENU}{part}</form>' for part in harmful)
        home += (
            f'<form action="/no" method="POST">{MENU}</form><form action="/logout">{MENU}</form>'
        )
        home += (
            f'<form action="{other.url}/find">{MENU}</form><form action="/private">{MENU}</form>'
        )
        links = ["/record", "/private/1", "/cart/add?id=1", "/x?op=delete", f"{other.url}/record"]

        def site(request):
            if request.query.get("kind") == "ant":
                return 302, {"Location": f"{other.url}/find"}, ""
            if request.query.get("kind") == "bee":
                return 302, {"Location": "/logout"}, ""
            if request.query.get("kind") == "cat":
                return "".join(f'<p><a href="{link}">link</a>' for link in links)
            robots = "User-agent: webstemma\nDisallow: /priv*\nCrawl-delay: 0.05\n"
            return {"/": home, "/robots.txt": robots, "/find": "Choose"}.get(request.path)

        with serve(site) as server:
            found = run(server, tmp_path, follow=True)
    assert other.log == []
    assert {(r.method, r.path) for r in server.log} == {
        ("GET", path) for path in ("/robots.txt", "/", "/find", "/record")
    }
    assert min(gaps(server.log)) >= 0.05
    assert [form["class"] for form in found.forms][-2:] == ["other host", "robots.txt"]


@pytest.mark.parametrize("spelled", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_and_a_dropped_connection(spelled, tmp_path):
    def site(request):
        if len(server.log) == 3:
            return 429, {"Retry-After": spelled()}, ""
        return DROP if len(server.log) == 4 else small_site(request)

    with serve(site) as server:
        found = run(server, tmp_path)
    assert gaps(server.log)[2] >= 1
    assert targets(server)[2:5] == ["/find?kind="] * 3
    assert len(found.urls) >= 3
    assert not any(s == 429 or b == b"half" for *_, s, b in captures(tmp_path / "captures.warc.gz"))


def test_a_wait_of_a_day_ends_the_run(tmp_path):
    with serve(lambda request: (429, {"Retry-After": "86400"}, "")) as server:
        found = run(server, tmp_path)
    assert len(server.log) == 1
    assert found.failed
    assert "asks for a wait" in found.stopped


def test_an_unreadable_robots_file_forbids_everything(tmp_path):
    with serve(pages({"/robots.txt": (500, {}, ""), "/": FORM})) as server:
        assert run(server, tmp_path).failed
    assert targets(server) == ["/robots.txt"]


@pytest.mark.parametrize(
    ("limit", "most"),
    [({"max_requests": 20}, 20), ({"max_bytes": 9000}, 8), ({"max_hours": 1e-4, "delay": 1}, 0)],
)
def test_a_budget_holds_over_all_runs(limit, most, tmp_path):
    with serve(deep_sites.menus()) as server:
        for _ in range(2):
            found = run(server, tmp_path, **limit)
            assert "budget" in found.stopped
            assert not found.failed
    assert len(server.log) <= most


def test_a_killed_run_resumes_and_fetches_nothing_twice(tmp_path):
    site, reached, killed = deep_sites.keywords(), threading.Event(), threading.Event()

    def pausing(request):
        if len(server.log) == 120 and not killed.is_set():
            reached.set()
            killed.wait(60)
        return site(request)

    with serve(pausing) as server:
        arguments = ["surface", server.url, "--out", tmp_path, "--delay=0"]
        with subprocess.Popen([sys.executable, "-m", "webstemma", *arguments]) as process:
            assert reached.wait(60)
            process.send_signal(signal.SIGKILL)
        killed.set()
        server.log.pop()  # it never got this answer
        archive = tmp_path / "captures.warc.gz"
        archive.write_bytes(archive.read_bytes() + archive.read_bytes()[:100])  # half a record
        resumed = run(server, tmp_path)
        assert (
            len(set(targets(server))) == len(server.log) == len(captures(archive)) + 1
        )  # robots.txt
        assert run(server, tmp_path / "unbroken").urls == resumed.urls


def test_a_site_that_dies_or_stalls_leaves_what_was_fetched(tmp_path):
    site = deep_sites.menus()

    def stalling(request):
        return site(request) if len(server.log) < 30 else time.sleep(0.6)

    with serve(stalling) as server:
        found = run(server, tmp_path, timeout=0.3)
    assert "has stopped answering: no whole answer in time" in found.stopped
    assert len(captures(tmp_path / "captures.warc.gz")) > 20
    assert (tmp_path / "urls.txt").read_text()


def test_a_dead_site_gives_a_message(tmp_path):
    with closed_port() as url:
        done = webstemma("surface", url, "--out", tmp_path, "--delay=0", check=False)
    assert done.returncode == 1
    assert "robots.txt cannot be read" in done.stderr
    assert "Traceback" not in done.stderr
