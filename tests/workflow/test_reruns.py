from tests.support import table, webstemma
from tests.workflow.small import HEADLINE, YEARS, configure, crawl, jobs_of_run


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
