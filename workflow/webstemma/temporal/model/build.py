"""Thread the captures of all snapshots into page histories. Each shard takes a range of pages."""

import itertools
import logging
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import bounds_of
from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.identity.page_keys import key_of_page
from webstemma.corpus.identity.redirects import RedirectResolver, answers
from webstemma.corpus.payloads import with_payloads
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Identity
from webstemma.temporal import schemas
from webstemma.temporal.index.writer import content_range, write_postings
from webstemma.temporal.model import timeline
from webstemma.temporal.model.histories import Histories
from webstemma.temporal.model.segment import PAYLOAD_COLUMNS, Segments

log = logging.getLogger(__name__)

_PARTITION_BYTES, _MOST_PARTITIONS = 30 * 10**6, 512
"""The bytes of HTML in a partition, and the most partitions unless memory calls for more."""
_BYTES_PER_BYTE = 15
"""The memory that following a page through time takes, per byte of the page."""
_SAMPLES_PER_SHARD = 200
_CAPTURE = (
    *("snapshot", "url", "address", "site", "key", "ambiguous", "captured_at", "source", "offset"),
    *("record_type", "outcome", "status", "redirect", "truncated", "bytes", "^payload.*$"),
)
_COPY = ("page", "copy", "url", "address", "payload_file", "payload_row")


class PageCaptures(Outputs):
    captures = Rows()
    """The captures, addressed to the shard in whose range of page keys each lies."""


class Versions(Outputs):
    tables = (schemas.STATUSES,)
    versions = Rows()
    """The versions. They and their pages are numbered from 0 in each shard."""
    counts = Rows()
    """One row for each shard: the numbers of its `versions` and its `pages`."""
    answers = Rows()
    """How each address answered, for following links."""
    wanted = Rows()
    """The distinct copies of pages whose payloads are needed, addressed by their file."""


class Payloads(Outputs):
    copies = Rows()
    """The wanted copies with their payloads, addressed to the shard that asked.

    A single shard reads the payloads itself.
    """


class PageHistories(Outputs):
    tables = tuple(schemas.OF_PAGES)
    postings = Rows()
    """Which block of which version holds a text, addressed by the text."""
    sizes = Rows()
    """The number of `blocks` of each version."""


class Postings(Outputs):
    index = Files()


