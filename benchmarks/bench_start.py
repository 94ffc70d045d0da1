"""What a new user waits for first."""

import os
from collections.abc import Iterator
from unittest import mock

from benchmarks.harness import Bench, Row, webstemma


def run(bench: Bench) -> Iterator[Row]:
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
