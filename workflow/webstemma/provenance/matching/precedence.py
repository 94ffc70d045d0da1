"""Order a snapshot's pages. Each may take text only from those before it, so no cycle arises."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.storage.partitions import partition_count, partitions, string_ranks
from webstemma.core.storage.store import Spill, Study
from webstemma.core.urls import page_key
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.meaning.page_signs import is_listing, stem
from webstemma.provenance.categories.citations import Credits, first_verdict
from webstemma.provenance.matching.candidates import find_hits
from webstemma.provenance.matching.seeds import KEEP_ONE_IN
from webstemma.provenance.matching.sources import by_id
from webstemma.provenance.schemas import HISTORY

_ONE_SHINGLE_IN = 12
"""Only one seed in this many is used to find the pages that share text, whose order matters."""

_LONGEST_CHAIN = 8
"""Credits are followed for at most this many pages in a row, so that a cycle of them ends."""


def by_date(study: Study, snapshot: str, changed: pl.DataFrame) -> pl.DataFrame:
    """Number the pages by publication date, then by URL with a page before its folder.

    Listings go last. `changed` has a row for each changed page of the snapshot, by `number`.
    """
    urls = study.scan(HISTORY, snapshot).remove("unchanged")
    path = pl.col("path")
    keys = urls.select(path=stem(page_key(pl.col("url")))).select(
        is_listing=is_listing(path), by_url=path.str.replace(r"\?|$", "\U0010ffff$0")
    )
    with study.spilled(itertools.chain([keys.clear().collect()], keys.collect_batches())) as spill:
        ranks = string_ranks(study, spill.scan(), "by_url", len(changed))
        listings = spill.scan().select("is_listing").collect().to_series()
    written = pl.when("is_new").then("published_at")
    ordered = changed.sort(pl.lit(listings), written, pl.lit(pl.Series(ranks)), nulls_last=True)
    return ordered.with_row_index("id")


def sharing(study: Study, pages: pl.DataFrame, seeds: Spill) -> pl.DataFrame:
    """Return the `parent` and `child` of most pairs of pages on different sites that share
    seeds."""
    sites = Factorization(pages["site"]).numbers
    sample: Iterable[pl.DataFrame] = (
        chunk.filter(pl.col("shingle") < 2**64 // _ONE_SHINGLE_IN) for chunk in seeds
    )
    count = partition_count(study, seeds.rows * KEEP_ONE_IN // _ONE_SHINGLE_IN // 2)
    pairs, distinct = pl.DataFrame(schema={"parent": pl.UInt32, "child": pl.UInt32}), 0
    for own in partitions(study, by_id(sample, pages, [pages["snapshot"][0]]), "shingle", count):
        hits = find_hits(own, own, sites)[pairs.columns]
        pairs = pairs.vstack(hits.filter(sites[hits["parent"]] != sites[hits["child"]]).unique())
        if len(pairs) > 2 * distinct:  # the same pairs turn up in most partitions
            distinct = len(pairs := pairs.unique())
    return pairs.unique()


def in_precedence(pages: pl.DataFrame, pairs: pl.DataFrame, credits: Credits) -> pl.DataFrame:
    """Move each page up before any page that shares text with it and credits it.

    `pages` comes from `by_date`, and `pairs` from `sharing`.
    """
    one, other = (pages["id", "site"][pairs[role]] for role in pairs.columns)
    verdict = first_verdict(credits.by_page(one, other), credits.by_site(one, other))
    ids = pairs.to_numpy()
    citing, cited = np.concatenate((ids[verdict > 0], ids[verdict < 0, ::-1])).T
    rank = np.arange(len(pages)) * (_LONGEST_CHAIN + 1)
    for _ in range(_LONGEST_CHAIN):
        np.minimum.at(rank, cited, rank[citing] - 1)
    return pages[np.argsort(rank, kind="stable")]


def in_order_of_dates(
    pages: pl.DataFrame, snapshot: str, references: Sequence[str], snapshots: Sequence[str]
) -> pl.DataFrame:
    """Sort the documents that a table dates among their own places, whatever put them there.

    So snapshots, credits and URLs decide only between documents of the same date. The undated rows
    of such a table come last. A date says nothing of text that a page of `snapshot` gained later.
    """
    name = pl.col("snapshot")
    is_dated = DATED_BY_TABLE & (pl.col("is_new") | (name != snapshot))
    is_in_table = (DATED_BY_TABLE.mean().over(name) > 0.5) & name.is_in(snapshots)
    places = pages.with_row_index("place").filter(is_dated | is_in_table)
    age = name.cast(pl.Enum([*references, *snapshots]))
    by_date = places.sort(pl.when(is_dated).then("published_at"), age, "place", nulls_last=True)
    order = np.arange(len(pages))
    order[places["place"].to_numpy()] = by_date["place"].to_numpy()
    return pages[order]
