"""The explorer on the demo, against the study's tables."""

import base64
import gzip
import json
import re

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.report.explorer_support import (
    INDEX,
    go,
    key_of,
    open_pair,
    search,
    settled,
    shown_text,
    texts_of,
)
from tests.support import table

PLACE = ["new", "child_url", "child_start"]


@pytest.fixture(scope="module")
def passages(demo):
    return table(demo, "passages").sort(PLACE)


def total(rows):
    return f"{len(rows):,} passage{'s' * (len(rows) != 1)}, {rows['words'].sum():,} words"


def test_a_pasted_sentence_leads_to_its_origin_its_spread_and_every_copy(demo, passages, visit):
    family = table(demo, "families").sort("owners", "pages", "family").row(-1, named=True)
    copies = passages.filter(family=family["family"])
    with visit(demo / INDEX) as report:
        search(report, f" {' '.join(family['text'].split()[3:15]).upper()}!")
        report.locator("#results a", has_text=f"{family['pages']} pages").first.click()
        expect(report.locator("#family h3")).to_contain_text(f"Family {family['family']}:")
        origin = report.locator(".copy").first
        expect(origin.locator(".short-url")).to_have_attribute("title", family["origin_url"])
        expect(origin.locator("time")).to_have_text(family["first_snapshot"])
        urls = report.locator(".copy:not(.page) .short-url").evaluate_all(
            "all => all.map(e => e.title)"
        )
        assert sorted(urls) == sorted(copies["child_url"])
        spread = list(map(int, texts_of(report, "#spread b")))
        assert spread == sorted(spread) and spread[-1] == family["pages"]

        search(report, "no page of the demo has this sentence")
        expect(report.locator("#results")).to_contain_text("webstemma serve DIR")


def test_each_count_in_the_filters_is_that_of_the_table(demo, passages, visit):
    reuse = passages.filter(category="reuse")
    with visit(demo / INDEX) as report:
        settled(report).get_by_label("Category").select_option("reuse")
        expect(report.locator("#total")).to_have_text(total(reuse))
        owner = reuse["parent_owner"][0]
        for menu, value, wanted in [
            ("Period", "2024", pl.col("new") == "2024"),
            ("Between", "owners", ~pl.col("same_owner")),
            ("Direction", "dated", pl.col("direction") == "dated"),
            ("Owner", owner, pl.any_horizontal(pl.col("parent_owner", "child_owner") == owner)),
            ("Kind", "verbatim", pl.col("similarity") == 1),
            ("Similarity", "100", pl.col("similarity") == 1),
        ]:
            rows, select = reuse.filter(wanted), report.get_by_label(menu, exact=True)
            expect(select.locator(f"[value='{value}']")).to_contain_text(f"({len(rows):,})")
            select.select_option(value)
            expect(report.locator("#total")).to_have_text(total(rows))
            select.select_option("")


def test_a_finding_opens_its_passages_and_they_download_as_csv(demo, passages, visit):
    rows = passages.filter(pl.col("new") != "2020", category="reuse", same_owner=False)
    with visit(demo / INDEX) as report:
        card = settled(report).locator(".findings .card", has_text="take from each other?")
        card.get_by_text("Read the passages").click()
        expect(report.locator("#total")).to_have_text(total(rows))
        expect(report.locator("#total")).to_be_in_viewport()
        with report.expect_download() as download:
            report.get_by_role("button", name="Download CSV").click()
        saved = pl.read_csv(download.value.path(), schema_overrides=passages.schema).sort(PLACE)
    shared = [name for name in saved.columns if name in passages.columns]
    assert len(shared) > 15 and saved[shared].equals(rows[shared])
    assert set(saved["data"]) == {"synthetic data"}


def test_back_and_reload_restore_each_state(demo, visit):
    def state():
        controls = settled(report).locator("#finder :is(input, select)")
        values = controls.evaluate_all("all => all.map(e => e.value)")
        return values, report.text_content("#listing"), report.text_content("#detail")

    with visit(demo / INDEX) as report:
        states = [state()]
        for step in (
            lambda: report.get_by_role("searchbox").press_sequentially("example"),
            lambda: report.get_by_label("Category").select_option("reuse"),
            lambda: report.get_by_label("Order").select_option("spread"),
            lambda: report.locator("#list-families").click(),
            lambda: report.locator("#result-1").click(),
        ):
            step()
            assert state() not in states
            states.append(state())
        report.reload()
        for before in reversed(states[1:]):
            assert state() == before
            report.go_back()
        assert state() == states[0]

        go(report, passage="2020:0:https://gone.example/", page="x", list="constructor")
        expect(report.locator("#missing")).to_be_visible()


