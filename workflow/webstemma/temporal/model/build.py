"""The job that threads the captures of all snapshots into histories, a range of pages a shard."""

import itertools
import logging
from collections.abc import Iterator

import polars as pl

from webstemma.core.jobs.shards import Round, Shard, sharded
from webstemma.core.schemas import Table
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Spill, Study, row_count
from webstemma.corpus.identity.page_keys import key_of_page
from webstemma.corpus.identity.redirects import RedirectResolver, answers
from webstemma.corpus.payloads import with_payloads
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Identity
from webstemma.temporal import schemas as tables
from webstemma.temporal.index.writer import content_range, write_postings
from webstemma.temporal.model import timeline
from webstemma.temporal.model.extending import IS_KEPT, KeptRows, kept_postings, with_old_versions
from webstemma.temporal.model.histories import Histories
from webstemma.temporal.model.segment import PAYLOAD_COLUMNS, Segments

log = logging.getLogger(__name__)

_PARTITION_BYTES, _MOST_PARTITIONS = 30 * 10**6, 512
"""Of HTML. More partitions are made only for want of memory."""
_BYTES_PER_BYTE = 15
"""What following a page through time takes, for its size."""
_KEPT_PER_FOLLOWED = 4
"""So many kept versions take no more memory than one that is followed."""
_SAMPLES_PER_SHARD = 200
_COPY = ("page", "copy", "url", "address", "payload_file", "payload_row")


def write_model(study: Study, snapshots: list[str], identity: Identity) -> None:
    with sharded(study) as scatter:
        routed = scatter(_route, snapshots, identity)
        dated = scatter(_find_versions, routed, identity)
        fetched = scatter(_fetch_copies, dated)
        followed = scatter(_follow, dated, fetched, identity)
        posted = scatter(_post, fetched, followed)
        for table in (tables.STATUSES, tables.HISTORY_HASHES):
            dated.publish(table)
        for table in tables.OF_PAGES:
            followed.publish(table)
        with study.replacing(study.results / tables.INDEX) as index:
            posted.publish_folder("index", index)
            write_whole(index / tables.SNAPSHOT_LIST, "\n".join(snapshots))
        counts = dated.everything("counts").scan().sum().collect()
        log.info("%d versions of %d pages. %d were kept from the previous model.", *counts.row(0))


