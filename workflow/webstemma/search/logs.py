"""Add up a log of any size: each query's requests, and each URL's clicks."""

import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import polars as pl

from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study
from webstemma.search.console import tables_in, without_other_tables
from webstemma.search.layouts import AOL, CONSOLE, read_log
from webstemma.search.schemas import FEWEST_REQUESTS, FEWEST_USERS
from webstemma.search.settings import LogColumn

_ROW_OVERHEAD = 1000
"""The bytes that grouping takes for a row, beyond its copies, with room for the top queries."""


@dataclass
class _Sums:
    """A group-by whose rows go to disk when memory is short. Read it once.

    The file has no name, so nobody can open the queries in it and a killed job leaves none behind.
    """

    study: Study
    folder: Path
    keys: list[str]
    totals: list[pl.Expr]
    waiting: list[pl.DataFrame] = field(default_factory=list)
    waiting_bytes: int = 0
    spilled_bytes: int = 0
    file: IO[bytes] | None = None
    sizes: list[int] = field(default_factory=list)

    def _summed(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.group_by(self.keys).agg(self.totals)

    def add(self, rows: pl.DataFrame) -> None:
        self.waiting.append(rows := self._summed(rows))
        self.waiting_bytes += 8 * int(rows.estimated_size()) + _ROW_OVERHEAD * len(rows)
        if self.study.partition_count(self.waiting_bytes) > 1:
            self._spill()

    def _spill(self) -> None:
        self.file = file = self.file or tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
        data = self._summed(pl.concat(self.waiting)).write_ipc(None, compression="lz4")
        self.sizes.append(file.write(data.getbuffer()))
        self.spilled_bytes += self.waiting_bytes
        self.waiting, self.waiting_bytes = [], 0

    def __iter__(self) -> Iterator[pl.DataFrame]:
        if not self.file:
            yield from [self._summed(pl.concat(self.waiting))] if self.waiting else []
            self.waiting = []
            return
        if self.waiting_bytes:
            self._spill()
        count, key = self.study.partition_count(self.spilled_bytes), pl.struct(self.keys)
        with self.file as file:
            file.seek(0)
            spills = (pl.read_ipc(file.read(size)) for size in self.sizes)
            yield from map(self._summed, partitions(self.study, spills, key, count))


def _top(queries: pl.DataFrame, limit: int) -> pl.DataFrame:
    """Keep the most requested queries, unsorted. Ties at the limit go to the first by spelling.

    A `top_k` on both columns would do the same with far more memory.
    """
    if len(queries) > limit:
        requests, least = pl.col("requests"), queries["requests"].top_k(limit).min()
        places = limit - int((queries["requests"] > least).sum())
        last = queries.filter(requests == least)["query"].bottom_k(places).max()
        queries = queries.filter(
            (requests > least) | ((requests == least) & (pl.col("query") <= last))
        )
    # Copy the strings, or each would keep alive the whole buffer that it was read into.
    return queries.with_columns(pl.col("query") + "")


def _read(
    file: Path, scratch: Path, columns: Mapping[LogColumn, str]
) -> Generator[tuple[str, pl.DataFrame], None, None]:
    with tables_in(file, scratch, columns) as tables:
        for table in tables:
            yield from read_log(table, columns)


def check_logs(files: list[Path], columns: Mapping[LogColumn, str]) -> None:
    """Read the first rows of each file, which shows whether its columns can be told."""
    with tempfile.TemporaryDirectory() as scratch:
        for file in without_other_tables(files, columns):
            with closing(_read(file, Path(scratch), columns)) as chunks:
                next(chunks, None)


class Log:
    """Reads the files at once. Its sums stay in `folder`, which the caller removes."""

    def __init__(
        self, study: Study, folder: Path, files: Iterable[Path], columns: Mapping[LogColumn, str]
    ) -> None:
        self.layouts: set[str] = set()
        self.rows = self.rows_without_query = 0
        self._has_urls = self._has_users = False
        count, largest = pl.col("count"), pl.col("largest")
        self._queries = _Sums(study, folder, ["query"], [count.sum(), largest.max()])
        self.clicks = _Sums(study, folder, ["url"], [pl.col("clicks").sum()])
        """Blocks of `url` and `clicks`."""
        # The rows of one request count once. Those of one query and URL are impressions to add up.
        events = _Sums(study, folder, ["query", "event"], [count.max(), largest.sum()])
        self._users = _Sums(study, folder, ["query", "user"], [])
        zero = pl.lit(0, pl.Int64)

        for file in without_other_tables(list(files), columns):
            for layout, rows in _read(file, folder, columns):
                self.layouts.add(layout)
                self.rows += len(rows)
                if "url" in rows.columns:
                    self._has_urls = True
                    clicks = rows.select("url", pl.col("clicks").cast(pl.Int64))
                    self.clicks.add(clicks.filter(pl.col("clicks") > 0))
                if "query" not in rows.columns:
                    continue
                self.rows_without_query += rows["query"].null_count()
                rows = rows.drop_nulls("query").with_columns(count.cast(pl.Int64), largest=zero)
                if "user" in rows.columns:
                    self._has_users = True
                    self._users.add(rows.select(pl.col("query").hash(), "user").drop_nulls())
                if layout.startswith(CONSOLE):
                    rows = rows.with_columns(count=zero, largest=count)
                (events if "event" in rows.columns else self._queries).add(rows)
        for rows in events:
            self._queries.add(rows)

    @property
    def click_level(self) -> str | None:
        if not self._has_urls:
            return None
        return "site" if AOL in self.layouts else "page"

    def most_frequent(self, limit: int) -> tuple[pl.DataFrame, int, int]:
        """`query` and `requests` of the top queries; then how many of both the log has."""
        top = pl.DataFrame(schema={"query": pl.String, "requests": pl.Int64})
        queries = requests = 0
        for partition in self._queries:
            partition = partition.select("query", requests=pl.col("count") + pl.col("largest"))
            partition = partition.filter(pl.col("requests") > 0)
            queries += len(partition)
            requests += int(partition["requests"].sum())
            top = pl.concat([top, partition])
            if len(top) > 1.25 * limit:
                top = _top(top, limit)
        return _top(top, limit), queries, requests

    def safe_to_show(self, top: pl.DataFrame) -> pl.DataFrame:
        """Those of the top queries that are too common to tell of one person."""
        common = top.filter(pl.col("requests") >= FEWEST_REQUESTS)
        if not self._has_users:
            return common
        hashes, users = common["query"].hash(), pl.zeros(len(common), pl.Int64, eager=True)
        for pairs in self._users:
            counts = pairs.group_by("query").len()
            users += hashes.replace_strict(*counts, default=0, return_dtype=pl.Int64)
        return common.filter(users >= FEWEST_USERS)
