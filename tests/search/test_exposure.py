import polars as pl
import pytest

from tests.support import build_corpus, page, table, webstemma
from webstemma.config.load import load_config
from webstemma.core.errors import UserError
from webstemma.core.paths import CHECKOUT
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.corpus.settings import Identity
from webstemma.graph.schemas import PAGERANK
from webstemma.search.comparisons import REUSE_BASELINES
from webstemma.search.exposure import write_exposure
from webstemma.search.schemas import EXPOSURE, LOG_SUMMARY, TOP_QUERIES
from webstemma.search.settings import Replay

OWL, TWIN, BOTH = "https://a.example/owl", "https://a.example/twin", "https://b.example/"
RANKS = {OWL: 0.01, TWIN: 0.09, BOTH: 0.9}
PAGES = {
    OWL: page("owl owl nest"),
    TWIN: page("owl owl nest"),
    BOTH: page("owl fox nest"),
    "https://a.example/old": (301, OWL),
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = build_corpus(tmp_path_factory.mktemp("search"), {"2020": PAGES}, min_characters=0)
    ranks = study.scan(DOCUMENTS, "2020").with_columns(
        pagerank=pl.col("url").replace_strict(RANKS), in_degree=0, out_degree=0
    )
    study.write(PAGERANK, "2020", ranks.sort("url"))
    return study


def expose(study, log, results=None, **settings):
    """{url: (queries, requests, clicks)}, and the summary."""
    files = [study.results.parent / name for name in ("log.csv", "results.csv")]
    for file, text in zip(files, (log, results or ""), strict=True):
        file.write_text(text)
    supplied = files[1:] if results else []
    write_exposure(study, "2020", files[:1], {}, supplied, Replay(**settings), Identity())
    rows = study.scan(EXPOSURE).select("url", "queries", "requests", "clicks").collect().rows()
    return {row[0]: row[1:] for row in rows}, study.scan(LOG_SUMMARY).collect().row(0, named=True)


def test_a_small_case_by_hand(study):
    exposure, summary = expose(
        study,
        "query,count,url,clicks\n"
        "owl,6,http://www.a.example/owl?utm_source=x#top,2\n"
        "owl,4,a.example/old,1\n"
        "foxes,3,HTTPS://B.example/index.html,4\n"
        "heron,2,https://c.example/,3\n",
    )
    # Of the duplicates, the one with the higher PageRank is shown.
    assert exposure == {OWL: (0, 0, 3), TWIN: (1, 10, 0), BOTH: (2, 13, 4)}
    assert (summary["clicks"], summary["clicks_matched"], summary["queries_answered"]) == (10, 7, 2)


@pytest.mark.parametrize(("weight", "winner"), [(0, TWIN), (0.3, TWIN), (0.5, BOTH)])
def test_pagerank_lifts_a_page_by_its_weight(study, weight, winner):
    # BM25 is 1.375 to 1, and ln(1 + 3 PageRank) is 0.239 to 1.308: they draw at a weight of 0.383.
    exposure, _ = expose(study, "query\nowl\n", top=1, pagerank_weight=weight)
    assert {url: row for url, row in exposure.items() if row[0]} == {winner: (1, 1, None)}


def test_only_the_most_frequent_queries_run(study):
    exposure, summary = expose(study, "query,count\nowl,2\nfox,3\n", queries=1)
    assert (exposure[TWIN][1], exposure[BOTH][1], summary["requests"]) == (0, 3, 5)


def test_an_engines_own_results_replace_the_replay(study):
    results = (
        f"Query;Rank;URL\nFox;1;{OWL}\nfox;2;a.example/old\nfox;3;https://c.example/\n"
        f"fox;6;{BOTH}\nunasked;1;{BOTH}\n"
    )
    exposure, summary = expose(study, "query,count\nfox,7\n", results)
    assert exposure == {OWL: (1, 7, None), TWIN: (0, 0, None), BOTH: (0, 0, None)}
    assert (summary["results"], summary["results_matched"]) == (2, 1)


def test_aol_clicks_join_by_site_and_leave_nothing_personal(study):
    rows = [f"9876543{user}\towl\t09:00\t1\thttp://www.a.example" for user in range(5)]
    rows += [f"9876543{user}\tsecret nest\t09:01\t\t" for user in range(4)]
    exposure, summary = expose(
        study, "\n".join(["AnonID\tQuery\tQueryTime\tItemRank\tClickURL", *rows])
    )
    assert exposure == {OWL: (0, 0, 5), TWIN: (2, 9, 5), BOTH: (2, 9, 0)}
    assert (summary["click_level"], summary["clicks_matched"]) == ("site", 5)
    assert study.scan(TOP_QUERIES).collect().rows() == [("2020", "owl", 5)]
    stored = "".join(str(pl.read_parquet(f).rows()) for f in study.results.rglob("*.parquet"))
    assert "secret" not in stored
    assert "9876543" not in stored


@pytest.mark.parametrize("log", ["query,url\n", "query\n?!\nthe\n"])
def test_a_log_without_words_shows_nothing(study, log):
    assert {row[:2] for row in expose(study, log)[0].values()} == {(0, 0)}


@pytest.mark.parametrize("name", ["2023", "mine"])
def test_the_demos_log_never_meets_real_archives(name):
    with pytest.raises(UserError, match="demo's synthetic log"):
        load_config([CHECKOUT / "config/config.yaml"], {"snapshots": {name: "crawls"}})


def test_a_missing_log_is_named_before_any_job(tmp_path):
    (tmp_path / "config").mkdir()
    config = "snapshots: {2021: {demo: 1}}\nquery_logs: {2021: logs/2021.csv}\n"
    (tmp_path / "config/config.yaml").write_text(config)
    done = webstemma("run", tmp_path, check=False)
    assert "query_logs.2021: 'logs/2021.csv' matches no file" in done.stderr
    assert not (tmp_path / "results").exists()


def test_the_demo_finds_its_planted_effect(demo):
    found = pl.read_csv(demo / "results/tables/parent_comparisons.csv").filter(
        pl.col("measure").is_in(["requests", "clicks"]), baseline="matched non-parents"
    )
    assert found.filter(scope="inter")["finding"].to_list() == ["higher", "higher"]
    assert found.filter(scope="intra", measure="clicks")["finding"].item() != "higher"
    reused = pl.read_csv(demo / "results/tables/reuse_comparisons.csv").filter(
        scope="between owners", measure="clicks", baseline=REUSE_BASELINES[1]
    )
    assert reused["finding"].item() == "higher"
    assert f"{reused['ratio'].item():.2f} times" in (demo / "results/report/index.html").read_text()
    exposure = table(demo, "exposure")
    assert sorted(exposure["url"]) == sorted(
        table(demo, "documents").filter(snapshot="2023")["url"]
    )


def test_search_consoles_pages_give_clicks_and_leave_queries_unknown(study):
    exposure, _ = expose(study, f"Top pages,Clicks,Impressions,CTR,Position\n{OWL},3,90,3%,1\n")
    assert exposure == {OWL: (None, None, 3), TWIN: (None, None, 0), BOTH: (None, None, 0)}
