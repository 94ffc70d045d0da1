"""What the outcome of a capture means."""

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.corpus.intake import ledger
from webstemma.corpus.schemas import CAPTURES

IS_DOCUMENT = pl.col("outcome") == "document"

IS_LIVE_PAGE = pl.col("outcome").is_in(
    [
        "document",
        "unresolved_revisit",
        "not_fetched",
        "too_large",
        "unreadable_page",
        *ledger.UNREAD_PDFS,
    ]
)
"""The URL answered with a page, whether or not the archive holds its content."""

GONE_STATUSES = (404, 410)

IS_CHALLENGE = pl.col("outcome") == "bot_challenge"

STATUS = (
    pl.when(pl.col("outcome").is_in(["soft_404", "parked_domain", "hosting_placeholder"]))
    .then(404)
    .when(~IS_CHALLENGE)
    .then("status")
    .alias("status")
)
"""The status that an answer amounts to: 404 for a placeholder, and null for a bot challenge."""

IS_REDIRECT_PAGE = (pl.col("outcome") == "redirect") & pl.col("payload").is_not_null()
"""Selects the pages that do nothing but redirect a browser."""


def document_captures(study: Study, snapshot: str) -> pl.LazyFrame:
    """Scan the capture behind each document, which has all that is known of it except its
    content."""
    return study.scan(CAPTURES, snapshot).filter(IS_DOCUMENT)
