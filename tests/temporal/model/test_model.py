"""The model: blocks, their frames and validities."""

import dataclasses
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.support import build_corpus, prose
from tests.temporal.archives import PAPER, ask, boxes, build, capture, model, time
from webstemma.corpus.schemas import CAPTURES, PAYLOADS
from webstemma.temporal.schemas import BLOCKS, MODEL, TEXTS
from webstemma.temporal.tables import history

URL = "http://a.example/"
SPAN = ("valid_from", "valid_to")
Y = {year: time(f"{year}-01-01") for year in range(2001, 2010)}


def yearly(*pages, url=URL):
    return [(f"{year}-01-01", url, page) for year, page in enumerate(pages, 2001)]


LAYOUTS = {
    "": [("1", "")],
    "only words": [("1", "only words")],
    "<div><div><div>a</div></div></div><div>b</div>": [("1", "a"), ("2", "b")],
    "<div>a<div>b</div>c</div>": [("1", "a"), ("2", "b"), ("3", "c")],
    "<main><p>é<h2>b</h2><p>c<p>d<h2>e</h2></main>": [("1", "é"), ("2", "b c d"), ("3", "e")],
    "<table><tr><td>top<tr><td><table><tr><td>menu<td><font><p>a<p>b</table><tr><td>end</table>": [
        *(("1", "top"), ("2.1", "menu"), ("2.2", "a b"), ("3", "end"))
    ],
    "<p>data</p><table>" + "<tr><td>1<td>2" * 8: [("1", "data"), ("2", " ".join("12" * 8))],
}


def test_pages_are_split_by_their_structure(tmp_path):
    pages = {f"{URL}{number}": html for number, html in enumerate(LAYOUTS)}
    archive = build(tmp_path, [("2001-01-01", url, f"<body>{h}") for url, h in pages.items()])
    for url, html in pages.items():
        assert ask(archive, f"blocks | where url = '{url}'", "dewey", "text") == LAYOUTS[html]


@pytest.mark.parametrize("tag", ["div", "p"])
def test_a_banner_leaves_the_article_unchanged(tmp_path, tag):
    article = f'<{tag}>{prose(1)} <a href="/more">More</a></{tag}>'
    archive = build(tmp_path, yearly(article, f"<{tag}>Sale!</{tag}>{article}", article))
    assert ask(archive, "blocks", *SPAN, "last_seen") == [
        (Y[2001], None, Y[2003]),
        (Y[2002], Y[2003], Y[2002]),
    ]
    assert ask(archive, "links", *SPAN) == [(Y[2001], None)]
    assert ask(archive, 'blocks | contains "more" | flatten', "dewey") == ["1", "2", "1"]


def test_an_edited_article_keeps_its_frame_under_a_new_banner(tmp_path):
    archive = build(tmp_path, yearly(boxes(prose(1)), boxes("Sale!", prose(1) + " Updated.")))
    assert ask(archive, 'blocks | contains "updated" | previous', "text") == [prose(1)]


def test_a_frame_that_returns_is_new_and_its_text_is_stored_once(tmp_path):
    archive = build(tmp_path, yearly(boxes("a", "b"), boxes("a"), boxes("a", "b")))
    first, second = ask(archive, "blocks | where text = 'b'", "frame", *SPAN)
    assert (first[1:], second[1:]) == ((Y[2001], Y[2002]), (Y[2003], None))
    assert first[0] != second[0]
    assert sorted(archive.views.scan(TEXTS).collect()["text"]) == ["a", "b"]


def test_only_a_difference_or_404_or_410_ends_a_version(tmp_path):
    pages = (404, "a", 503, "a<script>1</script>", 404, 410, "a", 403)
    archive = build(tmp_path, yearly(*pages))
    expected = [(Y[2002], Y[2005], Y[2004]), (Y[2007], None, Y[2007])]
    assert ask(archive, "pages", *SPAN, "last_seen") == expected
    assert ask(archive, "blocks", *SPAN, "last_seen") == expected
    assert ask(archive, 'changes "a"', "first_sighting") == [True, False, False]
    assert ask(archive, f'wayback "{URL}" at 2006', "url") == []
    assert ask(archive, f'wayback "{URL}" at 2006 both', "valid_from") == [Y[2002], Y[2007]]


