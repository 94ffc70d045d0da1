import csv
import shutil

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from tests.checking.copied import COPY, NEW_PLACE, ORIGIN, QUOTERS, SNAPSHOTS, STORY
from tests.support import table, webstemma
from webstemma.checking.precision import precision, write_tables
from webstemma.core.errors import UserError
from webstemma.core.output.tables import read_table
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Categories
from webstemma.meaning.labels import read_labels
from webstemma.provenance.families.passages import write_passages
from webstemma.provenance.results.sample import draw, sheet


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


def test_a_seed_fixes_the_sample_and_every_passage_has_its_chance(copied):
    passages = table(copied.results.parent, "passages")
    samples = [draw(passages.lazy(), 3, seed) for seed in range(120)]
    assert samples[0].equals(draw(passages.reverse().lazy(), 3, 0))
    drawn = dict(pl.concat(samples)["child_url"].value_counts().rows())
    assert drawn.pop(NEW_PLACE) == 120 and len(drawn) == 8
    assert all(binomtest(times, 120, 2 / 8).pvalue > 0.001 for times in drawn.values())
    assert sorted(samples[0]["sampled"]) == ["1 of 1", "2 of 8", "2 of 8"]


def test_labels_correct_the_tables_and_precision_is_as_it_was_before(study):
    blank, rows = sheet(study, 100, 1), labelled(study, ant="Site copy", bee="unrelated")
    categories = apply(study, rows, delimiter=";", encoding="cp1252")
    assert categories[QUOTERS[0]] == "site_copy" and QUOTERS[1] not in categories
    words = table(study.results.parent, "provenance").filter(snapshot="2021")
    assert words.filter(pl.col("url").is_in(QUOTERS[:3]))[
        "words", "original", "site_copy", "reuse"
    ].rows() == [(180, 120, 60, 0), (180, 180, 0, 0), (180, 120, 0, 60)]

    reuse = read_table(study.results, "label_precision").row(0, named=True)
    low, high = binomtest(6, 8).proportion_ci()
    assert (reuse["category"], reuse["right"], reuse["unrelated"]) == ("reuse", 6, 1)
    assert [reuse[key] / 100 for key in ("percent", "low", "high")] == pytest.approx(
        [6 / 8, low, high]
    )
    assert sheet(study, 100, 1).equals(blank)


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
    passages = pl.DataFrame({"category": [*sizes], "passages": [*sizes.values()]})
    rng, found = np.random.default_rng(1), []
    for _ in range(200):
        sample = [
            (name, name if rng.random() < chance else "version", size / 30)
            for (name, size), chance in zip(sizes.items(), truths, strict=True)
            for _ in range(30)
        ]
        rows = pl.DataFrame(sample, ["category", "label", "weight"], orient="row")
        found.append(precision(passages, rows, 0.95)[-1])
    estimates = pl.concat(found)
    assert estimates["percent"].mean() == pytest.approx(truth, abs=1.5)
    assert ((estimates["low"] <= truth) & (truth <= estimates["high"])).mean() >= 0.95
    assert (estimates["high"] - estimates["low"]).mean() < 30
