"""Collections of dated documents, whose words can be counted by hand."""

import polars as pl
import pytest
import yaml

from tests.provenance.build import results_of, sentences, with_passages, words
from tests.support import page, table
from webstemma import Archive
from webstemma.cli import main
from webstemma.config.model import Config
from webstemma.core.errors import UserError
from webstemma.provenance.results import breakdown
from webstemma.provenance.results.headline import TOGETHER, UNKNOWN
from webstemma.provenance.schemas import TAKEN, WHOLE_COLLECTION
from webstemma.report.explorer.timeline import on_timeline
from webstemma.wiring.plan import Plan

STORY, RELEASE, CLAUSE = words("story", 100), words("release", 200), words("clause", 60)


def document(site, date, *shared, **fields):
    text = "\n\n".join([words(site, 200), *shared])
    return {"url": f"http://{site}.example/1", "date": date, "text": text, **fields}


# By their URLs, each copy would come before its source.
DOCUMENTS = [
    document("z", "1850-03-01", STORY, State="NY"),
    document("a", "1858-03-01", STORY, State="OH"),
    document("y", "1852-05-05T09:00", RELEASE, State="NY"),
    document("b", "1852-05-05T17:00", RELEASE, State="NY"),
    document("x", "1855", CLAUSE),
    document("c", "1855-06-01", CLAUSE),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return results_of(tmp_path_factory.mktemp("collection"), {"all": DOCUMENTS})


def arrows(folder):
    hosts = pl.col("parent_site", "child_site").str.strip_suffix(".example")
    return sorted(table(folder, "passages").select(hosts, "direction", "days").rows())


def test_the_earlier_document_is_the_source_if_the_dates_tell(results):
    assert arrows(results.study.results.parent) == [
        ("x", "c", "unknown", None),
        ("y", "b", "unknown", 0),
        ("z", "a", "dated", 2922),
    ]


def test_it_does_not_matter_how_the_documents_are_cut_into_snapshots(results, tmp_path):
    z, a, y, b, x, c = DOCUMENTS
    whole = z | {"url": "http://b.example/2", "date": "1851"}
    with_passages(tmp_path, {"first": [y, c, z], "second": [a, x, b, whole]})
    with_passages(one := tmp_path / "one", {"all": [*DOCUMENTS, whole]})
    columns = "parent_url", "child_url", "words", "direction", "days", "category"
    found = [sorted(table(folder, "passages")[columns].rows()) for folder in (tmp_path, one)]
    assert found[0] == found[1] and len(found[0]) == 4
    assert table(tmp_path, "passages").filter(parent_site="x.example")["old"].item() == "second"


def test_a_relation_that_runs_against_the_dates_is_no_arrow(tmp_path):
    z, a, y, b, x, _ = DOCUMENTS
    older = a | {"url": "http://y.example/2", "date": "1857"}
    results = results_of(tmp_path, {"first": [z, y, a], "second": [b, x, older]})
    assert ("a.example", "y.example") in table(tmp_path, "relations")[
        "parent_site", "child_site"
    ].rows()
    flows = results.table("site_flows")["parent_site", "child_site"].rows()
    assert ("y.example", "a.example") in flows and ("a.example", "y.example") not in flows


def test_only_tables_with_dates_of_their_own_look_into_later_snapshots(tmp_path):
    def later(heading, **config):
        (file := tmp_path / f"{heading}{len(config)}.csv").write_text(
            f"url,text,{heading}\na.test,x,2019,2020\nb.test,x,2020,2021\n"
        )
        given = {"pile": config | {"files": str(file)}} if config else {}
        plan = Plan(Config(**given or {"snapshots": dict.fromkeys("ab", str(file))}))
        return plan.later_tables(plan.config.names[0])

    assert (later("date,x"), later("crawl_date,x")) == (["b"], [])
    assert (later("date,y", by="year"), later("date,crawl_date", by="year")) == ([], ["2021"])


def test_of_two_equal_sources_the_earlier_is_chosen_and_not_a_sibling_of_the_same_day(tmp_path):
    edited = STORY.split()
    edited[50] = "changed"
    papers = [document(site, "1916-03-02", " ".join(edited)) for site in "ab"]
    with_passages(tmp_path, {"all": [*papers, document("z", "1916-03-01", STORY)]})
    assert arrows(tmp_path) == [("z", "a", "dated", 1), ("z", "b", "dated", 1)]


def test_references_are_sources_unless_they_are_later(tmp_path):
    models = [
        document("m", None, STORY),
        document("n", "1840", RELEASE),
        document("o", "1856", CLAUSE),
    ]
    results = results_of(tmp_path, {"all": DOCUMENTS}, references={"models": models})
    assert [arrow[:3] for arrow in arrows(tmp_path)] == [
        *(("m", "a", "declared"), ("m", "z", "declared"), ("n", "b", "dated"), ("n", "y", "dated")),
        ("x", "c", "unknown"),
    ]
    taken = results.table("origin_shares").filter(share=TAKEN).row(0, named=True)
    assert (taken["count"], taken["of"]) == (600, 1920)
    story = table(tmp_path, "families").filter(words=100)
    assert story["first_snapshot", "owners", "text"].rows() == [("models", 3, STORY)]
    [source] = Archive(tmp_path).trace("a.example/1")["ancestors"]
    assert (source["snapshot"], source["passages"][0]["parent_text"]) == ("models", STORY)


def test_a_crawled_reference_gives_no_direction_if_it_was_captured_after_the_last_crawl(tmp_path):
    home = {"http://a.example/": page(words("home", 100))}
    crawls = {"2020": home, "2021": home | {"http://a.example/new": page(STORY, words("own", 200))}}
    for when, direction in (("2019", "dated"), ("2020-06", "unknown")):
        reference = [{"url": "http://r.example/", "crawl_date": when, "text": STORY}]
        with_passages(tmp_path / when, crawls, references={"outside": reference})
        assert arrows(tmp_path / when) == [("r", "a", direction, None)]


@pytest.mark.parametrize("cut", ["none", "by year"])
def test_the_shares_are_of_the_whole_collection_and_by_publication(results, tmp_path, cut):
    if cut == "by year":
        years = sorted({row["date"][:4] for row in DOCUMENTS})
        snapshots = {year: [row for row in DOCUMENTS if row["date"][:4] == year] for year in years}
        results = results_of(tmp_path, snapshots)
        assert results.table("coverage")["enough"].all()
    shares = results.table("origin_shares").filter(pl.col("count") > 0)
    assert shares.filter(pl.col("share").is_in([TAKEN, TOGETHER, UNKNOWN]))[
        "period", "share", "count", "of"
    ].rows() == [
        (WHOLE_COLLECTION, TAKEN, 100, 1920),
        (WHOLE_COLLECTION, TOGETHER, 200, 1920),
        (WHOLE_COLLECTION, UNKNOWN, 60, 1920),
        ("1852", TOGETHER, 200, 800),
        ("1855", UNKNOWN, 60, 520),
        ("1858", TAKEN, 100, 300),
    ]
    assert results.table("reuse_lags")["lag", "words"].rows() == [
        *(("same day", 200), ("over a year", 100), ("the dates do not tell", 60))
    ]
    told = " ".join(sentences(results))
    assert "200 (10.4%) that were issued on the same day" in told and "crawl" not in told


def test_the_shares_and_flows_are_broken_down_by_a_column(results):
    breakdown.write_tables(results.study, ["all"], ["state"], False)
    shares = results.table("field_shares")[
        "value", "documents", "words", "taken", "issued_together"
    ]
    assert shares.rows() == [
        ("NY", 3, 1100, 0, 200),
        ("(none)", 2, 520, 0, 0),
        ("OH", 1, 300, 100, 0),
    ]
    assert results.table("field_flows")["from_value", "to_value", "words"].rows() == [
        ("NY", "OH", 100)
    ]
    with pytest.raises(UserError, match=r"no document has a column 'party'\. Use one of: state"):
        breakdown.write_tables(results.study, ["all"], ["party"], False)


def test_the_explorer_orders_documents_by_their_dates(results):
    documents = table(results.study.results.parent, "documents").with_columns(date=pl.lit("x"))
    placed, stops = on_timeline(documents, ["all"])
    assert stops == ["1850-03", "1852-05", "1855", "1855-06", "1858-03"]
    assert placed.sort("time")["when", "stop"].rows() == [
        *(("1850-03-01", 0), ("1852-05-05", 1), ("1852-05-05", 1)),
        *(("1855", 2), ("1855-06-01", 3), ("1858-03-01", 4)),
    ]


def test_init_starts_a_study_of_dated_documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("bills.csv", "models.csv"):
        (tmp_path / name).write_text("url,date,text\n")
    main(["init", "s", "--documents=bills.csv", "--by=State, Party", "--reference=m=models.csv"])
    config = Config(**yaml.safe_load((tmp_path / "s/config/config.yaml").read_text()))
    assert config.snapshots["collection"].files == ("../bills.csv",)
    assert (config.breakdown, config.references) == (("state", "party"), {"m": ("../models.csv",)})


def test_queries_and_traces_show_the_dates_and_columns(results):
    archive = Archive(results.study)
    flows = archive.query("passages | where days > 0 | select parent_state, child_state")
    assert flows.collect().rows() == [("NY", "OH")]
    assert archive.query("documents | where state = 'NY' | count").collect().item() == 3
    [source] = archive.trace("a.example/1")["ancestors"]
    assert (source["published"], source["fields"]) == ("1850-03-01", {"state": "NY"})
    assert archive.trace(text=STORY[:200].rpartition(" ")[0])["origin"]["url"] == source["url"]
