"""The one reader of tables: CSV as people save it, JSON and Parquet, compressed or not.

    load_table(file, {"site": ["host"], "sector": []}, header="optional")

Cells come back as trimmed text, or null if empty, beside the `line` that they stand on.
"""

import csv
import functools
import io
import itertools
import logging
import re
import shutil
import tempfile
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from webstemma.core.errors import UserError
from webstemma.core.storage.json_records import JsonRecord, is_json, json_records, whole_characters
from webstemma.core.storage.unpacking import SAMPLED_BYTES
from webstemma.core.storage.unpacking import open_bytes as open_bytes
from webstemma.core.storage.unpacking import open_text as open_text
from webstemma.core.text.charsets import decoded

log = logging.getLogger(__name__)

Names = Mapping[str, Sequence[str]]
"""Each wanted column, and the other headings that it goes by."""
Header = Literal["required", "optional"]

BLOCK = 1 << 21
"""How many characters are read at a time."""
HEAD_LINES = 50
"""How far down a header is looked for."""
SEPARATORS = "\t;,|"
_METADATA = ("metadata", "meta")
"""Corpora such as Dolma keep a document's URL and date in a record under one of these names."""
csv.field_size_limit(1 << 26)  # A cell may hold a whole page.


class Layout(NamedTuple):
    """How delimited text is laid out. A space as the separator means any run of white space."""

    separator: str
    places: dict[str, int]
    width: int
    header_line: int = 0
    padded: bool = False
    """Whether the rows usually end in a spare separator."""
    multiline: bool = False
    """Whether a quoted cell of a TSV file may hold line breaks. Otherwise each line is a row."""


def is_parquet(file: Path) -> bool:
    with open_bytes(file) as stream:
        return stream.read(4) == b"PAR1"


def first_lines(file: Path) -> list[str]:
    with open_text(file) as stream:
        return stream.read(SAMPLED_BYTES).removeprefix("\ufeff").split("\n")[:HEAD_LINES]


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def find_columns(
    headings: Sequence[str], names: Names, source: object, others: bool = False
) -> dict[str, int]:
    """Return the place of each wanted column, ignoring case, spaces and underscores."""
    given, places = list(map(_plain, headings)), {}
    for name, aliases in names.items():
        if heading := next((h for h in map(_plain, (name, *aliases)) if h in given), None):
            if given.count(heading) > 1:
                raise UserError(f"{source}: two columns are named '{heading}'. Rename one")
            places[name] = given.index(heading)
    rest = enumerate(headings if others else ())
    return places | {
        f"{at}:{heading.strip()}": at for at, heading in rest if at not in places.values()
    }


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line as CSV or, if its quotes do not pair up, at every separator."""
    for text in (line, _doubled_quotes(line)):
        if (cells := _quoted_cells([text], separator)) is not None:
            return cells
    return line.rstrip("\n").split(separator)


def _quoted_cells(lines: Iterable[str], separator: str) -> list[str] | None:
    """Read the first row by the rules of CSV, or return None if it breaks them."""
    with suppress(csv.Error):
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    return None


def _doubled_quotes(line: str) -> str:
    """Spark and R's write.table put a backslash before a quote, where CSV doubles the quote."""
    return re.sub(r'\\(["\\])', lambda found: '""' if found[1] == '"' else "\\", line)


def _layout(
    file: Path, names: Names, required: Collection[str], header: Header, others: bool
) -> Layout:
    lines, headers = first_lines(file), []
    for (number, line), separator in itertools.product(enumerate(lines, 1), SEPARATORS):
        cells = split_cells(line[:10_000], separator)
        found = find_columns([*{*map(_plain, cells)}], names, file)
        if found and found.keys() >= set(required):
            rank = (min(len(found), 2), -number, len(found), len(cells))
            headers.append((rank, cells, separator, number))
    if headers:  # A title may be one of the column names, so a line with two of them is preferred.
        _, cells, separator, number = max(headers, key=lambda candidate: candidate[0])
        places = find_columns(cells, names, f"{file}, line {number}", others)
        padded = all(line.endswith(separator) for line in lines[number:] if line)
        # R's write.table numbers the rows in a first column that has no heading.
        below = split_cells("".join(lines[number : number + 1]), separator)
        shift = len(below) > len(cells) and below[0] == "1" and lines[number].startswith('"1"')
        shift = shift and len(below) == len(cells) + 1 and not padded
        places = {name: at + shift for name, at in places.items()}
        return Layout(separator, places, len(cells) + shift, number, padded)
    if "\0" in "".join(lines)[:16]:
        raise UserError(f"{file} is not text. If it is a workbook, save its sheet as CSV")
    if header == "required":
        raise UserError(
            f"{file}: none of its first {HEAD_LINES} lines is a header with the columns "
            f"{', '.join(required)}. Add one, or rename the columns"
        )
    filled = [line for line in lines if line.strip()]
    if len(names) == 1:  # A comma may be a part of the value, unless it closes every line.
        separator = next((s for s in SEPARATORS if all(t.endswith(s) for t in filled)), "\t")
    else:
        separator = max(SEPARATORS, key=lambda s: sum(len(split_cells(t, s)) > 1 for t in filled))
    return Layout(separator, {name: at for at, name in enumerate(names)}, len(names), 0, True)


