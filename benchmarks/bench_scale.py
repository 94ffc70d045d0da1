"""The whole study on a synthetic web of 200,000 documents, and of 2 million."""

import shutil
from collections.abc import Iterator

import polars as pl

from benchmarks.harness import Bench, Row, print_profile, webstemma
from benchmarks.web import planted_relations, write_web


def run(bench: Bench) -> Iterator[Row]:
    documents = 200_000 * bench.times
    snapshots = write_web(documents, bench.cache)
    study = bench.fresh(f"scale-{documents}")
    webstemma("init", study, *(f"--snapshot={name}={file}" for name, file in snapshots.items()))
    cost = webstemma("run", study, "--config", "memory=4GB")

    planted = planted_relations(documents)
    found = pl.read_parquet(study / "results/data/relations/**/*.parquet").select(planted.columns)
    right = len(found.join(planted, on=planted.columns, how="semi"))
    disk = sum(file.stat().st_size for file in (study / "results").rglob("*"))
    print(f"Found {right:,} of {len(planted):,} planted relations, and {len(found) - right} more.")
    print(f"The results take {disk / 1e9:.1f} GB.")
    print_profile(study)
    shutil.rmtree(study)
    if right < len(planted) or (cost.peak_bytes or 0) > 4 * 10**9:
        raise RuntimeError(f"relations are missing, or a job passed 4 GB: {cost}")
    yield Row("`run`, all stages, `memory: 4GB`", f"synthetic, {documents:,} documents", cost)
