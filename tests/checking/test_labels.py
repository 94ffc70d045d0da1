import csv
import itertools
import shutil

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from benchmarks.label_intervals import simulate
from tests.checking.copied import COPY, NEW_PLACE, ORIGIN, QUOTERS, SNAPSHOTS, STORY
from tests.support import table, webstemma
from webstemma.checking.precision import precision, write_tables
from webstemma.core.errors import UserError
from webstemma.core.output.tables import TableWriter, read_table
from webstemma.core.settings import Bootstrap
from webstemma.core.storage.store import Study
from webstemma.corpus.coverage import coverage
from webstemma.corpus.settings import Categories, Identity
from webstemma.meaning.labels import read_labels
from webstemma.provenance import tables
from webstemma.provenance.families.passages import write_passages
from webstemma.provenance.results.sample import sheet
from webstemma.provenance.results.sample_design import draw
from webstemma.provenance.schemas import TAKEN


@pytest.fixture
def study(copied, tmp_path):
    shutil.copytree(copied.results, tmp_path / "results")
    return Study(tmp_path / "results")


def apply(study, rows, **dialect):
    """Each child's category, once the rows are the study's labels."""
    file = study.results.parent / "labels.csv"
    with file.open("w", newline="", encoding=dialect.pop("encoding", "utf-8")) as stream:
        writer = csv.DictWriter(stream, {name: 0 for row in rows for name in row}, **dialect)
        writer.writeheader()
        writer.writerows(rows)
    write_passages(study, list(SNAPSHOTS), Categories(), (str(file),))
    write_tables(study, 0.95, synthetic=False)
    return dict(table(file.parent, "passages")["child_url", "category"].rows())


def labelled(study, **labels):
    """The whole sheet. `labels` go by the last word of the child's URL, and the rest are right."""
    right = {"manual": "moved"} | labels
    rows = sheet(study, 100, 1).to_dicts()
    return [row | {"label": right.get(row["child_url"].split("/")[-1], "reuse")} for row in rows]


def test_the_sheet_shows_both_sides_and_not_our_answer(study):
    folder = study.results.parent
    webstemma("sample", folder)
    rows = pl.read_csv(file := folder / "labels/sample-1.csv")
    assert len(rows) == 9 and "reuse" not in file.read_text()
    copy = rows.filter(child_url=COPY).row(0, named=True)
    assert copy["parent_text"] == copy["child_text"] == STORY[:-1]
    assert copy["parent_title"] == "'=1+1"
    assert rows.filter(~pl.col("parent_remains"))["child_url"].to_list() == [NEW_PLACE]

    file.write_text(worked_on := file.read_text().replace(",,,", ",reuse,,", 1))
    assert "would be overwritten" in webstemma("sample", folder, check=False).stderr
    assert file.read_text() == worked_on


def test_a_seed_fixes_the_sample_and_a_passage_has_the_chance_of_its_words(copied):
    passages = table(copied.results.parent, "passages").with_columns(
        counted_words=pl.when(child_url=COPY).then(300).otherwise(100)
    )
    samples = [draw(passages.lazy(), 3, seed) for seed in range(120)]
    assert samples[0].equals(draw(passages.reverse().lazy(), 3, 0))
    drawn = dict(pl.concat(samples)["child_url"].value_counts().rows())
    assert drawn.pop(NEW_PLACE) == 120 and len(drawn) == 8
    assert binomtest(drawn.pop(COPY), 120, 2 * 3 / 10).pvalue > 0.001
    assert all(binomtest(times, 120, 2 / 10).pvalue > 0.001 for times in drawn.values())
    stands_for = pl.concat(samples)["sampled"].str.strip_prefix("1 in ").cast(float)
    assert stands_for.sum() / 120 == pytest.approx(len(passages), rel=0.15)


def test_labels_correct_the_tables_and_precision_is_as_it_was_before(study):
    blank, rows = sheet(study, 100, 1), labelled(study, ant="Site copy", bee="unrelated")
    categories = apply(study, rows, delimiter=";", encoding="cp1252")
    assert categories[QUOTERS[0]] == "site_copy" and QUOTERS[1] not in categories
    words = table(study.results.parent, "provenance").filter(snapshot="2021")
    assert words.filter(pl.col("url").is_in(QUOTERS[:3]))[
        "words", "original", "site_copy", "reuse"
    ].rows() == [(180, 120, 60, 0), (180, 180, 0, 0), (180, 120, 0, 60)]

    reuse = read_table(study.results, "label_precision").row(0, named=True)
    assert (reuse["category"], reuse["right"], reuse["unrelated"]) == ("reuse", 6, 1)
    assert reuse["percent"] == pytest.approx(100 - 100 * 120 / reuse["words"])
    assert reuse["percent_of_passages"] == 75
    assert sheet(study, 100, 1).equals(blank)


