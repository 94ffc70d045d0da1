"""The tables of who copied whom, as sources of queries."""

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import scan_stored, with_all_columns
from webstemma.corpus.fields import field, field_names
from webstemma.corpus.lookup import Lookup
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy.schemas import RELATIONS
from webstemma.meaning.dates import PUBLICATION
from webstemma.provenance.schemas import (
    DOCUMENT_GROUPS,
    DOCUMENT_PAIRS,
    FAMILIES,
    PAGE_PAIRS,
    PASSAGES,
    PROVENANCE,
)
from webstemma.temporal.algebra import VALIDITY

SOURCES = {
    "relations": (RELATIONS, ["new", "child_url"]),
    "passages": (PASSAGES, ["new", "child_url"]),
    "page_pairs": (PAGE_PAIRS, ["new", "child_url"]),
    "families": (FAMILIES, ["first_snapshot", "origin_url"]),
    "provenance": (PROVENANCE, ["snapshot", "url"]),
    "document_pairs": (DOCUMENT_PAIRS, ["new", "child_url"]),
    "document_groups": (DOCUMENT_GROUPS, ["snapshot", "url"]),
}
"""For each source, its table and the columns that name the document whose capture dates a row."""

_SIDES = {"parent_": ["old", "parent_url"], "child_": ["new", "child_url"]}
_RESERVED = {"snapshot", "url", "text", "page", "version", "frame", "content", *VALIDITY}
"""The operators of queries go by the columns of these names."""


def lineage_rows(study: Study, source: str) -> pl.LazyFrame:
    """Return a source's table in its stored order, with `at` and its documents' fields."""
    table, document = SOURCES[source]
    rows = scan_stored(study, table, "genealogy" if table is RELATIONS else "provenance")
    stored = [name for name in table.columns if name in rows.collect_schema()]
    documents = with_all_columns(Lookup(study).documents, DOCUMENTS)
    times = documents.select("snapshot", "url", at="captured_at")
    rows = rows.select(stored).join(
        times, left_on=document, right_on=["snapshot", "url"], how="left", maintain_order="left"
    )
    names, sides = field_names(documents), _SIDES if "parent_url" in stored else {"": document}
    for prefix, key in sides.items() if names else ():
        fields = documents.select("snapshot", "url", *_fields(names, prefix, rows))
        rows = rows.join(
            fields, left_on=key, right_on=["snapshot", "url"], how="left", maintain_order="left"
        )
    return rows.cast({pl.UInt32: pl.Int64})  # Sums of 32-bit counts would overflow.


def document_rows(study: Study) -> pl.LazyFrame:
    """Return each document without its text, with its date of publication and its fields."""
    documents = with_all_columns(scan_stored(study, DOCUMENTS, "corpus"), DOCUMENTS)
    shown = [
        pl.col("snapshot", "url", "site", "title", *PUBLICATION),
        pl.col("captured_at").alias("at"),
    ]
    fields = _fields(field_names(documents), "", documents.select(shown))
    return documents.select(*shown, *fields).sort("at", "snapshot", "url")


def _fields(names: list[str], prefix: str, beside: pl.LazyFrame) -> list[pl.Expr]:
    """A field gets `field_` before its name if a query would take that name for something else."""
    taken = {*beside.collect_schema(), *_RESERVED}
    return [
        field(name).alias(
            f"{prefix}field_{name}"
            if prefix + name in taken or name[0].isdigit()
            else prefix + name
        )
        for name in names
    ]
