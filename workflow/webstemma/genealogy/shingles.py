"""Shingles: the hashes of runs of words or sentences that stand for a text."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.config.genealogy import Shingling
from webstemma.corpus.buffers import Integers, bounds_of
from webstemma.corpus.compared import SENTENCE, stable_hash
from webstemma.corpus.documents import numbered_texts, text_batches
from webstemma.corpus.navigation import content
from webstemma.corpus.words import split_words
from webstemma.genealogy.templates import Templates
from webstemma.kernels import kernel
from webstemma.numbering import Keys, Numbering, paired
from webstemma.study import Study
from webstemma.tables.corpus import DOCUMENTS
from webstemma.tables.genealogy import SHINGLES


@kernel
def hash_runs(
    units: NDArray[np.uint64], bounds: NDArray[np.int64], size: int, keep_one_in: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint64]]:
    """Each kept run of `size` units: its text, its first unit in that text, and its hash."""
    texts, firsts = np.empty(len(units), np.uint32), np.empty(len(units), np.uint32)
    hashes = np.empty(len(units), np.uint64)
    base, leaving = np.uint64(0xD6E8FEB86659FD93), np.uint64(1)
    for _ in range(size):
        leaving *= base
    ceiling = np.uint64(0xFFFFFFFFFFFFFFFF) // np.uint64(keep_one_in)
    count = 0
    for text in range(len(bounds) - 1):
        start, rolling = bounds[text], np.uint64(0)
        for last in range(start, bounds[text + 1]):
            rolling = rolling * base + (units[last] ^ units[last] >> np.uint64(29))
            if last - start >= size:
                gone = units[last - size]
                rolling -= leaving * (gone ^ gone >> np.uint64(29))
            if last - start >= size - 1:
                # Mixed, so that neighbouring runs are kept or dropped independently.
                mixed = (rolling ^ rolling >> np.uint64(32)) * base
                mixed = (mixed ^ mixed >> np.uint64(32)) * base
                texts[count], firsts[count], hashes[count] = text, last - start - size + 1, mixed
                count += int(mixed <= ceiling)
    return texts[:count], firsts[:count], hashes[:count]


def _units(documents: pl.DataFrame, shingling: Shingling) -> tuple[Keys, Integers]:
    """The hashes of the words or sentences that are compared, and the bounds of each text's."""
    texts = documents["text"]
    menus = documents["navigation"] if shingling.navigation == "drop" else None
    if shingling.unit == "word":
        words = split_words(texts, menus)
        return words.hashes, words.bounds
    sentences = (texts if menus is None else content(texts, menus)).str.extract_all(SENTENCE)
    flat = sentences.explode(empty_as_null=False).to_frame("sentence")
    units = flat.select(stable_hash(pl.col("sentence"))).to_series().to_numpy(writable=True)
    return units, bounds_of(sentences.list.len().to_numpy())


def _shingles(documents: pl.DataFrame, shingling: Shingling) -> pl.DataFrame:
    """Each document's `number` with each of its distinct shingles."""
    units = _units(documents, shingling)
    text, _, hashes = hash_runs(*units, shingling.shingle_size, shingling.keep_one_in)
    first = Numbering(paired(text, hashes)).firsts
    numbers = documents["number"].to_numpy()
    return pl.DataFrame({"number": numbers.take(text.take(first)), "shingle": hashes.take(first)})


def write_shingles(study: Study, snapshot: str, shingling: Shingling) -> None:
    instances = (
        study.scan(DOCUMENTS, snapshot)
        .select("instance", "url", "site", "title")
        .drop_nulls("instance")
        .sort("url")
        .unique("instance", keep="first", maintain_order=True)
        .with_row_index("number")
        .collect()
    )
    found = (
        pl.concat(_shingles(batch, shingling) for batch in text_batches(chunk))
        for chunk in numbered_texts(study, snapshot, instances["url", "number"])
    )
    with study.spilled(found) as shingles, study.writer(SHINGLES, snapshot) as writer:
        templates = Templates(instances)
        if shingling.templates == "ignore":
            templates.learn(study, shingles, shingles.rows, shingling.template_pages)
        for chunk in shingles:
            writer.add(
                chunk.with_columns(
                    snapshot=pl.lit(snapshot),
                    instance=instances["instance"].gather(chunk["number"]),
                    template=templates.holds(chunk),
                )
            )
