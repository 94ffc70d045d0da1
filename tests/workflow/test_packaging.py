import os
import subprocess
import sys

import duckdb
import pytest

from tests.support import CHECKOUT, table, webstemma, write_warc


def test_the_wheel_holds_the_whole_workflow(tmp_path, wheel):
    elsewhere = {"env": os.environ | wheel, "cwd": tmp_path}
    webstemma("init", "my demo", **elsewhere)
    webstemma("run", "my demo", "--dry-run", **elsewhere)
    webstemma("run", "my demo", "results/demo/planted_relations.csv", **elsewhere)
    assert (tmp_path / "my demo/results/demo/synthetic-5.warc.gz").exists()


def test_plain_snakemake_takes_a_config_file_without_the_demo(tmp_path):
    archive = write_warc(tmp_path / "a.warc.gz", {"https://a.example/": "A page"})
    (config := tmp_path / "mine.yaml").write_text(f"snapshots:\n  1999: {archive}")
    command = [sys.executable, "-m", "snakemake", "--dry-run", "corpus", "--configfile", config]
    planned = subprocess.check_output(command, cwd=CHECKOUT, text=True, stderr=subprocess.STDOUT)
    assert "documents/1999" in planned
    assert "demo_web" not in planned


PUBLIC = {
    "captures": "snapshot url captured_at record_type status mime source offset outcome",
    "documents": "snapshot url site captured_at title text instance",
    "links": "snapshot url target",
    "shingles": "snapshot instance shingle",
    "clusters": "snapshot instance url size",
    "mirrors": "snapshot site_a site_b",
    "relations": "old new parent_url child_url scope shared child_shingles kind mirror",
    "passages": "old new parent_url child_url parent_start parent_end child_start child_end",
    "components": "snapshot scope instance url component",
    "pagerank": "snapshot url pagerank",
    "bowtie": "snapshot level node scc region",
    "exposure": "snapshot url queries requests clicks",
    "survey": "snapshot site pages bytes tokens types links link_errors headings guiraud "
    "theoretical_vocabulary mean_distance",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_tables_open_whole_in_polars_and_duckdb(demo, name):
    columns = PUBLIC[name].split()
    read = duckdb.read_parquet(f"{demo}/results/data/{name}/**/*.parquet")
    assert set(columns) <= set(read.columns)
    assert len(read) == len(table(demo, name).select(columns)) > 0