def _blocks(file: Path, stream: IO[str]) -> Iterator[str]:
    while block := stream.read(BLOCK) + stream.readline():
        if "\ufffd" in block:
            damaged = sum("\ufffd" in line for line in block.split("\n"))
            log.warning("%s: %d lines have bytes that are not text.", file, damaged)
        yield block.replace("\n\ufeff", "\n").removeprefix("\ufeff").removesuffix("\n") + "\n"


def _are_rows(lines: list[str], layout: Layout) -> bool:
    """Tell whether lines of a TSV file are rows of their own, and not the rest of a quoted cell."""
    rows = [line.rstrip("\n").split("\t") for line in lines if line.strip()]
    if (at := layout.places.get("url")) is None:
        return bool(rows) and all(len(row) == layout.width and row[0] for row in rows)
    has_url = (re.fullmatch(r"\S+[./]\S+", "".join(row[at : at + 1]).strip()) for row in rows)
    return all(1 < len(row) <= layout.width for row in rows) and any(has_url)


def _next_row(line: str, ahead: deque[str], stream: IO[str], layout: Layout) -> list[str] | None:
    """Return the cells of the row that starts on this line, or None if a quote never closes.

    The further lines of a quoted cell are taken from `ahead`, and then from `stream`.
    """
    separator, taken = layout.separator, list[str]()

    def lines() -> Iterator[str]:
        yield line
        while following := ahead.popleft() if ahead else stream.readline():
            taken.append(following)
            yield following

    def put_back() -> None:
        ahead.extendleft(reversed(taken))
        taken.clear()

    if not layout.multiline and separator not in ",;|":
        return split_cells(line, separator)
    typed, is_open = line.rstrip("\n").split(separator), False
    for escaped in (False, True):
        cells = _quoted_cells(map(_doubled_quotes, lines()) if escaped else lines(), separator)
        # Many programs write TSV with no quoting, so there a quote may be a part of the text.
        if separator == "\t" and len(typed) <= layout.width:
            has_merged = cells and not taken and len(cells) < len(typed) == layout.width
            is_last = cells is None and not "".join(taken).strip()
            if has_merged or _are_rows(taken, layout) or (is_last and '\\"' not in line):
                put_back()
                return split_cells(line, separator) if '\\"' in line else typed
        if cells and not "".join(cells[layout.width :]).strip():
            return cells
        is_open = is_open or (cells is None and bool(taken))
        put_back()
    return None if is_open else split_cells(line, separator)


def _standard(block: str, stream: IO[str], layout: Layout, file: Path, first: int) -> Iterator[str]:
    """Rewrite the lines as RFC 4180 has them, which Polars relies on.

    A row of several lines is followed by blank ones, so that rows can be numbered by their lines.
    """
    separator, width, ahead = layout.separator, layout.width, deque(io.StringIO(block))
    number = -1
    while ahead:
        line, number = ahead.popleft(), number + 1
        if '"' not in line and line.count(separator) < width:
            yield line
            continue
        if (cells := _next_row(line, ahead, stream, layout)) is None:
            raise UserError(
                f"{file}, line {first + number}: a quote opens a cell that never closes. "
                'Put the whole cell in quotes, and write a quote inside it as ""'
            )
        # An empty extra cell is harmless, unless a number such as 1,200 has shifted the row.
        if len(cells) > width and (
            "".join(cells[width:]).strip()
            or (not layout.padded and re.search(r"(^|,)[0-9]{1,3},[0-9]{3},", line))
        ):
            raise UserError(
                f"{file}, line {first + number}: {len(cells)} cells in a table of {width} columns. "
                f"Put quotes around a value that holds {separator!r}, or name it in the header"
            )
        row = "\r".join(cells[:width]).replace('"', '""').replace("\r", f'"{separator}"')
        first += (breaks := row.count("\n"))
        yield f'"{row}"\n' + "\n" * breaks


