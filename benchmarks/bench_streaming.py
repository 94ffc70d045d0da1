"""Our hash partitions against Polars' streaming engine, on a plain group, join and sort.

The rows are like the survey's word counts. Both sides have one thread and 1 GB, as a shard has. The
streaming engine is given half of that as the budget beyond which it spills to disk.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Row, python
from webstemma.core.storage.partitions import sorted_partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.survey.regrouping import ROW_BYTES, regrouped

MEMORY, FILE_ROWS = 10**9, 500_000


def write_rows(folder: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    folder.mkdir()
    for number in range(count // FILE_ROWS):
        pl.DataFrame(
            {
                "site": rng.integers(1000, size=FILE_ROWS),
                "word": rng.integers(count // 2, size=FILE_ROWS),
                "count": rng.integers(1, 9, size=FILE_ROWS),
            }
        ).with_columns(pl.format("site{}.example", "site").alias("site")).write_ipc(
            folder / f"{number}.arrow"
        )


def _grouped(rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.group_by("site", "word").agg(pl.sum("count"))


def _joined(rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.join(rows.filter(count=1), on=["site", "word"], how="left")


def _sorted(rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.sort("word")


def work(task: str, engine: str, folder: Path) -> None:
    study, rows = Study(folder, MEMORY), pl.scan_ipc(folder / "rows" / "*.arrow")
    query = {"group": _grouped, "join": _joined, "sort": _sorted}[task]
    if engine == "streaming":
        query(rows).sink_parquet(folder / "0.parquet", engine="streaming")
        return
    total = row_count(rows)
    pieces = (query(own.lazy()) for own in regrouped(study, rows, "word"))
    if task == "sort":
        count = study.partition_count(total * ROW_BYTES)
        pieces = (own.lazy() for own in sorted_partitions(study, rows, "word", total // 2, count))
    for number, piece in enumerate(pieces):
        piece.sink_parquet(folder / f"{number}.parquet")


def run(bench: Bench) -> Iterator[Row]:
    count = 2 * 10**6 * bench.times
    (folder := bench.fresh("streaming")).mkdir()
    write_rows(folder / "rows", count)
    limits = {"POLARS_OOC_MEMORY_BUDGET_MB": "500", "POLARS_OOC_SPILL_DIR": str(folder / "spill")}
    for task in ("group", "join", "sort"):
        with patch.dict(os.environ, POLARS_MAX_THREADS="1"):
            ours = python("-m", __name__, task, "partitions", folder)
            with patch.dict(os.environ, limits):
                theirs = python("-m", __name__, task, "streaming", folder)
        baseline = f"Polars' streaming engine, in {(theirs.peak_bytes or 0) / 1e6:,.0f} MB"
        yield Row(
            f"A {task} in partitions, `memory: 1GB`", f"{count:,} rows", ours, baseline, theirs
        )


if __name__ == "__main__":
    work(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
