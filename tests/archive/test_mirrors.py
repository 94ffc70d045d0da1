import os
from datetime import UTC, datetime

import pytest

from tests.archive.forge import column, gzipped, http, ingest, pdf, save, warc, zipped
from webstemma.archive.records import record_at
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
