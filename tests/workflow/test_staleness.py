"""No result that its inputs or settings have left behind may look current."""

import hashlib
import os
import random
import shutil

import polars as pl
import pytest

from tests.support import page, prose, table, webstemma, write_warc
from tests.workflow.small import LOG, MORE, RELATIONS, YEARS, configure, jobs_of_run, results
from webstemma.cli import main


@pytest.fixture
def copied(finished, tmp_path):
    """Without Snakemake's own records, and with the files' times in no order."""
    folder = shutil.copytree(finished, tmp_path / "copy", ignore=lambda *_: [".snakemake"])
    rng = random.Random(0)
    for path in sorted(folder.rglob("*")):
        os.utime(path, (time := rng.randrange(10**9, 15 * 10**8), time))
    return folder


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("results/**/*")}


def test_a_copy_reruns_nothing_and_a_changed_setting_leaves_nothing_stale(copied):
    before = results(copied)
    untouched = times(copied)
    assert "Nothing to be done" in webstemma("run", copied, "--dry-run").stdout
    assert times(copied) == untouched
    assert jobs_of_run(copied) == []
    assert (copied / "results/report.zip").exists()

    configure(copied, YEARS, MORE + "genealogy: {min_share: 0.9}")
    assert "rule relations" in webstemma("run", copied, "--dry-run").stdout
    assert "relations" in webstemma("run", copied, "--dag").stdout
    assert results(copied) == before

    # The target is up to date itself, but the tables beside it are not.
    done = webstemma("run", copied, "corpus")
    assert "outdated results" in done.stderr
    left = results(copied)
    assert left == {name: before[name] for name in left}
    assert {"data/documents/2020", "tables/survey_volume.csv"} <= left.keys()
    assert not {"data/relations/2020+2021", "tables/headline.csv"} & left.keys()
    assert not (copied / "results/report/index.html").exists()
    assert not (copied / "results/report.zip").exists()

    assert "A real run would skip" in webstemma("run", configure(copied, YEARS, MORE), "-n").stderr
    assert jobs_of_run(copied, "all", "report_zip") == []
    assert results(copied) == before


def test_inputs_count_by_content_and_the_users_files_stay(copied, tmp_path):
    mine = [
        copied / "results" / folder / "my notes.csv"
        for folder in (
            *("report", "report/sites", "graphs", "tables/queries", "figures/survey_maps"),
            *("data", "data/relations", "data/relations/2020+2021", "data/relations/mine"),
        )
    ]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    copies = {f"https://{site}.example/": page(prose(2020), prose(site)) for site in "xyz"}
    fuller = write_warc(tmp_path / "fuller.warc.gz", copies, 2021)
    (log := tmp_path / "log.csv").write_text(LOG.format(9))  # of the same size
    for file, place in ((fuller, "my crawls/2021.warc.gz"), (log, "log.csv")):
        os.utime(file, ns=(time := (copied / place).stat().st_mtime_ns, time))
        file.replace(copied / place)

    jobs = jobs_of_run(copied)
    assert sum(job.startswith("parse") for job in jobs) == 1
    assert len(table(copied, "relations")) == 3
    assert pl.read_csv(copied / "results/tables/top_queries.csv")["requests"].to_list() == [9]
    for line in (copied / "results/inputs.sha256").read_text().splitlines():
        digest, name = line.split("  ")
        assert digest == hashlib.sha256((copied / name).read_bytes()).hexdigest()
    assert [file.read_text() for file in mine] == ["mine"] * len(mine)

    webstemma("run", configure(copied, YEARS), RELATIONS, "--forcerun", "relations")
    assert [file.read_text() for file in mine] == ["mine"] * len(mine)
    assert not list(copied.glob("results/tables/queries/pages.*"))
    assert not list(copied.glob("results/data/exposure/*"))


def test_a_part_that_has_lost_a_file_is_made_again(copied):
    next(copied.glob(f"{RELATIONS}/*.parquet")).unlink()
    assert jobs_of_run(copied, RELATIONS) == ["relations/2020+2021"]
    assert len(table(copied, "relations")) == 1


def test_a_file_that_was_cut_off_is_named_and_made_again(copied):
    file = next(copied.glob("results/data/passages/2021/*.parquet"))
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(SystemExit, match=r"2021/000000.parquet is cut off"):
        main(["trace", str(copied), "https://b.example/2021"])
    assert jobs_of_run(copied, "results/data/passages/2021") == ["origins"]
    assert file.read_bytes() == whole


@pytest.mark.parametrize(
    ("mistake", "content", "message"),
    [
        ("owners: ownrs.csv", None, "owners: cannot read ownrs.csv, which does not exist"),
        ("labels: [given.csv]", "parent_url,child_url,label\nhttp://a/,http://b/,rose\n", "given"),
        ("query_logs: {2021: given.csv}", "colour,shape\nred,round\n", "given.csv"),
        ("references: {more: given.csv}", "url,colour\nhttp://a/,red\n", "no column text"),
    ],
)
def test_a_bad_file_stops_the_run_before_it_touches_a_result(copied, mistake, content, message):
    if content:
        (copied / "given.csv").write_text(content)
    untouched = times(configure(copied, YEARS, mistake))
    done = webstemma("run", copied, check=False)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr
    assert times(copied) == untouched


def test_two_mistakes_and_their_undoing_cost_no_job(copied, capsys):
    before = results(copied)
    for misspelt in ("a.exmaple", "a.exampel"):
        configure(copied, YEARS, MORE + f"filters: {{domains: [{misspelt}]}}")
        failed = webstemma("run", copied, check=False)
        assert failed.returncode and "webstemma clean" in failed.stderr
        assert not results(copied)
    assert jobs_of_run(configure(copied, YEARS, MORE)) == []
    assert results(copied) == before

    main(["clean", str(copied)])
    assert "Deleted" in capsys.readouterr().out
    assert not (copied / "results/.outdated").exists()
    assert results(copied) == before


def test_one_generation_is_kept_and_returns_only_with_its_inputs(copied):
    def run(share):
        configure(copied, YEARS, MORE + f"genealogy: {{min_share: {share}}}")
        return jobs_of_run(copied, RELATIONS)

    assert run(0.3) == run(0.4) == ["relations/2020+2021"]
    assert len(list(copied.glob("results/.outdated/*/data/relations/*/*.parquet"))) == 1
    # Nothing has replaced the headline yet, so it is still there.
    assert len(list(copied.glob("results/.outdated/*/tables/headline.csv"))) == 1
    assert run(0.3) == []

    # The relations that wait for this setting were made from another archive.
    write_warc(copied / "my crawls/2021.warc.gz", {"https://c.example/": page(prose(2020))}, 2021)
    assert run(0.3) and run(0.4) == ["relations/2020+2021"]
    assert table(copied, "relations")["child_url"].to_list() == ["https://c.example/"]
