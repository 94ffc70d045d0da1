"""Collections of dated documents, whose words can be counted by hand."""

import polars as pl
import pytest

from tests.provenance.build import results_of, sentences, words
from tests.support import table
from webstemma import Archive
from webstemma.core.errors import UserError
from webstemma.provenance.results import breakdown
from webstemma.provenance.results.headline import TOGETHER, UNKNOWN
from webstemma.provenance.schemas import TAKEN, WHOLE_COLLECTION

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
    told = " ".join(sentences(results) + sentences(results, "caveat"))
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


def test_queries_and_traces_show_the_dates_and_columns(results):
    archive = Archive(results.study)
    flows = archive.query("passages | where days > 0 | select parent_state, child_state")
    assert flows.collect().rows() == [("NY", "OH")]
    assert archive.query("documents | where state = 'NY' | count").collect().item() == 3
    [source] = archive.trace("a.example/1")["ancestors"]
    assert (source["published"], source["fields"]) == ("1850-03-01", {"state": "NY"})
    assert archive.trace(text=STORY[:200].rpartition(" ")[0])["origin"]["url"] == source["url"]
