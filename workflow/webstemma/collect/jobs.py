"""The jobs that use the network. They write under collected/, of which Snakemake knows nothing."""

import logging
import math
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import combinations
from pathlib import Path

import polars as pl

from webstemma.collect import record
from webstemma.collect.crawl import SITES_AT_ONCE, crawl, sites_of
from webstemma.collect.http.pace import duration
from webstemma.collect.http.problems import Stopped
from webstemma.collect.journal import ARCHIVE, LOOKUPS, Journal
from webstemma.collect.outcome import Outcome
from webstemma.collect.pulling.holdings import Holdings
from webstemma.collect.pulling.listing import Listing, list_pages
from webstemma.collect.pulling.pull import Puller, Task, plan_tasks, to_fetch
from webstemma.collect.pulling.services import (
    CAPTURE_RATES,
    ArchiveClient,
    IndexClient,
    ReplayClient,
    rate_at,
)
from webstemma.collect.record import COLLECTED, OUTCOMES, PAUSES
from webstemma.collect.request import Crawl, Order, Pull, plan_order
from webstemma.collect.snapshots import Snapshot
from webstemma.core.errors import UserError
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.tables import TableWriter, csv_text, escape_formulas
from webstemma.core.output.wording import count
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.locks import lock
from webstemma.core.storage.store import Study

log = logging.getLogger(__name__)

ANSWER_SECONDS = 1
"""The response time that a dry run assumes for its estimate."""
_TEXT = {"source": pl.String, "detail": pl.String}


@contextmanager
def network_turn() -> Iterator[None]:
    """Let one job collect at a time. Jobs that share a host would together exceed its rate."""
    COLLECTED.mkdir(exist_ok=True)
    with (COLLECTED / ".lock").open("w") as file:
        lock(file)
        yield


def plan_orders(snapshots: Mapping[str, Snapshot], dry_run: bool) -> dict[str, Order]:
    """Plan each collected snapshot, and refuse wrong settings before any job starts."""
    orders: dict[str, Order] = {}
    pulls: dict[str, Pull] = {}
    for name, snapshot in snapshots.items():
        if snapshot.collected:
            order = orders[name] = plan_order(name, snapshot, list(pulls) * bool(snapshot.index))
            record.check_unchanged(name, order.request)
            if isinstance(order.request, Pull):
                pulls[name] = order.request
    for (name, one), (other_name, other) in combinations(pulls.items(), 2):
        if one.sample != other.sample and (shared := {*one.patterns} & {*other.patterns}):
            raise UserError(
                f"snapshots {name} and {other_name} take different samples of {min(shared)}, so "
                "its pages would seem to come or go. Give both the same `sample`"
            )
    if dry_run:
        for line in estimates(orders):
            print(line, flush=True)
    return orders


def collect_snapshot(study: Study, snapshot: str, order: Order) -> None:
    folder = COLLECTED / snapshot
    with network_turn():
        record.check_unchanged(snapshot, order.request)
        if record.has_work_left(snapshot, order):
            with closing(Journal(folder / ARCHIVE)) as journal:
                if record.needs_fetching(snapshot, order) or not _mend(snapshot, order, journal):
                    _collect(snapshot, order, journal)
        else:
            log.info("%s is collected already, in %s.", snapshot, folder)
    link = study.results / "collected" / f"{snapshot}.warc.gz"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(os.path.relpath(folder.absolute() / ARCHIVE, link.parent.resolve()))


def _mend(snapshot: str, order: Order, journal: Journal) -> bool:
    with closing(Holdings(snapshot, journal, order.earlier)) as holdings:
        if mended := holdings.take_over_originals():
            record.note(snapshot, order.request, "mended", lenders=_lenders(holdings))
    return mended


def _lenders(holdings: Holdings) -> dict[str, str | None]:
    return {name: record.begun_at(name) for name in holdings.lenders()}


def _collect(snapshot: str, order: Order, journal: Journal) -> None:
    request, folder = order.request, journal.file.parent
    if record.changes(snapshot, request) or record.lacks_originals(snapshot, order.earlier):
        (folder / OUTCOMES).unlink(missing_ok=True)
    record.note(snapshot, request, "started")
    try:
        if isinstance(request, Crawl):
            outcomes = crawl(_still_to_crawl(snapshot, request), order.politeness, journal, PAUSES)
        else:
            outcomes = _pull(snapshot, request, order, journal)
    except Stopped as reason:
        told = f"snapshot {snapshot}: {reason}. What was fetched is kept; run again to go on"
        if not record.is_finished(snapshot):
            raise UserError(told) from None
        log.warning("Warning: %s.", told)
        return
    rows = escape_formulas(pl.DataFrame(Redactor()([outcome.row() for outcome in outcomes])))
    if record.is_finished(snapshot):  # keep each site's best row, in case it is down now
        both = pl.concat([_read_outcomes(snapshot), rows]).sort(
            "source", "pages", maintain_order=True
        )
        rows = both.filter(pl.col("source").is_last_distinct())
    if not (pages := rows["pages"].sum()):
        journal.clear_unless_pages()
        told = "".join(f"\n  {outcome}" for outcome in outcomes[:20])
        raise UserError(f"snapshot {snapshot} got no page. Check its sites and dates.{told}")
    missing = [outcome.source for outcome in outcomes if outcome.is_unfinished]
    record.note(snapshot, request, "finished", pages=pages, missing=missing)
    write_whole(folder / OUTCOMES, csv_text(rows))
    if missing:
        advice = "Run the same command again to fetch the rest"
        if not record.is_worth_retrying(snapshot, request):
            advice = f"It is not tried again unless you delete {folder / OUTCOMES}"
        lacking = count(len(missing), "site")
        log.warning("Warning: snapshot %s lacks pages of %s. %s.", snapshot, lacking, advice)


