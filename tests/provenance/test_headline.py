"""The tables for people and the findings, on a web whose words can be counted by hand."""

import polars as pl
import pytest

from tests.provenance.build import results_of, sentences, words
from tests.support import page, table
from webstemma.core.output.exhibits import exhibits
from webstemma.core.output.tables import read_table
from webstemma.core.settings import FigureStyle
from webstemma.provenance.figures import draw_figures
from webstemma.provenance.results.headline import BETWEEN, REPEATED, UNKNOWN
from webstemma.provenance.results.periods import POOLED
from webstemma.provenance.schemas import TAKEN

STORY = words("story", 100)
FIRST = {f"http://{name}.example/": page(words(name, 200)) for name in "bcdef"} | {
    "http://a.example/story": page(STORY)
}
SECOND = FIRST | {
    "http://b.example/took": page(words("b more", 200), STORY),
    "http://c.example/own": page(words("c more", 300)),
    "http://late.example/": page(words("late", 100), STORY),
}
ELSEWHERE = {f"http://other{n}.example/": page(words(n, 1000)) for n in range(2)}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return results_of(tmp_path_factory.mktemp("web"), {"1": FIRST, "2": SECOND, "3": ELSEWHERE})


def test_crawls_that_overlap_too_little_are_not_pooled(results):
    shares = results.table("origin_shares").filter(share=BETWEEN)
    assert shares["period", "comparable", "count", "of"].rows() == [
        (POOLED, True, 200, 800),
        ("up to 1", False, 0, 1100),
        ("1 to 2", True, 200, 800),
        ("2 to 3", False, 0, 2000),
    ]
    children = results.table("reuse_intervals").filter(share="children, of new instances")
    assert children["period", "count", "of"].rows() == [(POOLED, 2, 3), ("2 to 3", 0, 2)]
    assert "leave out the words added from 2 to 3 (0.0% taken)" in sentences(results)[0]


def test_the_added_words_are_split_by_owner_direction_and_site(results):
    origins = results.table("word_origins").filter(pl.col("words") > 0, period="1 to 2")
    assert origins.drop("period", "snapshot", "comparable").rows() == [
        ("original", 600, 75, None, None, None, 100, None),
        ("reuse", 200, 25, 0, 200, 100, 100, 0),
    ]


def test_a_site_that_enters_the_crawl_late_is_not_called_a_copier(results):
    counts = dict(results.table("origin_shares").filter(period=POOLED)["share", "count"].rows())
    assert (counts[TAKEN], counts[UNKNOWN]) == (100, 100)
    assert results.table("owner_flows").rows() == [("a.example", "b.example", 100, 1, 1, 0)]
    assert results.table("owner_overlaps").rows() == [("a.example", "late.example", 100, 1, 0, 0)]
    assert results.table("owner_balance").rows() == [
        ("a.example", 100, 0, 100, 100),
        ("late.example", 0, 0, 0, 100),
        ("b.example", 0, 100, -100, 0),
    ]
    assert read_table(results.study.results, "site_flows")["child_site"].to_list() == ["b.example"]


def test_a_texts_spread_is_counted_up_to_each_snapshot(results):
    assert results.table("text_spread")["snapshot", "pages"].rows() == [
        ("1", 1),
        ("2", 3),
        ("3", 3),
    ]


def test_the_findings_give_the_count_and_name_the_site_that_settles_it(results):
    lead, origins, typical, largest, spread = sentences(results)
    assert lead.startswith(
        "Of the 800 words that pages added from 1 to 2, 100 (12.5%) were taken from another "
        "owner: 0 with credit and 100 without. Owners also share words that do not count as taken: "
        "100 (12.5%) of which nothing shows who had them first."
    )
    assert "without the words on b.example it is 0.0%" in lead
    assert "75.0% were not found elsewhere in the crawl" in origins
    assert "in 3 pages. Of these, 1 (33.3%) took" in typical and "and 33.3% among those" in typical
    assert "from a.example to b.example: 100 words" in typical
    assert "100 words on 1 page, from a.example to b.example. It is reuse" in largest
    assert "first seen in 1, at http://a.example/story" in spread
    assert "no sample of this study has been checked" in sentences(results)[0]


