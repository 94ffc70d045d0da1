"""The numbers and hashes that stand for a snapshot's documents; see `DOCUMENT_KEYS`."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Keys, pair_keys
from webstemma.core.hashing import mixed, stable_hash
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.schemas import DOCUMENT_KEYS, DOCUMENTS

_SORTED_URL_BYTES = 400
_SAMPLED_URLS = 10_000


def page_keys(pages: pl.DataFrame) -> pl.DataFrame:
    """Return the `url_key` and `page_key` of pages that have a `url` and a `payload`."""
    urls = pages.select(url_key=stable_hash(pl.col("url")))
    return urls.with_columns(page_key=pair_keys(urls["url_key"], pages["payload"]))


def text_keys(pages: pl.DataFrame) -> Keys:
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
        number=_ranks_by_url(study, snapshot, sum(counts)),
    )
    study.write(DOCUMENT_KEYS, snapshot, keys)


def _ranks_by_url(study: Study, snapshot: str, total: int) -> NDArray[np.uint32]:
    """Sort one range of URLs at a time, with the edges of the ranges taken from a sample."""
    urls, url = study.scan(DOCUMENTS, snapshot).select("url").with_row_index("row"), pl.col("url")
    edges, count = pl.Series(dtype=pl.String), study.partition_count(total * _SORTED_URL_BYTES)
    if count > 1:
        sample = urls.filter(pl.col("row") % (total // _SAMPLED_URLS + 1) == 0)
        spread = sample.collect(engine="streaming")["url"].sort()
        edges = spread.gather_every(step := len(spread) // count + 1, step)
    ranks, done = np.empty(total, np.uint32), 0
    for own in partitions(study, urls, pl.lit(edges).search_sorted(url), count):
        ranks[own.sort(url)["row"].to_numpy()] = np.arange(done, done + len(own))
        done += len(own)
    return ranks
