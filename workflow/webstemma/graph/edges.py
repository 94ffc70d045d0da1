"""An edge list, read in blocks, and the nodes that it names."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from webstemma.core.errors import UserError
from webstemma.core.storage import delimited, tabular
from webstemma.core.storage.tabular import find_columns
from webstemma.graph.algorithms.arcs import BLOCK, Pairs
from webstemma.graph.node_numbers import Integers, Names

DENSE_IDS = 1 << 26
"""Ids from 0 up to this are ticked off in an array. Any others are collected as a set."""
_ENDINGS = ("", "id", "node id", "url")
HEADINGS = {
    "src": [*(start + end for start in ("source", "from", "src") for end in _ENDINGS), "url"],
    "dst": [start + end for start in ("target", "to", "dst", "destination") for end in _ENDINGS],
}
_COMMENT = r'%|//|"#|#(?:$|[^A-Z\n]|[A-Z]+(?:$|[^A-Z/!?\n]))'
"""Matches a comment line. A spreadsheet's #N/A or #REF! is no comment, but a lost id."""
_NUMBER = r"[+-]?[0-9]+(?:\.0+|(?:\.[0-9]+)?[eE]\+0[0-9])?"
"""Matches an integer id. R writes 100000 as 1e+05, but 1E+11 is an id that a spreadsheet
rounded."""
_ENDS = list(enumerate(HEADINGS))


@dataclass(frozen=True)
class Edges:
    given: Path
    """The user's file."""
    file: Path
    """The file that is read: the user's if it is Parquet, or else a Parquet copy of it."""
    columns: tuple[str, str]
    count: int
    nodes: int | None
    """If given, the nodes are the integers from 0 up to this."""

    @property
    def dtype(self) -> pl.DataType:
        schema = pl.read_parquet_schema(self.file)
        dtype = pl.concat(
            [pl.DataFrame(schema={"id": schema[name]}) for name in self.columns],
            how="vertical_relaxed",
        )["id"].dtype
        return dtype if dtype.is_integer() else pl.String()

    def blocks(self) -> Iterator[tuple[pl.Series, pl.Series]]:
        """Yield sources and targets, through pyarrow, since Polars would load whole row groups."""
        dtype, row = self.dtype, 1
        size = BLOCK if dtype.is_integer() else BLOCK // 8
        try:
            file = pq.ParquetFile(self.file, buffer_size=1 << 20, pre_buffer=False)
            for batch in file.iter_batches(size, columns=list(self.columns)):
                sources, targets = (pl.Series(batch[name]).cast(dtype) for name in self.columns)
                if sources.has_nulls() or targets.has_nulls():
                    row += (sources.is_null() | targets.is_null()).arg_true()[0]
                    raise UserError(f"{self.given}, row {row}: an id is missing. Remove the row")
                yield sources, targets
                row += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise _damaged(self.given, error) from None

    def names(self) -> Names | Integers:
        if self.nodes is not None:
            dtype = self.dtype
            if pl.Series([self.nodes - 1]).cast(dtype, strict=False).has_nulls():
                dtype = pl.Int64()
            return Integers(pl.int_range(self.nodes, dtype=pl.Int64, eager=True).cast(dtype))
        ends = (end for block in self.blocks() for end in block)
        if self.dtype.is_integer():
            return Integers(_distinct_integers(ends, self.dtype))
        return Names(_distinct(ends, self.dtype))

    def arcs(self, names: Names | Integers) -> Iterator[Pairs]:
        for block in self.blocks():
            for ids in (end.to_numpy() for end in block if self.nodes is not None):
                if not 0 <= ids.min() <= ids.max() < len(names.sorted):
                    raise UserError(
                        f"{self.given} has the id {ids.min() if ids.min() < 0 else ids.max()}, but "
                        f"--nodes {self.nodes} means the ids 0 to {len(names.sorted) - 1}. "
                        "Raise --nodes, or leave it out"
                    )
            yield names.numbers(block[0]), names.numbers(block[1])


