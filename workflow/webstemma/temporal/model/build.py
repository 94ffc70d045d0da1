"""Thread the captures of all snapshots into page histories. Each shard takes a range of pages."""

import itertools
import logging
from collections.abc import Iterator

import polars as pl

from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.schemas import Table
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Spill, Study, row_count
from webstemma.corpus.identity.page_keys import key_of_page
from webstemma.corpus.identity.redirects import RedirectResolver, answers
from webstemma.corpus.payloads import with_payloads
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Identity
from webstemma.temporal import schemas
from webstemma.temporal.index.writer import content_range, write_postings
from webstemma.temporal.model import timeline
from webstemma.temporal.model.extending import IS_KEPT, KeptRows, kept_postings, with_old_versions
from webstemma.temporal.model.histories import Histories
from webstemma.temporal.model.segment import PAYLOAD_COLUMNS, Segments

log = logging.getLogger(__name__)

_PARTITION_BYTES, _MOST_PARTITIONS = 30 * 10**6, 512
"""The bytes of HTML in a partition, and the most partitions unless memory calls for more."""
_BYTES_PER_BYTE = 15
"""The memory that following a page through time takes, per byte of the page."""
_KEPT_PER_FOLLOWED = 4
"""This many kept versions take no more memory than one whose blocks are followed."""
_SAMPLES_PER_SHARD = 200
_COPY = ("page", "copy", "url", "address", "payload_file", "payload_row")


class PageCaptures(Outputs):
    captures = Rows()
    """The captures, addressed to the shard in whose range of page keys each lies."""


class Versions(Outputs):
    tables = (schemas.STATUSES, schemas.HISTORY_HASHES)
    versions = Rows()
    """The versions. They and their pages are numbered from 0 in each shard."""
    counts = Rows()
    """One row for each shard: its `versions`, its `pages`, and the versions that it `kept`."""
    answers = Rows()
    """How each address answered, for following links."""
    wanted = Rows()
    """The distinct copies of pages whose payloads are needed, addressed by their file."""


class Payloads(Outputs):
    copies = Rows()
    """The wanted copies with their payloads, addressed to the shard that asked."""
    postings = Rows()
    """The previous index's postings of the kept versions, addressed by their text."""


class PageHistories(Outputs):
    tables = tuple(schemas.OF_PAGES)
    postings = Rows()
    """Which block of which new version holds a text, addressed by the text."""


class Postings(Outputs):
    index = Files()


def route_captures(shard: Shard, snapshots: list[str], identity: Identity) -> PageCaptures:
    """Bring all captures of a page, under any spelling, to the shard whose range it lies in."""
    records, key = shard.study.scan(CAPTURES, *snapshots), pl.col("key")
    captures, own = records.drop_nulls("address"), shard.rows(records).drop_nulls("address")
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
    versions = with_old_versions(timeline.versions(kept), shard.study.previous)
    dated.versions.keep(versions.drop("history"))
    dated.writer(schemas.HISTORY_HASHES).add(versions)
    counts = versions.select(versions=pl.len(), pages=pl.n_unique("page"), kept=IS_KEPT.sum())
    dated.counts.keep(counts)

    pages = seen.filter(~pl.col("gone")).unique("url", keep="first", maintain_order=True)
    page = pl.col("document").replace_strict(pages["url"], pages["page"], default=None)
    known = answers(captures.lazy(), identity)
    dated.answers.keep(known.with_columns(page.cast(pl.UInt32), shard=shard.number))
    copies = versions.filter("followed").filter(pl.col("copy").is_first_distinct())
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


def fetch_payloads(shard: Shard, dated: Versions) -> Payloads:
    """Read each file of payloads once, however the crawl has mixed the pages."""
    fetched, wanted = Payloads(shard), dated.wanted.of(shard).collect()
    for copies in with_payloads(shard.study, wanted, PAYLOAD_COLUMNS):
        fetched.copies.send(copies, pl.col("shard"))
    if previous := shard.study.previous:
        old = dated.versions.all().scan().select("old_version").with_row_index("version")
        for postings in kept_postings(shard, previous, old.filter(IS_KEPT).collect()):
            fetched.postings.send(postings, content_range(shard.count))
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
    for own, copies in _page_ranges(shard.study, versions, fetched.copies.of(shard)):
        own = own.with_columns(pl.col("version") + first_version, pl.col("page") + first_page)
        histories = Histories(own.filter("followed"), copies) if len(copies) else None
        for table, rows in _tables(shard.study.previous, own, histories):
            if table is schemas.BLOCK_LINKS:  # the resolver's documents are the pages' numbers
                rows = rows.with_columns(target_page=targets(rows["target"])["document"])
            followed.writer(table).gather(rows)
        if histories:
            is_new = pl.col("version").is_in(own.remove(IS_KEPT)["version"].implode())
            followed.postings.send(histories.postings().filter(is_new), content_range(shard.count))
            others += histories.other_links()
    log.info("Left out %d links that are not http(s).", others)
    return followed


def _tables(
    previous: Study | None, versions: pl.DataFrame, histories: Histories | None
) -> Iterator[tuple[Table, pl.DataFrame]]:
    has_kept = versions["old_version"].is_not_null().any()
    kept = KeptRows(previous, versions) if previous and has_kept else None
    titles = pl.concat(own.titles() for own in (kept, histories) if own)
    yield schemas.VERSIONS, versions.with_columns(titles.unique("version").sort("version")["title"])
    for table in schemas.OF_FRAMES:
        rows = histories.rows(table) if histories else table.empty()
        yield table, kept.extended(table, rows) if kept else rows


def _page_ranges(
    study: Study, versions: pl.DataFrame, copies: Spill
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Yield the versions of a range of pages, with the copies and payloads of those `followed`."""
    size = pl.col("bytes").clip(1000) // pl.when("followed").then(1).otherwise(_KEPT_PER_FOLLOWED)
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


def sort_postings(shard: Shard, fetched: Payloads, followed: PageHistories) -> Postings:
    """Write the index from each text to the blocks that hold it."""
    posted = Postings(shard)
    files = [*fetched.postings.of(shard).files, *followed.postings.of(shard).files]
    postings = Spill(shard.folder, files)
    write_postings(posted.index.path, shard.number, shard.count, postings, shard.study)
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
    log.info("%d versions of %d pages. %d were kept from the previous model.", *counts.row(0))
