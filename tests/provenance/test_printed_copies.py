"""Copies of PDFs, verse and Chinese, from the archive to what a reader is shown."""

import polars as pl
import pytest
from warcio import ArchiveIterator

from tests.provenance.build import with_passages
from tests.support import prose
from webstemma import align
from webstemma.cli import main
from webstemma.corpus.html.one_file import read_content
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.trace.records import page_trace
from webstemma.provenance.trace.relatives import Tracer
from webstemma.provenance.trace.terminal import Printer

LINES = [prose(number, 1) for number in range(8)]
EDITED = [*LINES[:3], LINES[3].rsplit(" ", 1)[0] + " changed", *LINES[4:]]


@pytest.mark.parametrize("case", ["pdf-two-columns", "pdf-loose-accents", "traditional-chinese"])
def test_a_verbatim_copy_is_one_passage(shared_data, tmp_path, case):
    for file in (shared_data / "cases").glob("*.warc.gz"):
        with file.open("rb") as stream:
            for record in ArchiveIterator(stream):
                host = record.rec_headers.get_header("WARC-Target-URI", "//").split("/")[2]
                if host.endswith(f"-{case}.test"):
                    (tmp_path / host.split("-")[0]).write_bytes(record.content_stream().read())
    source, copy = (read_content(tmp_path / name) for name in ("source", "copy"))
    found = align(source, copy).select("child_start", "child_end", "similarity")
    assert found.rows() == [(0, len(copy) - 1, 1)]


def assert_in_lines(printed):
    shown = [line.strip(" │") for line in printed.splitlines()]
    assert all(line in shown for line in LINES[:3] + LINES[4:-1])


def test_compare_shows_verse_in_lines(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    (tmp_path / "a.html").write_text("<pre>" + "\n".join(LINES))
    (tmp_path / "b.html").write_text("<p>" + "<br>".join(EDITED))
    main(["compare", str(tmp_path / "a.html"), str(tmp_path / "b.html")])
    assert_in_lines(capsys.readouterr().out)


def test_trace_shows_verse_in_lines_which_make_no_other_text(tmp_path):
    old = {"http://a.example/": "<p>" + " ".join(LINES), "http://a.example/2": "<br>".join(LINES)}
    new = {"http://b.example/": "<p>" + "<br>".join(EDITED)}
    study = with_passages(tmp_path, {"1": old, "2": old | new}, relations=True)
    assert_in_lines(Printer(True, 200)(page_trace(Tracer(study), "http://b.example/", True)))
    hashes = study.scan(DOCUMENTS, "1").select(pl.n_unique("instance", "content_hash"))
    assert hashes.collect().row(0) == (1, 1)
