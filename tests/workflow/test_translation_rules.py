"""The rules of translations, run as a user runs them, with a tiny model."""

import polars as pl

from tests.provenance.translations.languages import write_model, written
from tests.support import table, webstemma, write_warc
from tests.workflow.small import configure

CONFIG = """
references: {outside: outside.warc.gz}
translations: {model: tiny model}
variants:
  long: {passages: {min_words: 100}}
"""


def test_a_study_and_its_variant_find_translations_of_a_crawl_and_a_reference(tmp_path):
    write_model(tmp_path / "tiny model")
    write_warc(tmp_path / "outside.warc.gz", {"https://far.example/": written("ka", 3)}, 2019)
    pages = {"https://a.example/": written("eu", 1, 2), "https://b.example/": written("el", 9)}
    write_warc(tmp_path / "my crawls/2020.warc.gz", pages, 2020)
    pages["https://b.example/long"] = written("el", 1, 2)
    pages["https://b.example/short"] = written("el", 3)
    write_warc(tmp_path / "my crawls/2021.warc.gz", pages, 2021)
    variant = "results/variants/long/results/work/matches/2021"
    configure(tmp_path, [2020, 2021], CONFIG)
    webstemma("run", tmp_path, "results/tables/language_flows.csv", variant, "--cores", 1)

    found = table(tmp_path, "passages").sort("child_url")
    assert found["old", "parent_language", "child_url", "kind"].rows() == [
        ("2020", "eu", "https://b.example/long", "translation"),
        ("outside", "ka", "https://b.example/short", "translation"),
    ]
    flows = pl.read_csv(tmp_path / "results/tables/language_flows.csv")
    assert flows["from_language", "words"].rows() == found["parent_language", "words"].rows()
    longer = pl.read_parquet(tmp_path / variant / "*.parquet")
    assert longer["child_url"].to_list() == ["https://b.example/long"]

    # Running so many shards would take a minute, and the steps are tested in shards elsewhere.
    plan = webstemma(
        "run", tmp_path, variant, "--config", "job_size=1500", "--dry-run", "--forceall"
    )
    assert "long__translations_find_neighbours" in plan.stdout + plan.stderr
