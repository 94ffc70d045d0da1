"""Run queries against a snapshot's instances (section 7.3 of the genealogy paper)."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.corpus.language import languages
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.search.analysis import Vocabulary
from webstemma.search.engine import Engine
from webstemma.search.instances import representatives
from webstemma.search.settings import Replay

LANGUAGE_SAMPLE = 500
"""A snapshot's main language is judged from this many instances."""
_BYTES_A_TEXT_BYTE = 80
"""The memory allowed per byte of text. Analysis takes about 20; the index and queries need the
rest."""


def _texts(study: Study, snapshot: str, entries: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the entries, with their `text` and `language`, in blocks that fit in memory."""
    columns = ["url", "title", "text", "language"]
    for chunk in study.chunks(DOCUMENTS, snapshot, columns=columns):
        block = pl.col("text").str.len_bytes().cum_sum() // (study.memory // _BYTES_A_TEXT_BYTE)
        for _, rows in chunk.join(entries, on="url").group_by(block.alias("block")):
            yield rows.with_columns(
                text=pl.concat_str("title", "text", separator=" ", ignore_nulls=True),
                language=languages(rows["language"], rows["text"]),
            )


def _main_language(study: Study, snapshot: str, entries: pl.DataFrame) -> str:
    # Instance ids are hashes, so the lowest ones are a random sample.
    sample = entries.bottom_k(LANGUAGE_SAMPLE, by="instance")
    found = [block["language"] for block in _texts(study, snapshot, sample)]
    return min(pl.concat(found).drop_nulls().mode() if found else [], default="en")


@contextmanager
def index(
    study: Study, snapshot: str, queries: pl.Series, settings: Replay
) -> Iterator[Iterator[pl.DataFrame]]:
    """Index a snapshot, and give an iterator of results that is valid within the `with` block.

    Each frame has a `query`, as its position in `queries`, and a `document` that it found.
    """
    boost = 1 + settings.pagerank_weight * pl.col("pagerank").log1p()
    entries = representatives(study, snapshot).select("url", "instance", boost=boost)
    entries = entries.with_row_index("entry")
    main = _main_language(study, snapshot, entries)
    blocks = (
        block.with_columns(pl.col("language").fill_null(main))
        for block in _texts(study, snapshot, entries)
    )
    with study.scratch() as folder:
        engine = Engine(folder, Vocabulary(queries, main), blocks, settings, study.memory)
        yield (
            results.select("query", document=entries["url"].gather(results["entry"]))
            for results in engine.results()
        )
