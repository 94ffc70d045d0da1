"""Write a table for people, as CSV and as LaTeX, and unrounded as Parquet for the report."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from webstemma.core.output.exhibits import SYNTHETIC, Exhibit, citation, exhibits
from webstemma.core.output.formatting import OURS, PAPER, has_sources
from webstemma.core.output.latex import latex
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.wording import printable
from webstemma.core.storage.files import drafted, write_whole
from webstemma.core.storage.store import Frame, Study

_CSV_ROWS = 50_000


def beside_paper(own: Frame, rows: list[dict[str, Any]]) -> pl.DataFrame:
    """Return our rows followed by the paper's, told apart by a first column `source`."""
    frame = own.lazy().collect()
    theirs = pl.DataFrame(rows, infer_schema_length=None)
    return pl.concat(
        [
            frame.select(pl.lit(OURS).alias("source"), pl.all()).head(len(frame)),
            theirs.with_columns(source=pl.lit(PAPER)).head(len(rows)),
        ],
        how="diagonal_relaxed",
    )


def ours(table: pl.LazyFrame) -> pl.LazyFrame:
    """Drop the rows that come from a paper."""
    return table.filter(pl.col("source").ne_missing(PAPER)) if has_sources(table) else table


@dataclass(frozen=True)
class TableWriter:
    study: Study
    stage: str
    synthetic: bool

    def write(self, name: str, table: Frame | Iterable[pl.DataFrame]) -> None:
        """Write a table, with its rows in the given order. A long table may come in pieces."""
        exhibit, folder = exhibits(self.stage)[name], self.study.results / "tables"
        labels = (cs.enum() | cs.categorical()).cast(pl.String)
        pieces = [table.lazy().collect()] if isinstance(table, Frame) else table
        exact = (piece.with_columns(cs.float().fill_nan(None), labels) for piece in pieces)
        with self.study.spilled(map(Redactor(self.study.results), exact)) as spill:
            with drafted(exact_file(self.study.results, name)) as draft:
                spill.scan().sink_parquet(draft)
            write_whole(folder / f"{name}.tex", latex(exhibit, spill.scan(), self.synthetic))
            slices = (rows for piece in spill for rows in piece.iter_slices(_CSV_ROWS))
            with drafted(folder / f"{name}.csv") as draft, draft.open("wb") as file:
                for rows in slices if spill.rows else [spill.scan().collect()]:
                    text = csv_for(exhibit, rows, self.synthetic, include_header=not file.tell())
                    file.write(text.encode())


def csv_for(
    exhibit: Exhibit, frame: pl.DataFrame, synthetic: bool, include_header: bool = True
) -> str:
    """Return the table as CSV, rounded to four significant digits or to whole numbers.

    Added columns cite the paper for its rows, and mark synthetic data.
    """
    return csv_text(_exported(exhibit, frame, synthetic), include_header)


def csvs_for(exhibit: Exhibit, frames: list[pl.DataFrame], synthetic: bool) -> Iterator[str]:
    """Yield `csv_for` of many small frames of one table, in far less time than one by one."""
    rows, start = _harmless(_exported(exhibit, pl.concat(frames, rechunk=True), synthetic)), 0
    for frame in frames:
        yield _as_csv(rows.slice(start, len(frame)))
        start += len(frame)


def _exported(exhibit: Exhibit, frame: pl.DataFrame, synthetic: bool) -> pl.DataFrame:
    number = cs.float()
    rounded = pl.when(number.abs() < 1000).then(number.round_sig_figs(4)).otherwise(number.round())
    frame = frame.with_columns(rounded.name.keep())
    if exhibit.paper and has_sources(frame):
        cited = pl.when(pl.col("source") == PAPER).then(pl.lit(citation(exhibit.paper)))
        frame = frame.with_columns(citation=cited)
    return frame.with_columns(data=pl.lit(SYNTHETIC.lower())) if synthetic else frame


def csv_text(frame: pl.DataFrame, include_header: bool = True) -> str:
    """Return CSV that is safe to open in a spreadsheet and to print on a terminal."""
    return _as_csv(_harmless(frame), include_header)


def _harmless(frame: pl.DataFrame) -> pl.DataFrame:
    return escape_formulas(Redactor()(frame))


def _as_csv(frame: pl.DataFrame, include_header: bool = True) -> str:
    return printable(frame.write_csv(include_header=include_header), keep="\n\t")


def escape_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each cell that a spreadsheet would otherwise run as a formula."""
    return frame.with_columns(cs.string().str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"))


def exact_file(results: Path, name: str) -> Path:
    """Return the path of a table's unrounded Parquet copy."""
    return results / "work" / "tables" / f"{name}.parquet"


def write_exact(results: Path, name: str, frame: pl.DataFrame) -> None:
    with drafted(exact_file(results, name)) as draft:
        frame.write_parquet(draft)


def scan_table(results: Path, name: str) -> pl.LazyFrame:
    return pl.scan_parquet(exact_file(results, name), glob=False)


def read_table(results: Path, name: str) -> pl.DataFrame:
    return scan_table(results, name).collect()
