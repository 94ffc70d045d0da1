"""What a long series costs, beside its first crawl alone, and what one more crawl costs."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import (
    Bench,
    Cost,
    Row,
    busy,
    bytes_under,
    machine_seconds,
    print_profile,
    webstemma,
    write_config,
)
from benchmarks.series import real_pages, write_series


def run(bench: Bench) -> Iterator[Row]:
    months, one_in = (12, 1) if bench.large else (60, 300)
    pages = real_pages(bench.data, one_in)
    files = [*write_series(bench.fresh("series"), pages, months).items()]
    task, series = "`run`, all stages", f"{months} monthly crawls of {len(pages):,} pages"

    def study_of(count: int, study: Path) -> tuple[Cost, Cost]:
        """Its wall time, and the CPU time of all its processes, Snakemake's included."""
        write_config(study, snapshots=dict(files[:count]), memory="2GB")
        started, before = time.time(), machine_seconds()
        cost, used = webstemma("run", study), Cost(machine_seconds() - before)
        read = sum(Path(file).stat().st_size for _, file in files[:count])
        size, work = bytes_under(study / "results") / read, busy(study).seconds
        print(f"The first {count}: results of {size:.2f} times their size, jobs of {work:.0f} s.")
        print_profile(study, started)
        return cost, used

    cost, first = study_of(1, bench.fresh("first-crawl"))
    yield Row(task, f"one crawl of {len(pages):,} pages", cost, "its CPU time", first)
    cost, whole = study_of(months, bench.fresh("all-crawls"))
    yield Row(task, series, cost, "its CPU time", whole)
    yield Row("The first crawl alone, in CPU time", series, first, "all crawls", whole)
    study_of(months - 1, grown := bench.fresh("all-crawls"))
    added, _ = study_of(months, grown)
    yield Row("`run`, after adding the last", series, added, "the whole run", cost)
