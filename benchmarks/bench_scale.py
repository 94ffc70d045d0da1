"""The whole study on a synthetic web of 500,000 documents, and of 5 million.

Each has two shapes: five snapshots, and two of bare pages, which try the memory for each document.
"""

import shutil
from collections.abc import Iterator

import polars as pl

from benchmarks.harness import (
    Bench,
    Cost,
    Row,
    busy,
    longest_chain,
    print_profile,
    webstemma,
    write_config,
)
from benchmarks.web import Shape, planted_relations, write_web

TASK = "`run`, all stages, `memory: 2GB`"


def run(bench: Bench) -> Iterator[Row]:
    documents = 500_000 * bench.times
    for shape in (Shape(documents), Shape(documents, snapshots=2, bare=True)):
        files = {name: str(file) for name, file in write_web(shape, bench.cache).items()}
        cost, _ = study_web(bench, shape, snapshots=files)
        what = "bare documents in two snapshots" if shape.bare else "documents"
        yield Row(TASK, f"synthetic, {documents:,} {what}", cost)


def study_web(bench: Bench, shape: Shape, **sources: dict[str, str]) -> tuple[Cost, Cost]:
    """Run a study of the synthetic web and check it. Gives its wall time and its jobs' CPU time."""
    study = bench.fresh(f"scale-{shape.name}")
    write_config(study, **sources, memory="2GB")
    cost = webstemma("run", study)

    planted = planted_relations(shape)
    found = pl.read_parquet(study / "results/data/relations/**/*.parquet").select(planted.columns)
    right = len(found.join(planted, on=planted.columns, how="semi"))
    disk = sum(file.stat().st_size for file in (study / "results").rglob("*"))
    print(f"Found {right:,} of {len(planted):,} planted relations, and {len(found) - right} more.")
    print(f"The results take {disk / 1e9:.1f} GB.")
    print_profile(study)
    work, chain = busy(study), longest_chain(study)
    share = sum(seconds for _, seconds in chain) / work.seconds
    print(f"The longest chain has {share:.1%} of {work.seconds:,.0f} CPU seconds:")
    print(", ".join(f"{name} {seconds:.0f}" for name, seconds in chain))
    if right < len(planted) or (cost.peak_bytes or 0) > 2 * 10**9:
        raise RuntimeError(f"relations are missing in {study}, or a job passed 2 GB: {cost}")
    shutil.rmtree(study)
    return cost, work
