"""What one snapshot's matches mean, and how many words of its pages each accounts for."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.partitions import partitions, sorted_partitions
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.corpus.settings import Categories, Identity
from webstemma.meaning.categories import own_translation, relation
from webstemma.meaning.owners.lookup import Owners
from webstemma.meaning.pair_evidence import pair_evidence
from webstemma.provenance.categories.directions import with_directions
from webstemma.provenance.categories.mentions import keep_mentions
from webstemma.provenance.categories.page_pairs import page_pairs
from webstemma.provenance.categories.passage_evidence import with_wording
from webstemma.provenance.categories.whole_pages import keep_sketches, with_whole_pages
from webstemma.provenance.categories.word_counts import count_words
from webstemma.provenance.schemas import (
    CATEGORIZED,
    HISTORY,
    LINK,
    MATCHES,
    PAGE_PAIRS,
    WORD_COUNTS,
)

_PAGE_BYTES, _MATCH_BYTES = 1000, 4000
_HISTORY_COLUMNS = ("snapshot", "url", "site", "number", "words", "counted_words", "unchanged")


class CountedWords(Outputs):
    pages = Rows()
    """Each page's owner, and its words by origin."""
    passages = Rows()
    """Addressed by the child's site. `home` is the shard that has the child's text."""
    mentions = Rows()
    """Whether the two pages of a match link to or name each other."""
    sketches = Rows()
    """A sample of the text of each page that has a match."""


class JudgedPairs(Outputs):
    passages = Rows()
    """Each with the relation and direction of its pair of pages, addressed to its `home`."""
    pairs = Rows()
    """The evidence on each pair of pages, with the `number` of its child."""


class JudgedPassages(Outputs):
    passages = Rows()


def _among(own: Sequence[Path], files: list[Path]) -> list[Path]:
    return [file for file in files if file in own]


def count_page_words(shard: Shard, snapshot: str) -> CountedWords:
    """Count the words of the pages in its files, and send each passage to its site's shard."""
    counted = CountedWords(shard)
    keep_mentions(shard, snapshot, counted.mentions)
    keep_sketches(shard, snapshot, counted.sketches)
    study, owned = shard.study, Owners(shard.study, snapshot)
    history, matches = study.scan(HISTORY, snapshot), study.scan(MATCHES, snapshot)
    files = shard.share(study.files(DOCUMENTS, snapshot))
    size = (row_count(history) * _PAGE_BYTES + row_count(matches) * _MATCH_BYTES) // shard.count
    count = study.partition_count(size)
    for own in filter(None, (files[start::count] for start in range(count))):
        urls = pl.scan_parquet(list(own), glob=False).select("url").collect().to_series()
        pages, passages = count_words(
            replace(study, share=functools.partial(_among, own)),
            snapshot,
            history.filter(is_among("url", urls)).select(_HISTORY_COLUMNS).collect(),
            matches.filter(is_among("child_url", urls)).sort("child_url", "child_start").collect(),
        )
        pages = pages.with_columns(owner=owned.of(pl.col("site"), pl.col("url")))
        counted.pages.keep(pages.select("number", *WORD_COUNTS.columns))
        counted.passages.send(passages.with_columns(home=shard.number), shard.owner("child_site"))
    return counted


def judge_page_pairs(
    shard: Shard,
    counted: CountedWords,
    snapshot: str,
    earlier: list[str],
    identity: Identity,
    rules: Categories,
    references: Sequence[str],
    later: Sequence[str],
) -> JudgedPairs:
    """Give each pair of pages its relation and direction, a few sites at a time."""
    study, owned, judged = shard.study, Owners(shard.study, snapshot), JudgedPairs(shard)
    sent = counted.passages.of(shard)
    count = study.partition_count(sent.rows * _MATCH_BYTES)
    for passages in partitions(study, sent.scan(), "child_site", count):
        if passages.is_empty():
            continue
        passages = passages.sort("child_url", "child_start")
        pairs = owned.beside(page_pairs(study, snapshot, passages, counted.mentions))
        pairs = with_whole_pages(pairs, counted.sketches)
        pairs = pair_evidence(study, pairs, snapshot, identity, rules, references)
        pairs = pairs.with_columns(**relation(rules))
        numbers = passages.select("number", "child_url").unique()
        judged.pairs.keep(pairs.select(*PAGE_PAIRS.columns).join(numbers, on="child_url"))
        passages = passages.join(pairs, on=LINK, maintain_order="left")
        passages = passages.with_columns(**own_translation())
        passages = with_directions(study, passages, [*earlier, snapshot], references, later)
        judged.passages.send(passages, pl.col("home"))
    return judged


def judge_wording(shard: Shard, judged: JudgedPairs, snapshot: str) -> JudgedPassages:
    """Measure the wording of the passages, in the shard that has their text."""
    found = JudgedPassages(shard)
    if (sent := judged.passages.of(shard)).rows:
        count = shard.study.partition_count(sent.rows * _MATCH_BYTES)
        for passages in partitions(shard.study, sent.scan(), "number", count):
            worded = with_wording(shard.reader, snapshot, passages)
            found.passages.keep(worded.select("number", *CATEGORIZED.columns))
    return found


@with_steps(count_page_words, judge_page_pairs, judge_wording)
def write_categorized(
    study: Study,
    snapshot: str,
    earlier: list[str],
    identity: Identity,
    rules: Categories,
    references: Sequence[str] = (),
    later: Sequence[str] = (),
    *,
    counted: CountedWords,
    judged: JudgedPairs,
    found: JudgedPassages,
) -> None:
    total = row_count(study.scan(HISTORY, snapshot))
    for table, rows, row_bytes in (
        (CATEGORIZED, found.passages.all(), _MATCH_BYTES),
        (PAGE_PAIRS, judged.pairs.all(), _MATCH_BYTES),
        (WORD_COUNTS, counted.pages.all(), _PAGE_BYTES),
    ):
        count = study.partition_count(rows.rows * row_bytes)
        pieces = sorted_partitions(study, rows.scan(), "number", total, count) if rows.files else ()
        study.write(table, snapshot, pieces)
