"""The description of a Parquet table.

Each stage declares its tables in its `schemas` module, which is all that other stages may import.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

Columns = Mapping[str, pl.DataType | type[pl.DataType]]

WHOLE = "all"
"""The name of the only part of a table that is written at once."""

PART_FILES = "[0-9]" * 6 + ".parquet"
"""The glob pattern of a part's files. Anything else in its folder belongs to the user."""

TIME = pl.Datetime("us", "UTC")
HASH = pl.UInt64


def pair_name(old: str, new: str) -> str:
    return f"{old}+{new}"


@dataclass(frozen=True, eq=False)
class Table:
    """A folder of parts. Each part is a folder of Parquet files that one job writes."""

    name: str
    by: Literal["snapshot", "pair", "batch", "study"]
    columns: Columns
    public: bool = True
    row_group_size: int | None = None
    derived: Mapping[str, pl.Expr] = field(default_factory=dict)
    """How to work out a column that an earlier release did not store from those that it did."""
    encodings: Mapping[str, str] = field(default_factory=dict)
    """Parquet's encoding for a column that a dictionary suits badly, such as rising numbers."""

    @property
    def folder(self) -> str:
        return f"{'data' if self.public else 'work'}/{self.name}"

    def path(self, part: str | None = None, results: str = "results") -> str:
        """Return the path of a part or, given none, the pattern with wildcards that a rule
        names."""
        pattern = {"pair": pair_name("{old}", "{new}"), "study": WHOLE}
        return f"{results}/{self.folder}/{part or pattern.get(self.by, '{' + self.by + '}')}"

    def empty(self) -> pl.DataFrame:
        return pl.DataFrame(schema=dict(self.columns))
