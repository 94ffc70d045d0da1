import polars as pl
import pytest

from webstemma.core.output.exhibits import exhibits
from webstemma.core.schemas import WHOLE
from webstemma.core.settings import Bootstrap, FigureStyle
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS
from webstemma.corpus.settings import Identity
from webstemma.genealogy.schemas import COMPONENTS
from webstemma.graph.schemas import PAGERANK
from webstemma.search.exposure import write_exposure
from webstemma.search.figures import draw_figures
from webstemma.search.settings import Replay
from webstemma.search.tables import write_tables


@pytest.mark.parametrize("snapshots", [["1"], ["1", "2"]])
def test_snapshots_without_pages_give_every_exhibit_and_no_finding(tmp_path, snapshots):
    study, log = Study(tmp_path), tmp_path / "log.csv"
    log.write_text("query,url\nowl,https://a.example/\n")
    study.write(COMPONENTS, WHOLE, [])
    for snapshot in snapshots:
        for table in (CAPTURES, DOCUMENTS, PAGERANK):
            study.write(table, snapshot, [])

    write_exposure(study, "1", [log], {}, [], Replay(), Identity())
    write_tables(study, snapshots, ["1"], Bootstrap(), synthetic=False)
    draw_figures(study, ["1"], FigureStyle(formats=["svg"]), synthetic=False)

    made = {file.stem for file in [*tmp_path.glob("tables/*.csv"), *tmp_path.glob("figures/*")]}
    assert made == {*exhibits("search"), *exhibits("comparisons")}
    assert set(pl.read_csv(tmp_path / "tables/parent_comparisons.csv")["finding"]) <= {
        "too few data"
    }
