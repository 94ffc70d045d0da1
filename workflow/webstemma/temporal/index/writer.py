"""Write the two halves of the full-text index, words and postings, which `reader` reads."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
import tantivy

from webstemma.core.arrays.buffers import Integers
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Spill, Study
from webstemma.core.text.accents import ANALYZER
from webstemma.core.text.tokens import spaced_words
from webstemma.temporal.index.postings import BOUNDS, TEXT, Layout, posting_layout
from webstemma.temporal.index.reader import ROW_BITS

_BATCH = 5000
_SHARD_BITS = 10
_POSTING_BYTES = 100


def write_word_index(
    folder: Path, place: tuple[int, int], chunks: Iterable[pl.DataFrame], study: Study
) -> None:
    """Index the words of one shard's texts. `place` holds the snapshot's and the shard's number.

    Indexing is much quicker if the texts of a site come together, since they share their words.
    """
    part = place[0] << _SHARD_BITS | place[1]
    (folder := folder / str(part)).mkdir(parents=True)
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("words", tokenizer_name="words")
    for name in ("number", "content"):
        schema.add_unsigned_field(name, fast=True)
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("words", ANALYZER)
    heap = min(max(study.memory // 4, 20 * 10**6), 500 * 10**6)
    writer = index.writer(heap, max(1, min(pl.thread_pool_size(), heap // 10**8)))
    number = part << ROW_BITS
    for batch in (batch for chunk in chunks for batch in chunk.iter_slices(_BATCH)):
        documents = batch.select(
            "content",
            number=pl.int_range(number, number := number + len(batch), dtype=pl.UInt64),
            words=spaced_words(batch["text"]),
        )
        for document in documents.to_struct().struct.json_encode().to_list():
            writer.add_json(document)
    writer.commit()
    writer.wait_merging_threads()
    # Tantivy makes these files private, which would keep a colleague from reading the study.
    meta = (file := folder / "meta.json").read_bytes()
    for private in (file, *folder.glob(".*")):
        private.unlink()
    file.write_bytes(meta)


def content_range(count: int) -> pl.Expr:
    """Return which of `count` equal ranges a text's hash lies in."""
    return pl.col("content") // pl.lit(2**32, pl.UInt64) * count // 2**32


def write_postings(folder: Path, shard: Shard, postings: Spill, bounds: Integers) -> None:
    """Write the postings of the shard's range of hashes. `bounds` is the content of `BOUNDS`."""
    if shard.number == 0:
        bounds.astype("<i8").tofile(folder / BOUNDS)
    posting = posting_layout(bounds)
    pieces = shard.study.partition_count(_POSTING_BYTES * postings.rows)
    block = pl.lit(pl.Series(bounds)).gather(pl.col("version")) + pl.col("position")
    numbered = (own.select("content", "importance", block=block) for own in postings)
    with (
        (folder / f"{shard.number}.texts").open("wb") as texts,
        (folder / f"{shard.number}.postings").open("wb") as file,
    ):
        for own in partitions(shard.study, numbered, content_range(shard.count * pieces), pieces):
            own, size = own.sort("content", maintain_order=True), pl.col("len").cast(pl.Int64)
            held = own["content"].rle().struct.unnest()
            end = size.cum_sum() + file.tell() // posting.itemsize
            texts.write(_records(held.select(content="value", end=end), TEXT))
            file.write(_records(own, posting))


def _records(rows: pl.DataFrame, dtype: Layout) -> bytes:
    return np.rec.fromarrays([rows[name].to_numpy() for name in dtype.names or ()], dtype).tobytes()
