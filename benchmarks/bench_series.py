"""What a long series costs, beside its first crawl alone, and what one more crawl costs."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Cost, Row, busy, print_profile, webstemma, write_config
from benchmarks.series import real_pages, write_series


def run(bench: Bench) -> Iterator[Row]:
    months, one_in = (12, 1) if bench.large else (60, 300)
    pages = real_pages(bench.data, one_in)
    files = [*write_series(bench.fresh("series"), pages, months).items()]
    task, series = "`run`, all stages", f"{months} monthly crawls of {len(pages):,} pages"

    def study_of(count: int, study: Path) -> Cost:
        write_config(study, snapshots=dict(files[:count]), memory="2GB")
        started, cost = time.time(), webstemma("run", study)
        print(f"After a run on the first {count}:")
        print_profile(study, started)
        return cost

    cost = study_of(1, first := bench.fresh("first-crawl"))
    yield Row(task, f"one crawl of {len(pages):,} pages", cost, "its jobs' CPU time", busy(first))
    cost = study_of(months, whole := bench.fresh("all-crawls"))
    yield Row(task, series, cost, "its jobs' CPU time", busy(whole))
    yield Row("The first crawl alone, in CPU time", series, busy(first), "all crawls", busy(whole))
    study_of(months - 1, grown := bench.fresh("all-crawls"))
    yield Row(
        "`run`, after adding the last", series, study_of(months, grown), "the whole run", cost
    )
