"""Counts in a table's cells, however a spreadsheet spells them."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from webstemma.core.errors import UserError

_THOUSANDS = r"[,.'’\s]"
_GROUPED = rf"^[1-9][0-9]{{0,2}}(?:{_THOUSANDS}[0-9]{{3}})+(?:[.,]0{{1,2}})?$"
_LARGEST = 10**12


def look_like_counts(cells: Iterable[str]) -> bool:
    """Tell whether most filled cells look like counts. Ten digits in a row are a time or an id."""
    filled = [text for cell in cells if (text := unicodedata.normalize("NFKC", cell).strip())]
    count = re.compile(rf"[0-9]{{1,9}}(?:[.,]0+)?|[0-9][.,]?[0-9]*[eE]\+?0?[0-8]|{_GROUPED}")
    return 2 * sum(bool(count.fullmatch(text)) for text in filled) > len(filled)


def whole_numbers(rows: pl.DataFrame, column: str, file: Path, unit: str = "line") -> pl.Series:
    """Parse a column of counts, as in 1200, 1,200, 1.200, 1 200, 1200.0 or 1.2E3.

    Keep the nulls.
    """
    text = rows[column].cast(pl.String)
    numbers = text.cast(pl.Int64, strict=False)

    def refuse(wrong: pl.Series, cause: str) -> None:
        if wrong.any():
            place = wrong.arg_true()[0]
            # Words are not quoted: they have slipped from another column, and may be a user's name
            # or query.
            shown = "text" if re.search(r"[^\W\d]", text[place]) else repr(text[place][:40])
            raise UserError(f"{file}, {unit} {rows['line'][place]}: {column} is {shown}, {cause}")

    if numbers.null_count() > text.null_count():
        value = pl.col(column).str.normalize("NFKC")
        ungrouped = value.str.replace(r"[.,]0{1,2}$", "").str.replace_all(_THOUSANDS, "")
        decimal = value.str.replace(r",(0+)$", ".$1")
        spelled = pl.when(value.str.contains(_GROUPED)).then(ungrouped).otherwise(decimal)
        real = text.to_frame().select(spelled.cast(pl.Float64, strict=False)).to_series()
        # Beside 7 and 1.200, the cell 1.000 is a thousand. If every cell ends in .000, it may be 1.
        if text.str.contains(r"^[0-9]+[.,]000$").all():
            refuse(
                text.str.contains(_GROUPED).fill_null(False),
                "which may have decimals or thousands. Save the numbers without either",
            )
        numbers = real.cast(pl.Int64, strict=False).zip_with(real == real.round(), numbers)
    refuse(
        text.is_not_null() & ~numbers.is_between(0, _LARGEST).fill_null(False),
        "which is not a whole number from 0 to a trillion. Correct it, or remove the row",
    )
    return numbers
