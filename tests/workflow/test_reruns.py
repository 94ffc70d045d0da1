import re
import shutil

from tests.support import table, webstemma
from tests.workflow.small import HEADLINE, configure, crawl, jobs_of_run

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
    def add(year, target="results/data/versions/all"):
        webstemma("run", configure(tmp_path, range(2020, year + 1)), target)

    def kept_and_pages():
        log = (tmp_path / "results/logs/temporal_model.log").read_text()
        pages = table(tmp_path, "blocks").n_unique("page")
        return int(re.search(r"(\d+) were kept", log)[1]), pages

    add(2021)
    blocks = "blocks/all/000000.parquet"
    backup = shutil.copy2(tmp_path / "results/data" / blocks, tmp_path)
    add(2022, "intake")
    assert not (tmp_path / "results/data/blocks/all").exists()
    (tmp_path / "results/.outdated/.DS_Store").touch()
    add(2022)
    assert kept_and_pages() == (3, 5)

    shutil.rmtree(tmp_path / "results/.outdated")  # It holds an intact model.
    shutil.copy2(backup, tmp_path / "results/data" / blocks)
    add(2023)
    assert kept_and_pages() == (0, 7)

    add(2024, "intake")
    max(tmp_path.glob(f"results/.outdated/*/data/{blocks}")).unlink()
    add(2024)
    assert kept_and_pages() == (0, 9)


def test_files_are_named_after_the_config_that_the_run_was_given(tmp_path):
    (folder := tmp_path / "study").mkdir()
    archives = crawl(tmp_path, 2020).parent
    (other := tmp_path / "other.yaml").write_text(f"snapshots: {{early: {archives}}}")
    arguments = ("run", folder, "results/inputs.sha256", "--configfile", other)
    (blocked := folder / "results").touch()
    failed = webstemma(*arguments, check=False)
    assert "permissions" in failed.stderr and "Traceback" not in failed.stderr
    blocked.unlink()
    webstemma(*arguments)
    assert (folder / "results/inputs.sha256").read_text().endswith("  early/2020.warc.gz\n")