def _route(shard: Shard, snapshots: list[str], identity: Identity) -> None:
    """Bring all captures of a page, under any spelling, to the shard whose range it lies in."""
    records, key = shard.study.scan(CAPTURES, *snapshots), pl.col("key")
    captures, own = records.drop_nulls("address"), shard.rows(records).drop_nulls("address")
    edges = pl.Series(dtype=pl.String)
    if shard.count > 1:
        step = row_count(captures) // (_SAMPLES_PER_SHARD * shard.count) + 1
        keys = captures.select(key.gather_every(step)).collect().to_series().sort()
        edges = keys.gather_every(step := len(keys) // shard.count + 1, step)
    signatures = shard.study.scan(tables.SIGNATURES, *snapshots)
    signatures = signatures.filter(pl.col("payload").is_in(own["payload"].drop_nulls().implode()))
    own = own.join(signatures.unique("payload").collect(), on="payload", how="left").with_columns(
        order=key_of_page(), page_key=timeline.page_key_in(captures, identity)
    )
    shard.send("captures", own, pl.lit(edges.search_sorted(own["order"], "right")))


def _find_versions(shard: Shard, routed: Round, identity: Identity) -> None:
    captures = routed.received("captures", shard).scan().collect()
    shard.writer(tables.STATUSES).add(timeline.statuses(captures.lazy()))
    seen = timeline.observations(captures.lazy(), identity)
    kept = timeline.without_mere_beginnings(seen, lambda copies: _blocks_of(shard.study, copies))
    log.info("Left out %d cut-off captures that show nothing new.", len(seen) - len(kept))
    versions = with_old_versions(timeline.versions(kept), shard.study.previous)
    shard.keep("versions", versions.drop("history"))
    shard.writer(tables.HISTORY_HASHES).add(versions)
    counts = versions.select(versions=pl.len(), pages=pl.n_unique("page"), kept=IS_KEPT.sum())
    shard.keep("counts", counts)

    pages = seen.filter(~pl.col("gone")).unique("url", keep="first", maintain_order=True)
    page = pl.col("document").replace_strict(pages["url"], pages["page"], default=None)
    known = answers(captures.lazy(), identity)
    shard.keep("answers", known.with_columns(page.cast(pl.UInt32), shard=shard.number))
    copies = versions.filter("followed").filter(pl.col("copy").is_first_distinct())
    wanted = copies.select(*_COPY, "bytes", shard=shard.number)
    shard.send("wanted", wanted, shard.owner("payload_file"))


def _blocks_of(study: Study, copies: pl.DataFrame) -> pl.DataFrame:
    """The `copy`, `position` and `content` of their blocks."""
    found = []
    for pages in with_payloads(study, copies, PAYLOAD_COLUMNS):
        blocks = Segments(pages).blocks()
        found.append(blocks.select("position", "content", pages["copy"].gather(blocks["row"])))
    return pl.concat(found)


def _fetch_copies(shard: Shard, dated: Round) -> None:
    """Read each file of payloads once, however the crawl has mixed the pages."""
    wanted = dated.received("wanted", shard).scan().collect()
    for copies in with_payloads(shard.study, wanted, PAYLOAD_COLUMNS):
        shard.send("copies", copies, pl.col("shard"))
    if previous := shard.study.previous:
        old = dated.everything("versions").scan().select("old_version").with_row_index("version")
        for postings in kept_postings(shard, previous, old.filter(IS_KEPT).collect()):
            shard.send("postings", postings, content_range(shard.count))


def _follow(shard: Shard, dated: Round, fetched: Round, identity: Identity) -> None:
    counts = dated.everything("counts").scan().collect()
    firsts = counts.select(pl.all().cum_sum() - pl.all())
    page = pl.col("document") + pl.lit(firsts["pages"]).gather(pl.col("shard"))
    targets = RedirectResolver(
        dated.everything("answers").scan().with_columns(page).collect(), identity
    )
    first_version, first_page = firsts["versions", "pages"].row(shard.number)
    versions, others = dated.received("versions", shard).scan().collect(), 0
    for own, copies in _page_ranges(shard.study, versions, fetched.received("copies", shard)):
        own = own.with_columns(pl.col("version") + first_version, pl.col("page") + first_page)
        histories = Histories(own.filter("followed"), copies) if len(copies) else None
        for table, rows in _tables(shard.study.previous, own, histories):
            if table is tables.BLOCK_LINKS:  # the resolver's documents are the pages' numbers
                rows = rows.with_columns(target_page=targets(rows["target"])["document"])
            shard.writer(table).gather(rows)
        if histories:
            is_new = pl.col("version").is_in(own.remove(IS_KEPT)["version"].implode())
            shard.send("postings", histories.postings().filter(is_new), content_range(shard.count))
            others += histories.other_links()
    log.info("Left out %d links that are not http(s).", others)


def _tables(
    previous: Study | None, versions: pl.DataFrame, histories: Histories | None
) -> Iterator[tuple[Table, pl.DataFrame]]:
    has_kept = versions["old_version"].is_not_null().any()
    kept = KeptRows(previous, versions) if previous and has_kept else None
    titles = pl.concat(own.titles() for own in (kept, histories) if own)
    yield tables.VERSIONS, versions.with_columns(titles.unique("version").sort("version")["title"])
    for table in tables.OF_FRAMES:
        rows = histories.rows(table) if histories else table.empty()
        yield table, kept.extended(table, rows) if kept else rows


def _page_ranges(
    study: Study, versions: pl.DataFrame, copies: Spill
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """The versions of some pages in a row, and the copies of those `followed`, with payloads."""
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


def _post(shard: Shard, *senders: Round) -> None:
    files = [file for own in senders for file in own.received("postings", shard).files]
    postings = Spill(shard.folder, files)
    (folder := shard.folder / "index").mkdir()
    write_postings(folder, shard.number, shard.count, postings, shard.study)