def _distinct(columns: Iterable[pl.Series], dtype: pl.DataType) -> pl.Series:
    """Return the sorted distinct values, never holding much more than twice their size."""

    def together(chunks: list[pl.Series]) -> pl.Series:
        distinct = pl.concat(chunks).unique()
        # A string is a view that keeps its whole block alive, unless it is copied.
        return distinct + "" if dtype == pl.String else distinct

    chunks = [pl.Series(dtype=dtype)]
    for column in columns:
        chunks.append(column)
        if sum(map(len, chunks[1:])) > len(chunks[0]):
            chunks = [together(chunks)]
    return together(chunks).sort()


def _distinct_integers(columns: Iterable[pl.Series], dtype: pl.DataType) -> pl.Series:
    # The system allocates only those pages of this array that are written to.
    seen = np.zeros(DENSE_IDS, bool)

    def others() -> Iterator[pl.Series]:
        for column in columns:
            if (ids := column.to_numpy()).min() >= 0 and ids.max() < DENSE_IDS:
                seen[ids.astype(np.intp, copy=False)] = True
            else:
                yield column

    sparse, dense = _distinct(others(), dtype), pl.Series(np.flatnonzero(seen)).cast(dtype)
    return _distinct([sparse, dense], dtype) if len(sparse) else dense


def _damaged(file: Path, error: Exception) -> UserError:
    return UserError(f"{file} is cut off or damaged ({str(error).strip()}). Copy it again")


def _columns(file: Path) -> tuple[str, str]:
    schema = pl.read_parquet_schema(file)
    names = [name for name in schema if not name.startswith("__index_level_")]
    found = find_columns(names, HEADINGS, file)
    if len(found) < 2 and (len(names) != 2 or any(found.get(n, i) != i for i, n in _ENDS)):
        raise UserError(
            f"{file} has the columns {', '.join(names)}. Name the ends of an arc src and dst"
        )
    source, target = (names[found.get(name, place)] for place, name in _ENDS)
    types = schema[source], schema[target]
    texts = (pl.String, pl.Categorical, pl.Enum)
    if not (all(t.is_integer() for t in types) or all(isinstance(t, texts) for t in types)):
        raise UserError(
            f"{file}: {source} is {types[0]} and {target} is {types[1]}. "
            "Save both as integers, or both as strings"
        )
    return source, target


def _kind(cell: str) -> str:
    if re.fullmatch(_NUMBER, cell):
        return "number"
    if "://" in cell:
        return "URL" if cell.count("://") == 1 else "name"
    return "host" if re.fullmatch(r"\S*[./:]\S+", cell) else "name"


