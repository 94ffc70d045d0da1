"""What one snapshot's matches mean, and how many words of its pages each accounts for."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from webstemma.core.jobs.shards import Round, Shard, sharded
from webstemma.core.storage.partitions import partitions, sorted_partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.corpus.settings import Categories, Identity
from webstemma.meaning.categories import categorize, is_adapted
from webstemma.meaning.owners import Owners
from webstemma.provenance.categories.boilerplate import mark_notices
from webstemma.provenance.categories.directions import directions
from webstemma.provenance.categories.mentions import keep_mentions
from webstemma.provenance.categories.page_pairs import page_pairs
from webstemma.provenance.categories.word_counts import count_words
from webstemma.provenance.schemas import (
    CATEGORIZED,
    HISTORY,
    LINK,
    MATCHES,
    WORD_COUNTS,
)

_PAGE_BYTES, _MATCH_BYTES = 1000, 2000
_PAGE_COLUMNS = ("number", *(name for name in WORD_COUNTS.columns if name != "owner"))


def write_categorized(
    study: Study,
    snapshot: str,
    earlier: list[str],
    identity: Identity,
    rules: Categories,
    owners: str | None,
) -> None:
    with sharded(study) as scatter:
        counted = scatter(_count, snapshot)
        found = scatter(_categorize, counted, snapshot, earlier, identity, rules, owners)
        marked = scatter(_mark_notices, found, snapshot, rules)
        total = row_count(study.scan(HISTORY, snapshot))
        for table, rows, row_bytes in (
            (CATEGORIZED, marked.everything("passages"), _MATCH_BYTES),
            (WORD_COUNTS, found.everything("pages"), _PAGE_BYTES),
        ):
            count = study.partition_count(rows.rows * row_bytes)
            pieces = (
                sorted_partitions(study, rows.scan(), "number", total, count) if rows.files else ()
            )
            study.write(table, snapshot, pieces)


def _among(own: Sequence[Path], files: list[Path]) -> list[Path]:
    return [file for file in files if file in own]


def _count(shard: Shard, snapshot: str) -> None:
    """Count the words of the pages in its files, some at a time, for the shards of their sites."""
    keep_mentions(shard, snapshot)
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
        shard.send("pages", pages.select(*_PAGE_COLUMNS), owner)
        shard.send("passages", passages.with_columns(home=shard.number), shard.owner("child_site"))


def _categorize(
    shard: Shard,
    counted: Round,
    snapshot: str,
    earlier: list[str],
    identity: Identity,
    rules: Categories,
    owners: str | None,
) -> None:
    study, owned = shard.study, Owners(owners)
    sent = {
        "site": counted.received("pages", shard),
        "child_site": counted.received("passages", shard),
    }
    count = study.partition_count(
        sent["site"].rows * _PAGE_BYTES + sent["child_site"].rows * _MATCH_BYTES
    )
    pieces = (partitions(study, rows.scan(), site, count) for site, rows in sent.items())
    for pages, passages in zip(*pieces, strict=True):
        shard.keep("pages", pages.with_columns(owner=owned.of(pages["site"])))
        if passages.is_empty():
            continue
        passages = passages.sort("child_url", "child_start")
        pairs = owned.beside(page_pairs(study, snapshot, passages, pages, counted))
        pairs = pairs.with_columns(
            categorize(study, pairs, snapshot, identity, rules),
            *directions(study, pairs, earlier),
            adapted=is_adapted(rules),
        )
        shard.send("passages", passages.join(pairs, on=LINK, maintain_order="left"), pl.col("home"))


def _mark_notices(shard: Shard, found: Round, snapshot: str, rules: Categories) -> None:
    """Back in the shard that has the passages' text."""
    if (sent := found.received("passages", shard)).rows:
        count = shard.study.partition_count(sent.rows * _MATCH_BYTES)
        for passages in partitions(shard.study, sent.scan(), "number", count):
            marked = mark_notices(shard.reader, snapshot, passages, rules)
            shard.keep("passages", marked.select("number", *CATEGORIZED.columns))
