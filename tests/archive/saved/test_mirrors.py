import itertools
import os
from datetime import UTC, date, datetime

import pytest

from tests.archive.forge import column, gzipped, http, ingest, pdf, save, warc, zipped
from webstemma.archive.records import record_at
from webstemma.archive.saved import origins
from webstemma.archive.sources import find_sources, plan_source
from webstemma.core.errors import UserError
from webstemma.corpus.intake.pile import find_periods
from webstemma.corpus.schemas import DOCUMENTS, LEDGER, LINKS
from webstemma.corpus.settings import Filters, Pile

PAGE = b"<html><p>A page."


def saved(folder, files):
    for name, content in files.items():
        save(folder, content, name=name)
    return folder


def httrack(path, body=b"", host=b"a.test"):
    when = b"Wed, 20 Jan 2016 14:16:41 GMT"
    return b"<html><!-- Mirrored from %s%s by HTTrack Website Copier/3.x [XR&CO'2014], %s -->%s" % (
        host,
        path,
        when,
        body,
    )


def test_the_files_of_wget_have_their_urls_and_links(tmp_path):
    links = b'<a href="p.php%3Fid=1.html">1</a><a href="../b.test:8080/x">2</a><a href=lost>3</a>'
    files = {
        "a.test/index.html": PAGE + links,
        "a.test/p.php?id=1.html": PAGE,
        "a.test/p.php@id=2": PAGE,
        "a.test/j.doe/caf\xe9 100%.txt": b"Text.",
        "a.test/paper.pdf": pdf(["The owls of the north"]),
        "a.test/logo.png": b"\x89PNG",
        "a.test/index.html.orig": PAGE,
        "b.test:8080/x": PAGE,
        "notes.html": PAGE,
    }
    study = ingest(tmp_path, {"s": [saved(tmp_path / "mirror", files)]})
    documents = study.scan(DOCUMENTS, "s").collect()
    assert {*documents["url"]} == {
        *(f"http://a.test/{path}" for path in ("", "p.php?id=1", "p.php?id=2", "paper.pdf")),
        *("http://a.test/j.doe/caf%C3%A9%20100%25.txt", "http://b.test:8080/x"),
    }
    assert {*study.scan(LINKS, "s").collect()["target"]} == {
        *("http://a.test/p.php?id=1", "http://b.test:8080/x", "http://a.test/lost")
    }
    ledger = study.scan(LEDGER, "s").collect()
    assert dict(ledger["outcome"].value_counts().rows()) == {
        "document": 6, "not_html": 1, "not_archive": 2
    }  # fmt: skip
    source, offset = documents.filter(url="http://b.test:8080/x")["source", "offset"].row(0)
    assert record_at(source, offset).body == PAGE


def test_httrack_notes_each_url_and_time(tmp_path):
    files = {
        "index.html": b"<html>Local index",
        "hts-log.txt": b"log",
        "a.test/index.html": httrack(b"/", b'<a href="list1a2b.html?page=2">next</a>'),
        "a.test/list1a2b.html": httrack(b"/list.php?page=2"),
        "a.test/own.html": httrack(b"/theme.html", host=b"themes.test"),
    }
    study = ingest(tmp_path, {"2016": [saved(tmp_path / "project.test", files)]})
    noted = datetime(2016, 1, 20, 14, 16, 41, tzinfo=UTC)
    assert column(study, "captured_at", "2016") == {
        "http://a.test/": noted,
        "http://a.test/list.php?page=2": noted,
        "http://a.test/own.html": datetime(2016, 1, 1, tzinfo=UTC),  # by the snapshot's name
    }
    assert column(study, "target", "2016", LINKS) == {
        "http://a.test/": "http://a.test/list.php?page=2"
    }


@pytest.mark.parametrize("named", ["m/a.test", "m", "m/*/*.html", "m/a.test/x.html"])
def test_the_host_is_the_named_folder_or_below_it(tmp_path, named):
    saved(tmp_path / "j.doe", {"m/a.test/x.html": PAGE})
    study = ingest(tmp_path, {"s": [tmp_path / "j.doe" / named]}, whole=False)
    assert column(study, "outcome", "s") == {"http://a.test/x.html": "document"}


