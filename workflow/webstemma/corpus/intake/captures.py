"""Assign records to a snapshot, and choose each URL's document."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from webstemma.core import urls
from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.schemas import PART_FILES
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import PartWriter, Study, row_count
from webstemma.corpus.identity.page_keys import MERITS, with_keys
from webstemma.corpus.intake import ledger
from webstemma.corpus.intake.outcomes import IS_LIVE_PAGE
from webstemma.corpus.intake.records import (
    Records,
    check_none_missed,
    within_period,
    without_added_extensions,
)
from webstemma.corpus.intake.screening import page_facts, screened
from webstemma.corpus.schemas import CAPTURES, LEDGER, PAGE_FACTS, PAYLOADS
from webstemma.corpus.settings import EARLIEST, Filters, Identity, Period, Placeholders

_RECORD_BYTES = 1500
_LATE_FILES = 5000
"""Each shard has so many numbers for the files of the pages that it parses late."""
_NO_ANSWERS = ["filtered_date", "undated", "damaged"]
"""These do not tell how a URL answered at the snapshot's time, so they get no `address`."""
_IS_PAGE = pl.col("outcome") == "page"
_ALSO_NEEDED = ("position", "hidden", "unread", "ends_file", "content")
_PAGE = pl.when(pl.col("address").is_null()).then(pl.col("offset").cast(pl.String)).otherwise("key")
"""What brings a page's captures together. Those without an address may go anywhere."""


class Screened(Outputs):
    tables = (PAGE_FACTS,)
    captures = Rows()
    """Each with the outcome that it has by itself, addressed to the shard of its page."""
    counts = Rows()
    """The ledger's counts of the records that are no captures."""
    missed = Rows()
    """The pages of a pile that fall in none of its periods."""
    originals = Files()
    """The payloads that a filter kept from the parse, but that a revisit repeats."""


class Chosen(Outputs):
    tables = (CAPTURES,)
    counts = Rows()
    """The ledger's counts of the captures."""


def screen_records(
    shard: Shard,
    snapshot: str,
    batches: list[str],
    earlier: dict[str, list[str]] | None,
    filters: Filters | None,
    period: Period | None,
    placeholders: Placeholders | None,
    refilter: bool,
    added_extensions: bool,
    base: str | None,
) -> Screened:
    """Filter the records, give revisits their content, and judge each capture by itself."""
    study, filters, found = shard.study, filters or Filters(), Screened(shard)
    known = [Records(study, group) for group in [batches, *(earlier or {}).values()]]
    facts = functools.partial(page_facts, settings=placeholders or Placeholders(), filters=filters)
    late = Study(found.originals.path)
    (folder := late.folder(PAYLOADS, _late_part(snapshot))).mkdir(parents=True)
    writer = PartWriter(PAYLOADS, folder, study.memory, shard.number * _LATE_FILES)
    for files in _some_at_a_time(study, shard.share(known[0].files)):
        own = known[0].of_snapshot(files, snapshot, filters, period, refilter).collect()
        is_capture = pl.col("outcome") != "not_capture"
        found.counts.keep(ledger.outcome_counts(own.filter(~is_capture)))
        own = own.filter(is_capture).drop("record_id")
        if added_extensions:
            own = without_added_extensions(study, own)
        if period:
            own, missed = within_period(own, period)
            found.missed.keep(missed)
        own = _resolve_revisits(own, known, writer)
        own_facts = _facts_of_pages(study, own, late, snapshot, base, facts)
        found.writer(PAGE_FACTS).add(own_facts)
        found.captures.send(_judged(own, own_facts), shard.owner(_PAGE))
    if not (shard.number or writer.count):  # A copy of the study might drop an empty folder.
        writer.add(PAYLOADS.empty())
    return found


def choose_captures(
    shard: Shard, found: Screened, snapshot: str, identity: Identity | None
) -> Chosen:
    """Choose which of a page's captures is its document."""
    chosen, sent = Chosen(shard), found.captures.of(shard)
    count = shard.study.partition_count(_RECORD_BYTES * sent.rows)
    for captures in partitions(shard.study, sent.scan(), _PAGE, count):
        captures = with_keys(choose_documents(captures), identity or Identity())
        chosen.counts.keep(ledger.outcome_counts(captures))
        site = urls.site(pl.col("address"))
        chosen.writer(CAPTURES).add(captures.with_columns(snapshot=pl.lit(snapshot), site=site))
    return chosen


