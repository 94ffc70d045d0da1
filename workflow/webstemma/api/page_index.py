"""The full-text index, with the way from its page versions to the study's documents."""

import logging
from collections.abc import Iterator

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import run_command
from webstemma.corpus.lookup import PAGE, Lookup
from webstemma.temporal.algebra import VALIDITY
from webstemma.temporal.query.views import Views, occurs_in

log = logging.getLogger(__name__)


class PageIndex:
    def __init__(self, study: Study, lookup: Lookup) -> None:
        self.lookup = lookup
        self.documents = lookup.names
        self.views: Views | None = None
        self.unindexed = self.documents
        """The documents that can be searched only by reading them."""
        try:
            self.views = Views(study)
        except UserError:
            log.warning("Reading every page. To index them: %s", run_command(study, "temporal"))
        else:
            is_reference = pl.col("snapshot").is_in(lookup.references)
            self.unindexed = self.documents.filter(pl.col("captured_at").is_null() | is_reference)

    def captures(self, versions: pl.DataFrame) -> pl.DataFrame:
        """Return the documents that are captures of these page versions."""
        # A version's key is its URL where the study takes URLs as they are written.
        pairs = pl.concat(
            self.documents.filter(occurs_in(key, versions)).join(
                versions.select(key, "version", *VALIDITY), on=key
            )
            for key in ("key", "url")
        )
        at = pl.col("captured_at")
        is_valid = (pl.col("valid_from") <= at) & (at < pl.col("valid_to")).fill_null(True)
        return pairs.filter(is_valid).select(*PAGE, at, "file", "row", "version").unique(PAGE)

    def read(self, captures: pl.DataFrame, *columns: str) -> Iterator[pl.DataFrame]:
        """As `Lookup.read` with the `text`, which is read once for the captures of a version."""
        same = ["version", "content_hash", "text_bytes"]
        wanted = captures.select(*PAGE, "version")
        described = pl.concat(self.lookup.read(wanted, *columns, *same[1:]))
        firsts = described.sort(PAGE).unique(same, keep="first").select(*PAGE, *same)
        for texts in self.lookup.read(firsts, "text"):
            yield described.join(texts.drop(PAGE), on=same, nulls_equal=True).drop(same)
