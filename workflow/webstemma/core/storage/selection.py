"""Fetch a few rows of a large table, in memory that does not grow with the table."""

from pathlib import Path

import polars as pl


def scan_rows(file: Path, rows: pl.Series) -> pl.LazyFrame:
    """Scan the rows of a Parquet file that have these numbers, each with its number as `row`.

    Polars then skips the row groups that hold none of them.
    """
    scan = pl.scan_parquet(file, glob=False, row_index_name="row")
    return scan.filter(pl.col("row").is_in(rows.implode()))


def is_among(column: str | pl.Expr, values: pl.Series) -> pl.Expr:
    """Tell by their hashes whether a column's strings are among the values. A null never is.

    Filter a scan with this before anything else, so that only the wanted rows are decoded. The rows
    that a join keeps hold on to the strings of all their neighbours, and `is_in` on strings builds
    its set anew for each row group.
    """
    own = pl.col(column) if isinstance(column, str) else column
    return own.hash().is_in(values.drop_nulls().hash().unique().implode())
