"""The reader against FastWARC, and the whole parse against its floor, all on one core."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import polars as pl

from benchmarks.harness import Bench, Cost, Row, python
from webstemma.archive.sources import plan_source
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import RECORDS


def run(bench: Bench) -> Iterator[Row]:
    folders, out = bench.snapshots().values(), bench.fresh("ingest")
    out.mkdir()
    costs: dict[str, Cost] = {
        way: python("-m", "benchmarks.baselines.ingest", way, out / way, *folders)
        for way in ("reader", "fastwarc", "floor")
    }
    with mock.patch.dict(os.environ, POLARS_MAX_THREADS="1"):
        parse = python("-m", "benchmarks.bench_ingest", out, *folders)

    pages = Study(out).scan(RECORDS).filter(outcome="page")
    ours = "{} {}".format(*pages.select(pl.len(), pl.sum("bytes")).collect().row(0))
    for way in costs:
        if (theirs := (out / way).read_text()) != ours:
            raise RuntimeError(f"pages and bytes: the parse saw {ours}, but {way} {theirs}")
    yield Row("Read records, one core", bench.size, costs["reader"], "FastWARC", costs["fastwarc"])
    floor = "floor: decompress and build trees"
    yield Row("Parse to Parquet, one core", bench.size, parse, floor, costs["floor"])


def parse_all(out: str, *folders: str) -> None:
    from webstemma.corpus.intake.parse import parse_batch

    for batch, spans in plan_source(folders, "corpus").items():
        parse_batch(Study(Path(out)), batch, spans)


if __name__ == "__main__":
    parse_all(*sys.argv[1:])
