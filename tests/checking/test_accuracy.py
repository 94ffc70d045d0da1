import itertools
import random

import polars as pl
import pytest

from webstemma.checking.accuracy import Score, score_groups, write_tables
from webstemma.checking.findings import contribute
from webstemma.checking.truth import true_groups, true_pairs
from webstemma.core.errors import UserError
from webstemma.core.output.findings import Finding, Results
from webstemma.core.output.tables import read_table
from webstemma.core.storage.store import Study
from webstemma.provenance.schemas import DOCUMENT_GROUPS, DOCUMENT_PAIRS, PASSAGES

URLS = [f"http://{name}.example/" for name in "abcdef"]
URLS += ["http://x.invalid/story%201", "http://x.invalid/7", "http://y.invalid/7"]
DOCUMENTS = pl.LazyFrame({"url": URLS})


def saved(folder, text, name="truth.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return str(folder / name)


def test_groups_are_scored_as_if_every_pair_were_counted():
    rng = random.Random(0)
    true, found = ([rng.randrange(4) for _ in range(30)] for _ in range(2))
    pairs = [
        (true[a] == true[b], found[a] == found[b]) for a, b in itertools.combinations(range(30), 2)
    ]
    frames = (pl.DataFrame({"document": range(30), "group": own}) for own in (true, found))
    assert score_groups(*frames) == Score(*map(sum, zip(*pairs, strict=True)), sum(map(all, pairs)))


def test_a_study_is_told_its_recall_and_precision(tmp_path):
    study, (a, b, c, d, e, f, *_) = Study(tmp_path / "results"), URLS

    def write(table, part, **columns):
        study.write(
            table, part, pl.concat([table.empty(), pl.DataFrame(columns)], how="diagonal_relaxed")
        )

    write(DOCUMENT_GROUPS, "all", snapshot="now", url=URLS, group=[1, 1, 1, 2, 2, 3, 4, 5, 6])
    write(
        DOCUMENT_PAIRS,
        "all",
        child_url=[b, b, c, e, f],
        parent_url=[a, d, d, a, a],
        child_share=[0.9, 0.2, 0.5, 0.4, 0.3],
        direction="dated",
    )
    write(PASSAGES, "now", child_url=[b, b], parent_url=[a, a], direction="unknown")
    pairs = saved(tmp_path, f"child_url,parent_url\n{b},{a}\n{d},{c}\n{e},\ngone.example/,{a}\n")
    groups = saved(tmp_path, f"url,group\n{a},x\n{b},x\n{c},y\n{d},y\n", "groups.csv")
    write_tables(study, ["now"], pairs, groups, False)
    assert read_table(study.results, "accuracy").drop("f1").rows() == [
        ("top_pair", 2, 2, 1, None, 50, 50),
        ("document_pairs", 2, 4, 2, 1, 100, 50),
        ("passages", 2, 1, 1, 0, 50, 100),
        ("document_groups", 2, 3, 1, None, 50, pytest.approx(100 / 3)),
    ]
    said = " ".join((study.results / "accuracy.txt").read_text().split())
    assert "Passages: recall 50% of 2 true pairs, precision 100%." in said
    assert "1 named document could not be found in the study, such as gone.example/" in said
    config = {"labels": [], "variants": {}, "true_pairs": pairs, "true_groups": groups}
    told = contribute(Results(study, ["now"], config, False))
    assert [one.figure for one in told if isinstance(one, Finding)] == ["50%"]


def test_documents_are_found_by_any_spelling_or_by_id(tmp_path):
    text = (
        "Known copies\n\nCopy;Source;Related\nHTTPS://www.B.example;a.example;yes\n"
        "story 1;a.example/index.html;\nc.example;a.example;No\n7;a.example;yes\n"
    )
    rows, left_out = true_pairs(saved(tmp_path, text), DOCUMENTS)
    assert rows.rows() == [
        ("b.example/", "a.example/"),
        ("x.invalid/story%201", "a.example/"),
        ("c.example/", None),
    ]
    assert left_out.drop("file").rows() == [(7, "7", "several documents have this id")]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (true_pairs, "child,parent\n", "has no rows"),
        (true_pairs, "url,group\na.example,1\n", "header with the columns child, parent"),
        (true_pairs, "child,parent\n,a.example\n", "line 2: the child is empty"),
        (true_pairs, "child,parent\na.example,www.a.example\n", "line 2: .* one page"),
        (true_groups, "url,group\na.example,1\nb.example,\n", "line 3: the group is empty"),
        (true_groups, "url,group\na.example,NA\nb.example,NA\n", "line 2: the group is empty"),
        (true_groups, "url,group\na.example,1\na.example/,2\n", "line 3: line 2 puts"),
    ],
)
def test_a_faulty_table_gets_a_plain_error(tmp_path, read, text, message):
    with pytest.raises(UserError, match=message):
        read(saved(tmp_path, text), DOCUMENTS)


@pytest.mark.parametrize(
    ("label", "is_true"),
    [(label, False) for label in ("ND", "Not derived", "non-derived", "no_match", "negative", "F")]
    + [(label, True) for label in ("WD", "partly derived", "notice", "nonstop copy", "")],
)
def test_a_pair_whose_label_denies_it_is_no_true_pair(tmp_path, label, is_true):
    (file := tmp_path / "pairs.csv").write_text(f"child,parent,label\n{URLS[0]},{URLS[1]},{label}")
    assert true_pairs(str(file), DOCUMENTS).rows["parent"].is_not_null().to_list() == [is_true]
