import csv

import polars as pl
import pytest

from tests.support import table, webstemma
from tests.workflow.small import configure, crawl, jobs_of_run
from webstemma.archive.sources import Span
from webstemma.config.load import check_config
from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.intake.parse import parse_batch
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Filters

YEARS = [2020, 2021]
CONFIG = """
passages: {min_words: 40}
queries: {taken: passages | select child_url}
variants:
  long: {passages: {min_words: 200}}
  one-owner: {owners: owners.csv}
  without-b: {filters: {exclude_hosts: b.example}}
  judged: {labels: judged.csv}
"""
TARGETS = ("checking", "results/tables/queries/taken.csv")


def test_variants_share_what_they_do_not_change_and_labels_correct_the_study(tmp_path):
    folder = configure(tmp_path / "a study", YEARS, CONFIG)
    (folder / "owners.csv").write_text("site,owner\na.example,One\nb.example,One\n")
    (folder / "judged.csv").write_text("parent_site,child_site,label\na.example,b.example,moved\n")
    assert sum(job.startswith("parse") for job in jobs_of_run(folder, *TARGETS)) == 2
    steps = {
        logs.parts[-3]: {log.stem for log in logs.iterdir()}
        for logs in folder.glob("results/variants/*/results/logs")
    }
    assert len(steps) == 4 and not any("parse" in own for own in steps.values())
    assert "matches" in steps["long"] - steps["one-owner"] and "documents" not in steps["long"]

    # 2021 adds an original of 120 words, and a page with 120 copied words and 120 of its own.
    with (folder / "results/tables/sensitivity.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["share"] == "reuse between owners"]
    assert {row["variant"]: (row["count"], row["of"]) for row in rows} == {
        "(the study)": ("120", "360"),
        "long": ("0", "360"),
        "one-owner": ("0", "360"),
        "without-b": ("0", "120"),
        "judged": ("0", "360"),
    }
    assert (folder / "results/figures/sensitivity_of_shares.png").stat().st_size > 10_000
    assert table(folder / "results/variants/judged", "relations")["category"].item() == "moved"
    taken = pl.read_csv(folder / TARGETS[1])["child_url"]
    assert taken.to_list() == ["https://b.example/2021"]

    webstemma("sample", folder)
    sheet = folder / "labels/sample-1.csv"
    sheet.write_text(sheet.read_text().replace(",,,", ",version,,", 1))
    configure(folder, YEARS, "passages: {min_words: 40}\nlabels: labels/sample-1.csv")
    assert not any(job.startswith("matches") for job in jobs_of_run(folder, "checking"))
    assert table(folder, "passages")["category"].item() == "version"
    assert pl.read_csv(folder / "results/tables/label_precision.csv")["percent"][0] == 0
    assert not list(folder.glob("results/variants/**/*.parquet"))


def checked(**config):
    return check_config({"snapshots": {"a": "a.warc.gz"}, **config}, "config.yaml")


def test_a_variant_keeps_the_settings_that_it_does_not_name():
    config = checked(
        passages={"min_words": 40}, variants={"v": {"passages": {"min_similarity": 1}}}
    )
    assert config.variants["v"].changed["passages"].min_words == 40
    assert config.variants["v"].description == "passages.min_similarity: 1"


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ({}, "give the settings that it changes"),
        ({"memory": "1GB"}, "cannot change 'memory'"),
        ({"passages": {"min_word": 50}}, "min_words"),
    ],
)
def test_a_wrong_variant_is_explained(variant, message):
    with pytest.raises(UserError, match=message):
        checked(variants={"v": variant})


def test_only_narrower_filters_can_use_the_studys_parse():
    study = Filters(domains=["a.example", "b.example"], since="2020")
    assert Filters(domains=["a.example"], since="2021").lie_within(study)
    assert not Filters(since="2021").lie_within(study)
    assert not Filters(domains=["a.example"], since="2019").lie_within(study)


@pytest.mark.parametrize(
    "filters",
    [{"exclude_hosts": "b.example"}, {"urls": "/2021$"}, {"until": "2021-01-01T00:00:01"}],
)
def test_filtering_after_the_parse_gives_the_same_captures(tmp_path, filters):
    filters, spans, found = Filters(**filters), [Span(str(crawl(tmp_path, 2021)))], []
    for refilter in (False, True):
        study = Study(tmp_path / f"results {refilter}")
        parse_batch(study, "all", spans, Filters() if refilter else filters)
        write_captures(study, "2021", ["all"], filters=filters, refilter=refilter)
        found.append(sorted(study.scan(CAPTURES).select("url", "outcome").collect().rows()))
    assert found[0] == found[1]
    assert [outcome for _, outcome in found[0]].count("document") == 2