def test_both_sides_are_whole_and_only_a_known_direction_is_an_arrow(demo, passages, visit):
    documents = table(demo, "documents")["snapshot", "url", "text"]
    texts = {(snapshot, url): text for snapshot, url, text in documents.rows()}
    kinds = passages.sort("similarity", *PLACE).unique(["category", "direction"], keep="first")
    assert kinds["direction"].n_unique() > 1 and "unknown" in kinds["direction"]
    with visit(demo / INDEX) as report:
        for one in kinds.to_dicts():
            go(report, passage=key_of(one), url=one["child_url"], direction=one["direction"])
            for side, when in (("parent", "old"), ("child", "new")):
                text = texts[one[when], one[f"{side}_url"]]
                own = text[one[f"{side}_start"] : one[f"{side}_end"]]
                assert shown_text(report, side).replace("\n", " ") == own
            known = one["direction"] != "unknown"
            assert report.locator(".copy[aria-current=true] .arrow").count() == known
            assert report.text_content("#captures").startswith("Source") == known
            assert known or not {"from", "to"} & set(texts_of(report, ".end i"))


def test_the_keyboard_reaches_a_passage_in_two_keys_and_steps_through_edits(demo, passages, visit):
    edited = passages.sort("similarity", *PLACE).row(0, named=True)
    with visit(demo / INDEX) as report:
        settled(report).keyboard.press("/")
        report.keyboard.press("Enter")
        expect(report.locator("#texts")).to_be_focused()
        expect(report.locator("#texts")).to_be_in_viewport()
        first = open_pair(report)
        for key in ("Escape", "ArrowDown", "Enter"):
            report.keyboard.press(key)
        expect(report.locator("#result-1")).to_have_attribute("aria-current", "true")
        assert open_pair(report) != first

        go(report, passage=key_of(edited)).locator("#texts").focus()
        for key in "nnp":
            report.keyboard.press(key)
        expect(report.locator("#edit-place")).to_contain_text("Edit 1 of")


def test_on_a_phone_a_passage_takes_the_place_of_the_list(demo, visit):
    with visit(demo / INDEX, width=390) as report:
        expect(settled(report).locator("#detail")).to_be_hidden()
        report.locator("#result-2").click()
        expect(report.locator("#back")).to_be_in_viewport()
        expect(report.locator("#listing")).to_be_hidden()
        assert report.evaluate("document.documentElement.scrollWidth") <= 390
        report.locator("#back").click()
        expect(report.locator("#result-2")).to_be_in_viewport()


def test_twenty_thousand_pairs_of_pages_stay_quick(demo, passages, visit, tmp_path):
    html, times = (demo / INDEX).read_text(encoding="utf-8"), 20_000 // len(passages) + 1
    packed = re.search(r'id="explorer-index"[^>]*>([^<]+)', html)[1]
    index = json.loads(gzip.decompress(base64.b64decode(packed)))
    captures, own = len(index["captures"]["url"]), index["passages"]["child"]
    for name in ("captures", "passages"):
        index[name] = {column: values * times for column, values in index[name].items()}
    index["passages"]["child"] = [n * captures + child for n in range(times) for child in own]
    larger = base64.b64encode(gzip.compress(json.dumps(index).encode(), 1)).decode()
    (tmp_path / "index.html").write_text(html.replace(packed, larger), encoding="utf-8")

    with visit(tmp_path / "index.html") as report:
        expect(settled(report).locator("#total")).to_contain_text(f"{times * len(passages):,} pass")
        assert report.locator("#app *").count() < 3000
        browser = report.context.new_cdp_session(report)
        browser.send("Performance.enable", {"timeDomain": "threadTicks"})
        go(report, category="reuse", sort="spread")
        go(report, q="example notes")
        spent = {m["name"]: m["value"] for m in browser.send("Performance.getMetrics")["metrics"]}
        assert 0 < spent["TaskDuration"] < 3
