"""The one reader of tables: CSV as people save it, JSON Lines and Parquet, gzipped or not.

    load_table(file, {"site": ["host"], "sector": []}, header="optional")

Cells come back as trimmed text, or null if empty, beside the `line` that they stand on.
"""

import csv
import io
import itertools
import logging
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import from_json

from webstemma.core.errors import UserError
from webstemma.core.text.charsets import decoded, detected_codec

log = logging.getLogger(__name__)

Names = Mapping[str, Sequence[str]]
"""Each wanted column, and the other headings that it goes by."""
Header = Literal["required", "optional"]

BLOCK = 1 << 21
"""The characters that are read at a time."""
HEAD_LINES = 50
"""How far down a header is looked for."""
_START = 1 << 20
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}
SEPARATORS = "\t;,|"
csv.field_size_limit(1 << 26)  # a cell may hold a whole page


class Layout(NamedTuple):
    """Of delimited text. A space as the separator stands for any run of spaces and tabs."""

    separator: str
    places: dict[str, int]
    width: int
    header_line: int = 0
    padded: bool = False
    """Whether rows end in a spare separator as a rule."""
    multiline: bool = False
    """Whether a cell between tabs may hold line breaks. In a log it has stray quotes instead."""


@contextmanager
def open_bytes(file: Path) -> Iterator[IO[bytes]]:
    try:
        with file.open("rb") as raw:
            compression = _COMPRESSIONS.get(raw.peek(2)[:2])
            yield pa.input_stream(raw, compression=compression) if compression else raw
    except (OSError, pa.ArrowException) as error:
        if cause := getattr(error, "strerror", None):
            raise UserError(f"{file} cannot be read: {cause}. Check the path") from None
        raise UserError(f"{file} is cut off or damaged. Copy it again") from None


@contextmanager
def open_text(file: Path) -> Iterator[IO[str]]:
    with open_bytes(file) as stream:
        codec = detected_codec(stream.read(_START))
    with open_bytes(file) as stream:
        yield io.TextIOWrapper(stream, codec, "replace")


def is_parquet(file: Path) -> bool:
    with open_bytes(file) as stream:
        return stream.read(4) == b"PAR1"


def _is_json(file: Path) -> bool:
    with open_text(file) as stream:
        return bool(re.match(r"\ufeff?\s*(\{|\[[{\n])", stream.read(4096)))


def first_lines(file: Path) -> list[str]:
    with open_text(file) as stream:
        return stream.read(_START).removeprefix("\ufeff").split("\n")[:HEAD_LINES]


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def find_columns(
    headings: Sequence[str], names: Names, source: object, others: bool = False
) -> dict[str, int]:
    """The place of each wanted column that is there, whatever its case, spaces or underscores."""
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


def split_cells(line: str, separator: str, following: Iterable[str] = ()) -> list[str]:
    """As CSV or, if its quotes do not pair up, as typed. An open quote may draw on `following`."""
    lines = itertools.chain([line], following)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader)
    except csv.Error:
        if reader.line_num > 1:
            raise
        if '\\"' in line:  # as Spark writes a quote within a cell
            with suppress(csv.Error):
                return next(csv.reader([line], delimiter=separator, escapechar="\\", strict=True))
        return line.rstrip("\n").split(separator)


def _layout(
    file: Path, names: Names, required: Collection[str], header: Header, others: bool
) -> Layout:
    lines, headers = first_lines(file), []
    for (number, line), separator in itertools.product(enumerate(lines, 1), SEPARATORS):
        cells = split_cells(line[:10_000], separator)
        found = find_columns([*{*map(_plain, cells)}], names, file)
        if found and found.keys() >= set(required):
            headers.append(((len(found), -number, len(cells)), cells, separator, number))
    if headers:  # a title may be one of the column names, but the header has more of them
        _, cells, separator, number = max(headers, key=lambda candidate: candidate[0])
        places = find_columns(cells, names, f"{file}, line {number}", others)
        padded = all(line.endswith(separator) for line in lines[number:] if line)
        return Layout(separator, places, len(cells), number, padded)
    if "\0" in "".join(lines)[:16]:
        raise UserError(f"{file} is not text. If it is a workbook, save its sheet as CSV")
    if header == "required":
        raise UserError(
            f"{file}: none of its first {HEAD_LINES} lines is a header with the columns "
            f"{', '.join(required)}. Add one, or rename the columns"
        )
    filled = [line for line in lines if line.strip()]
    if len(names) == 1:  # a comma may be a part of the value, unless it closes every line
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


