"""The tables of what search showed, and of what people clicked."""

import polars as pl

from webstemma.core.schemas import HASH, Table

EXPOSURE = Table(
    "exposure",
    "snapshot",
    {
        "snapshot": pl.String,
        "url": pl.String,
        "queries": pl.Int64,  # this and `requests` are null if the log has only clicks
        "requests": pl.Int64,
        "clicks": pl.Int64,  # null if the log has no URLs
        "click_level": pl.String,  # page or site; at site level, `clicks` are the whole site's
        "site": pl.String,
        "instance": HASH,
    },
)

LOG_SUMMARY = Table(
    "log_summary",
    "snapshot",
    {
        "snapshot": pl.String,
        "layout": pl.String,
        "rows": pl.Int64,
        "rows_without_query": pl.Int64,
        "queries": pl.Int64,
        "requests": pl.Int64,
        "ranking": pl.String,  # replayed, or supplied
        "queries_run": pl.Int64,
        "requests_run": pl.Int64,
        "queries_answered": pl.Int64,
        "results": pl.Int64,
        "results_matched": pl.Int64,
        "click_level": pl.String,
        "clicks": pl.Int64,
        "clicks_matched": pl.Int64,
    },
    public=False,
)

FEWEST_REQUESTS = FEWEST_USERS = 5
"""A rarer query could identify whoever made it, so it is never stored."""

TOP_QUERIES = Table(
    "top_queries",
    "snapshot",
    {"snapshot": pl.String, "query": pl.String, "requests": pl.Int64},
    public=False,
)
