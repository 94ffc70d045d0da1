"""The records of a JSON file: one on each line, the items of an array, or a whole data frame."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from pydantic_core import from_json

from webstemma.core.errors import UserError
from webstemma.core.storage.unpacking import open_text

JsonRecord = dict[str, Any]
CountWanted = Callable[[Iterable[str]], int]
"""Says how many of some keys are columns that the caller wants."""

LARGEST_VALUE = 1 << 27
"""The most characters in one JSON value, which has to be in memory whole."""

_BLOCK = 1 << 21
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
_COMMENT = "#|//|```"
"""Starts a line of JSON Lines that is no record: a comment, or the fence of Markdown."""
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def _start(file: Path) -> str:
    with open_text(file) as stream:
        return stream.read(4096).lstrip("\ufeff \t\n")


def is_json(file: Path) -> bool:
    return bool(re.match(r"\{|\[\s*[{\n]|\[\]\s*$", _start(file))) or is_json_lines(file)


def is_json_lines(file: Path) -> bool:
    """Tell one record a line from an array, and from objects that are printed over many lines."""
    return bool(re.match(rf"(?:(?:{_COMMENT}).*\n\s*)*\{{(?! *\n)", _start(file)))


def json_records(
    file: Path, count_wanted: CountWanted, lenient: bool = False
) -> Iterator[tuple[int, JsonRecord]]:
    """Yield each record with its line in JSON Lines, and otherwise with its number.

    `lenient` is for looking at the keys of a file that may be broken, and raises no error for that.
    """
    read = _lines if is_json_lines(file) else _values
    with open_text(file) as stream:
        records = read(file, stream, lenient)
        head = list(itertools.islice(records, 2))
        if len(head) == 1 and (rows := _rows_within(head[0][1], count_wanted)):
            yield from enumerate(rows, start=1)
        else:
            yield from itertools.chain(head, records)


def whole_characters(text: str) -> str:
    """Replace half an emoji, which JavaScript leaves when it cuts a text, with U+FFFD."""
    return _HALF_CHARACTER.sub("\ufffd", text)


def _lines(file: Path, stream: IO[str], lenient: bool) -> Iterator[tuple[int, JsonRecord]]:
    for number, typed in enumerate(iter(lambda: stream.readline(LARGEST_VALUE), ""), start=1):
        if len(typed) == LARGEST_VALUE:
            raise _too_large(file, number)
        if not (line := typed.strip("\ufeff \t\n,")):
            continue
        record, cause = None, ""
        try:
            record = from_json(line, cache_strings="keys")
        except ValueError:
            if re.match(_COMMENT, line):
                continue
            try:  # Python's own parser is slower, but takes half characters and raw tabs.
                record = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                cause = f" ({_cause(error)})"
                record = _readable_part(line) if lenient else None
        if isinstance(record, dict):
            yield number, record
        elif not lenient:
            raise UserError(
                f"{file}, line {number}: not a JSON object{cause}. JSON Lines has one a line, "
                "so repair or remove this one"
            )


def _values(file: Path, stream: IO[str], lenient: bool) -> Iterator[tuple[int, JsonRecord]]:
    """Read the objects of an array, or objects that follow each other, a block at a time."""
    text, at, first_line, numbers, last_mark = "", 0, 1, itertools.count(1), "}"
    is_array = _start(file).startswith("[")
    while True:
        gap = _BETWEEN_RECORDS.match(text, at)
        at, last_mark = (gap.end(), gap[0].strip()[-1:] or last_mark) if gap else (at, last_mark)
        try:
            record, end = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            # Only the end of the text at hand can be mended by reading more.
            place = getattr(error, "pos", at)
            may_go_on = len(text) - place < 16 or "Unterminated" in str(error)
            if may_go_on and len(text) - at > LARGEST_VALUE:
                raise _too_large(file, first_line + text.count("\n", 0, at)) from None
            if may_go_on and (more := stream.read(max(_BLOCK, len(text) - at))):
                text, at, first_line = text[at:] + more, 0, first_line + text.count("\n", 0, at)
                continue
            if at == len(text) and (last_mark == "]" or not is_array):
                return
            record, end = None, place
            cause = "the file is cut off" if may_go_on else _cause(error)
        else:
            cause = "it is a single value"
        if isinstance(record, dict):
            at, last_mark = end, "}"
            yield next(numbers), record
        elif lenient:
            yield next(numbers), _readable_part(text[at:])
            return
        else:
            line = first_line + text.count("\n", 0, end)
            raise UserError(
                f"{file}, line {line}: record {next(numbers)} is not a JSON object ({cause}). "
                "Repair it, or export the table again"
            )


def _cause(error: Exception) -> str:
    return str(getattr(error, "msg", "it is nested too deeply")).removesuffix(" starting at")


def _readable_part(text: str) -> JsonRecord:
    with suppress(ValueError):
        if isinstance(record := from_json(text, allow_partial="trailing-strings"), dict):
            return record
    return {}


def _too_large(file: Path, line: int) -> UserError:
    return UserError(
        f"{file}, line {line}: one JSON value has over {LARGEST_VALUE:,} characters. "
        "Save the table as JSON Lines, with one record a line"
    )


def _rows_within(whole: JsonRecord, count_wanted: CountWanted) -> list[JsonRecord]:
    """Unfold an object that is a whole table, as pandas' `to_json` and web APIs write one."""
    values = list(whole.values())
    kinds = {*map(type, values)}
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        names, rows = list(map(str, whole["columns"])), whole["data"]
        if all(isinstance(row, list) for row in rows):
            return [dict(zip(names, row, strict=False)) for row in rows]
    if kinds == {dict} and count_wanted(values[0]) > count_wanted(whole):  # Each value is a row.
        return values
    is_numbered = kinds == {dict} and all(map(str.isdigit, values[0]))
    if kinds == {dict} and count_wanted(whole) + is_numbered > 1:  # Each value is a column.
        labels = dict.fromkeys(label for column in values for label in column)
        return [{name: column.get(label) for name, column in whole.items()} for label in labels]
    if kinds == {list} and len({*map(len, values)}) == 1 and count_wanted(whole) > 1:
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    lists = [v for v in values if isinstance(v, list) and {*map(type, v)} == {dict}]
    rows = max(lists, key=lambda rows: count_wanted(rows[0]), default=[])
    own = count_wanted(key for key, value in whole.items() if not isinstance(value, list | dict))
    return rows if rows and count_wanted(rows[0]) > own else []
