"""The numbers and hashes that stand for a snapshot's documents; see `DOCUMENT_KEYS`."""

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Keys, pair_keys
from webstemma.core.hashing import mixed, stable_hash
from webstemma.core.storage.partitions import string_ranks
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.schemas import DOCUMENT_KEYS, DOCUMENTS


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
