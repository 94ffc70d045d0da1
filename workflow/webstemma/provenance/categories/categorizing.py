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
_PAGE_COLUMNS = ("number", *(name for name in WORD_COUNTS.columns if name != "owner"))


class CountedWords(Outputs):
    pages = Rows()
    """Each page's words by origin, addressed by its site."""
    passages = Rows()
    """Addressed by the child's site. `home` is the shard that has the child's text."""
    mentions = Rows()
    """Whether the two pages of a match link to or name each other."""
    sketches = Rows()
    """A sample of the text of each page that has a match."""


class JudgedPairs(Outputs):
    pages = Rows()
    """The counted pages, each with its owner."""
    passages = Rows()
    """Each with the relation and direction of its pair of pages, addressed to its `home`."""
    pairs = Rows()
    """The evidence on each pair of pages, with the `number` of its child."""


class JudgedPassages(Outputs):
    passages = Rows()


def _among(own: Sequence[Path], files: list[Path]) -> list[Path]:
    return [file for file in files if file in own]


def count_page_words(shard: Shard, snapshot: str) -> CountedWords:
    """Count the words of the pages in its files, some at a time, for the shards of their sites."""
    counted = CountedWords(shard)
    keep_mentions(shard, snapshot, counted.mentions)
    keep_sketches(shard, snapshot, counted.sketches)
    study, owner = shard.study, shard.owner("site")
    history, matches = study.scan(HISTORY, snapshot), study.scan(MATCHES, snapshot)
    files = shard.share(study.files(DOCUMENTS, snapshot))
    size = (row_count(history) * _PAGE_BYTES + row_count(matches) * _MATCH_BYTES) // shard.count
    count = study.partition_count(size)
    for own in filter(None, (files[start::count] for start in range(count))):
        urls = pl.scan_parquet(list(own), glob=False).select("url")
        pages, passages = count_words(
            replace(study, share=functools.partial(_among, own)),
            snapshot,
            history.join(urls, on="url", how="semi", maintain_order="left").collect(),
            matches.join(urls, left_on="child_url", right_on="url", how="semi")
            .sort("child_url", "child_start")
            .collect(),
        )
        counted.pages.send(pages.select(*_PAGE_COLUMNS), owner)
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
    sent = {"site": counted.pages.of(shard), "child_site": counted.passages.of(shard)}
    count = study.partition_count(
        sent["site"].rows * _PAGE_BYTES + sent["child_site"].rows * _MATCH_BYTES
    )
    pieces = (partitions(study, rows.scan(), site, count) for site, rows in sent.items())
    for pages, passages in zip(*pieces, strict=True):
        judged.pages.keep(pages.with_columns(owner=owned.of(pl.col("site"), pl.col("url"))))
        if passages.is_empty():
            continue
        passages = passages.sort("child_url", "child_start")
        pairs = owned.beside(page_pairs(study, snapshot, passages, pages, counted.mentions))
        pairs = with_whole_pages(pairs, counted.sketches)
        pairs = pair_evidence(study, pairs, snapshot, identity, rules, references)
        pairs = pairs.with_columns(**relation(rules))
        numbers = pages.select("number", child_url="url")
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
    judged: JudgedPairs,
    found: JudgedPassages,
) -> None:
    total = row_count(study.scan(HISTORY, snapshot))
    for table, rows, row_bytes in (
        (CATEGORIZED, found.passages.all(), _MATCH_BYTES),
        (PAGE_PAIRS, judged.pairs.all(), _MATCH_BYTES),
        (WORD_COUNTS, judged.pages.all(), _PAGE_BYTES),
    ):
        count = study.partition_count(rows.rows * row_bytes)
        pieces = sorted_partitions(study, rows.scan(), "number", total, count) if rows.files else ()
        study.write(table, snapshot, pieces)
