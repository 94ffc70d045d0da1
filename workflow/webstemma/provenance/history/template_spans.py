"""The stretches of a snapshot's pages that are site templates."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import bounds_of
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.jobs.threads import in_threads
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study, gathered
from webstemma.core.text.lengths import in_words, word_weights
from webstemma.core.text.tokens import Words
from webstemma.corpus.documents import page_texts
from webstemma.corpus.settings import TemplateRule
from webstemma.corpus.templates.detection import (
    PageShingles,
    RepeatedShingles,
    VersionGroups,
    find_repeated_shingles,
    group_versions,
    site_templates,
)
from webstemma.corpus.templates.site_pages import SitePages
from webstemma.provenance.aligner.close import SEED_WORDS
from webstemma.provenance.aligner.words import stems
from webstemma.provenance.matching.excluded_words import Blanks, split_batch
from webstemma.provenance.matching.seeds import shingles
from webstemma.provenance.matching.word_codes import (
    WordCodes,
    still_stored,
    stored_batches,
    stored_row,
)
from webstemma.provenance.schemas import PAGE_WORDS, TEMPLATE_SPANS, WORD_CODES

TEMPLATE_WORDS = 16
"""Repeated text of fewer words than this is a stock phrase, which may be part of a passage."""

_MENU_WORDS = 30
"""Consecutive seeds that are more words apart than this have a menu between them."""

_IS_ORIGINAL = pl.col("instance").is_null() | pl.struct("site", "instance").is_first_distinct()
"""Selects the first of each set of duplicates within a site, and every page without an instance."""


def _template_spans(seeds: pl.DataFrame) -> pl.DataFrame:
    """Join runs of template seeds into spans. Seeds are a sample, so a span includes their gaps."""
    row, position = (pl.col(name).cast(pl.Int64) for name in ("row", "position"))
    apart = (row.diff() > 1) | (position.diff() > _MENU_WORDS)
    starts = pl.col("number").ne_missing(pl.col("number").shift()) | apart
    ends = starts.shift(-1, fill_value=True)
    return (
        seeds.sort("number", "position")
        .select(
            pl.col("number").filter(starts),
            start=position.filter(starts),
            end=position.filter(ends) + SEED_WORDS,
        )
        .filter(pl.col("end") - pl.col("start") >= TEMPLATE_WORDS)
    )


class PageSeeds(PageShingles):
    """The `shingles` also have their `position`, and a `row` that counts through their page."""

    tables = (PAGE_WORDS, WORD_CODES)
    settled = Rows()
    """The spans on the sites that have not changed."""


class TemplateSeeds(Outputs):
    seeds = Rows()
    """Addressed by their page's `number`."""


class TemplateSpans(Outputs):
    tables = (TEMPLATE_SPANS,)


def _lengths(numbers: pl.Series, words: Words, in_menu: Blanks) -> pl.DataFrame:
    before = words.bounds - np.searchsorted(np.flatnonzero(in_menu), words.bounds)
    weights = bounds_of(word_weights(words.data, words.edges[::2]) * ~in_menu)[words.bounds]
    return numbers.to_frame().with_columns(
        words=np.diff(before),
        counted_words=in_words(np.diff(weights)),
        length=np.diff(words.bounds),
    )


def _split(
    batches: Iterable[pl.DataFrame], found: PageSeeds, part: str | None
) -> Iterator[WordCodes]:
    """Split pages into words and count those. Store their codes too, if a `part` is named."""
    for numbers, words, in_menu in in_threads(split_batch, batches):
        place = {"stored_in": pl.lit(part, pl.String), "stored_as": pl.col("number")}
        found.writer(PAGE_WORDS).gather(_lengths(numbers, words, in_menu).with_columns(**place))
        # Templates need no stems.
        codes = WordCodes(numbers, words.bounds, words.hashes, in_menu, np.empty(0, np.uint16))
        if part:
            found.writer(WORD_CODES).gather(stored_row(codes._replace(stems=stems(words))))
        yield codes


def find_seeds(shard: Shard, snapshot: str, base: str | None) -> PageSeeds:
    """Make the seeds of each site that has changed, and count the words of each page that has."""
    study, found = shard.reader, PageSeeds(shard)
    found.describe(shard, known := SitePages(study, snapshot, base, _IS_ORIGINAL))
    stored = still_stored(study, known)
    found.writer(PAGE_WORDS).gather(shard.rows(stored))
    if known.base is not None:
        for spans in map(known.renumbered, study.chunks(TEMPLATE_SPANS, known.base)):
            found.settled.keep(spans.filter(known.is_settled[spans["number"]]))

    def read() -> Iterator[pl.DataFrame]:
        for batch in stored_batches(study, stored.filter(~known.is_settled[stored["number"]])):
            yield shingles(batch())
        others = np.delete(np.arange(len(known.pages)), stored["number"].to_numpy())
        texts = page_texts(study, snapshot, others)
        for seeds in map(shingles, _split(texts, found, snapshot if known.base else None)):
            yield seeds.filter(~known.is_settled[seeds["number"]]) if known.base else seeds

    for seeds in gathered(read()):
        found.shingles.send(seeds.with_row_index("row"), shard.owner("shingle"))
    return found


def pick_templates(
    shard: Shard,
    found: PageSeeds,
    repeated: RepeatedShingles,
    groups: VersionGroups,
    settings: TemplateRule,
) -> TemplateSeeds:
    """Pick the repeated seeds that enough groups of versions share."""
    picked = TemplateSeeds(shard)
    for seeds in site_templates(shard, found, repeated, groups, settings):
        picked.seeds.send(seeds.drop("shingle"), shard.owner("number"))
    return picked


def join_spans(shard: Shard, found: PageSeeds, picked: TemplateSeeds) -> TemplateSpans:
    """Join each page's runs of template seeds into stretches."""
    joined, seeds = TemplateSpans(shard), picked.seeds.of(shard)
    for spans in found.settled.of(shard):
        joined.writer(TEMPLATE_SPANS).gather(spans)
    for own in partitions(shard.study, seeds, "number", partition_count(shard.study, seeds.rows)):
        joined.writer(TEMPLATE_SPANS).gather(_template_spans(own))
    return joined


@with_steps(find_seeds, find_repeated_shingles, group_versions, pick_templates, join_spans)
def write_template_spans(
    study: Study,
    snapshot: str,
    settings: TemplateRule,
    base: str | None = None,
    *,
    found: PageSeeds,
    joined: TemplateSpans,
) -> None:
    joined.publish(TEMPLATE_SPANS, snapshot)
    for table in found.tables:
        found.publish(table, snapshot)
