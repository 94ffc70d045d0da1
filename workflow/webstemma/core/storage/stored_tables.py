"""Read a study that has run, whichever release ran it."""

import shlex

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.schemas import Table
from webstemma.core.storage.store import Study


def run_command(study: Study, target: str = "") -> str:
    return f"webstemma run {shlex.quote(str(study.results.parent))} {target}".rstrip()


def _scan(study: Study, table: Table) -> pl.LazyFrame:
    return _with_derived(study.scan(table), table)


def _with_derived(rows: pl.LazyFrame, table: Table) -> pl.LazyFrame:
    """Add any missing column that can be derived from the stored ones."""
    stored = set(rows.collect_schema())
    derived = {
        name: value
        for name, value in table.derived.items()
        if name not in stored and stored.issuperset(value.meta.root_names())
    }
    return rows.with_columns(**derived)


def is_current(study: Study, table: Table) -> bool:
    """Tell whether the study has the table, with all the columns that this release defines."""
    stored = _scan(study, table).collect_schema() if study.files(table) else {}
    return all(name in stored for name in table.columns)


def scan_stored(study: Study, table: Table, target: str) -> pl.LazyFrame:
    """Scan the table, or raise an error that tells the user to run `target`, which makes it."""
    if not study.files(table):
        folder, command = study.results.parent, run_command(study, target)
        raise UserError(f"{folder} has no table `{table.name}` yet. Run the study: {command}")
    return _scan(study, table)


def scan_current(study: Study, table: Table, target: str) -> pl.LazyFrame:
    """Scan like `scan_stored`, but also refuse a table that lacks any of this release's columns."""
    rows = scan_stored(study, table, target)
    if not is_current(study, table):
        raise UserError(
            f"an earlier release made the {table.name} of {study.results.parent}. "
            f"Run the study again: {run_command(study, target)}"
        )
    return rows


def scan_whole(study: Study, table: Table) -> pl.LazyFrame:
    """Scan the table, with nulls in any column that the release which wrote it did not have."""
    return with_all_columns(study.scan(table), table)


def with_all_columns(rows: pl.LazyFrame, table: Table) -> pl.LazyFrame:
    """Do the same for rows that were read from some of the table's files."""
    rows = _with_derived(rows, table)
    present = rows.collect_schema()
    lacking = {name: dtype for name, dtype in table.columns.items() if name not in present}
    return rows.with_columns(pl.lit(None, dtype).alias(name) for name, dtype in lacking.items())
