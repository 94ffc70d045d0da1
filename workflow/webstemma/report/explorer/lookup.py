"""Read a table of any size in a fixed amount of memory."""

from collections.abc import Iterator
from typing import Protocol

import polars as pl
import pyarrow.parquet as pq

from webstemma.core.schemas import Table
from webstemma.core.storage.store import Study

_BATCH_ROWS = 30_000


class RowFinder(Protocol):
    """`rows_of` for one study. The server has one that keeps the columns in memory."""

    def __call__(
        self, table: Table, keys: pl.DataFrame, /, *columns: str | pl.Expr
    ) -> pl.DataFrame: ...


def detached(rows: pl.DataFrame) -> pl.DataFrame:
    """Copy the rows, since in Polars a few strings keep alive all those that they were chosen
    from."""
    return pl.DataFrame(rows.to_arrow(compat_level=pl.CompatLevel.oldest()))


def batches(study: Study, table: Table, columns: list[str]) -> Iterator[pl.DataFrame]:
    """Yield at least one batch, through pyarrow, since Polars streams small row groups slowly."""
    yield table.empty().select(columns)
    # A long series has many small files, and those share a batch.
    waiting: list[pl.DataFrame] = []
    for file in study.files(table):
        with pq.ParquetFile(file) as parquet:
            for batch in parquet.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
                waiting.append(pl.DataFrame(batch))
                if sum(map(len, waiting)) >= _BATCH_ROWS:
                    yield pl.concat(waiting)
                    waiting = []
    if waiting:
        yield pl.concat(waiting)


def as_expressions(*columns: str | pl.Expr) -> list[pl.Expr]:
    return [pl.col(one) if isinstance(one, str) else one for one in columns]


def rows_of(
    study: Study, table: Table, keys: pl.DataFrame, *columns: str | pl.Expr
) -> pl.DataFrame:
    """Return the rows that have one of the `keys`, with the keys' columns and those named."""
    wanted = as_expressions(*keys.columns, *columns)
    read = list(dict.fromkeys(name for one in wanted for name in one.meta.root_names()))
    keys = keys.unique()
    found = (rows.join(keys, on=keys.columns, how="semi") for rows in batches(study, table, read))
    return pl.concat(detached(rows.select(wanted)) for rows in found)
