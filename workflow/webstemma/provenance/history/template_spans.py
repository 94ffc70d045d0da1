"""The stretches of a snapshot's pages that are site templates."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import bounds_of
from webstemma.core.arrays.factorize import Factorization, pair_keys
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study, gathered
from webstemma.core.text.lengths import in_words, word_weights
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.corpus.settings import TemplateRule
from webstemma.corpus.templates.detection import (
    PageShingles,
    RepeatedShingles,
    Templates,
    VersionGroups,
    find_repeated_shingles,
    group_versions,
    site_templates,
)
from webstemma.provenance.aligner.close import SEED_WORDS
from webstemma.provenance.matching.excluded_words import split_pages
from webstemma.provenance.matching.seeds import shingles
from webstemma.provenance.matching.sources import IS_ORIGINAL
from webstemma.provenance.schemas import PAGE_WORDS, SEED, TEMPLATE_SPANS

TEMPLATE_WORDS = 16
"""Repeated text of fewer words than this is a stock phrase, which may be part of a passage."""

_MENU_WORDS = 30
"""Consecutive seeds that are more words apart than this have a menu between them."""


def _template_spans(seeds: pl.DataFrame) -> pl.DataFrame:
    """Join runs of template seeds into spans. Seeds are a sample, so a span includes their gaps."""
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


class PageSeeds(PageShingles):
    tables = (PAGE_WORDS,)
    seeds = Rows()
    """All seeds of the shard's pages, with their positions."""


class TemplateSeeds(Outputs):
    templates = Rows()


class TemplateSpans(Outputs):
    tables = (TEMPLATE_SPANS,)


def find_seeds(shard: Shard, snapshot: str) -> PageSeeds:
    """Make the seeds of each page, and count its words."""
    found = PageSeeds(shard)
    documents = shard.study.scan(DOCUMENTS, snapshot).select("url", "site", "title", "instance")
    pages = (
        documents.sort("url").collect().with_row_index("number").with_columns(counted=IS_ORIGINAL)
    )
    found.pages.keep(shard.rows(pages.select("url", "site", "title", "counted")))
    is_original = pages["counted"].to_numpy()

    def read() -> Iterator[pl.DataFrame]:
        for numbers, words, in_menu in split_pages(shard.reader, snapshot, pages):
            before = words.bounds - np.searchsorted(np.flatnonzero(in_menu), words.bounds)
            weights = bounds_of(word_weights(words.data, words.edges[::2]) * ~in_menu)[words.bounds]
            lengths = {"words": np.diff(before), "counted_words": in_words(np.diff(weights))}
            found.writer(PAGE_WORDS).gather(pl.DataFrame({"number": numbers, **lengths}))
            seeds = shingles(numbers, words, in_menu)
            counts = np.zeros(len(seeds), np.bool_)
            counts[Factorization(pair_keys(seeds["number"], seeds["shingle"])).firsts] = True
            yield seeds.with_columns(counts=counts & is_original.take(seeds["number"].to_numpy()))

    found.shingles.send(pl.DataFrame(schema=dict(SEED)).drop("position"), shard.owner("shingle"))
    for seeds in gathered(read()):
        found.seeds.keep(seeds.drop("counts"))
        found.shingles.send(seeds.filter("counts")["number", "shingle"], shard.owner("shingle"))
    return found


def pick_templates(
    shard: Shard, repeated: RepeatedShingles, groups: VersionGroups, settings: TemplateRule
) -> TemplateSeeds:
    """Pick the repeated seeds that enough groups of versions share."""
    picked = TemplateSeeds(shard)
    for templates in site_templates(shard, repeated, groups, settings):
        picked.templates.keep(templates)
    return picked


def join_spans(shard: Shard, found: PageSeeds, picked: TemplateSeeds) -> TemplateSpans:
    """Join each page's runs of template seeds into stretches."""
    joined = TemplateSpans(shard)
    templates = Templates(found.pages.all().scan().select("site").collect())
    templates.know(picked.templates.all())
    for seeds in found.seeds.of(shard):
        spans = _template_spans(seeds.with_columns(template=templates.holds(seeds)))
        joined.writer(TEMPLATE_SPANS).gather(spans)
    return joined


@with_steps(find_seeds, find_repeated_shingles, group_versions, pick_templates, join_spans)
def write_template_spans(
    study: Study, snapshot: str, settings: TemplateRule, *, found: PageSeeds, joined: TemplateSpans
) -> None:
    joined.publish(TEMPLATE_SPANS, snapshot)
    found.publish(PAGE_WORDS, snapshot)
