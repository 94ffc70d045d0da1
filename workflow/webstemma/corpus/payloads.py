"""Fetch the parsed pages behind captures."""

from collections.abc import Iterator

import polars as pl

from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import PAYLOADS

CHUNK_BYTES = 32 * 10**6
"""About how much of the corpus any stage holds at a time."""


def with_payloads(
    study: Study, captures: pl.DataFrame, columns: list[str]
) -> Iterator[pl.DataFrame]:
    """Yield the captures of pages with these columns of their payloads, in chunks of bounded size.

    A snapshot of a long series has its pages in many small files, and those share a chunk.
    """
    waiting, size = list[pl.DataFrame](), 0
    for chunk, held in _file_by_file(study, captures, columns):
        waiting.append(chunk)
        if (size := size + held) > CHUNK_BYTES // 4:
            yield pl.concat(waiting, rechunk=True)
            waiting, size = [], 0
    if waiting:
        yield pl.concat(waiting, rechunk=True)


def _file_by_file(
    study: Study, captures: pl.DataFrame, columns: list[str]
) -> Iterator[tuple[pl.DataFrame, int]]:
    """Yield each chunk with the bytes that it keeps in memory, which may be its whole file's."""
    by_file = captures.sort("payload_file", "payload_row", "url").partition_by("payload_file")
    for group in by_file:
        part, name = group["payload_file"][0].split("/")
        payloads = pl.read_parquet(study.folder(PAYLOADS, part) / name, columns=columns, glob=False)
        # One payload may serve any number of URLs, so a file's size does not bound its captures'.
        weights = sum(
            (_estimated_bytes(payloads[name]) for name in columns),
            pl.repeat(500, len(payloads), eager=True),
        ).gather(group["payload_row"])
        if "hrefs" in columns:  # each link may repeat its page's URL and base
            links = payloads.select(pl.col("hrefs").list.len(), pl.col("base").str.len_bytes())
            count, base = links.fill_null(0).cast(pl.Int64)[group["payload_row"]]
            weights += count * (base + group["url"].str.len_bytes())
        numbered = group.with_columns(_chunk=weights.cum_sum() // CHUNK_BYTES)
        held = int(max(payloads.estimated_size(), weights.sum()))
        for chunk in numbered.partition_by("_chunk", include_key=False):
            yield chunk.hstack(payloads[chunk["payload_row"]]), held


def own_captures(shard: Shard, captures: pl.LazyFrame) -> pl.DataFrame:
    """Return a shard's share of the captures of pages. No two shards read the same payload file."""
    file = pl.col("payload_file")
    if shard.count > 1:
        files = shard.rows(captures.select(file.unique().sort()).collect())
        captures = captures.filter(file.is_in(files.to_series().implode()))
    return captures.collect()


def _estimated_bytes(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column.str.len_bytes().fill_null(0).cast(pl.Int64)
    if column.dtype != pl.List:
        return column.is_not_null().cast(pl.Int64)
    return column.list.len().cast(pl.Int64) * 64