def test_the_labels_of_a_sample_correct_the_share_of_the_unlabelled_passages(study):
    def taken(rows):
        apply(study, rows)
        pairs = list(itertools.pairwise(SNAPSHOTS))
        TableWriter(study, "intake", False).write("coverage", coverage(study, pairs, Identity()))
        tables.write_tables(study, list(SNAPSHOTS), Bootstrap(), False)
        return read_table(study.results, "origin_shares").filter(share=TAKEN).row(0, named=True)

    rows = [row for row in labelled(study) if row["child_url"] != NEW_PLACE]
    whole = taken(rows)
    assert whole["low"] == whole["percent"] == whole["percent_as_classed"] == whole["high"]
    # Two of four quotations are wrong. The sheet is as 0.2 wrote it.
    drawn = [row | {"sampled": "4 of 8"} for row in rows if row["child_url"] in QUOTERS[:4]]
    drawn[:2] = [row | {"label": "unrelated"} for row in drawn[:2]]
    part = taken(drawn)
    assert part["count"] == whole["count"] / 2 and part["of"] == whole["of"]
    assert part["percent_as_classed"] == pytest.approx(100 * (whole["count"] - 120) / whole["of"])
    assert part["low"] < part["percent"] < part["high"] < part["percent_as_classed"]


def test_the_corrected_share_is_unbiased_and_its_interval_covers_the_truth():
    found = simulate(40, precision=0.35, size=100, labelled=100)
    assert found["covered"] >= 0.9 and found["high"] < found["percent_as_classed"]
    assert found["percent"] == pytest.approx(found["truth"], rel=0.15)


def test_a_label_covers_two_sites_either_way_round_and_a_narrower_one_wins(study):
    rows = [
        {"parent_site": "https://www.D.example/", "child_site": "e.example", "label": "version"},
        {"parent_url": "e.example/0", "child_url": QUOTERS[0], "label": "listing"},
        {"parent_site": "e.example", "child_site": "nowhere.example", "label": "moved"},
    ]
    categories = apply(study, rows)
    assert [categories[url] for url in (*QUOTERS, COPY)] == ["listing", *["version"] * 5, "reuse"]
    matches = read_table(study.results, "label_matches")
    assert matches["line", "found_by", "corrected"].rows() == [
        ("4", "unmatched", 0),
        ("2", "sites", 5),
        ("3", "pages", 1),
    ]
    assert read_table(study.results, "label_precision")["labelled"].sum() == 0


def test_a_sampled_row_that_covers_its_sites_counts_once(study):
    row = next(row for row in labelled(study, ant="version") if row["label"] == "version")
    categories = apply(study, [row | {"covers": "sites"}])
    assert {categories[url] for url in QUOTERS} == {"version"}
    assert read_table(study.results, "label_precision")["labelled"][0] == 1


def test_a_label_follows_its_text_when_the_passage_has_shifted(study):
    row = next(row for row in labelled(study) if row["child_url"] == COPY)
    shifted = row | {"id": "p1", "child_text": row["child_text"][40:], "label": "boilerplate"}
    assert apply(study, [shifted | {"child_text": "other words on that page"}])[COPY] == "reuse"
    assert apply(study, [shifted])[COPY] == "boilerplate"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\np1,", "has no label yet"),
        ("id,label\np1,resue", "line 2: 'resue' is not a label"),
        ("id,label\np1,reuse\np1,moved", r"line 3: .* line 2 calls the same passage reuse"),
        ("id,label,covers\np1,reuse,sites", "line 2: the label has nothing to cover"),
        ("id,label,covers\np1,reuse,all", "covers a passage, pages or sites"),
        (f"parent_url,verdict\n{ORIGIN},reuse", "header with the columns label"),
    ],
)
def test_a_wrong_sheet_gets_its_line_and_a_fix(tmp_path, text, message):
    (file := tmp_path / "labels.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_labels([str(file)])


def test_the_interval_of_all_passages_covers_the_truth():
    sizes, truths = {"reuse": 9000, "moved": 900, "listing": 100}, [0.9, 0.5, 0.1]
    truth = 100 * float(np.average(truths, weights=[*sizes.values()]))
    passages = pl.DataFrame({"category": [*sizes], "passages": 99, "words": [*sizes.values()]})
    rng, found = np.random.default_rng(1), []
    for _ in range(200):
        sample = [
            (name, name if rng.random() < chance else "version", size / 30)
            for (name, size), chance in zip(sizes.items(), truths, strict=True)
            for _ in range(30)
        ]
        rows = pl.DataFrame(sample, ["category", "label", "weight"], orient="row")
        found.append(precision(passages, rows.with_columns(counted_words=1), 0.95)[-1])
    estimates = pl.concat(found)
    assert estimates["percent"].mean() == pytest.approx(truth, abs=1.5)
    assert ((estimates["low"] <= truth) & (truth <= estimates["high"])).mean() >= 0.95
    assert (estimates["high"] - estimates["low"]).mean() < 30
