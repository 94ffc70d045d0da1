import csv

import polars as pl
import pytest

from webstemma.core.output.tables import TableWriter, read_table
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