def test_the_spellings_of_a_url_are_one_page(tmp_path):
    study = capture(
        tmp_path,
        [
            ("2001-01-01", "http://www.a.example/index.html", "old words"),
            ("2002-01-01", "https://a.example/", "new words"),
            ("2003-01-01", "http://www.a.example/index.html", 404),
        ],
    )
    archive = model(study)
    assert ask(archive, 'changes "words"', "at") == [Y[2001]]
    assert ask(archive, 'wayback "A.example"', *SPAN) == [(Y[2001], Y[2002]), (Y[2002], None)]
    assert ask(model(study, urls="exact"), 'changes "words"', "at") == [Y[2001], Y[2002], Y[2003]]


def edit_captures(study, part="all", **columns):
    captures = study.scan(CAPTURES, "all").collect()
    study.write(CAPTURES, part, captures.with_columns(**columns))


def test_a_cut_off_capture_removes_nothing(tmp_path):
    whole = boxes("one", "two", "three")
    study = capture(tmp_path, yearly(whole, boxes("one", "tw"), boxes("new", "tw"), whole))
    edit_captures(study, truncated=pl.col("captured_at").dt.year().is_in([2002, 2003]))
    archive = model(study)
    assert ask(archive, "pages", "valid_from") == [Y[2001], Y[2003], Y[2004]]
    assert ask(archive, 'changes "three"', "at") == [Y[2001]]
    assert ask(archive, 'changes "new"', "at") == [Y[2003], Y[2004]]


def test_records_listed_twice_count_once_and_undated_ones_not_at_all(tmp_path):
    study = capture(tmp_path, yearly("a", "b"))
    edit_captures(study, "again")
    assert ask(model(study, ["all", "again"]), "blocks", "text") == ["a", "b"]
    edit_captures(study, captured_at=None)
    archive = model(study)
    sources = ("pages", "blocks | flatten", "links", 'search "a"', 'changes "a"', "pages | out")
    for query in (*sources, "sites | expand day", f'wayback "{URL}" at 2001 nearest'):
        assert archive.query(query).collect().is_empty()


def test_text_with_no_outline_is_one_block(tmp_path):
    study = capture(tmp_path, yearly(boxes("a", "b")))
    (file,) = study.files(PAYLOADS, "all")
    pl.read_parquet(file).with_columns(pl.col("^outline_.*$").list.head(0)).write_parquet(file)
    assert ask(model(study), "blocks", "text", "importance") == [("a b", 1.0)]


def test_link_types(tmp_path):
    links = ("#top", "http://www.a.example/b", "//b.example/", "mailto:a@a.example")
    archive = build(tmp_path, yearly("".join(f'<a href="{href}">x</a> ' for href in links)))
    assert dict(ask(archive, "links", "target", "type")) == {
        URL: "interior",
        "http://www.a.example/b": "local",
        "http://b.example/": "global",
    }


@pytest.fixture(scope="module")
def web():
    """{(URL, year): its blocks' texts and link targets, or None if it is gone}, at random."""
    rng, pages = random.Random(7), [f"{URL}{number}" for number in range(12)]

    def block():
        return rng.choice(["ant", "bee", "cat", "dog", "elk"]), rng.choice(pages)

    return {
        (url, year): None if rng.random() < 0.2 else [block() for _ in range(rng.randint(1, 3))]
        for url in pages
        for year in range(2001, 2008)
        if rng.random() < 0.7
    }


@pytest.fixture(scope="module")
def random_archive(web, tmp_path_factory):
    def html(blocks):
        return boxes(*(f'<a href="{to}">{text}</a>' for text, to in blocks)) if blocks else 404

    captures = [(f"{year}-01-01", url, html(blocks)) for (url, year), blocks in web.items()]
    return build(tmp_path_factory.mktemp("random"), captures)


def web_in(web, year):
    latest = {url: blocks for (url, at), blocks in sorted(web.items()) if at <= year}
    return {url: blocks for url, blocks in latest.items() if blocks}


