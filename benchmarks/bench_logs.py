"""A long query log within a small `memory`, from the file to the exposure table."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from benchmarks.harness import Bench, Row, webstemma, write_config

MEMORY_GB = 1
BLOCK = 250_000


def generate(file: Path, rows: int) -> None:
    """As in real logs, a few queries are very common, and a third of the rows have a unique one."""
    rng, partial = np.random.default_rng(0), file.with_suffix(".partial")
    with partial.open("wb") as stream:
        for start in range(0, rows, BLOCK):
            numbers = pl.DataFrame({"q": rng.zipf(1.07, BLOCK), "u": rng.zipf(1.2, BLOCK)})
            numbers.select(
                query=pl.format("heron nest {}", "q"),
                url=pl.when(pl.col("q") % 2 == 1).then(pl.format("https://birds.example/{}", "u")),
            ).write_csv(stream, include_header=not start)
    partial.rename(file)


def run(bench: Bench) -> Iterator[Row]:
    rows = 50_000_000 if bench.large else 1_000_000
    if not (log := bench.cache / f"log-{rows}.csv").exists():
        generate(log, rows)
    write_config(
        study := bench.fresh("log-study"),
        snapshots={"2020": {"demo": 1}},
        query_logs={"2020": str(log)},
        memory=f"{MEMORY_GB}GB",
    )
    webstemma("run", study, "results/data/pagerank/2020", "corpus")
    cost = webstemma("run", study, "results/data/exposure/2020")
    yield Row(f"log to exposure, `memory: {MEMORY_GB}GB`", f"{rows:,} rows", cost)

    summary = pl.read_parquet(study / "results/work/log_summary/2020/*.parquet")
    counts = "SELECT count(DISTINCT query), count(*), count(url) FROM read_csv(?)"
    expected = duckdb.execute(counts, [str(log)]).fetchone()
    if (found := summary.select("queries", "requests", "clicks").row(0)) != expected:
        raise RuntimeError(f"the log's sums are {found}, but DuckDB finds {expected}")
    if cost.peak_bytes and cost.peak_bytes > MEMORY_GB * 10**9:
        raise RuntimeError(f"the job took {cost.peak_bytes:,} bytes")