def test_stray_files_beside_archives_are_passed_over(tmp_path):
    pages = b'{"format": "json-pages-1.0", "id": "pages"}\n{"url": "http://x.test/", "text": "x"}\n'
    files = {"archive/1.warc": warc(http(PAGE)), "report.html": PAGE, "logs/seeds.txt": b"a.test"}
    files |= {"pages/pages.jsonl": pages, "seeds.csv": b"url,title\nhttp://x.test/,X\n"}
    study = ingest(tmp_path, {"s": [saved(tmp_path / "a.test", files)]}, whole=False)
    assert column(study, "outcome", "s") == {"http://a.test/": "document"}
    with pytest.raises(UserError, match="folder that is named after their site"):
        ingest(tmp_path, {"t": [saved(tmp_path / "loose", {"x.html": PAGE})]})


def test_a_pile_goes_by_noted_times_then_folders_then_file_times(tmp_path):
    files = {
        "websites/a.test/20060715085250/index.html": PAGE,
        "2011/b.test/index.html": PAGE,
        "a.test/x.html": httrack(b"/x"),
        "c.test/index.html": PAGE,
        "2030/c.test/scan.pdf": pdf([]),
    }
    folder = saved(tmp_path / "pile", files)
    os.utime(folder / "c.test/index.html", (1.6e9, 1.6e9))
    periods = find_periods(Pile(files=[str(folder)], by="year"), Filters())
    assert periods == ["2006", "2011", "2016", "2020"]
    study = ingest(tmp_path, {"s": [folder]}, whole=False)
    assert column(study, "captured_at", "s")["http://a.test/"].year == 2006


def test_an_archive_of_any_name_may_be_in_a_folder_named_after_its_site(tmp_path):
    files = {
        "a.test/part-1.gz": gzipped(warc(http(PAGE), "http://a.test/x")),
        "b.test/crawl.zip": zipped({"a.warc": warc(http(PAGE), "http://b.test/x")}),
        "b.test/download.zip": zipped({"readme": b"Text."}),
    }
    study = ingest(tmp_path, {"s": [saved(tmp_path / "crawls", files)]})
    assert column(study, "outcome", "s") == {
        "http://a.test/x": "document",
        "http://b.test/x": "document",
        "http://b.test/download.zip": "not_html",
    }


def httrack_log(*rows, project="C:\\My%20Web%20Sites\\a.test"):
    """Each row is a status, a URL and a file, with the other columns as HTTrack 3.49 has them."""
    lines = ["date\tsize'/'remotesize\tflags\tstatuscode\tstatus\tMIME\tEtag|Date\tURL\tlocalfile"]
    for status, url, file in rows:
        mime = "application/pdf" if file.endswith(".pdf") else "text/html"
        cells = ("16:37:13", "9/9", "---M--", status, "added ('OK')", mime, "date:Sat", url)
        lines.append("\t".join([*map(str, cells), f"{project}/a.test/{file}", "(from )"]))
    return "\r\n".join(lines).encode()


HTTRACK_PROJECT = {
    "hts-log.txt": b"HTTrack3.49-4 launched on Wed, 20 Jan 2016 14:00:00 at https://a.test/",
    "hts-cache/new.txt": httrack_log(
        (200, "https://a.test/", "index.html"),
        (304, "https://a.test/ok.html", "ok.html"),
        (404, "https://a.test/ok.php", "ok.5.delayed"),
        (301, "https://a.test/gone", "gone.6.delayed"),
        (410, "https://a.test/gone.php", "gone.7.delayed"),
        (404, "https://a.test/x?id=1", "x.1a681a.delayed"),
        (500, "https://a.test/caf%c3%a9/", "caf%c3%a9/index.html"),
        (200, "https://a.test/get?file=7", "get%20it12ab.pdf"),
    ),
    "a.test/index.html": httrack(b"/", b'<a href="ok-2.html">x</a>'),
    "a.test/ok.html": httrack(b"/ok.html"),
    **dict.fromkeys(("a.test/ok-2.html", "a.test/gone.html", "a.test/x681a.html"), PAGE),
    "a.test/café/index.html": PAGE,
    "a.test/get it12ab.pdf": pdf(["The owls of the north"]),
}