def _still_to_crawl(snapshot: str, request: Crawl) -> Crawl:
    if not record.is_finished(snapshot):
        return request
    sites = sites_of(request.seeds)
    seeds = [seed for site in record.unfinished_sources(snapshot) for seed in sites[site]]
    return request.model_copy(update={"seeds": seeds})


def _list(snapshot: str, pull: Pull, order: Order) -> Listing:
    with (
        closing(Journal(COLLECTED / snapshot / LOOKUPS)) as lookups,
        closing(IndexClient.at(pull.index, order, lookups, PAUSES)) as client,
    ):
        return list_pages(client, pull, order.max_captures)


def _pull(snapshot: str, pull: Pull, order: Order, journal: Journal) -> list[Outcome]:
    listing = _list(snapshot, pull, order)
    kind, service = ArchiveClient if pull.warcs else ReplayClient, pull.warcs or pull.replay or ""
    with (
        closing(Holdings(snapshot, journal, order.earlier)) as holdings,
        closing(kind.at(service, order, journal, PAUSES)) as client,
    ):
        holdings.take_over_originals()
        tasks = plan_tasks(listing, holdings)
        log.info("%s: %s.", snapshot, _plan(pull, order, tasks, set())[0])
        Puller(snapshot, pull, client, tasks).run()
        unlisted = [o.source for o in listing.outcomes if not (o.listed or o.pages)]
        record.note(snapshot, pull, "pulled", lenders=_lenders(holdings), unlisted=unlisted)
    for outcome in listing.outcomes:
        log.info("%s", outcome)
    # Without its index, all the pages of a site would seem new in the next snapshot.
    if failed := next((outcome for outcome in listing.outcomes if outcome.stopped), None):
        raise Stopped(f"for {failed.source}, {failed.stopped}. If this lasts, narrow that pattern")
    return listing.outcomes


def _plan(pull: Pull, order: Order, tasks: list[Task], promised: set[str]) -> tuple[str, float]:
    captures = [capture for task in tasks for capture in to_fetch(task, promised)]
    rate = rate_at(pull.warcs or pull.replay or "", CAPTURE_RATES, order)
    seconds = len(captures) * max(rate.delay, ANSWER_SECONDS / rate.connections)
    size = sum(capture.length for capture in captures)
    told = f"{count(len(captures), 'capture')}, {size:,} bytes as stored"
    return f"{told}, in about {duration(seconds)}", seconds


def estimates(orders: Mapping[str, Order]) -> Iterator[str]:
    """Describe what a run would fetch. Indexes are queried and cached, but no site is contacted."""
    promised: set[str] = set()
    times = []
    for snapshot, order in orders.items():
        request = order.request
        if not record.has_work_left(snapshot, order):
            yield f"{snapshot}: collected already, so nothing would be fetched."
        elif isinstance(request, Crawl):
            request = _still_to_crawl(snapshot, request)
            turns = math.ceil(len(sites_of(request.seeds)) / SITES_AT_ONCE)
            times.append(turns * request.max_pages * (order.politeness.delay + ANSWER_SECONDS))
            yield (
                f"{snapshot}: would crawl from {count(len(request.seeds), 'seed')}, at most "
                f"{request.max_pages:,} pages and {request.max_bytes:,} bytes a site, "
                f"in up to {duration(times[-1])}."
            )
        else:
            with network_turn(), tempfile.TemporaryDirectory() as empty:
                try:
                    listing = _list(snapshot, request, order)
                except Stopped as reason:
                    raise UserError(f"snapshot {snapshot}: {reason}") from None
                file = COLLECTED / snapshot / ARCHIVE
                with (
                    closing(Journal(file if file.exists() else Path(empty, ARCHIVE))) as journal,
                    closing(Holdings(snapshot, journal, order.earlier)) as holdings,
                ):
                    told, seconds = _plan(request, order, plan_tasks(listing, holdings), promised)
            times.append(seconds)
            yield f"{snapshot}: would fetch {told}."
            yield from (f"  {outcome}" for outcome in listing.outcomes if not outcome.listed)
    if times:
        yield f"In all about {duration(sum(times))}, if each answer takes {ANSWER_SECONDS} s."


def _read_outcomes(snapshot: str) -> pl.DataFrame:
    return pl.read_csv(COLLECTED / snapshot / OUTCOMES, glob=False, schema_overrides=_TEXT)


def write_outcomes(study: Study, snapshots: list[str]) -> None:
    outcomes = (
        _read_outcomes(name).select(pl.lit(name).alias("snapshot"), pl.all()) for name in snapshots
    )
    TableWriter(study, "collect", synthetic=False).write("collected", pl.concat(outcomes))
