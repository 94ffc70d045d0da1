"""The documents table: each URL's page in a snapshot, as plain text."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization, factorize_strings
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.selection import scan_rows
from webstemma.core.storage.store import Study
from webstemma.core.text.spans import content, on_one_line
from webstemma.corpus.document_keys import (
    documents_by_number,
    page_keys,
    text_keys,
    write_document_keys,
)
from webstemma.corpus.instances import instance
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.payloads import own_captures, with_payloads
from webstemma.corpus.schemas import DATED_BY_PAGE, DOCUMENT_KEYS, DOCUMENTS, PAGE_PRECISION
from webstemma.corpus.settings import Comparison

BATCH_BYTES = 3 * 10**6
"""Text is split into words in batches of this size, which fit in the processor's cache."""

_KEYS = ("url_key", "text_key", "page_key")


def text_hashes(pages: pl.DataFrame, comparison: Comparison) -> pl.DataFrame:
    """Return the `instance` and `content_hash` of pages that have `text` and `navigation`."""
    # The content is made a column, since Polars never frees a literal that it passed to a plugin.
    pages = pages.with_columns(content=content(pages["text"], pages["navigation"]))
    pages = pages.with_columns(on_one_line(pl.col("content")))
    compared = pl.col("content") if comparison.navigation == "drop" else on_one_line(pl.col("text"))
    return pages.select(
        instance=instance(compared, comparison), content_hash=stable_hash(pl.col("content"))
    )


class _Hasher:
    """Hashes the texts of pages, except of those whose hashes the base already has."""

    def __init__(self, study: Study, base: str | None, comparison: Comparison) -> None:
        self._comparison = comparison
        hashes, keys = (
            study.scan(table, base) if base else table.empty().lazy()
            for table in (DOCUMENTS, DOCUMENT_KEYS)
        )
        self._known = hashes.select("instance", "content_hash").collect()
        self._known = self._known.hstack(keys.select("text_key").collect()).rechunk()
        self._pages = Factorization(keys.select("page_key").collect().to_series())

    def __call__(self, pages: pl.DataFrame) -> pl.DataFrame:
        pages = pages.hstack(page_keys(pages))
        rows = self._pages.find(pages["page_key"])
        added = pages.select("url_key", "title", "language", "text", "navigation").filter(rows < 0)
        made = text_hashes(added, self._comparison).with_columns(text_key=text_keys(added))
        found = pl.concat([made, self._known[rows[rows >= 0]]])
        # `found` lists the added pages first, so this restores the order of `pages`.
        places = np.argsort(np.argsort(rows >= 0, kind="stable"))
        return pages.hstack(found[places])


def _with_date(pages: pl.DataFrame) -> pl.DataFrame:
    """The date in a table's row overrules the one that the row's HTML declares."""
    from_row = pl.when(pl.col("row_date").is_not_null())
    return pages.with_columns(
        published_at=pl.coalesce("row_date", "published_at"),
        published_precision=pl.coalesce("row_precision", PAGE_PRECISION),
        dated_by=from_row.then(pl.lit("table")).otherwise(DATED_BY_PAGE),
    )


class Documents(Outputs):
    tables = (DOCUMENTS,)
    hashes = Rows()


def extract_texts(
    shard: Shard, snapshot: str, comparison: Comparison, base: str | None
) -> Documents:
    documents, with_hashes = Documents(shard), _Hasher(shard.study, base, comparison)
    captures = own_captures(shard, document_captures(shard.study, snapshot))
    captures = captures.rename({"published_at": "row_date", "published_precision": "row_precision"})
    columns = ["title", "language", "published_at", "script_words", "text", "navigation"]
    documents.hashes.keep(DOCUMENT_KEYS.empty().select(_KEYS))
    for chunk in map(with_hashes, with_payloads(shard.study, captures, columns)):
        documents.hashes.keep(chunk.select(_KEYS))
        size = pl.col("text").str.len_bytes()
        documents.writer(DOCUMENTS).add(_with_date(chunk).with_columns(text_bytes=size))
    return documents


@with_steps(extract_texts)
def write_documents(
    study: Study,
    snapshot: str,
    comparison: Comparison,
    base: str | None = None,
    *,
    documents: Documents,
) -> None:
    documents.publish(DOCUMENTS, snapshot)
    write_document_keys(study, snapshot, documents.hashes.all().collect())


def text_batches(documents: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield a chunk of documents in slices of about `BATCH_BYTES` of text."""
    batch = np.cumsum(documents["text"].str.len_bytes().to_numpy(), dtype=np.int64) // BATCH_BYTES
    starts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], len(documents)], strict=False):
        yield documents.slice(start, end - start)


def page_texts(study: Study, snapshot: str, numbers: NDArray[np.integer]) -> Iterator[pl.DataFrame]:
    """Yield `text_batches` of the `number`, `text` and `navigation` of these documents."""
    for chunk in documents_by_number(study, snapshot, numbers, ["number", "text", "navigation"]):
        yield from text_batches(chunk)


def numbered_texts(study: Study, snapshot: str, numbers: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield chunks of `text`, `navigation` and `number`, for the documents whose `url` is given.

    The texts are for analysis, so they have spaces for their line breaks.
    """
    known = factorize_strings(numbers["url"])
    for file in study.share(study.files(DOCUMENTS, snapshot)) if len(numbers) else ():
        found = known.find(pl.read_parquet(file, columns=["url"], glob=False)["url"].hash())
        if len(rows := np.flatnonzero(found >= 0)):
            documents = scan_rows(file, pl.Series(rows, dtype=pl.UInt32))
            own = numbers["number"].gather(known.firsts[found[rows]])
            texts = documents.select(on_one_line(pl.col("text")), "navigation")
            yield texts.collect().with_columns(own)
