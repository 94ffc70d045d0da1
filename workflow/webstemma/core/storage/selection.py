"""Fetch a few rows of a large table, in memory that does not grow with the table."""

import polars as pl


def is_among(column: str | pl.Expr, values: pl.Series) -> pl.Expr:
    """Tell by their hashes whether a column's strings are among the values. A null never is.

    Filter a scan with this before anything else, so that only the wanted rows are decoded. The rows
    that a join keeps hold on to the strings of all their neighbours, and `is_in` on strings builds
    its set anew for each row group.
    """
    own = pl.col(column) if isinstance(column, str) else column
    return own.hash().is_in(values.drop_nulls().hash().unique().implode())