def read_delimited(file: Path, layout: Layout, comment: str = "") -> Iterator[pl.DataFrame]:
    """Yield blocks with `line` and the layout's columns. Blank rows and comments are left out."""
    separator, width, first = layout.separator, layout.width, layout.header_line + 1
    header = separator.join(map(str, range(width))) + "\n"
    quoted = r'[^"\n\t]' if layout.multiline else r'[^"\n]'
    cell = rf'(?:[^"\n{separator}]*|"(?:{quoted}|"")*")'
    standard = rf"^(?:{cell}(?:[{separator}]{cell}){{0,{width - 1}}}\n)*$"
    cells = {name: pl.nth(at).str.strip_chars() for name, at in layout.places.items()}
    with open_text(file) as stream:
        *_, top = "", *itertools.islice(stream, layout.header_line)
        # Joined files repeat their header, and a table copied from Markdown keeps its fence.
        skipped = pl.nth(0).str.contains(r"^```\w*\s*$")
        if len(top_cells := split_cells(top.lstrip("\ufeff"), separator)) == width > 1:
            alike = (pl.nth(at) == top_cells[at] for at in layout.places.values())
            skipped |= pl.all_horizontal(alike)
        for block in _blocks(file, stream):
            text = pl.Series([block.replace("\t", " ") if separator == " " else block])
            if separator == " " and text.str.contains("(?m)^ |  | $").item():
                text = text.str.replace_all(" +", " ").str.replace_all("(?m)^ | $", "")
            text = text.str.replace_all(f"(?m)^ *(?:{comment}).*", "") if comment else text
            block = text.item()
            if not text.str.contains(standard).item():
                block = "".join(_standard(block, stream, layout, file, first))
            rows = pl.read_csv((header + block).encode(), separator=separator, infer_schema=False)
            line = pl.int_range(first, first := first + len(rows), eager=True)
            rows = rows.select(line=line, **cells, skipped=skipped.fill_null(False))
            rows = rows.filter(pl.any_horizontal(pl.col(cells) != ""), ~pl.col("skipped"))
            yield rows.select("line", pl.when(pl.col(cells) != "").then(pl.col(cells)))


@contextmanager
def _open_parquet(file: Path) -> Iterator[pq.ParquetFile]:
    with open_bytes(file) as source, tempfile.TemporaryFile() as copy:
        if not source.seekable():  # It is compressed, and Parquet is read from its end.
            shutil.copyfileobj(source, source := copy)
        yield pq.ParquetFile(source, buffer_size=BLOCK, pre_buffer=False)


def _parquet_columns(table: pq.ParquetFile) -> list[tuple[str, ...]]:
    """Return the name of each column, and the path to each value in a record of metadata."""
    schema, paths = table.schema_arrow, list[tuple[str, ...]]()
    paths += [(name,) for name in schema.names]
    for column in (c for c in schema if c.name in _METADATA and pa.types.is_struct(c.type)):
        for field in column.type:
            taken = {_plain(path[-1]) for path in paths}
            if _plain(field.name) not in taken and not pa.types.is_nested(field.type):
                paths.append((column.name, field.name))
    return paths


