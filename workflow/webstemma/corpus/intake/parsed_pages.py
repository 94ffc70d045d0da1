"""Where the parse of a body is kept, so that a later snapshot need not parse it again."""

import bisect
from typing import NamedTuple

import polars as pl

from webstemma.archive.content import PDF


class Stored(NamedTuple):
    """The columns of a record that come from its page."""

    payload: int | None = None
    payload_file: str | None = None
    payload_row: int | None = None
    refresh: str | None = None
    base: str | None = None


class ParsedPages:
    """The pages of some records, looked up by the hash of their body. Each takes 16 bytes."""

    def __init__(self, records: pl.LazyFrame) -> None:
        # A PDF that lacks pages is read again, so that each of its captures is marked.
        pages = records.filter(~(pl.col("mime").eq_missing(PDF) & pl.col("truncated")))
        pages = pages.select(Stored._fields).drop_nulls("payload_file")
        file = pl.col("payload_file")
        self._files = sorted(pages.select(file.unique()).collect(engine="streaming").to_series())
        places = pages.select(
            "payload", file.cast(pl.Enum(self._files)).to_physical().cast(pl.UInt32), "payload_row"
        ).collect(engine="streaming")
        self._payloads, self._file_numbers, self._rows = (
            column.to_numpy().data for column in places.sort(pl.all())
        )
        refreshing = pages.select("payload", "refresh", "base").drop_nulls("refresh")
        self._refreshes = {row[0]: row[1:] for row in refreshing.collect().iter_rows()}

    def get(self, payload: int) -> Stored | None:
        at = bisect.bisect_left(self._payloads, payload)
        if at == len(self._payloads) or self._payloads[at] != payload:
            return None
        file = self._files[self._file_numbers[at]]
        return Stored(payload, file, self._rows[at], *self._refreshes.get(payload, ()))
