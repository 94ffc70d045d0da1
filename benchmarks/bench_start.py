"""What a new user waits for first."""

import os
from collections.abc import Iterator
from unittest import mock

from benchmarks.harness import Bench, Row, webstemma


def _many_files(bench: Bench) -> Row:
    count, folder = 1000 * bench.times, bench.fresh("many-files")
    for number in range(count):
        (snapshot := folder / str(2020 + number % 5)).mkdir(parents=True, exist_ok=True)
        with (snapshot / f"{number}.warc.gz").open("wb") as stream:
            stream.truncate(10**7)  # a plan reads sizes only, and a hole takes no disk
    snapshots = [f"--snapshot={snapshot.name}={snapshot}" for snapshot in sorted(folder.iterdir())]
    webstemma("init", study := folder / "study", *snapshots)
    cost = webstemma("run", study, "--profile", "slurm", "--dry-run")
    return Row("`run --profile slurm --dry-run`", f"{count:,} WARCs of 10 MB", cost)


def run(bench: Bench) -> Iterator[Row]:
    yield _many_files(bench)
    if bench.large:
        return
    yield Row("`--help`", "", min((webstemma("--help") for _ in range(3)), key=lambda c: c.seconds))
    yield Row("`init`", "demo", webstemma("init", demo := bench.fresh("demo")))
    empty = str(bench.fresh("compiled"))
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty, MPLCONFIGDIR=empty):
        yield Row("`run`, all stages, first after installing", "demo", webstemma("run", demo))
    webstemma("run", demo, "--forceall")  # fills the usual caches, for all later benchmarks too
    webstemma("init", demo := bench.fresh("demo"))
    yield Row("`run`, all stages", "demo", webstemma("run", demo))
    yield Row("`run`, nothing to do", "demo", webstemma("run", demo))
