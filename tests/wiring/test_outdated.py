"""Results survive a kill and a failed forced run, on a chain of two jobs without Snakemake."""

import shutil
from pathlib import Path

import pytest

from webstemma.core.jobs.fingerprints import Call, Checksums, fingerprinted
from webstemma.wiring import outdated
from webstemma.wiring.freshness import Freshness, Job
from webstemma.wiring.outdated import Outdated


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("crawl.warc").write_text("pages")


def checksums():
    return Checksums(Path("results"))


def look(setting=1, batch="a", source="crawl.warc", redo=None):
    def job(name, arguments, reads, sources, **more):
        call = Call(
            function=name,
            arguments=arguments,
            code="",
            libraries={},
            results="results",
            reads=reads,
            writes=[f"results/work/{name}"],
            sources=sources,
        )
        return Job(call, Path(f"results/fingerprints/{name}.json"), **more)

    parse = job(batch, {"batch": batch, "setting": setting}, [], [[source, 0, None]], redo=redo)
    count = job("count", {}, parse.call["writes"], [])
    jobs = {own.call["writes"][0]: own for own in (parse, count)}
    return Freshness(count.call["writes"], jobs.get, checksums())


def make(found):
    for job in found.upstream:
        with fingerprinted(job.call, job.file, checksums()):
            (folder := Path(job.call["writes"][0])).mkdir(parents=True, exist_ok=True)
            for name in ("000000.parquet", "000001.parquet"):
                (folder / name).write_text(str(job.call))


def start_run(**config):
    Outdated("results").finish_moves()
    found, store = look(**config), Outdated("results")
    returning = store.returning(found, checksums())
    store.set_aside(found.stale, (), found.fresh)
    store.bring_back(returning)
    return look(**config)


@pytest.mark.parametrize("moves", range(12))
def test_a_kill_at_any_move_costs_no_job(monkeypatch, moves):
    def move(source, target, left=iter(range(moves))):  # noqa: B008
        if next(left, None) is None:
            raise KeyboardInterrupt
        source.rename(target)

    make(look())
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(outdated.shutil, "move", move)
        assert len(start_run(setting=2).stale) == 2
        start_run()
    assert not start_run().stale
    assert len(list(Path("results/work").glob("*/*.parquet"))) == 4


@pytest.mark.parametrize("fails", [True, False])
def test_what_a_forced_run_deletes_and_does_not_replace_comes_back(fails):
    make(look())
    (store := Outdated("results")).back_up(look().fresh)
    shutil.rmtree("results/work/a")
    if not fails:
        make(look())
    store.release_backup()
    assert bool(Outdated("results").generations) == fails
    assert not start_run().stale
    assert len(list(Path("results/work").glob("*/*.parquet"))) == 4


def test_a_parse_is_set_aside_once_another_batch_has_its_files():
    def unwanted(**config):
        return [job.file.stem for job in look(**config).unwanted_jobs(["results"])]

    make(look())
    assert unwanted(batch="b", source="other.warc") == []
    assert unwanted(batch="b") == ["a"]
    Path("crawl.warc").unlink()
    assert unwanted(batch="b", source="other.warc") == ["a"]


def test_a_job_that_knows_its_work_to_be_done_ignores_its_settings():
    make(look())
    assert not look(setting=2, redo=False).stale
    assert len(look(redo=True).stale) == 2


def test_what_a_job_no_longer_makes_is_set_aside_with_it():
    make(found := look())
    (count,) = (job for job in found.upstream if job.call["function"] == "count")
    with fingerprinted(count.call | {"writes": ["results/old.html"]}, count.file, checksums()):
        Path("results/old.html").write_text("A page that another rule will write.")
    start_run()
    assert not Path("results/old.html").exists()
    assert len(list(Path("results/.outdated").rglob("old.html"))) == 1
