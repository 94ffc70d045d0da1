"""The tables of who copied whom, as sources of queries."""

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import scan_stored
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy.schemas import RELATIONS
from webstemma.provenance.schemas import (
    DOCUMENT_GROUPS,
    DOCUMENT_PAIRS,
    FAMILIES,
    PASSAGES,
    PROVENANCE,
)

SOURCES = {
    "relations": (RELATIONS, ["new", "child_url"]),
    "passages": (PASSAGES, ["new", "child_url"]),
    "families": (FAMILIES, ["first_snapshot", "origin_url"]),
    "provenance": (PROVENANCE, ["snapshot", "url"]),
    "document_pairs": (DOCUMENT_PAIRS, ["new", "child_url"]),
    "document_groups": (DOCUMENT_GROUPS, ["snapshot", "url"]),
}
"""For each source, its table and the columns that name the document whose capture dates a row."""


def lineage_rows(study: Study, source: str) -> pl.LazyFrame:
    """Return a source's table in its stored order, with the time of capture as `at`."""
    table, document = SOURCES[source]
    rows = scan_stored(study, table, "genealogy" if table is RELATIONS else "provenance")
    stored = [name for name in table.columns if name in rows.collect_schema()]
    times = study.scan(DOCUMENTS).select("snapshot", "url", at="captured_at")
    dated = rows.join(
        times, left_on=document, right_on=["snapshot", "url"], how="left", maintain_order="left"
    )
    # Sums of 32-bit counts would overflow.
    return dated.select(*stored, "at").cast({pl.UInt32: pl.Int64})
