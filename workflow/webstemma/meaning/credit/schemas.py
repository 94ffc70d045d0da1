"""The table of what pages say about the sources of their text."""

import polars as pl

from webstemma.core.schemas import Table

CREDITS = Table(
    "credits",
    "snapshot",
    {
        "snapshot": pl.String,
        "url": pl.String,
        "site": pl.String,
        "kind": pl.String,  # docs/direction.md lists the kinds.
        # Characters of `documents.text`, for a credit line or a quotation.
        "start": pl.Int64,
        "end": pl.Int64,
        "source_url": pl.String,
        "source_name": pl.String,
    },
)
