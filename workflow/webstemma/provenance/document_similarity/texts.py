"""The texts that are compared: each version of a page once, and the documents of the references."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.storage.partitions import sorted_partitions
from webstemma.core.storage.store import Study
from webstemma.meaning.dates import DATED_BY_TABLE, PUBLICATION
from webstemma.provenance.document_similarity.ngrams import NgramSets, ngram_sets
from webstemma.provenance.matching.excluded_words import blanked_words, split_pages
from webstemma.provenance.schemas import HISTORY

TEXT_BYTES = 1500
"""The memory allowed for the row of one text, with room for the work on it."""

_NONE = -1


def outside(study: Study) -> Study:
    """Return the results of the references."""
    return replace(study, results=study.results / "references")


def text_ids(study: Study, collections: list[str]) -> Iterator[pl.DataFrame]:
    """Yield for each collection's documents the `id` of their text, and of the `previous` one.

    An `unchanged` page keeps its id. Ids follow the collections, and within one the dates.
    """
    known, count = dict[str, NDArray[np.int32]](), 0
    for name in collections:
        old = pl.col("old").cast(pl.Enum(collections))
        pages = (
            study.scan(HISTORY, name)
            .select("number", "unchanged", "published_at", old, "old_number")
            .collect()
        )
        previous = np.full(len(pages), _NONE, np.int32)
        for (old_name,), own in pages.drop_nulls("old").partition_by("old", as_dict=True).items():
            previous[own["number"]] = known[old_name][own["old_number"]]
        changed = pages.filter(unchanged=False).sort("published_at", "number", nulls_last=True)
        known[name] = ids = previous.copy()
        ids[changed["number"]] = np.arange(count, count := count + len(changed))
        yield pages.select(
            "unchanged",
            id=pl.Series(ids, dtype=pl.UInt32),
            previous=pl.Series(previous).replace(_NONE, None).cast(pl.UInt32),
        )


def new_texts(
    study: Study, name: str, ids: pl.DataFrame, is_reference: bool
) -> Iterator[pl.DataFrame]:
    """Yield, in the order of their ids, the texts that a collection is the first to have.

    `page` is a hash, which is equal for the versions of one page.
    """
    ids = ids.filter(unchanged=False).select("id", "previous")
    pages = study.scan(HISTORY, name).filter(~pl.col("unchanged"))
    texts = pl.concat([pages, ids.lazy()], how="horizontal").select(
        *("id", "previous", "number", "snapshot", "url", "site", *PUBLICATION),
        page=(name + " " + pl.col("url") if is_reference else pl.col("page")).hash(),
        is_dated=DATED_BY_TABLE | pl.col("is_new"),
        is_reference=is_reference,
        place=pl.col("id") - pl.lit(ids["id"].min(), pl.UInt32),
    )
    count = study.partition_count(len(ids) * TEXT_BYTES)
    return sorted_partitions(study, texts, "place", len(ids), count)


def read_ngrams(study: Study, texts: pl.DataFrame) -> Iterator[tuple[Integers, NgramSets]]:
    """Yield the ids and n-grams of batches of texts, without their menus and site templates."""
    for (name, is_reference), own in texts.group_by("snapshot", "is_reference"):
        own = own.sort("number")
        batches = (
            split_pages(outside(study), name, own)
            if is_reference
            else blanked_words(study, name, own)
        )
        for numbers, words, is_blank in batches:
            ids = own["id"].gather(own["number"].search_sorted(numbers))
            yield ids.to_numpy().astype(np.int64), ngram_sets(words, is_blank)
