"""The job that adds a snapshot's new text to the model and its index. No later one repeats it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, Keys, pair_keys
from webstemma.core.hashing import mixed, stable_hash
from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study
from webstemma.corpus.payloads import with_payloads
from webstemma.corpus.schemas import CAPTURES
from webstemma.temporal.index.writer import write_word_index
from webstemma.temporal.model.segment import PAYLOAD_COLUMNS, Segments
from webstemma.temporal.model.timeline import SHOWS_PAGE
from webstemma.temporal.schemas import SIGNATURES, TEXTS, WORD_INDEX

_PLACES = ("link_starts", "link_ends", "media_starts")


class BlockTexts(Outputs):
    tables = (SIGNATURES,)
    texts = Rows()
    """The `text` of each block, addressed by its hash, which is its `content`."""


class IndexedTexts(Outputs):
    tables = (TEXTS,)
    index = Files()


def segment_pages(shard: Shard, snapshot: str, earlier: list[str]) -> BlockTexts:
    """Cut into blocks each page whose body the previous snapshot did not have."""

    def shown(name: str) -> pl.LazyFrame:
        return shard.study.scan(CAPTURES, name).filter(SHOWS_PAGE)

    new = shown(snapshot).select("^payload.*$")
    for name in earlier[-1:]:
        new = new.join(shown(name).select("payload"), on="payload", how="anti")
    new = new.sort("payload_file", "payload_row").filter(pl.col("payload").is_first_distinct())
    segmented, owner = BlockTexts(shard), shard.owner("content")
    segmented.texts.send(TEXTS.empty(), owner)
    own = shard.rows(new.collect()).with_columns(url=pl.lit(""))
    for pages in with_payloads(shard.study, own, PAYLOAD_COLUMNS):
        blocks = Segments(pages).blocks()
        segmented.writer(SIGNATURES).gather(
            pages.select("payload", signature=signatures(pages, blocks))
        )
        segmented.texts.send(
            blocks["content", "text"][Factorization(blocks["content"]).firsts], owner
        )
    return segmented


def signatures(pages: pl.DataFrame, blocks: pl.DataFrame) -> Keys:
    """Hash each page's title, blocks, links and media, so that pages that show the same are
    equal."""
    fields = [pl.col("title", "base").fill_null("\0"), pl.col("hrefs", "media").list.join("\n")]
    named = pages.select(words=pl.concat_str(*fields, separator="\0"))
    signature: Keys = named.select(stable_hash(pl.first())).to_series().to_numpy()
    shapes = pair_keys(blocks["content"], blocks.select(stable_hash(pl.col("dewey"))).to_series())
    sequences = [(shapes, np.bincount(blocks["row"], minlength=len(pages)))]
    for places in pages[_PLACES]:
        values = places.explode(empty_as_null=False).to_numpy().astype(np.uint64)
        sequences.append((values, places.list.len().to_numpy()))
    for values, counts in sequences:
        signature = pair_keys(signature, _sequence_hashes(values, counts))
    return signature


def _sequence_hashes(values: Keys, counts: Integers) -> Keys:
    bounds = bounds_of(counts)
    places = np.arange(1, len(values) + 1) - bounds[:-1].repeat(counts)
    sums = np.cumsum(np.insert(mixed(pair_keys(places, values)), 0, 0))
    return sums[bounds[1:]] - sums[bounds[:-1]]


def index_new_texts(shard: Shard, segmented: BlockTexts, earlier: list[str]) -> IndexedTexts:
    """Write each text that is new to the study, and index its words."""
    indexed, texts = IndexedTexts(shard), segmented.texts.of(shard)
    contents = Factorization(texts.scan().select("content").collect().to_series())
    is_new = np.zeros(texts.rows, bool)
    is_new[contents.firsts] = True
    for known in shard.study.chunks(TEXTS, *earlier, columns=["content"]) if earlier else ():
        found = contents.find(known.filter(shard.owns("content"))["content"])
        is_new[contents.firsts[found[found >= 0]]] = False

    def written() -> Iterator[pl.DataFrame]:
        start = 0
        for chunk in texts:
            indexed.writer(TEXTS).gather(new := chunk.filter(is_new[start : start + len(chunk)]))
            start += len(chunk)
            yield new

    write_word_index(indexed.index.path, (len(earlier), shard.number), written(), shard.study)
    return indexed


@with_steps(segment_pages, index_new_texts)
def write_texts(
    study: Study, snapshot: str, earlier: list[str], *, segmented: BlockTexts, indexed: IndexedTexts
) -> None:
    segmented.publish(SIGNATURES, snapshot)
    indexed.publish(TEXTS, snapshot)
    with study.replacing(study.folder(WORD_INDEX, snapshot)) as folder:
        indexed.index.merge_into(folder)
