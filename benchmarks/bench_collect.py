"""The forms table against an expert's script, a crawl against wget, and surfacing a form."""

import functools
import json
import random
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
from warcio.archiveiterator import ArchiveIterator

from benchmarks.harness import Bench, Cost, Row, python, webstemma, write_config

SITES = 4
DELAY = 0.1


def run(bench: Bench) -> Iterator[Row]:
    yield forms(bench)
    yield crawl(bench)
    yield surface(bench)


def forms(bench: Bench) -> Row:
    out, study = bench.fresh("forms-script"), bench.study("intake")
    script = python("-m", "benchmarks.baselines.forms", out, *bench.snapshots().values())
    shutil.rmtree(study / "results/data/forms", ignore_errors=True)
    ours = webstemma("run", study, "forms", "--forcerun", "archived_forms")
    table = pl.read_parquet(study / "results/data/forms/**/*.parquet")
    theirs = {(f[0], f[2]) for file in out.iterdir() for f in json.loads(file.read_text())}
    assert set(table.select("site", "method").rows()) == theirs
    return Row("`run forms`, after the shared parse", bench.size, ours, "expert's script", script)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass


def _pages(files: Iterator[Path]) -> set[str]:
    urls = set()
    for file in files:
        with file.open("rb") as stream:
            responses = (r for r in ArchiveIterator(stream) if r.rec_type == "response")
            urls |= {r.rec_headers["WARC-Target-URI"] for r in responses}
    return {url for url in urls if url.endswith(".html")}


@contextmanager
def _serving(handler: Callable[..., SimpleHTTPRequestHandler]) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def surface(bench: Bench) -> Row:
    """Without a delay, so that the time is our own."""
    shelves = 20 * bench.times
    options = "".join(f"<option>{shelf}</option>" for shelf in range(shelves))
    form = f'<form action="/find"><select name="shelf">{options}</select><button>Go</button></form>'

    class Library(_Quiet):
        def do_GET(self) -> None:
            rng = random.Random(self.path.rstrip("&"))
            books = (" ".join(f"w{rng.getrandbits(20):x}" for _ in range(8)) for _ in range(40))
            page = form if self.path == "/" else "".join(f"<p>{book}</p>" for book in books)
            self.send_response(404 if self.path == "/robots.txt" else 200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.encode())

    with _serving(Library) as site:
        cost = webstemma("surface", site, "--out", out := bench.fresh("surface"), "--delay", 0)
    assert len((out / "urls.txt").read_text().split()) == shelves
    return Row("`surface --delay 0`", f"a menu of {shelves} options", cost)


def crawl(bench: Bench) -> Row:
    count, folder = 30 * bench.times, bench.fresh("crawl")
    folder.mkdir()
    for number in range(count):
        links = (f'<a href="{(3 * number + step) % count}.html">on</a>' for step in (1, 2, 3))
        (folder / f"{number}.html").write_text("".join(links) + "<p>Some text.</p>" * 2000)
    with ExitStack() as stack:
        handler = functools.partial(_Quiet, directory=str(folder))
        seeds = [f"{stack.enter_context(_serving(handler))}/0.html" for _ in range(SITES)]
        write_config(folder, snapshots={"today": {"crawl": seeds, "delay": DELAY}})
        ours = webstemma("run", folder, "collect")
        wget = ["wget", "-q", "-r", "-l10", "--no-proxy", "--delete-after", f"--wait={DELAY}"]
        start = time.perf_counter()
        side_by_side = [
            subprocess.Popen([*wget, f"--warc-file=wget-{number}", seed], cwd=folder)
            for number, seed in enumerate(seeds)
        ]
        for process in side_by_side:
            process.wait()
        theirs = Cost(time.perf_counter() - start)
    pages = _pages(folder.glob("collected/today/*.warc.gz"))
    assert pages == _pages(folder.glob("wget-*.warc.gz")) and len(pages) == SITES * count
    size = f"{SITES} sites of {count} pages, {DELAY} s apart"
    return Row("`crawl:`", size, ours, "one wget a site, side by side", theirs)
