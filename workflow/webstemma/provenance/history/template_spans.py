"""The stretches of a snapshot's pages that are site templates."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization, pair_keys
from webstemma.core.jobs.shards import Round, Shard, sharded
from webstemma.core.storage.store import Study, gathered
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.corpus.settings import TemplateRule
from webstemma.corpus.templates.detection import Templates, scatter_templates
from webstemma.provenance.aligner.close import SEED_WORDS
from webstemma.provenance.matching.excluded_words import split_pages
from webstemma.provenance.matching.seeds import shingles
from webstemma.provenance.matching.sources import IS_ORIGINAL
from webstemma.provenance.schemas import PAGE_WORDS, SEED, TEMPLATE_SPANS

TEMPLATE_WORDS = 16
"""Repeated text shorter than this is a stock phrase, which a passage may well hold."""

_MENU_WORDS = 30
"""Two seeds that are further apart have a menu between them."""


def _template_spans(seeds: pl.DataFrame) -> pl.DataFrame:
    """Seeds are a sample, so a template reaches from the first of a run of them to the last."""
    row, position = pl.col("row"), pl.col("position").cast(pl.Int64)
    apart = (row.diff() > 1) | (position.diff() > _MENU_WORDS)
    starts = pl.col("number").ne_missing(pl.col("number").shift()) | apart
    ends = starts.shift(-1, fill_value=True)
    return (
        seeds.with_row_index("row")
        .filter("template")
        .select(
            pl.col("number").filter(starts),
            start=position.filter(starts),
            end=position.filter(ends) + SEED_WORDS,
        )
        .filter(pl.col("end") - pl.col("start") >= TEMPLATE_WORDS)
    )


def write_template_spans(study: Study, snapshot: str, template_rule: TemplateRule) -> None:
    with sharded(study) as scatter:
        found = scatter(_find_seeds, snapshot)
        settled = scatter(_settle, scatter_templates(scatter, found, template_rule))
        scatter(_write_spans, found, settled).publish(TEMPLATE_SPANS, snapshot)
        found.publish(PAGE_WORDS, snapshot)


def _find_seeds(shard: Shard, snapshot: str) -> None:
    documents = shard.study.scan(DOCUMENTS, snapshot).select("url", "site", "title", "instance")
    pages = (
        documents.sort("url").collect().with_row_index("number").with_columns(counted=IS_ORIGINAL)
    )
    shard.keep("pages", shard.rows(pages.select("url", "site", "title", "counted")))
    is_original = pages["counted"].to_numpy()

    def read() -> Iterator[pl.DataFrame]:
        for numbers, words, in_menu in split_pages(shard.reader, snapshot, pages):
            before = words.bounds - np.searchsorted(np.flatnonzero(in_menu), words.bounds)
            shard.writer(PAGE_WORDS).gather(
                pl.DataFrame({"number": numbers, "words": np.diff(before)})
            )
            seeds = shingles(numbers, words, in_menu)
            counts = np.zeros(len(seeds), np.bool_)
            counts[Factorization(pair_keys(seeds["number"], seeds["shingle"])).firsts] = True
            yield seeds.with_columns(counts=counts & is_original.take(seeds["number"].to_numpy()))

    shard.send("shingles", pl.DataFrame(schema=dict(SEED)).drop("position"), shard.owner("shingle"))
    for seeds in gathered(read()):
        shard.keep("seeds", seeds.drop("counts"))
        shard.send("shingles", seeds.filter("counts")["number", "shingle"], shard.owner("shingle"))


def _settle(shard: Shard, templates: Callable[[Shard], Iterator[pl.DataFrame]]) -> None:
    for found in templates(shard):
        shard.keep("templates", found)


def _write_spans(shard: Shard, found: Round, settled: Round) -> None:
    templates = Templates(found.everything("pages").scan().select("site").collect())
    templates.know(settled.everything("templates"))
    for seeds in found.received("seeds", shard):
        spans = _template_spans(seeds.with_columns(template=templates.holds(seeds)))
        shard.writer(TEMPLATE_SPANS).gather(spans)