@with_steps(screen_records, choose_captures)
def write_captures(
    study: Study,
    snapshot: str,
    batches: list[str],
    earlier: dict[str, list[str]] | None = None,
    filters: Filters | None = None,
    period: Period | None = None,
    identity: Identity | None = None,
    placeholders: Placeholders | None = None,
    refilter: bool = False,
    added_extensions: bool = False,
    base: str | None = None,
    *,
    found: Screened,
    chosen: Chosen,
) -> None:
    """`earlier` has the batches of the snapshots before this one, oldest first.

    `added_extensions` says to correct the URLs of the saved pages that this table lists.
    """
    records = Records(study, batches)
    if period and not period.may_miss_pages:
        check_none_missed(found.missed.all().collect())
    counts = pl.concat(step.counts.all().scan() for step in (found, chosen))
    # The records of a pile that have no date are listed once, in its first period.
    is_first = not period or period.answers_from == EARLIEST
    rows = ledger.to_ledger(counts, records.spans.lazy(), is_first)
    ledger.check_readable(snapshot, rows)
    for name, group in list((earlier or {}).items())[-1:]:
        ledger.check_order(name, Records(study, group).scan(), snapshot, records.scan())
    study.write(LEDGER, snapshot, rows.with_columns(snapshot=pl.lit(snapshot)))
    chosen.publish(CAPTURES, snapshot)
    found.publish(PAGE_FACTS, snapshot)
    with study.writer(PAYLOADS, _late_part(snapshot)) as writer:
        for file in (file for path in found.originals.paths for file in path.rglob(PART_FILES)):
            writer.count = int(file.stem)  # The captures name their payloads' files.
            writer.link(file)


def _late_part(snapshot: str) -> str:
    return f"originals-{snapshot}"


def _some_at_a_time(study: Study, files: Sequence[Path]) -> list[list[Path]]:
    if not files:
        return []
    count = study.partition_count(_RECORD_BYTES * row_count(pl.scan_parquet([*files], glob=False)))
    return [list(some) for some in np.array_split(np.array(files), min(count, len(files)))]


def _resolve_revisits(
    captures: pl.DataFrame, known: list[Records], late: PartWriter
) -> pl.DataFrame:
    is_revisit = (
        ((pl.col("record_type") == "revisit") | (pl.col("outcome") == "revisit"))
        & pl.col("address").is_not_null()
        & pl.col("filtered").is_null()
    ).fill_null(False)
    revisits = captures.filter(is_revisit).with_row_index("row")
    others = captures.filter(~is_revisit).with_columns(
        original_source=pl.lit(None, pl.String), original_offset=pl.lit(None, pl.Int64)
    )
    if revisits.is_empty():
        return others
    # Imported here, since few snapshots need these.
    from webstemma.corpus.intake.parse import parse_late
    from webstemma.corpus.intake.revisits import find_originals, with_originals

    originals = find_originals(revisits, pl.concat(records.answers() for records in known))
    unparsed = _IS_PAGE & pl.col("payload").is_null()
    if len(needed := originals.filter(unparsed)):
        originals = pl.concat([originals.filter(~unparsed), parse_late(late, needed)])
    return pl.concat([others, with_originals(revisits, originals).drop("row")])


def _facts_of_pages(
    study: Study,
    captures: pl.DataFrame,
    late: Study,
    snapshot: str,
    base: str | None,
    facts: Callable[[Study, pl.DataFrame], list[pl.DataFrame]],
) -> pl.DataFrame:
    """Return the facts of each distinct body. Only a body that the `base` lacks is read.

    `late` holds the payloads that this step has parsed for revisits.
    """
    pages = captures.filter(_IS_PAGE, pl.col("filtered").is_null()).unique("payload")
    known = study.scan(PAGE_FACTS, base) if base else PAGE_FACTS.empty().lazy()
    is_own = pl.col("payload").is_in(pages["payload"].implode())
    carried = known.filter(is_own).unique("payload").collect()
    pages = pages.join(carried, on="payload", how="anti")
    is_late = pl.col("payload_file").str.starts_with(f"{_late_part(snapshot)}/")
    read = [*facts(study, pages.filter(~is_late)), *facts(late, pages.filter(is_late))]
    return pl.concat([carried, *read]).sort("payload")


def _judged(captures: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Add the outcome that each capture has by itself, and its `key`."""
    return (
        screened(captures, facts)
        .with_columns(pl.when(~pl.col("outcome").is_in(_NO_ANSWERS)).then(pl.col("address")))
        .with_columns(key=urls.page_key(pl.col("address")))
        .select(pl.selectors.by_name(*CAPTURES.columns, require_all=False), *_ALSO_NEEDED)
    )


def choose_documents(records: pl.DataFrame) -> pl.DataFrame:
    """A URL's document is its last whole page, or else its last cut-off one."""
    order = ["url", _IS_PAGE, *MERITS, "captured_at", "payload", "source", "offset", "position"]
    chosen = pl.when(pl.col("url").is_last_distinct()).then(pl.lit("document"))
    outcome = pl.when(_IS_PAGE).then(chosen.otherwise(pl.lit("superseded"))).otherwise("outcome")
    return _without_filled_gaps(records.sort(order).with_columns(outcome=outcome))


def _without_filled_gaps(records: pl.DataFrame) -> pl.DataFrame:
    """A later run of a pull may have fetched the page that an earlier one noted as missing."""
    is_gap = pl.col("outcome") == "not_fetched"
    if not records.select(is_gap.any()).item():
        return records
    filled = is_gap & (IS_LIVE_PAGE & ~is_gap).any().over("key")
    return records.with_columns(
        outcome=pl.when(filled).then(pl.lit("superseded")).otherwise("outcome")
    )
