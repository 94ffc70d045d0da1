"""One front end over the report and over the server: a page's view, sentences, queries, labels."""

import contextlib
import signal
import subprocess
import sys

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.report import edited
from tests.report.edited import COPY, LATE, ORIGIN, RECOPY
from tests.report.explorer_support import INDEX, go, key_of, open_pair, search, settled, texts_of
from tests.support import table
from webstemma.meaning.labels import LABELS, read_labels

pytestmark = pytest.mark.slow


@contextlib.contextmanager
def serving(folder, *options):
    command = [sys.executable, "-m", "webstemma", "serve", folder, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.send_signal(signal.SIGTERM)


@pytest.fixture(scope="module")
def served(edited_folder, visit, tmp_path_factory):
    sheet = tmp_path_factory.mktemp("labels") / "sheet.csv"
    with serving(edited_folder, "--labels", sheet) as address, visit(address) as page:
        page.sheet = sheet
        yield settled(page)


@pytest.fixture(scope="module")
def offline(edited_folder, visit):
    with visit(edited_folder / "index.html") as page:
        yield settled(page)


@pytest.fixture(params=["offline", "served"])
def explorer(request):
    return go(request.getfixturevalue(request.param), test=request.node.name)


def first_holder(explorer, sentence):
    holder = search(explorer, sentence).locator("#first-holder")
    expect(holder).to_be_visible()
    return holder.locator("time").text_content(), holder.locator(".short-url").get_attribute(
        "title"
    )


def test_a_page_shows_its_own_words_apart_from_what_it_took_and_gave(explorer, edited_folder):
    counts = table(edited_folder, "provenance").filter(url=COPY, snapshot="2023").row(0, named=True)
    search(explorer, COPY.removeprefix("http://"))
    own = round(100 * counts["original"] / counts["words"])
    expect(explorer.locator("#page-summary")).to_contain_text(
        f"Of its {counts['words']} words, {own}% are its own. It took {100 - own}% from 1 other"
    )
    text = table(edited_folder, "documents").filter(url=COPY, snapshot="2025")["text"].item()
    assert explorer.text_content("#page-text").split() == text.split()
    expect(explorer.locator("#took")).to_contain_text(f"a.example/story2022Reuse{counts['reuse']} ")
    expect(explorer.locator("#gave")).to_contain_text("c.example/again")

    explorer.locator("#page-text a", has_text=edited.MARKUP).click()
    assert open_pair(explorer) == (ORIGIN, COPY) and explorer.locator("main img").count() == 0
    reason = table(edited_folder, "passages").filter(child_url=COPY)["reason"].item()
    expect(explorer.locator("#evidence code")).to_have_text(reason)
    expect(explorer.locator("#evidence")).to_contain_text(
        "text from 2020, and the second from 2023"
    )
    explorer.keyboard.press("Escape")
    expect(explorer.locator("#took")).to_be_visible()


def test_the_keyboard_steps_through_snapshots_with_their_changes(explorer):
    go(explorer, view=ORIGIN, at="2020").locator("#page-text").focus()
    assert texts_of(explorer, "#page-text :is(ins, del)") == []
    explorer.keyboard.press("]")
    expect(explorer.locator("#page-text ins")).to_have_text(LATE)
    expect(explorer.locator("#page-text del")).to_have_text(edited.DROPPED)
    expect(explorer.locator("#snapshot-1")).to_contain_text("+11 −10 words")
    explorer.keyboard.press("]")
    expect(explorer.locator("#snapshots [aria-current=true]")).to_contain_text("2022unchanged")
    assert texts_of(explorer, "#page-text :is(ins, del)") == []


def test_a_sentence_leads_to_the_first_capture_that_has_it(explorer):
    assert first_holder(explorer, LATE) == ("2021", ORIGIN)
    expect(explorer.locator(".copy").first).to_contain_text("2020a.example/story")
    expect(explorer.locator("#family-notes")).to_contain_text("first appear in 2021")
    explorer.locator("#first-holder a").click()
    expect(explorer.locator("#snapshots [aria-current=true]")).to_contain_text("2021")


def test_the_tree_dates_a_page_by_its_first_capture_with_the_text(offline):
    between = go(offline, url=RECOPY).locator(".copy", has_text="within another passage")
    expect(between).to_contain_text("2023b.example/copy")
    expect(offline.locator("#captures .parent")).to_contain_text("2024 · had the text by 2023")


def test_search_ignores_what_trace_ignores(explorer):
    for typed in ("doesn't", "كتب الولد", "舍利弗 目犍连", "strasse tromso", '"fall apart"', "c#"):
        expect(search(explorer, typed).locator("#results mark").first).to_be_visible()
    for typed in ('"art"', '"fall apar"', "c++"):
        expect(search(explorer, typed).locator("#total")).to_have_text("0 passages, 0 words")


def test_the_server_finds_a_page_that_shares_nothing_and_masks_its_secret(served):
    assert first_holder(served, edited.ONLY_HERE)[1].endswith("access_token=***")
    served.keyboard.press("Enter")
    expect(served.locator("#page-summary")).to_contain_text("100% are its own")
    assert edited.SECRET not in served.content() + served.url


def test_the_report_says_which_pages_it_lacks_and_its_urls_lead_to_pages(offline):
    go(offline, view="http://d.example/")
    expect(offline.locator("#page-heading")).to_contain_text("webstemma serve DIR")
    offline.locator("#elsewhere").get_by_role("link").click()
    expect(offline.locator("#page-heading .url")).to_have_text(COPY)


def test_a_search_outlives_a_visit_to_another_section(offline):
    total = search(go(offline, sort=""), "lighthouse").text_content("#total")
    offline.get_by_role("link", name="Elsewhere").click()
    offline.get_by_label("Category").select_option("reuse")
    assert "q=lighthouse" in settled(offline).url and offline.text_content("#total") == total


def test_verse_with_other_line_breaks_stays_level(offline):
    go(offline, url=edited.POEM_COPY)
    heights = """rows => rows.map(row => [...row.children].map(cell => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getBoundingClientRect().height;
    }))"""
    rows = offline.locator("#texts .row").evaluate_all(heights)
    assert len(rows) > 8 and max(abs(left - right) for left, right in rows) < 60


def test_a_query_gives_its_rows_and_chart(served):
    served.get_by_role("link", name="Query").click()
    box = served.get_by_role("textbox", name="Query")
    box.fill("passages | count by year(at)")
    box.press("Enter")
    expect(served.locator("#query-answer tbody tr")).to_have_text(
        ["20232", "20251"], timeout=30_000
    )
    assert served.locator("#query-answer img").evaluate("image => image.naturalWidth") > 500


def test_labels_by_keyboard_reach_the_sheet_and_the_estimate(served):
    served.get_by_role("link", name="Label a sample").click()
    served.get_by_role("button", name="Draw a sample").click()
    taken = served.locator("#estimates .figure").first
    expect(taken).not_to_contain_text("–", timeout=30_000)
    for _ in range(3):
        served.keyboard.press(str(LABELS.index("boilerplate") + 1))
    expect(taken).to_have_text("0%0% to 0%", timeout=30_000)
    assert read_labels([str(served.sheet)])["label"].to_list() == ["boilerplate"] * 3


def test_both_sources_list_the_same_on_the_demo(demo, visit):
    passages = table(demo, "passages").sort("new", "child_url", "child_start")
    one = passages.filter(pl.col("similarity") < 1, category="reuse").row(0, named=True)
    word = table(demo, "families").filter(family=one["family"])["text"].item().split()[4]
    states = [
        {"category": "reuse", "between": "owners", "sort": "words"},
        {"list": "families", "similarity": ["90", "70"], "owner": one["parent_owner"]},
        {"from": one["parent_owner"], "period": one["new"], "sort": "oldest"},
        {"q": f"{word} {one['child_site']}", "url": one["child_url"]},
        {"view": one["child_url"], "passage": key_of(one)},
    ]

    def shown(page, state):
        parts = ["#total", "#menus", "#lists"] if "view" not in state else ["#page-top", "#detail"]
        return [go(page, **state).text_content(parts[0]), *map(page.text_content, parts[1:])]

    with serving(demo) as address, visit(address) as server, visit(demo / INDEX) as report:
        for state in states:
            assert shown(server, state) == shown(report, state)