def _text_layout(file: Path) -> tuple[delimited.Layout, str]:
    """Work out a text list's layout, and its commonest kind of id, from its first lines of data."""
    with tabular.open_text(file) as stream:
        lines = ((number, line.strip("\ufeff \n")) for number, line in enumerate(stream, 1))
        filled = (item for item in lines if not re.match(rf'{_COMMENT}|[\s,;|"]*$', item[1]))
        head = dict(itertools.islice(filled, tabular.HEAD_LINES))

    def split(separator: str) -> dict[int, list[str]]:
        spaced = {n: re.sub(r"\s", " ", t) if separator == " " else t for n, t in head.items()}
        cut = {n: delimited.split_cells(t.rstrip(separator), separator) for n, t in spaced.items()}
        return {number: [cell.strip() for cell in cells] for number, cells in cut.items()}

    def merit(separator: str) -> tuple[int, int]:
        # A URL may hold a comma, so score a separator by the lines that it cuts into two ids of one
        # kind.
        pairs = [[*map(_kind, cells[:2])] for cells in split(separator).values() if len(cells) > 1]
        return sum(a == b != "name" for a, b in pairs), len(pairs)

    rows = split(separator := max("\t,;| ", key=merit))
    if len(rows) > 1 and all(len(cells) < 2 for cells in rows.values()):
        raise UserError(f"{file} has only one column. Give each arc as two ids on a line")
    kinds = Counter(_kind(cell) for cells in rows.values() for cell in cells[:2])
    kind = max(("number", "URL", "host", "name"), key=kinds.__getitem__)
    titled = kind != "name" and not (kind == "host" and kinds["name"] > 4)
    places, header, width = {"src": 0, "dst": 1}, 0, 0
    for number, cells in rows.items():
        if {"number", "URL"} & (here := {*map(_kind, cells[:2])}):
            titled = False
            continue
        named = find_columns(cells, HEADINGS, file) if len(set(cells)) == len(cells) else {}
        if len(cells) > 2 and cells[0] in ("", "Unnamed: 0") and all(cells[1:3]) and len(named) < 2:
            named = {"src": 1, "dst": 2}  # The first column is the row index of pandas or R.
        if len(named) == 2:
            places, header, width = named, number, len(cells)
            break
        # Unknown headings are recognised as first lines that do not look like the ids below them.
        if titled := titled and (here != {"host"} or len(cells) < 2):
            header = number
    data = [cells for number, cells in rows.items() if number > header]
    ids = [cells[at] for cells in data for at in places.values() if at < len(cells)]
    kind = max(("number", "URL", "host", "name"), key=Counter(map(_kind, ids)).__getitem__)
    if kind == "number":
        separator = " " if separator == "\t" and not width else separator
        kind = "unsigned" if any(i.isdecimal() and int(i[:21]) >= 2**63 for i in ids) else kind
    width = width or max(2, statistics.mode([*map(len, data)] or [2]))
    return delimited.Layout(separator, places, width, header, padded=True), kind


def _copy_text(file: Path, copy: Path) -> None:
    layout, kind = _text_layout(file)
    dtype = {"number": pl.Int64, "unsigned": pl.UInt64}.get(kind, pl.String)
    ids = pl.col(*HEADINGS)
    ids = pl.when(ids.str.contains("[./:]")).then(ids) if kind == "URL" else ids
    schema = pl.DataFrame(schema=dict.fromkeys(HEADINGS, dtype)).to_arrow().schema
    with pq.ParquetWriter(copy, schema, use_dictionary=False) as writer:
        for rows in delimited.read_delimited(file, layout, _COMMENT):
            arcs = rows.select(ids.cast(dtype, strict=False))
            if dtype != pl.String and any(end.has_nulls() for end in arcs):
                real = ids.cast(pl.Float64, strict=False)
                exact = ids.str.contains(f"^{_NUMBER}$") & (real % 1 == 0) & (real.abs() < 2**53)
                whole = pl.when(exact).then(real.cast(dtype, strict=False))
                arcs = rows.select(whole.otherwise(ids.cast(dtype, strict=False)))
            bad = arcs["src"].is_null() | arcs["dst"].is_null() | rows["src"].str.starts_with("#")
            if bad.any():
                line, *ends = rows.filter(bad).select("line", *HEADINGS).row(0)
                shown = layout.separator.join(filter(None, ends))[:80]
                raise UserError(
                    f"{file}, line {line}: {shown!r} is not an arc. This list has two "
                    f"{'ids' if dtype == pl.String else 'whole numbers'} a line, parted by "
                    f"{layout.separator!r}. Correct the line, or remove it"
                )
            writer.write_table(arcs.to_arrow())


def open_edges(given: Path, nodes: int | None, scratch: Path) -> Edges:
    """Open an edge list. One in text is parsed once, into a Parquet file in `scratch`."""
    if not given.is_file():
        raise UserError(f"{given} is not a file. Give an edge list, as Parquet or text")
    with given.open("rb") as stream:
        file = given if stream.read(4) == b"PAR1" else scratch / "edges.parquet"
    if file != given:
        _copy_text(given, file)
    try:
        count = pq.read_metadata(file).num_rows
    except (pa.ArrowException, OSError) as error:
        raise _damaged(given, error) from None
    edges = Edges(given, file, _columns(file), count, nodes)
    if nodes is not None and not edges.dtype.is_integer():
        raise UserError(f"--nodes is for integer ids, and {given} has names. Leave it out")
    return edges
