"""The one reader of tables: CSV as people save it, JSON and Parquet, compressed or not.

    load_table(file, {"site": ["host"], "sector": []}, header="optional")

Cells come back as trimmed text, or null if empty, beside the `line` that they stand on.
"""

import functools
import itertools
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from webstemma.core.errors import UserError
from webstemma.core.storage.delimited import BLOCK, Layout, read_delimited, split_cells
from webstemma.core.storage.json_records import JsonRecord, is_json, json_records, whole_characters
from webstemma.core.storage.unpacking import SAMPLED_BYTES
from webstemma.core.storage.unpacking import open_bytes as open_bytes
from webstemma.core.storage.unpacking import open_text as open_text
from webstemma.core.text.charsets import decoded

Names = Mapping[str, Sequence[str]]
"""Each wanted column, and the other headings that it goes by."""
Header = Literal["required", "optional"]

HEAD_LINES = 50
"""How far down a header is looked for."""
SEPARATORS = "\t;,|"
_METADATA = ("metadata", "meta")
"""Corpora such as Dolma keep a document's URL and date in a record under one of these names."""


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
