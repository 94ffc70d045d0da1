import shutil

import polars as pl
import pytest

from tests.checking.copied import COPY, NEW_PLACE, RETELLING, RETOLD, STORY
from tests.support import CHECKOUT, table
from tests.temporal.archives import ask
from webstemma import Archive
from webstemma.core.errors import UserError
from webstemma.provenance.results.sample import sheet


@pytest.fixture
def archive(copied):
    return Archive(copied.results.parent)


@pytest.mark.parametrize("name", ["relations", "passages", "families", "provenance"])
def test_each_table_is_a_source_and_a_method(archive, name):
    stored, rows = table(archive.study.results.parent, name), archive.query(name).collect()
    assert len(stored) and rows.drop("at").rows() == stored.rows()
    assert rows.equals(getattr(archive, name)().collect())


def test_they_take_conditions_times_and_groups(archive):
    assert ask(archive, "passages | where category = 'moved'", "child_url") == [NEW_PLACE]
    for query in ("passages | where new = 2022", "fixdate 2022; passages", "relations | at 2022"):
        assert ask(archive, query, "child_url") == [RETELLING]
    query = "provenance | where site = 'b.example' | group sum(reuse) as taken by snapshot"
    assert sorted(ask(archive, query, "snapshot", "taken")) == [
        ("2020", 0),
        ("2021", len(STORY.split())),
        ("2022", 0),
    ]


def test_the_examples_of_the_manual_find_rows(archive):
    manual = (CHECKOUT / "docs/queries.md").read_text(encoding="utf-8")
    queries = manual.split("## Who copied whom")[1].split("```")[1].splitlines()[1:]
    assert queries and all(len(archive.query(query).collect()) for query in queries)
    with pytest.raises(UserError, match="put it in quotes"):
        archive.query("passages | where category = reuse")


def test_text_adds_both_sides_of_a_passage(archive):
    rows = archive.passages().where(pl.col("child_url").is_in([COPY, RETELLING])).text().collect()
    assert rows["child_url", "parent_text", "child_text"].rows() == [
        (COPY, STORY[:-1], STORY[:-1]),
        (RETELLING, STORY[:-1], RETOLD[:-1]),
    ]
    assert not ask(archive, "passages | where words > 9999 | text", "child_text")


def test_a_missing_table_names_the_command_that_makes_it(copied, tmp_path):
    shutil.copytree(copied.results / "data/documents", tmp_path / "results/data/documents")
    with pytest.raises(UserError, match=r"webstemma run \S+ provenance"):
        Archive(tmp_path).families()


def test_passages_without_the_newer_columns_are_read_but_not_sampled(copied, tmp_path):
    shutil.copytree(copied.results / "data", tmp_path / "results/data")
    for file in tmp_path.glob("results/data/passages/*/*.parquet"):
        pl.read_parquet(file)[:, :12].write_parquet(file)
    archive = Archive(tmp_path)
    assert len(archive.passages().collect()) == 9
    assert "run the study again" in str(archive.trace(COPY))
    with pytest.raises(UserError, match="no column 'category'"):
        archive.query("passages | count by category")
    with pytest.raises(UserError, match="an earlier release"):
        sheet(archive.study, 10, 1)
