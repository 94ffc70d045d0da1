"""However the work is cut into jobs, the results are the same."""

import re
import shutil

import polars as pl

from tests.support import webstemma
from tests.workflow.small import configure, results


def test_a_study_in_shards_equals_the_study_in_one_piece(tmp_path, demo):
    archives = sorted(demo.glob("results/demo/*.warc.gz"))
    snapshots = [f"--snapshot={file.name.split('.')[0]}={file}" for file in archives[:3]]
    half = sum(file.stat().st_size for file in archives[:3]) // 6
    for name, size in (("whole", "1GB"), ("cut", half)):
        webstemma("init", tmp_path / name, *snapshots)
        done = webstemma("run", tmp_path / name, "--config", f"job_size={size}")
    assert re.search(r"provenance: matches_align_passages \S+ shard 2", done.stderr)
    cut = {log.parts[-2] for log in tmp_path.glob("cut/results/logs/**/*.steps/*.log")}
    assert {"temporal_model.steps", "site_comparisons.steps"} < cut
    assert list(tmp_path.glob("cut/results/logs/relations/*.steps/find_shared_shingles-1.log"))
    assert not list(tmp_path.glob("whole/results/logs/**/*.steps"))
    whole, found = results(tmp_path / "whole"), results(tmp_path / "cut")
    assert [name for name in whole.keys() | found.keys() if whole[name] != found[name]] == []
    assert not list(tmp_path.glob("cut/results/work/shards/**/*.arrow"))
    again = webstemma("run", tmp_path / "cut", "--config", f"job_size={half}")
    assert "up to date" in again.stderr + again.stdout


def test_a_long_series_parses_an_unchanged_page_only_at_its_start(tmp_path):
    def texts():
        rows = pl.read_parquet(tmp_path / "results/data/documents/2025/*.parquet")
        return sorted(rows.select("url", "text").rows())

    def parsed():
        return len(pl.read_parquet(tmp_path / "results/work/payloads/*/*.parquet"))

    webstemma("run", configure(tmp_path, range(2020, 2026)), "corpus")
    # The snapshots have 1, 3, 5, 7, 9 and 11 pages, and each keeps those of the one before.
    assert parsed() == 11
    in_series = texts()
    # Snakemake is not told that the documents are read from these.
    for folder in ("work/payloads", "data/documents/2025"):
        shutil.rmtree(tmp_path / "results" / folder)
    webstemma("run", tmp_path, "corpus")
    assert texts() == in_series
    webstemma("run", configure(tmp_path, [2025]), "corpus")
    assert texts() == in_series