def _parquet(file: Path, names: Names, others: bool) -> Iterator[pl.DataFrame]:
    with _open_parquet(file) as table:
        paths, first = _parquet_columns(table), 1
        places = find_columns([path[-1] for path in paths], names, file, others)
        found = {name: paths[at] for name, at in places.items()}
        read = list(dict.fromkeys(path[0] for path in found.values()))
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        row_bytes = max([32, *(group.total_byte_size // (group.num_rows or 1) for group in groups)])
        for batch in table.iter_batches(1 + 2 * BLOCK // row_bytes, None, read, False):
            line = pl.int_range(first, first := first + len(batch), eager=True)
            frame = pl.DataFrame(batch)
            rows = line.to_frame("line").with_columns(
                (frame[column].struct.field(inner[0]) if inner else frame[column]).alias(name)
                for name, (column, *inner) in found.items()
            )
            yield rows.with_columns(_decoded(column) for column in rows.select(pl.col(pl.Binary)))


def _decoded(column: pl.Series) -> pl.Series:
    """Pages are often stored as the bytes that were sent, each in its own charset."""
    try:
        return column.cast(pl.String)
    except pl.exceptions.ComputeError:
        return column.map_elements(decoded, pl.String)


def _json_records(
    file: Path, names: Names, lenient: bool = False
) -> Iterator[tuple[int, JsonRecord]]:
    records = json_records(file, lambda keys: len(_names_among(keys, names)), lenient)
    return ((number, _with_metadata(record)) for number, record in records)


def _with_metadata(record: JsonRecord) -> JsonRecord:
    for inner in filter(None, map(record.get, _METADATA)):
        taken = {*map(_plain, record)}
        for key, value in inner.items() if isinstance(inner, dict) else ():
            if _plain(key) not in taken and not isinstance(value, list | dict):
                record[key] = value
    return record


def _json(file: Path, names: Names, others: bool) -> Iterator[pl.DataFrame]:
    """Yield a block for each set of wanted keys, so that a missing key is a missing column."""
    remaining = _json_records(file, names)
    while True:
        by_keys, alike = defaultdict[Any, dict[int, Any]](dict), defaultdict[Any, Any](dict)
        size = 0
        for number, record in remaining:
            by_keys[*record.keys()][number] = record
            if (size := size + sum(map(_weight, record.values())) + 1) > BLOCK:
                break
        if not by_keys:
            return
        for keys, records in by_keys.items():
            places = find_columns([*map(whole_characters, keys)], names, file, others)
            alike[*((name, keys[at]) for name, at in places.items())] |= records
        for wanted, records in alike.items():
            columns = {n: _texts([r[key] for r in records.values()]) for n, key in wanted}
            yield pl.DataFrame({"line": [*records], **columns})


def _weight(value: object) -> int:
    """Estimate the characters that a JSON value took up."""
    if isinstance(value, str):
        return len(value) + 10
    return len(repr(value)) if isinstance(value, list | dict) else 10


def _texts(values: list[object]) -> pl.Series:
    if {dict, list} & (types := {*map(type, values)}):
        return pl.Series([[]] * len(values))
    if types == {int}:
        return pl.Series(values, dtype=pl.Int128, strict=False)
    try:
        "".join(value for value in values if isinstance(value, str)).encode()
    except UnicodeEncodeError:
        values = [whole_characters(value) if isinstance(value, str) else value for value in values]
    return pl.Series(values, dtype=pl.String, strict=False)


def read_table(
    file: Path,
    names: Names,
    required: Collection[str] | None = None,
    header: Header = "required",
    others: bool = False,
    multiline: bool = False,
) -> Iterator[pl.DataFrame]:
    """The rows in blocks: `line`, and those of `names` that the file has.

    In Parquet and in a JSON array, `line` is the row's number.
    The header is the line that has the `required` columns, by default all; what is above it is a
    title. Without a header, the columns stand in the order of `names`. `others` adds the rest of
    the columns, as `PLACE:HEADING`.
    """
    required = names.keys() if required is None else required
    if is_parquet(file):
        blocks = _parquet(file, names, others)
    elif is_json(file):
        blocks = _json(file, names, others)
    else:
        layout = _layout(file, names, required, header, others)
        yield from read_delimited(file, layout._replace(multiline=multiline))
        return
    missing, rows = {*required}, pl.DataFrame()
    for rows in blocks:
        nested = [name for name, dtype in rows.schema.items() if dtype.is_nested()]
        for name in names:
            if name in nested:
                raise UserError(f"{file}: {name} holds lists or records. Give each its own row")
        missing -= {*rows.columns}
        text = pl.exclude("line").cast(pl.String, strict=False).str.strip_chars().replace("", None)
        nulls = {name: pl.lit(None) for name in required if name not in rows.columns}
        yield rows.drop(nested).with_columns(**nulls).with_columns(text)
    if missing and len(rows):
        raise UserError(f"{file} has no column {min(missing)}. Add it, or rename the columns")


def _names_among(headings: Iterable[str], names: Names) -> set[str]:
    return {*find_columns([*{*map(_plain, headings)}], names, "")}


def possible_headers(file: Path, names: Names) -> Iterator[set[str]]:
    """Yield which of `names` each possible header has.

    That is each of the first lines with each separator, or the keys of each record in JSON.
    """
    if is_parquet(file):
        with _open_parquet(file) as table:
            yield _names_among((path[-1] for path in _parquet_columns(table)), names)
    elif is_json(file):
        among = functools.lru_cache(maxsize=256)(lambda keys: _names_among(keys, names))
        yield from (among((*record,)) for _, record in _json_records(file, names, lenient=True))
    else:
        for line, separator in itertools.product(first_lines(file), SEPARATORS):
            yield _names_among(split_cells(line[:10_000], separator), names)


def columns_in(file: Path, names: Names) -> set[str]:
    """Return those of `names` that the header or the first records have, if the file is a table."""
    headers = itertools.islice(possible_headers(file, names), HEAD_LINES * len(SEPARATORS))
    return max(headers, key=len, default=set())


def load_table(file: Path, names: Names, header: Header = "required") -> pl.DataFrame:
    """Read all of a small table at once. See `read_table`."""
    empty = pl.DataFrame(schema={"line": pl.Int64} | dict.fromkeys(names, pl.String))
    return pl.concat([empty, *read_table(file, names, header=header)], how="diagonal")