@pytest.mark.parametrize("named", ["", "a.test"])
def test_httracks_log_tells_error_pages_from_pages(tmp_path, named):
    study = ingest(tmp_path, {"s": [saved(tmp_path / "project", HTTRACK_PROJECT) / named]})
    statuses = {"": 200, "ok.html": 200, "get?file=7": 200, "ok.php": 404, "gone.php": 410}
    statuses |= {"x?id=1": 404, "caf%c3%a9/": 500}
    assert column(study, "status", "s") == {f"https://a.test/{p}": s for p, s in statuses.items()}
    assert len(column(study, "text", "s", DOCUMENTS)) == 3
    assert column(study, "target", "s", LINKS) == {"https://a.test/": "https://a.test/ok.php"}
    assert {time.date() for time in column(study, "captured_at", "s").values()} == {
        date(2016, 1, 20)
    }


def test_each_hard_link_is_a_capture_of_its_own(tmp_path):
    original = save(tmp_path, PAGE, name="original")
    for year, name in itertools.product((2018, 2019, 2020), ("index.html", "twin.html")):
        (folder := tmp_path / f"mirrors/backup-{year}-03-04/a.test").mkdir(
            parents=True, exist_ok=True
        )
        os.link(original, folder / name)
    (tmp_path / "mirrors/a-latest").symlink_to("backup-2020-03-04")
    pile = Pile(files=[str(tmp_path / "mirrors")], by="year")
    assert find_periods(pile, Filters()) == ["2018", "2019", "2020"]
    ledger = ingest(tmp_path, {"s": pile.files}, whole=False).scan(LEDGER, "s").collect()
    assert dict(ledger["outcome"].value_counts().rows()) == {"document": 2, "superseded": 4}
    assert not ledger["source"].str.contains("latest").any()


def test_a_link_within_a_site_is_a_second_url(tmp_path):
    folder = saved(tmp_path / "a.test", {"v2/x.html": PAGE})
    (folder / "latest").symlink_to("v2")
    study = ingest(tmp_path, {"s": [folder]}, whole=False)
    assert {*column(study, "outcome", "s")} == {
        f"http://a.test/{v}/x.html" for v in ("v2", "latest")
    }


@pytest.mark.parametrize(
    ("files", "snapshot", "counts"),
    [
        ({"a.test/x.html": PAGE}, "s", True),
        ({"a.test/x.html": PAGE}, "2020", True),
        ({"x.html": b"<!-- saved from url=(0014)http://a.test/ -->" + PAGE}, "s", True),
        ({"a.test/x.html": PAGE}, "2015", False),
        ({"2015/a.test/x.html": PAGE}, "s", False),
        ({"a.test/20060715085250/x.html": PAGE}, "s", False),
        ({"a.test/x": http(PAGE, "Date: Wed, 20 Jan 2016 14:16:41 GMT")}, "s", False),
        (HTTRACK_PROJECT, "s", False),
        ({"a.warc": warc(http(PAGE)), "notes.txt": b"Notes."}, "s", False),
    ],
)
def test_file_times_are_in_the_plan_only_where_they_date_a_page(tmp_path, files, snapshot, counts):
    def plan(time):
        for name in files:
            os.utime(tmp_path / name, (time, time))
        return plan_source([str(tmp_path)], "owner", snapshot)

    saved(tmp_path, files)
    assert (plan(1.59e9) != plan(1.6e9)) == counts


def test_a_change_to_httracks_log_changes_the_plan(tmp_path):
    before = plan_source([str(saved(tmp_path, HTTRACK_PROJECT) / "a.test")], "owner")
    log = tmp_path / "hts-cache/new.txt"
    log.write_bytes(log.read_bytes().replace(b"410", b"404"))
    assert plan_source([str(tmp_path / "a.test")], "owner") != before