def test_an_essay_in_five_releases_of_a_guide_was_taken_once(tmp_path):
    essay = words("essay", 300).split()
    releases = {
        f"http://b.example/guide/{n}.0/": page(words(n, 400), " ".join(essay[: 300 - 40 * n]))
        for n in range(5)
    }
    first = FIRST | {"http://a.example/essay": page(" ".join(essay), words("more", 400))}
    results = results_of(tmp_path, {"1": first, "2": first | releases})
    counts = dict(results.table("origin_shares").filter(period=POOLED)["share", "count"].rows())
    assert (counts[TAKEN], counts[BETWEEN], counts[REPEATED]) == (300, 300, 260 + 220 + 180 + 140)
    assert table(tmp_path, "provenance")["reuse"].sum() == counts["reuse"] == 1100
    assert results.table("owner_flows")["words"].to_list() == [300]


def test_a_site_that_decides_one_period_is_named_although_the_pool_hides_it(tmp_path):
    def added(period, takers):
        return {
            f"http://{site}.example/{period}": page(
                words(site + period, 100), *[words(f"gift {period} {site}", 100)] * (site in takers)
            )
            for site in "bcdef"
        }

    gifts = (words(f"gift {period} {site}", 100) for period in "xy" for site in "bcdef")
    first = FIRST | {f"http://a.example/{n}": page(gift) for n, gift in enumerate(gifts)}
    second = first | added("x", "bcdef")
    lead = sentences(results_of(tmp_path, {"1": first, "2": second, "3": second | added("y", "f")}))
    assert "With any one site left out, the share taken is 33.3% to 38.5%" in lead[0]
    assert "moves it most for 2 to 3: from 16.7% to 0.0% without f.example" in lead[0]


def test_a_chinese_character_counts_as_less_than_a_word(tmp_path):
    chinese = "".join(chr(0x4E00 + 7 * n) for n in range(400))
    first = FIRST | {"http://a.example/zh": page(chinese[:200])}
    second = first | {"http://b.example/zh": page(chinese[:200], STORY[::-1], chinese[200:])}
    results = results_of(tmp_path, {"1": first, "2": second})
    counts = table(tmp_path, "provenance").filter(pl.col("url").str.ends_with("zh"), snapshot="2")
    assert counts["words", "kept", "original", "reuse"].rows() == [
        (130, 130, 0, 0),
        (360, 0, 230, 130),
    ]
    assert results.table("owner_flows")["words"].to_list() == [130]
    assert table(tmp_path, "relations")["child_url"].to_list() == ["http://b.example/zh"]


def test_texts_that_spread_equally_far_are_said_to_tie(tmp_path):
    pages = {
        f"http://{text}{copy}.example/": page(words(text, length))
        for text, length in (("long", 200), ("brief", 100))
        for copy in range(3)
    }
    spread = sentences(results_of(tmp_path, {"only": pages}))[-1]
    assert spread.startswith("2 reused texts tie, with 3 owners each.") and "200 words" in spread


def test_one_crawl_has_an_answer_too(tmp_path):
    lead, origins, typical, *_ = sentences(results_of(tmp_path, {"only": SECOND}))
    assert lead.startswith("Of the 1,900 words in the crawl of only, none can be shown to have")
    assert "200 (10.5%) of which nothing shows" in lead and "89.5% were not found" in origins
    assert "went from" not in typical


def test_a_study_without_words_has_every_exhibit_and_no_finding(tmp_path):
    results = results_of(tmp_path, {"only": {"http://a.example/": page("…")}})
    draw_figures(results.study, FigureStyle(formats=["svg"]), False)
    assert set(exhibits("provenance")) <= {file.stem for file in tmp_path.glob("results/*/*")}
    assert sentences(results) == []
