"""Account for each record of a snapshot, and stop a study that would mislead."""

import polars as pl

from webstemma.core.errors import UserError

OUTCOMES = {
    "document": "kept as its URL's page",
    "superseded": "another capture of a kept page",
    "unresolved_revisit": "revisit whose original is missing",
    "not_fetched": "page listed by the archive but not fetched",
    "redirect": "redirect",
    "error_status": "HTTP error",
    "other_status": "HTTP status without a page",
    "soft_404": "says that the page is missing",
    "parked_domain": "parked domain",
    "hosting_placeholder": "hosting placeholder",
    "bot_challenge": "bot challenge",
    "not_html": "not HTML, text or PDF",
    "not_web": "not an http(s) URL",
    "not_get": "answer to a POST or the like",
    "not_capture": "request or metadata",
    "filtered_host": "filtered by host",
    "filtered_url": "filtered by URL",
    "filtered_date": "filtered by date",
    "filtered_language": "filtered by language",
    "scanned_pdf": "PDF without text",
    "broken_pdf": "broken or locked PDF",
    "empty_row": "row without a URL or a text",
    "undated": "of unknown date",
    "too_large": "over the size limit",
    "unreadable_page": "page that cannot be decoded",
    "damaged": "damaged",
}
"""Every record ends in exactly one of these."""

PASSED_OVER = {"not_archive": "not an archive", "empty": "empty file"}
NAMED_FILES = 3
_FORMS = (
    ". Saved pages, texts and PDFs must be in a folder that is named after their site, such as "
    "example.org, and a table (CSV, JSON Lines or Parquet) needs the columns "
    "url and text or html"
)
UNREAD_PDFS = ["scanned_pdf", "broken_pdf"]
UNREADABLE = ["unreadable_page", "damaged"]

_OUTCOME, _DATE = pl.col("outcome"), pl.col("captured_at")
_ESTIMATED = pl.col("date_estimated")


def outcome_counts(records: pl.DataFrame) -> pl.DataFrame:
    return records.group_by("source", "outcome").agg(
        pl.sum("hidden"),
        records=pl.len().cast(pl.Int64),
        unread_bytes=pl.sum("unread"),
        cut_off=pl.any("ends_file"),
    )


def to_ledger(counts: pl.LazyFrame, spans: pl.LazyFrame, with_others: bool) -> pl.DataFrame:
    """Add up several `outcome_counts`.

    `with_others` adds the files that are empty or no archive.
    """
    counts = counts.group_by("source", "outcome").agg(
        pl.sum("hidden", "records", "unread_bytes"), pl.any("cut_off")
    )
    # A file is an archive if any span says so, since a span of a WACZ may hold only its index.
    files = spans.group_by("source").agg(pl.max("file_bytes"), outcome=pl.min("kind"))
    passed_over = files.filter(_OUTCOME != "archive", pl.lit(with_others))
    counts = counts.join(files.drop("outcome"), on="source")
    ledger = pl.concat([counts, passed_over], how="diagonal").fill_null(0).fill_null(False)
    return ledger.sort("source", "outcome").collect()


def describe(ledger: pl.DataFrame) -> str:
    """Summarise a ledger, as in 'skipped 13: redirect 12, damaged 1; passed over a.txt (empty
    file)'."""
    counts = dict(ledger.group_by("outcome").agg(pl.sum("records")).rows())
    reasons = [f"{words} {counts[name]:,}" for name, words in OUTCOMES.items() if name in counts]
    files = ledger.filter(_OUTCOME.is_in(list(PASSED_OVER)))["source", "outcome"].rows()
    named = [f"{file} ({PASSED_OVER[why]})" for file, why in files[:NAMED_FILES]]
    if len(files) > NAMED_FILES:
        named.append(f"{len(files) - NAMED_FILES:,} more")
    parts = {f"skipped {sum(counts.values()):,}:": reasons, "passed over": named}
    return "; ".join(f"{lead} {', '.join(items)}" for lead, items in parts.items() if items)


def check_readable(snapshot: str, ledger: pl.DataFrame) -> None:
    estimated = ledger.with_columns(pl.col("records") + pl.col("hidden"))
    unreadable = estimated.filter(_OUTCOME.is_in(UNREADABLE))
    lost, records = unreadable["records"].sum(), estimated["records"].sum()
    if 2 * lost > records:
        worst = unreadable.sort("records", "source", descending=[True, False])["source"][0]
        about = "going by the size of the damage, about " if ledger["hidden"].sum() else ""
        raise UserError(
            f"snapshot {snapshot}: {about}{lost:,} of its {records:,} records are unreadable, most "
            f"of all in {worst}. Fetch the damaged files again, or leave them out of the config"
        )
    if ledger.filter(_OUTCOME == "document").is_empty():
        raise UserError(
            f"snapshot {snapshot} holds no web page: {describe(ledger) or 'it has no records'}. "
            "Check its files and the filters, or leave it out of 'snapshots' or 'pile.periods'"
            + (_FORMS if "not_archive" in ledger["outcome"] else "")
        )


def check_order(old: str, old_records: pl.LazyFrame, new: str, new_records: pl.LazyFrame) -> None:
    """Refuse snapshots that are out of order, by their pages' median dates, as crawls may
    overlap."""
    kept = _OUTCOME.is_in(["page", "revisit"]) & pl.col("filtered").is_null()
    kept &= ~_ESTIMATED.fill_null(False)
    before, after = (
        records.filter(kept).select(_DATE.median()).collect().item()
        for records in (old_records, new_records)
    )
    if before and after and after < before:
        raise UserError(
            f"snapshot {new} (captured around {after:%Y-%m-%d %H:%M:%S}) is listed after {old} "
            f"(around {before:%Y-%m-%d %H:%M:%S}). List the snapshots oldest first in the config"
        )