def route_captures(shard: Shard, snapshots: list[str], identity: Identity) -> PageCaptures:
    """Bring all captures of a page, under any spelling, to the shard whose range it lies in."""
    records, key = shard.study.scan(CAPTURES, *snapshots), pl.col("key")
    captures, own = records.drop_nulls("address"), shard.rows(records.select(_CAPTURE))
    own = own.drop_nulls("address")
    edges = pl.Series(dtype=pl.String)
    if shard.count > 1:
        step = row_count(captures) // (_SAMPLES_PER_SHARD * shard.count) + 1
        keys = captures.select(key.gather_every(step)).collect().to_series().sort()
        edges = keys.gather_every(step := len(keys) // shard.count + 1, step)
    signatures = shard.study.scan(schemas.SIGNATURES, *snapshots)
    signatures = signatures.filter(pl.col("payload").is_in(own["payload"].drop_nulls().implode()))
    own = own.join(signatures.unique("payload").collect(), on="payload", how="left").with_columns(
        order=key_of_page(), page_key=timeline.page_key_in(captures, identity)
    )
    routed = PageCaptures(shard)
    routed.captures.send(own, pl.lit(edges.search_sorted(own["order"], "right")))
    return routed


def find_versions(shard: Shard, routed: PageCaptures, identity: Identity) -> Versions:
    """Merge the consecutive captures that show the same into versions."""
    dated, captures = Versions(shard), routed.captures.of(shard).collect()
    dated.writer(schemas.STATUSES).add(timeline.statuses(captures.lazy()))
    seen = timeline.observations(captures.lazy(), identity)
    kept = timeline.without_truncated_repeats(seen, lambda copies: _blocks_of(shard.study, copies))
    log.info("Left out %d cut-off captures that show nothing new.", len(seen) - len(kept))
    dated.versions.keep(versions := timeline.versions(kept))
    dated.counts.keep(versions.select(versions=pl.len(), pages=pl.n_unique("page")))

    pages = seen.filter(~pl.col("gone")).unique("url", keep="first", maintain_order=True)
    page = pl.col("document").replace_strict(pages["url"], pages["page"], default=None)
    known = answers(captures.lazy(), identity)
    dated.answers.keep(known.with_columns(page.cast(pl.UInt32), shard=shard.number))
    copies = versions.filter(pl.col("copy").is_first_distinct())
    wanted = copies.select(*_COPY, "bytes", shard=shard.number)
    dated.wanted.send(wanted, shard.owner("payload_file"))
    return dated


def _blocks_of(study: Study, copies: pl.DataFrame) -> pl.DataFrame:
    """Return the `copy`, `position` and `content` of each block of these copies."""
    found = []
    for pages in with_payloads(study, copies, PAYLOAD_COLUMNS):
        blocks = Segments(pages).blocks()
        found.append(blocks.select("position", "content", pages["copy"].gather(blocks["row"])))
    return pl.concat(found)


def _wanted_copies(shard: Shard, dated: Versions) -> Iterator[pl.DataFrame]:
    return with_payloads(shard.study, dated.wanted.of(shard).collect(), PAYLOAD_COLUMNS)


def fetch_payloads(shard: Shard, dated: Versions) -> Payloads:
    """Read each file of payloads once, however the crawl has mixed the pages."""
    fetched = Payloads(shard)
    for copies in _wanted_copies(shard, dated) if shard.count > 1 else ():
        fetched.copies.send(copies, pl.col("shard"))
    return fetched


def follow_blocks(
    shard: Shard, dated: Versions, fetched: Payloads, identity: Identity
) -> PageHistories:
    """Follow the blocks and links of each page from version to version."""
    followed = PageHistories(shard)
    counts = dated.counts.all().collect()
    firsts = counts.select(pl.all().cum_sum() - pl.all())
    page = pl.col("document") + pl.lit(firsts["pages"]).gather(pl.col("shard"))
    targets = RedirectResolver(dated.answers.all().scan().with_columns(page).collect(), identity)
    first_version, first_page = firsts["versions", "pages"].row(shard.number)
    versions, others = dated.versions.of(shard).collect(), 0
    wanted = fetched.copies.of(shard) if shard.count > 1 else _wanted_copies(shard, dated)
    for own, copies in _page_ranges(shard.study, versions, wanted):
        own = own.with_columns(pl.col("version") + first_version, pl.col("page") + first_page)
        histories = Histories(own, copies)
        followed.writer(schemas.VERSIONS).gather(own.with_columns(histories.titles()))
        for table in schemas.OF_FRAMES:
            rows = histories.rows(table)
            if table is schemas.BLOCK_LINKS:  # The resolver's documents are the pages' numbers.
                rows = rows.with_columns(target_page=targets(rows["target"])["document"])
            followed.writer(table).gather(rows)
        followed.postings.send(histories.postings(), content_range(shard.count))
        followed.sizes.keep(histories.sizes())
        others += histories.other_links()
    log.info("Left out %d links that are not http(s).", others)
    return followed


def _page_ranges(
    study: Study, versions: pl.DataFrame, copies: Iterable[pl.DataFrame]
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Yield the versions of a range of pages, with their copies and payloads."""
    size = pl.col("bytes").clip(1000)
    total = versions.select(size.sum()).item()
    count = min(total // _PARTITION_BYTES, _MOST_PARTITIONS)
    count = max(count, study.partition_count(total * _BYTES_PER_BYTE))
    placed = versions.select("page", partition=(size.cum_sum() - size) // (total // count + 1))
    by_page = placed.filter(pl.col("page").is_first_distinct())["partition"]
    bounds = by_page.gather(versions["page"]).search_sorted(pl.Series(range(count + 1)), "left")
    rows = (own.with_columns(partition=by_page.gather(own["page"])) for own in copies)
    pieces = partitions(study, rows, "partition", count)
    for first, end in itertools.pairwise(bounds):
        own = next(pieces, pl.DataFrame({"copy": []}))
        if first < end:
            yield versions[first:end], own.sort("copy")


def sort_postings(shard: Shard, followed: PageHistories) -> Postings:
    """Write the index from each text to the blocks that hold it."""
    posted = Postings(shard)
    sizes = np.concatenate(
        [np.empty(0, np.int64), *(own["blocks"] for own in followed.sizes.all())]
    )
    write_postings(posted.index.path, shard, followed.postings.of(shard), bounds_of(sizes))
    return posted


@with_steps(route_captures, find_versions, fetch_payloads, follow_blocks, sort_postings)
def write_model(
    study: Study,
    snapshots: list[str],
    identity: Identity,
    *,
    dated: Versions,
    followed: PageHistories,
    posted: Postings,
) -> None:
    for step in (dated, followed):
        for table in step.tables:
            step.publish(table)
    with study.replacing(study.results / schemas.INDEX) as index:
        posted.index.merge_into(index)
        write_whole(index / schemas.SNAPSHOT_LIST, "\n".join(snapshots))
    counts = dated.counts.all().scan().sum().collect()
    log.info("%d versions of %d pages.", *counts.row(0))
