import re

from tests.support import table, webstemma
from tests.workflow.small import HEADLINE, configure, jobs_of_run

YEARS = [2020, 2021]


def test_only_what_changed_is_run_again(tmp_path):
    folder = configure(tmp_path / "a study", YEARS)
    assert sum(job.startswith("parse") for job in jobs_of_run(folder, HEADLINE)) == 2
    assert jobs_of_run(folder, HEADLINE) == []
    assert jobs_of_run(folder, HEADLINE, "--cores", "1", "--config", "memory=1GB") == []

    jobs = jobs_of_run(configure(folder, [*YEARS, 2022]), HEADLINE)
    assert sum(job.startswith("parse") for job in jobs) == 1
    assert not [job for job in jobs if "2020" in job or job.endswith("/2021")]
    assert len(table(folder, "relations")) == 2

    config = folder / "config/config.yaml"
    config.write_text(config.read_text().replace("2022.warc.gz", "202[12].warc.gz"))
    assert "captures/2022" in jobs_of_run(folder, "results/data/documents/2022")

    jobs = jobs_of_run(configure(folder, YEARS, "genealogy: {min_share: 0.9}"), HEADLINE)
    assert [job for job in jobs if "/" in job] == ["relations/2020+2021"]
    assert table(folder, "relations").is_empty()
    assert set(table(folder, "documents")["snapshot"]) == {"2020", "2021"}


def test_a_new_snapshot_extends_the_model_unless_that_was_tampered_with(tmp_path):
    def kept():
        log = (tmp_path / "results/logs/temporal_model.log").read_text()
        return int(re.search(r"(\d+) were kept", log)[1])

    model = "results/data/versions/all"
    webstemma("run", configure(tmp_path, YEARS), model)
    webstemma("run", configure(tmp_path, [*YEARS, 2022]), "intake")
    assert not (tmp_path / model).exists()
    webstemma("run", tmp_path, model)
    assert (kept(), len(table(tmp_path, "versions"))) == (3, 5)
    assert not list(tmp_path.glob("results/work/previous/*"))

    table(tmp_path, "blocks").head(1).write_parquet(next(tmp_path.glob("**/blocks/all/0*")))
    webstemma("run", configure(tmp_path, [*YEARS, 2022, 2023]), model)
    assert (kept(), table(tmp_path, "blocks")["page"].n_unique()) == (0, 7)
