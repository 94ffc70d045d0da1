"""The explorer on real sites, in the cases where an earlier one misled."""

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.report.explorer_support import INDEX, go, key_of, open_pair, search, settled, texts_of
from tests.support import longest_common_length, table
from webstemma.core.text.words import fold, word_spans

PRESTO = "https://prestodb.io/docs/current/functions/"
VELOX = "https://facebookincubator.github.io/velox/functions/"


@pytest.fixture(scope="module")
def report(sites, visit):
    with visit(sites / INDEX) as opened:
        yield settled(opened)


@pytest.fixture(scope="module")
def passages(sites):
    return table(sites, "passages").sort("new", "child_url", "child_start")


def words(text):
    return [fold(text[start:end]) for start, end in word_spans(text)]


def test_searches_with_signs_and_urls_find_what_was_meant(report):
    search(go(report, sort=""), "velox, presto")
    assert {url.split("/")[2] for url in open_pair(report)} == {PRESTO[8:19], VELOX[8:35]}
    marks = texts_of(search(report, "C#"), "#results mark")
    assert marks and {mark.upper() for mark in marks} == {"C#"}
    search(report, f"{PRESTO}json.html?highlight=cast#json")
    assert f"{PRESTO}json.html" in open_pair(report)
    expect(report.locator("#caveats")).to_contain_text("No page has this query string")


def test_exactly_the_changed_words_are_marked(report, passages):
    go(report, passage=key_of(passages.filter(child_url=f"{VELOX}json.html").row(0, named=True)))
    assert open_pair(report) == (f"{PRESTO}json.html", f"{VELOX}json.html")
    assert "Another thing to be aware of is that " in texts_of(report, ".child .edit")
    sides = """all => all.map(passage => [".parent", ".child"].map(side =>
        [...passage.querySelectorAll(side)].flatMap(cell => [...cell.childNodes])
            .filter(node => node.className !== "context")
            .map(node => [node.textContent, node.className === "edit"])))"""
    for parent, child in report.locator(".passage").evaluate_all(sides):
        whole = [words(" ".join(text for text, _ in side)) for side in (parent, child)]
        plain = [words(" ".join(t for t, marked in side if not marked)) for side in (parent, child)]
        assert plain[0] == plain[1] and len(plain[0]) == longest_common_length(*whole)


def test_the_origin_is_the_earliest_capture_with_the_text(sites, report):
    sentence = "Returns the approximate number of distinct input values"
    documents = pl.scan_parquet(sites / "results/data/documents/**/*.parquet")
    having = documents.filter(pl.col("text").str.contains(sentence)).select("snapshot", "url")
    assert having.sort("snapshot").collect().row(0) == ("2019", f"{PRESTO}aggregate.html")
    go(report, q=sentence, site="facebookincubator.github.io", between="owners")
    expect(report.locator(".copy").first).to_contain_text("2019prestodb.io/docs/current/functions/")
    expect(report.locator("#captures .parent")).to_contain_text("had the text by 2019")


def test_each_row_of_a_crowded_tree_opens_its_own_pair(report, passages):
    news = passages.filter(pl.col("child_url").str.contains("//orc.apache.org/news/"))
    family = news.group_by("family").len().sort("len", "family")["family"][-1]
    copies = passages.filter(family=family)["parent_url", "child_url"].rows()
    rows = go(report, family=family).locator(".copy:not(.page)")
    assert rows.count() == len(copies) > 5
    for row in rows.all()[:12]:
        url = row.locator(".short-url").get_attribute("title")
        row.locator(".branch").click()
        assert open_pair(report)[1] == url and open_pair(report) in copies


def test_a_long_text_has_level_paragraphs_and_edits_to_jump_to_and_select(report, passages):
    long = passages.filter(pl.col("similarity") < 0.99).sort("words").row(-1, named=True)
    go(report, passage=key_of(long))
    assert report.locator(".passage[aria-current=true] .row").count() > 50
    assert report.locator("#texts").bounding_box()["height"] < 900
    for _ in range(3):
        report.get_by_role("button", name="Next edit").click()
        marks = report.locator(".edit.current").all()
        assert abs(marks[0].bounding_box()["y"] - marks[1].bounding_box()["y"]) < 200
        expect(marks[1]).to_be_in_viewport()
    mark = report.locator(".edit", has_text="e").first
    mark.click(click_count=3)
    assert mark.text_content().split()[0] in report.evaluate("getSelection().toString()")