def _standard(block: str, stream: IO[str], layout: Layout, file: Path, first: int) -> Iterator[str]:
    """The lines as RFC 4180 has them, which Polars relies on. Each line of the file stays a row."""
    separator, width, lines = layout.separator, layout.width, io.StringIO(block)
    following = itertools.chain(lines, stream) if layout.multiline or separator in ",;|" else ()
    for number, line in enumerate(lines):
        if '"' not in line and line.count(separator) < width:
            yield line
            continue
        try:
            cells = split_cells(line, separator, following)
        except csv.Error:
            raise UserError(
                f"{file}, line {first + number}: a quote opens a cell that never closes. "
                'Put the whole cell in quotes, and write a quote inside it as ""'
            ) from None
        # A spare comma is harmless, unless only some rows have one and 1,200 explains it.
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
    """Blocks of `line` and the layout's columns. Blank rows and comments are left out."""
    separator, width, first = layout.separator, layout.width, layout.header_line + 1
    header = separator.join(map(str, range(width))) + "\n"
    cell = rf'(?:[^"\n{separator}]*|"(?:[^"\n]|"")*")'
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
        if not source.seekable():  # gzipped, and Parquet is read from its end
            shutil.copyfileobj(source, source := copy)
        yield pq.ParquetFile(source, buffer_size=BLOCK, pre_buffer=False)


def _parquet(file: Path, names: Names, others: bool) -> Iterator[pl.DataFrame]:
    with _open_parquet(file) as table:
        headings, first = table.schema_arrow.names, 1
        found = {headings[at]: n for n, at in find_columns(headings, names, file, others).items()}
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        row_bytes = max([32, *(group.total_byte_size // (group.num_rows or 1) for group in groups)])
        for batch in table.iter_batches(1 + 2 * BLOCK // row_bytes, None, [*found], False):
            line = pl.int_range(first, first := first + len(batch), eager=True)
            rows = line.to_frame("line").hstack(pl.DataFrame(batch).rename(found))
            yield rows.with_columns(_decoded(column) for column in rows.select(pl.col(pl.Binary)))


def _decoded(column: pl.Series) -> pl.Series:
    """Pages are often stored as the bytes that were sent, each in its own charset."""
    try:
        return column.cast(pl.String)
    except pl.exceptions.ComputeError:
        return column.map_elements(decoded, pl.String)


def _json_lines(file: Path, names: Names, others: bool) -> Iterator[pl.DataFrame]:
    """Records with the same wanted keys make a block, since a missing key is a missing column."""
    numbers = itertools.count(1)
    with open_text(file) as stream:
        for block in _blocks(file, stream):
            by_keys, alike = defaultdict[Any, dict[int, Any]](dict), defaultdict[Any, Any](dict)
            for line, number in zip(block[:-1].split("\n"), numbers, strict=False):
                try:
                    record = from_json(line, cache_strings="keys")
                    by_keys[*record.keys()][number] = record
                except (ValueError, AttributeError):
                    if line.strip():
                        raise UserError(
                            f"{file}, line {number}: not a JSON object. JSON Lines has one a line"
                        ) from None
            for keys, records in by_keys.items():
                places = find_columns(keys, names, file, others)
                alike[*((name, keys[at]) for name, at in places.items())] |= records
            for wanted, records in alike.items():
                columns = {n: _texts([r[key] for r in records.values()]) for n, key in wanted}
                yield pl.DataFrame({"line": [*records], **columns})


def _texts(values: list[object]) -> pl.Series:
    if {dict, list} & (types := {*map(type, values)}):
        return pl.Series([[]] * len(values))
    return pl.Series(values, dtype=pl.Int128 if types == {int} else pl.String, strict=False)


def read_table(
    file: Path,
    names: Names,
    required: Collection[str] | None = None,
    header: Header = "required",
    others: bool = False,
    multiline: bool = False,
) -> Iterator[pl.DataFrame]:
    """The rows in blocks: `line` (in Parquet, the row), and those of `names` that the file has.

    The header is the line that has the `required` columns, by default all; what is above it is a
    title. Without a header, the columns stand in the order of `names`. `others` adds the rest of
    the columns, as `PLACE:HEADING`.
    """
    required = names.keys() if required is None else required
    if is_parquet(file):
        blocks = _parquet(file, names, others)
    elif _is_json(file):
        blocks = _json_lines(file, names, others)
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


def columns_in(file: Path, names: Names) -> set[str]:
    """Those of `names` in the header or the first records. None, if the file is no table."""
    if is_parquet(file):
        with _open_parquet(file) as table:
            headings = [table.schema_arrow.names]
    elif _is_json(file):
        headings = []
        with suppress(ValueError, AttributeError):
            for line in filter(str.strip, first_lines(file)):
                headings.append([*from_json(line, allow_partial="trailing-strings").keys()])
        # The first may leave out its empty keys. If it has others, it heads some tool's own file.
        headings = [keys for keys in headings if {*headings[0]} <= {*keys}]
    else:
        lines = itertools.product(first_lines(file), SEPARATORS)
        headings = [split_cells(line[:10_000], separator) for line, separator in lines]
    found = (find_columns([*{*map(_plain, cells)}], names, file) for cells in headings)
    return {*max(found, key=len, default=())}


def load_table(file: Path, names: Names, header: Header = "required") -> pl.DataFrame:
    """All of a small table at once. See `read_table`."""
    empty = pl.DataFrame(schema={"line": pl.Int64} | dict.fromkeys(names, pl.String))
    return pl.concat([empty, *read_table(file, names, header=header)], how="diagonal")
