"""Mirrors that the real wget makes of a server on loopback."""

import gzip
import os
import shutil
import subprocess

import pytest

from tests.archive.forge import column, http, ingest, save, warc
from tests.collect.servers import serve
from tests.support import need
from webstemma.archive.records import record_at
from webstemma.corpus.schemas import DOCUMENTS, LINKS

PAGES = [
    *("/about", "/real.html", "/docs/", "/wiki/Node.js", "/wiki/File:Owl.png", "/p.php?id=1"),
    *("/caf%E9", "/a%20b"),
]
OTHERS = {
    "/data.csv": (200, {"Content-Type": "text/csv"}, "url,text\nhttp://x.test/,Invented.\n"),
    "/broken.csv": (200, {"Content-Type": "text/csv"}, 'url,text\nx.test,"Open\nand on\n'),
    "/missing": (404, {}, "<html><p>Sorry."),
}


def page(path):
    return f'<!doctype html><html><body><p>This is {path}<a href="/"></a>'


def answer(request):
    path = request.target
    if path == "/":
        return "<html>" + "".join(f'<a href="{link}">x</a>' for link in (*PAGES, *OTHERS))
    if path == "/about" and "gzip" in request.headers.get("Accept-Encoding", ""):
        return 200, {"Content-Encoding": "gzip"}, gzip.compress(page(path).encode())
    return page(path) if path in PAGES else OTHERS.get(path)


@pytest.fixture(scope="module")
def site():
    need(shutil.which("wget"), "needs wget")
    with serve(answer) as server:
        yield server.url


def wget(site, folder, *options):
    command = ["wget", "--no-config", "--no-proxy", "-q", "-r", "-P", folder, *options, site]
    subprocess.run(command, check=False)
    return folder


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-E",
        "-E -k -K",
        "-E --save-headers --content-on-error --compression=auto",
        "--save-headers --header=Accept-Encoding:gzip",
    ],
)
def test_a_mirror_has_the_sites_own_urls_texts_and_links(tmp_path, site, options):
    study = ingest(tmp_path, {"s": [wget(site, tmp_path / "mirror", *options.split())]})
    texts = column(study, "text", "s", DOCUMENTS)
    assert texts.pop(f"{site}/")
    assert texts == {site + path: f"This is {path}" for path in PAGES}
    assert {*study.scan(LINKS, "s").collect()["target"]} == {
        site + p for p in ("/", *PAGES, *OTHERS)
    }
    outcomes = column(study, "outcome", "s")
    assert outcomes[f"{site}/data.csv"] == outcomes[f"{site}/broken.csv"] == "not_html"
    if "--content-on-error" in options:
        assert outcomes[f"{site}/missing"] == "error_status"
    if "--save-headers" in options:
        assert not any(column(study, "date_estimated", "s").values())
    source = column(study, "source", "s")[f"{site}/caf%E9"]
    assert not os.path.lexists(source)  # Its byte that is not UTF-8 is written as an escape.
    assert b"This is /caf%E9" in record_at(source, 0).body


@pytest.mark.parametrize("names", [("2019", "2020"), ("2021", "2020")])
def test_an_archive_shows_the_urls_that_converted_links_hide(tmp_path, site, names):
    records = (warc(http(page(path)), site + path) for path in ("/", *PAGES))
    mirror = wget(site, tmp_path / "mirror", "-E", "-k")
    files = dict(zip(names, ([mirror], [save(tmp_path, *records)]), strict=True))
    study = ingest(tmp_path, dict(sorted(files.items())))
    mirrored, archived = (column(study, "key", name, DOCUMENTS) for name in names)
    assert mirrored == archived
    assert {site + path for path in PAGES} < {*study.scan(LINKS, names[0]).collect()["target"]}
