"""One WARC file of 1 GB, and of 10 GB. The ratio is the number of cores that it keeps busy."""

import itertools
import shutil
from collections.abc import Iterator

from benchmarks.corpus import real_corpus
from benchmarks.harness import Bench, Cost, Row, job_costs, webstemma


def run(bench: Bench) -> Iterator[Row]:
    # A page comes again only after many batches, so each is parsed.
    folders = real_corpus(bench.data, bench.cache, 10).values()
    files = itertools.cycle(sorted(file for folder in folders for file in folder.iterdir()))
    (folder := bench.fresh("one-file")).mkdir()
    with (archive := folder / "all.warc.gz").open("wb") as stream:
        while stream.tell() < bench.times * 10**9:
            stream.write(next(files).read_bytes())
    webstemma("init", study := folder / "study", f"--snapshot=all={archive}")
    cost = webstemma("run", study, "intake", "--config", "memory=4GB")
    print((study / "results/intake.txt").read_text(encoding="utf-8"))
    busy = sum((job for _, job in job_costs(study)), Cost(0))
    shutil.rmtree(folder)
    yield Row("`run intake`", f"one WARC of {bench.times} GB", cost, "its jobs' CPU time", busy)