def test_a_table_in_a_folder_named_after_its_site_is_an_export_unless_pages_lie_beside_it(tmp_path):
    table = b"url,text\nhttp://x.test/,Owls.\n"
    files = {"a.test/t.csv": table, "a.test/README": b"", "b.test/t.csv": table, "b.test/p": PAGE}
    study = ingest(tmp_path, {"s": [saved(tmp_path / "all", files)]}, whole=False)
    assert column(study, "outcome", "s") == {
        "http://x.test/": "document",
        "http://b.test/p": "document",
        "http://b.test/t.csv": "not_html",
    }


def test_only_a_whole_page_is_html_under_another_name(tmp_path):
    files = {
        "Node.js": b"<!-- Cached -->\n<!DOCTYPE html><p>Node",
        "index.html.1": PAGE,
        "old.js": b"<!--\ndocument.write('<html>')\n// -->",
        "logo.svg": b"<?xml version='1.0'?><!-- Drawn --><svg><title>Logo</title></svg>",
    }
    study = ingest(tmp_path, {"s": [saved(tmp_path / "a.test", files)]}, whole=False)
    outcomes = column(study, "outcome", "s")
    assert {url for url in outcomes if outcomes[url] == "document"} == {
        *("http://a.test/Node.js", "http://a.test/")
    }


@pytest.mark.parametrize(
    ("beside", "archived", "expected"),
    [
        ({}, ["x"], "x"),
        ({}, ["x/"], "x"),
        ({}, [], "x.html"),
        ({}, ["x", "x.html"], "x.html"),
        ({"x.html": b'<link rel="canonical" href="https://www.a.test/x">'}, [], "x"),
        ({"index.html": b'<a href="x">x</a>'}, ["x.html"], "x"),
        # In these the site had x.html, so it has really moved.
        ({"index.html": b'<a href="/x.html">x</a>'}, ["x"], "x.html"),
        ({"x.html.orig": PAGE}, ["x"], "x.html"),
        ({"bare": PAGE}, ["x"], "x.html"),
        ({"x/index.html": PAGE + b" Another."}, ["x/"], "x.html"),
    ],
)
def test_html_is_taken_off_a_url_only_on_evidence(tmp_path, beside, archived, expected):
    mirror = saved(tmp_path / "a.test", {"x.html": PAGE} | beside)
    records = (warc(http(PAGE), f"http://a.test/{path}") for path in ("other", *archived))
    study = ingest(tmp_path, {"2019": [mirror], "2020": [save(tmp_path, *records)]}, whole=False)
    assert column(study, "source", "2019")[f"http://a.test/{expected}"] == str(mirror / "x.html")


def test_a_page_is_one_although_its_name_suggests_an_archive_or_a_script(tmp_path):
    files = {"a.test/api/patches.Arc.html": PAGE, "a.test/Node.js": b"<title>Node</title><p>Text."}
    study = ingest(tmp_path, {"1": [saved(tmp_path / "mirror", files)]}, whole=False)
    assert set(column(study, "outcome")) == {f"http://{name}" for name in files}
    assert set(column(study, "mime").values()) == {"text/html"}


def test_a_plan_reads_no_page_again_until_a_file_or_a_log_changes(tmp_path, monkeypatch):
    def plan(cache=tmp_path / "cache.json"):
        return find_sources([str(project / "a.test")], "owner", cache=cache)

    project = saved(tmp_path / "project", HTTRACK_PROJECT)
    first = plan()
    with monkeypatch.context() as patch:
        patch.delattr(origins, "read_head")
        assert plan() == first
    log = project / "hts-cache/new.txt"
    log.write_bytes(log.read_bytes().replace(b"410", b"404") + b"\n")
    assert first != (second := plan()) == plan(None)
    save(project, PAGE, name="a.test/new.html")
    assert second != plan() == plan(None)
