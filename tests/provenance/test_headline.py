"""The tables for people and the findings, on a web whose words can be counted by hand."""

import itertools

import polars as pl
import pytest

from tests.provenance.build import with_passages, words
from tests.support import page
from webstemma.core.output.exhibits import exhibits
from webstemma.core.output.findings import Finding, Results
from webstemma.core.output.tables import TableWriter, read_table
from webstemma.core.settings import Bootstrap, FigureStyle
from webstemma.corpus.coverage import coverage
from webstemma.genealogy.settings import Method
from webstemma.provenance.figures import draw_figures
from webstemma.provenance.findings import contribute
from webstemma.provenance.results.headline import BETWEEN
from webstemma.provenance.results.periods import POOLED
from webstemma.provenance.tables import write_lineage_tables, write_tables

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


def results_of(folder, snapshots):
    study, names = with_passages(folder, snapshots, relations=True), list(snapshots)
    pairs = list(itertools.pairwise(names))
    TableWriter(study, "intake", False).write("coverage", coverage(study, pairs, Method()))
    write_tables(study, names, Bootstrap(), False)
    write_lineage_tables(study, names, pairs, Bootstrap(), False)
    config = {
        "owners": None,
        "labels": [],
        "passages": {"min_words": 30},
        "search": {"confidence": 0.95},
    }
    return Results(study, names, config, False)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return results_of(tmp_path_factory.mktemp("web"), {"1": FIRST, "2": SECOND, "3": ELSEWHERE})


def sentences(results, part="sentence"):
    return [getattr(found, part) for found in contribute(results) if isinstance(found, Finding)]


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
    assert "leave out the words added from 2 to 3 (0.0% reuse)" in sentences(results, "caveat")[0]


def test_the_added_words_are_split_by_owner_direction_and_site(results):
    origins = results.table("word_origins").filter(pl.col("words") > 0, period="1 to 2")
    assert origins.drop("period", "snapshot", "comparable").rows() == [
        ("original", 600, 75, None, None, None, 100),
        ("reuse", 200, 25, 0, 200, 100, 100),
    ]


def test_a_site_that_enters_the_crawl_late_is_not_called_a_copier(results):
    assert results.table("owner_flows").rows() == [("a.example", "b.example", 100, 1, 1)]
    assert results.table("owner_overlaps").rows() == [("a.example", "late.example", 100, 1)]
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
    lead, across, spread = sentences(results)
    assert lead.startswith(
        "Of the 800 words that pages added from 1 to 2, 75.0% were original "
        "and 200 (25.0%) were reused"
    )
    assert "without c.example it is 40.0%" in lead
    assert "from a.example to b.example: 100 words" in across
    assert "first seen in 1, at http://a.example/story" in spread


def test_the_caveat_says_if_reuse_is_unchecked_or_mostly_within_a_site(results, tmp_path):
    caveat = sentences(results, "caveat")[0]
    assert "no sample of this study has been checked" in caveat and "of one site" not in caveat
    pages = {f"http://a.example/{n}": page(words(n, 300), STORY, title=n) for n in ("x", "y")}
    at_home = results_of(tmp_path, {"only": pages})
    at_home.config["labels"] = ["sheet.csv"]
    assert sentences(at_home, "caveat")[0].endswith("100% is between pages of one site.")


def test_texts_that_spread_equally_far_are_said_to_tie(tmp_path):
    pages = {
        f"http://{text}{copy}.example/": page(words(text, length))
        for text, length in (("long", 200), ("brief", 100))
        for copy in range(3)
    }
    spread = sentences(results_of(tmp_path, {"only": pages}))[2]
    assert spread.startswith("2 reused texts tie, with 3 owners each.") and "200 words" in spread


def test_one_crawl_has_an_answer_too(tmp_path):
    lead, across, _ = sentences(results_of(tmp_path, {"only": SECOND}))
    assert lead.startswith("Of the 1,900 words in the crawl of only, 89.5% were original and 200")
    assert "went from" not in across


def test_a_study_without_words_has_every_exhibit_and_no_finding(tmp_path):
    results = results_of(tmp_path, {"only": {"http://a.example/": page("…")}})
    draw_figures(results.study, ["only"], FigureStyle(formats=["svg"]), False)
    assert set(exhibits("provenance")) <= {file.stem for file in tmp_path.glob("results/*/*")}
    assert sentences(results) == []
