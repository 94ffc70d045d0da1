"""The tables that lead to translated passages."""

import polars as pl

from webstemma.core.schemas import Table

SEARCH_DIMENSIONS = 256

SENTENCES = Table(
    "sentences",
    "snapshot",
    {
        **dict.fromkeys(["number", "position", "start", "end", "words"], pl.UInt32),
        "opens_paragraph": pl.Boolean,
        "language": pl.String,
        "tokens": pl.List(pl.UInt32),
    },
    public=False,
    row_group_size=20_000,
)
"""The added text that no passage has claimed. `start` and `end` count characters."""

TOKEN_COUNTS = Table(
    "token_counts",
    "snapshot",
    {"language": pl.String, "token": pl.UInt32, "sentences": pl.UInt32},
    public=False,
)
"""A part counts the `SENTENCES` of its own snapshot and of all before it."""

WINDOW_VECTORS = Table(
    "window_vectors",
    "snapshot",
    {
        "number": pl.UInt32,
        "position": pl.UInt32,
        "language": pl.String,
        "vector": pl.Array(pl.Int8, SEARCH_DIMENSIONS),
    },
    public=False,
    row_group_size=20_000,
)

PAGE_LANGUAGES = Table(
    "page_languages",
    "snapshot",
    {"snapshot": pl.String, "url": pl.String, "language": pl.String},
    public=False,
)
