"""Assign records to a snapshot, and choose each URL's document."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from webstemma.core import urls
from webstemma.core.jobs.shards import Round, Shard, sharded
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import PartWriter, Study, row_count
from webstemma.corpus.identity.page_keys import MERITS, with_keys
from webstemma.corpus.intake import ledger
from webstemma.corpus.intake.outcomes import IS_LIVE_PAGE
from webstemma.corpus.intake.records import Records, check_none_missed, within_period
from webstemma.corpus.intake.screening import FACTS, page_facts, screened
from webstemma.corpus.schemas import CAPTURES, LEDGER, PAYLOADS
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
) -> None:
    """`earlier` has the batches of the snapshots before this one, oldest first."""
    filters, records, late = filters or Filters(), Records(study, batches), f"originals-{snapshot}"
    before = {name: Records(study, group) for name, group in (earlier or {}).items()}
    facts = functools.partial(page_facts, settings=placeholders or Placeholders(), filters=filters)

    def judge(shard: Shard) -> None:
        (folder := shard.folder / PAYLOADS.folder / late).mkdir(parents=True)
        writer = PartWriter(PAYLOADS, folder, study.memory, shard.number * _LATE_FILES)
        for files in _some_at_a_time(study, shard.share(records.files)):
            own = records.of_snapshot(files, snapshot, filters, period, refilter).collect()
            is_capture = pl.col("outcome") != "not_capture"
            shard.keep("counts", ledger.outcome_counts(own.filter(~is_capture)))
            own = own.filter(is_capture).drop("record_id")
            if period:
                own, missed = within_period(own, period)
                shard.keep("missed", missed)
            own = _resolve_revisits(own, [records, *before.values()], writer)
            shard.send("captures", _judged(shard, own, late, facts), shard.owner(_PAGE))
        if not (shard.number or writer.count):  # a copy of the study may drop an empty folder
            writer.add(PAYLOADS.empty())

    with sharded(study) as scatter:
        judged = scatter(judge)
        chosen = scatter(_choose, judged, snapshot, identity or Identity())
        if period and not period.may_miss_pages:
            check_none_missed(judged.everything("missed").scan().collect())
        counts = pl.concat(own.everything("counts").scan() for own in (judged, chosen))
        is_first = not period or period.answers_from == EARLIEST  # a pile's strays are listed once
        ledger.check_readable(
            snapshot, rows := ledger.to_ledger(counts, records.spans.lazy(), is_first)
        )
        for name in list(before)[-1:]:
            ledger.check_order(name, before[name].scan(), snapshot, records.scan())
        study.write(LEDGER, snapshot, rows.with_columns(snapshot=pl.lit(snapshot)))
        chosen.publish(CAPTURES, snapshot)
        with study.replacing(study.folder(PAYLOADS, late)) as folder:
            judged.publish_folder(f"{PAYLOADS.folder}/{late}", folder)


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


def _judged(
    shard: Shard,
    captures: pl.DataFrame,
    late: str,
    facts: Callable[[Study, pl.DataFrame], list[pl.DataFrame]],
) -> pl.DataFrame:
    """With the outcome that each has by itself, and its `key`."""
    pages = captures.filter(_IS_PAGE, pl.col("filtered").is_null()).unique("payload")
    is_late = pl.col("payload_file").str.starts_with(f"{late}/")
    found = [
        *facts(shard.study, pages.filter(~is_late)),
        *facts(Study(shard.folder), pages.filter(is_late)),
    ]
    return (
        screened(captures, pl.concat([pl.DataFrame(schema=FACTS), *found]))
        .with_columns(pl.when(~pl.col("outcome").is_in(_NO_ANSWERS)).then(pl.col("address")))
        .with_columns(key=urls.page_key(pl.col("address")))
        .select(pl.selectors.by_name(*CAPTURES.columns, require_all=False), *_ALSO_NEEDED)
    )


def _choose(shard: Shard, judged: Round, snapshot: str, identity: Identity) -> None:
    sent = judged.received("captures", shard)
    count = shard.study.partition_count(_RECORD_BYTES * sent.rows)
    for captures in partitions(shard.study, sent.scan(), _PAGE, count):
        captures = with_keys(choose_documents(captures), identity)
        shard.keep("counts", ledger.outcome_counts(captures))
        site = urls.site(pl.col("address"))
        shard.writer(CAPTURES).add(captures.with_columns(snapshot=pl.lit(snapshot), site=site))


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
