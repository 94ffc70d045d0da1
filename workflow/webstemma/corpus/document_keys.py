"""The numbers and hashes that stand for documents (`DOCUMENT_KEYS`), and reading by them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Keys, Numbers, factorize_strings, pair_keys
from webstemma.core.hashing import mixed, stable_hash
from webstemma.core.storage.partitions import string_ranks
from webstemma.core.storage.selection import scan_rows
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.schemas import DOCUMENT_KEYS, DOCUMENTS

Mask = NDArray[np.bool_]


def page_keys(pages: pl.DataFrame) -> pl.DataFrame:
    """Return the `url_key` and `page_key` of pages that have a `url` and a `payload`."""
    urls = pages.select(url_key=stable_hash(pl.col("url")))
    return urls.with_columns(page_key=pair_keys(urls["url_key"], pages["payload"]))


def text_keys(pages: pl.DataFrame) -> Keys:
    """Hash each page's URL, text, navigation, title and language into one key."""
    edges = pl.col("navigation").cast(pl.List(pl.String)).list.join(" ")
    around = pl.concat_str(pl.col("title", "language").fill_null("\1"), edges, separator="\0")
    text, rest = pages.select(stable_hash(pl.col("text")), stable_hash(around))
    return pair_keys(mixed(pair_keys(pages["url_key"], text)), rest)


def write_document_keys(study: Study, snapshot: str, hashes: pl.DataFrame) -> None:
    """`hashes` has a row for each row of the snapshot's documents, which are already written."""
    files = study.files(DOCUMENTS, snapshot)
    counts = [row_count(pl.scan_parquet(file, glob=False)) for file in files]
    keys = hashes.with_columns(
        file=np.arange(len(files), dtype=np.uint32).repeat(counts),
        row=np.concatenate([np.arange(count, dtype=np.uint32) for count in counts]),
        number=string_ranks(study, study.scan(DOCUMENTS, snapshot), "url", sum(counts)),
    )
    study.write(DOCUMENT_KEYS, snapshot, keys)


def scan_numbered(study: Study, snapshot: str, *columns: str) -> pl.LazyFrame:
    """Scan some columns of the documents, their `url_key`, and the `number` that orders them."""
    documents, keys = (study.scan(table, snapshot) for table in (DOCUMENTS, DOCUMENT_KEYS))
    both = [documents.select(columns), keys.select("url_key", "number")]
    return pl.concat(both, how="horizontal")


def site_numbers(study: Study, snapshot: str) -> tuple[pl.Series, Numbers]:
    """Return the snapshot's sites and, by each document's `number`, the place of its site."""
    names = study.scan(DOCUMENTS, snapshot).select("site").unique().collect(engine="streaming")
    hashed = scan_numbered(study, snapshot, "site").select(pl.col("site").hash(), "number")
    hashes, numbers = hashed.collect(engine="streaming")
    places = np.empty(len(numbers), np.int32)
    places[numbers.to_numpy()] = factorize_strings(names["site"]).find(hashes)
    return names["site"], places


def selected_documents(
    study: Study, snapshot: str, rows: Mask, columns: list[str]
) -> Iterator[pl.DataFrame]:
    """Yield chunks of the documents in the marked rows. The `columns` may include `number`."""
    keys = study.scan(DOCUMENT_KEYS, snapshot).select("file", "row", "number").collect()
    paths = study.files(DOCUMENTS, snapshot)
    by_file: dict[Path, pl.DataFrame] = {
        paths[own["file"][0]]: own for own in keys.filter(rows).partition_by("file")
    }
    for file in study.share(list(by_file)):
        documents = scan_rows(file, by_file[file]["row"])
        stored = documents.select("row", *(name for name in columns if name != "number")).collect()
        yield stored.with_columns(by_file[file]["number"]).select(columns)


def documents_by_number(
    study: Study, snapshot: str, numbers: NDArray[np.integer], columns: list[str]
) -> Iterator[pl.DataFrame]:
    """Yield chunks of the documents that have these numbers, as `selected_documents` does."""
    if len(numbers):
        every = study.scan(DOCUMENT_KEYS, snapshot).select("number").collect().to_series()
        yield from selected_documents(study, snapshot, np.isin(every.to_numpy(), numbers), columns)
