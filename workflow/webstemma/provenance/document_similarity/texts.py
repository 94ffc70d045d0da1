"""The texts that are compared: each version of a page once, and the documents of the references."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import factorize_strings
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.dates import DATED_BY_TABLE, PUBLICATION
from webstemma.provenance.document_similarity.ngrams import NgramSets, ngram_sets
from webstemma.provenance.matching.excluded_words import blanked_words, split_pages
from webstemma.provenance.schemas import HISTORY

_NONE = -1


def outside(study: Study) -> Study:
    """Return the results of the references."""
    return replace(study, results=study.results / "references")


def _pages(study: Study, name: str, is_reference: bool) -> pl.DataFrame:
    """Return a collection's documents with their dates and their `HISTORY`, by `number`."""
    documents = (outside(study) if is_reference else study).scan(DOCUMENTS, name)
    pages = documents.select("snapshot", "url", "site", *PUBLICATION, is_dated=DATED_BY_TABLE)
    history = HISTORY.empty().lazy() if is_reference else study.scan(HISTORY, name)
    history = history.select("url", "page", "is_new", "unchanged", "old", "old_number")
    return (
        pages.join(history, on="url", how="left")
        .sort("url")
        .with_row_index("number")
        .with_columns(
            pl.col("page").fill_null(name + " " + pl.col("url")),
            pl.col("unchanged").fill_null(False),
            pl.col("is_dated") | pl.col("is_new").fill_null(True),
        )
        .collect()
    )


def numbered_documents(
    study: Study, snapshots: list[str], references: list[str]
) -> Iterator[pl.DataFrame]:
    """Yield each collection's documents with the `id` of their text, and of the `previous` one.

    An `unchanged` page keeps its id. Ids follow the collections, and within one the dates.
    """
    known, count = dict[str, Integers](), 0
    for name in [*references, *snapshots]:
        pages = _pages(study, name, name in references)
        previous = np.full(len(pages), _NONE)
        for (old,), own in pages.drop_nulls("old").partition_by("old", as_dict=True).items():
            previous[own["number"]] = known[old][own["old_number"]]
        changed = pages.filter(unchanged=False).sort("published_at", "number", nulls_last=True)
        known[name] = ids = previous.copy()
        ids[changed["number"]] = np.arange(count, count := count + len(changed))
        yield pages.with_columns(
            id=pl.Series(ids, dtype=pl.UInt32),
            previous=pl.Series(previous).replace(_NONE, None).cast(pl.UInt32),
            is_reference=name in references,
        )


def distinct_texts(changed: pl.DataFrame) -> pl.DataFrame:
    """Order the `numbered_documents` that are not unchanged by id, and number their pages."""
    texts = changed.sort("id")
    return texts.with_columns(page=factorize_strings(texts["page"]).numbers)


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
