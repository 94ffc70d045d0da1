"""The whole study on a synthetic web of 200,000 documents, and of 2 million."""

import shutil
from collections.abc import Iterator

import polars as pl

from benchmarks.harness import Bench, Cost, Row, job_costs, print_profile, webstemma, write_config
from benchmarks.web import planted_relations, write_web

TASK = "`run`, all stages, `memory: 4GB`"


def run(bench: Bench) -> Iterator[Row]:
    documents = 200_000 * bench.times
    files = {name: str(file) for name, file in write_web(documents, bench.cache).items()}
    cost, _ = study_web(bench, documents, snapshots=files)
    yield Row(TASK, f"synthetic, {documents:,} documents", cost)


def study_web(bench: Bench, documents: int, **sources: dict[str, str]) -> tuple[Cost, Cost]:
    """Run a study of the synthetic web and check it. Gives its wall time and its jobs' CPU time."""
    study = bench.fresh(f"scale-{documents}")
    write_config(study, **sources, memory="4GB")
    cost = webstemma("run", study)

    planted = planted_relations(documents)
    found = pl.read_parquet(study / "results/data/relations/**/*.parquet").select(planted.columns)
    right = len(found.join(planted, on=planted.columns, how="semi"))
    disk = sum(file.stat().st_size for file in (study / "results").rglob("*"))
    print(f"Found {right:,} of {len(planted):,} planted relations, and {len(found) - right} more.")
    print(f"The results take {disk / 1e9:.1f} GB.")
    print_profile(study)
    if right < len(planted) or (cost.peak_bytes or 0) > 4 * 10**9:
        raise RuntimeError(f"relations are missing in {study}, or a job passed 4 GB: {cost}")
    busy = sum((job for _, job in job_costs(study)), Cost(0))
    shutil.rmtree(study)
    return cost, busy
