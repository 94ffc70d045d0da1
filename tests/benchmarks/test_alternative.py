"""The baseline of trafilatura and then passim."""

from importlib.util import find_spec

import polars as pl
import pytest

from benchmarks.baselines import passim
from benchmarks.harness import python
from tests.support import CHECKOUT, need, page, prose, write_warc


def test_each_distinct_text_is_written_once_with_its_first_capture(tmp_path, monkeypatch):
    need(find_spec("trafilatura"), "install the extra `benchmark`")
    kept, new = prose("kept"), prose("new")
    old_pages = {"http://www.a.example/": page(kept), "http://a.example/gone": 404}
    new_pages = {
        **old_pages,
        "http://b.example/copy": page(kept, extra="<script>track()</script>"),
        "http://b.example/empty": page(),
        "http://b.example/new": page(new),
    }
    folders = [
        write_warc(tmp_path / f"{year}/pages.warc.gz", pages, year).parent
        for year, pages in ((2020, old_pages), (2021, new_pages))
    ]
    monkeypatch.chdir(CHECKOUT)
    python("-m", "benchmarks.baselines.trafilatura", "fast", tmp_path / "texts", *folders)
    parts = [part for part in (tmp_path / "texts").iterdir() if part.stat().st_size]
    texts = pl.read_ndjson(parts).sort("date")
    assert texts["id"].is_unique().all()
    assert texts.select("url", "date", "series", "text").rows() == [
        ("http://www.a.example/", "2020-01-01", "a.example", kept),
        ("http://b.example/new", "2021-01-01", "b.example", new),
    ]


def test_a_missing_passim_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("WEBSTEMMA_TEST_SERIATIM", str(tmp_path / "seriatim"))
    with pytest.raises(SystemExit, match=r"pip install git\+https://github.com/dasmiq/passim"):
        passim.main("texts", "out")
