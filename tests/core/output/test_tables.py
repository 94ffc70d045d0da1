import csv

import polars as pl
import pytest

from webstemma.core.output.exhibits import exhibits
from webstemma.core.output.formatting import PAPER, printed
from webstemma.core.output.tables import TableWriter, csv_for, csvs_for, read_table
from webstemma.core.storage.store import Study


def test_archived_text_stays_text(tmp_path):
    table = pl.DataFrame(
        {
            "site": ["=1+1", "[a]_b\\input{x}", " @x"],
            "share": [-1 / 3, float("nan"), 123456.7],
        }
    )
    TableWriter(Study(tmp_path), "genealogy", synthetic=True).write("headline", table)
    with (tmp_path / "tables/headline.csv").open() as file:
        assert list(csv.reader(file))[1:] == [
            ["'=1+1", "-0.3333", "synthetic data"],
            ["[a]_b\\input{x}", "", "synthetic data"],
            ["' @x", "123457.0", "synthetic data"],
        ]
    latex = (tmp_path / "tables/headline.tex").read_text()
    assert r"{[}a]\_b\textbackslash{}input\{x\} & -- \\" in latex
    assert "Synthetic data.}" in latex


@pytest.mark.parametrize(("column", "synthetic"), [("title", True), ("data", False)])
def test_a_table_reads_back_as_it_was(tmp_path, column, synthetic):
    table = pl.DataFrame({"snapshot": ["01", "02"], column: ["=1", "-a"], "share": [-1 / 3, 2]})
    TableWriter(Study(tmp_path), "genealogy", synthetic).write("headline", table)
    assert read_table(tmp_path, "headline").equals(table)


def cited_table(own, from_paper):
    exhibit = next(one for one in exhibits("genealogy").values() if one.paper)
    rows = range(own + from_paper)
    columns = {
        "source": ["this study"] * own + [PAPER] * from_paper,
        "site": [f"={row}.example/?token=a1b2c3d4e5f6g7h8i9" for row in rows],
        "share": [row / 7 for row in rows],
    }
    return exhibit, pl.DataFrame(columns, {"source": str, "site": str, "share": float})


@pytest.mark.parametrize("from_paper", [0, 2, 9])
@pytest.mark.parametrize("most_rows", [1, 4, 30])
def test_cutting_a_printed_table_equals_printing_fewer_rows(from_paper, most_rows):
    exhibit, table = cited_table(25, from_paper)
    assert printed(exhibit, table, 20).head(most_rows) == printed(
        exhibit, table, min(20, most_rows)
    )


def test_many_small_tables_get_the_csv_that_each_would_alone():
    exhibit, table = cited_table(6, 2)
    frames = [table[:1], table[:0], table[1:]]
    assert [*csvs_for(exhibit, frames, True)] == [csv_for(exhibit, one, True) for one in frames]