@pytest.mark.parametrize("year", range(2001, 2009))
def test_a_snapshot_is_the_web_as_last_captured(web, random_archive, year):
    live = web_in(web, year)
    expected = [(url, text) for url in sorted(live) for text, _ in live[url]]
    assert ask(random_archive, f"blocks | at {year}", "url", "text") == expected
    texts = {url: " ".join(text for text, _ in blocks) for url, blocks in live.items()}
    assert dict(ask(random_archive, f"pages | at {year} | text", "url", "text")) == texts
    sums = f"importances | at {year} | group sum(importance) as total by url"
    assert ask(random_archive, sums, "total") == pytest.approx([1] * len(live))

    answers = {url: 200 if url in live else 404 for url, at in web if at <= year}
    links = {(url, to, answers.get(to)) for url in live for _, to in live[url]}
    assert set(ask(random_archive, f"links | at {year}", "url", "target", "status")) == links


@pytest.mark.parametrize(("direction", "steps"), [("out", 1), ("out", 3), ("in", 1), ("in", 9)])
def test_a_jump_is_a_breadth_first_search_at_every_instant(web, random_archive, direction, steps):
    start = {f"{URL}0", f"{URL}1"}
    query = f"pages | where url in {tuple(start)} | jump {direction} {steps}"
    rows = ask(random_archive, query, "url", *SPAN)
    assert rows
    for year, day in Y.items():
        live = web_in(web, year)
        arcs = [(url, to) for url in live for _, to in live[url] if to != url]
        arcs = arcs if direction == "out" else [arc[::-1] for arc in arcs]
        front, reached = start & set(live), set()
        for _ in range(steps):
            front = {to for origin, to in arcs if origin in front and to in live}
            reached |= front
        found = [url for url, first, end in rows if first <= day and (not end or day < end)]
        assert sorted(found) == sorted(reached)


def test_changes_are_the_differences_between_captures(web, random_archive):
    expected, held = [], {}
    for (url, year), blocks in sorted(web.items()):
        holds = any(text == "cat" for text, _ in blocks or ())
        if holds != held.get(url, False):
            expected.append((Y[year], url, "added" if holds else "removed"))
        held[url] = holds
    assert ask(random_archive, 'changes "cat"', "at", "url", "change") == sorted(expected)


@pytest.mark.parametrize("cut", [{"memory": 10**4}, {"shard_count": 5}])
def test_no_result_depends_on_memory_or_shards(tmp_path, cut):
    study = capture(tmp_path, PAPER)

    def results(**limits):
        archive = model(dataclasses.replace(study, **limits))
        tables = [study.scan(table).collect() for table in MODEL if table.public]
        return [archive.search("obama OR haiti").collect(), *(t.sort(pl.all()) for t in tables)]

    whole, in_pieces = results(), results(**cut)
    assert len(study.files(BLOCKS)) > 2
    for left, right in zip(whole, in_pieces, strict=True):
        assert_frame_equal(left, right)


def test_a_snapshot_indexes_only_the_text_that_is_new(tmp_path):
    pages = {"1": boxes("a", "b"), "2": boxes("a", "c"), "3": boxes("b", "c", "d")}
    study = build_corpus(tmp_path, {name: {URL: page} for name, page in pages.items()})
    archive = model(study, list(pages))
    added = [study.scan(TEXTS, name).collect()["text"].to_list() for name in pages]
    assert added == [["a", "b"], ["c"], ["d"]]
    assert ask(archive, 'changes "b"', "change", "snippet") == [
        *(("added", "b"), ("removed", "b"), ("added", "b"))
    ]


def test_the_yearly_summary(tmp_path):
    pages = (boxes("a", "b"), boxes("a", "c", "d", "e"), boxes("a"), 404, "a", boxes("a", "f"))
    views = build(tmp_path, yearly(*pages)).views
    assert history(views.study).fill_nan(None).collect().rows() == [
        ("2001", 1, 0, 0, 2, None, 0),
        ("2002", 0, 1, 0, 3, 25.0, 0),
        ("2003", 0, 1, 0, 0, 100.0, 0),
        ("2004", 0, 0, 1, 0, None, 0),
        ("2005", 0, 0, 0, 1, None, 0),
        ("2006", 0, 1, 0, 1, 50.0, 0),
    ]


def test_a_page_that_becomes_a_redirect_is_not_counted_as_gone(tmp_path):
    onward = '<meta http-equiv="refresh" content="0; url=http://b.example/">'
    study = build(tmp_path, yearly(boxes("a"), onward, boxes("a"), 404)).views.study
    counts = history(study).select("year", "gone", "redirected").collect().rows()
    assert [row for row in counts if any(row[1:])] == [("2002", 0, 1), ("2004", 1, 0)]
