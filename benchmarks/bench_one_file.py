"""The whole study on one WARC file of 1 GB, and of 10 GB, split into snapshots by year.

The ratio is the number of cores that it keeps busy.
"""

from collections.abc import Iterator

from benchmarks.bench_scale import TASK, study_web
from benchmarks.harness import Bench, Row
from benchmarks.web import Shape, write_as_one_file

DOCUMENTS_PER_GB = 290_000


def run(bench: Bench) -> Iterator[Row]:
    documents = DOCUMENTS_PER_GB * bench.times
    pile = {"files": str(write_as_one_file(Shape(documents), bench.cache)), "by": "year"}
    cost, busy = study_web(bench, Shape(documents), pile=pile)
    size = f"one WARC of {bench.times} GB, {documents:,} documents"
    yield Row(TASK, size, cost, "its jobs' CPU time", busy)
