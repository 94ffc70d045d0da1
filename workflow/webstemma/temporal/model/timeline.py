"""Turn captures into the versions of each page, and into the statuses of each address."""

import logging
from collections.abc import Callable

import polars as pl

from webstemma.core.urls import page_key
from webstemma.corpus.identity.page_keys import common_key
from webstemma.corpus.intake.outcomes import GONE_STATUSES, IS_REDIRECT_PAGE, STATUS
from webstemma.corpus.settings import Identity

log = logging.getLogger(__name__)

_GONE = pl.col("gone")

SHOWS_PAGE = (
    pl.all_horizontal(pl.col("address", "payload_file", "captured_at").is_not_null())
    & ~IS_REDIRECT_PAGE
    & ~STATUS.is_in(GONE_STATUSES).fill_null(False)
)


def _starts_run(*columns: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in columns)


def page_key_in(captures: pl.LazyFrame, identity: Identity) -> pl.Expr:
    return common_key(captures) if identity.urls == "canonical" else pl.col("address")


def observations(captures: pl.LazyFrame, identity: Identity) -> pl.DataFrame:
    """Return the captures that show a page or say that it is gone, sorted by `page` and time.

    `captures` must have their `page_key`, their body's `signature`, and the `order` of their pages.
    Captures of one body at one address share a `copy` number, so that it is segmented only once.
    """
    canonical, onward = identity.urls == "canonical", pl.when(IS_REDIRECT_PAGE).then("redirect")
    elsewhere = IS_REDIRECT_PAGE & (page_key(onward) != pl.col("key") if canonical else True)
    found = (
        captures.with_columns(
            gone=(STATUS.is_in(GONE_STATUSES) | elsewhere).fill_null(False),
            key="page_key",
        )
        .filter(_GONE | ~IS_REDIRECT_PAGE)
        .filter(pl.col("address").is_not_null() & (_GONE | pl.col("payload_file").is_not_null()))
        .select(
            *("key", "url", "address", "site", "captured_at", "gone", "truncated", "source"),
            *("offset", "bytes", "payload", "payload_file", "payload_row", "signature", "order"),
            text_only=pl.col("record_type") == "conversion",
            has_moved=IS_REDIRECT_PAGE & _GONE.all().over("snapshot", "key"),
        )
        .collect()
    )
    dated = found.drop_nulls("captured_at")
    preferred = ("gone", "truncated", "text_only", "url", "payload", "source", "offset")
    distinct = dated.sort("order", "key", "captured_at", *preferred).filter(
        _starts_run("key", "captured_at")
    )
    # A page is not gone when /index.html answers 404, if it was last seen at /.
    last_address = pl.when(~_GONE).then("address").forward_fill()
    was_there = pl.col("key") == pl.when(~_GONE).then("key").forward_fill()
    kept = distinct.filter((pl.col("address") == last_address) | (pl.col("has_moved") & was_there))
    log.info(
        "Of %d captures, left out %d with no date, %d at the same instant as another of their "
        "page, and %d that say 404 or 410, or redirect, where no page was.",
        *(len(found), len(found) - len(dated), len(dated) - len(distinct)),
        len(distinct) - len(kept),
    )
    copy = pl.when(~_GONE).then(pl.col("copy").min().over("address", "payload"))
    return kept.with_row_index("copy").with_columns(
        pl.when(~_GONE).then("signature"), page=pl.col("key").rle_id(), copy=copy
    )


def without_truncated_repeats(
    seen: pl.DataFrame, blocks_of: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Drop each truncated capture that shows nothing beyond the last whole capture of its page."""
    cut_off = pl.col("truncated") & ~_GONE
    whole = pl.when(~cut_off).then(pl.col("copy").cast(pl.Int64).fill_null(-1))
    seen = seen.with_columns(whole=whole.forward_fill().over("page"))
    pairs = seen.filter(cut_off & (pl.col("whole") >= 0)).select("copy", "whole").unique()
    if pairs.is_empty():
        return seen
    compared = pl.concat([pairs["copy"], pairs["whole"].cast(pl.UInt32)]).implode()
    blocks = blocks_of(seen.filter(pl.col("copy").is_in(compared)).unique("copy")).lazy()
    earlier = blocks.select("content", whole=pl.col("copy").cast(pl.Int64))
    with_news = (
        blocks.join(pairs.lazy(), on="copy")
        # The last block may be cut in the middle, so it proves no change.
        .filter(pl.col("position") < pl.col("position").max().over("copy"))
        .join(earlier, on=["whole", "content"], how="anti")
    )
    stale = pairs.lazy().join(with_news, on=["copy", "whole"], how="anti").collect()
    return seen.join(stale, on=["copy", "whole"], how="anti", maintain_order="left")


def versions(seen: pl.DataFrame) -> pl.DataFrame:
    """Merge each run of a page's captures that have one `signature` into a version.

    `step` rises by 1 from a version to the next, and by more after a deletion or at another page.
    """

    def of_next(column: str) -> pl.Expr:
        return pl.when(pl.col("page").shift(-1) == pl.col("page")).then(pl.col(column).shift(-1))

    ends_run = _starts_run("page", "signature").shift(-1, fill_value=True)
    return (
        seen.with_columns(last_seen=pl.when(ends_run).then("captured_at").backward_fill())
        .filter(_starts_run("page", "signature"))
        .with_columns(
            valid_from="captured_at",
            valid_to=of_next("captured_at"),
            gone_source=pl.when(of_next("gone")).then(of_next("source")),
            gone_offset=pl.when(of_next("gone")).then(of_next("offset")),
            step=pl.int_range(pl.len()) + pl.col("page"),
        )
        .filter(~_GONE)
        .drop("order", "payload", "signature", "captured_at")
        .with_row_index("version")
    )


def statuses(captures: pl.LazyFrame) -> pl.DataFrame:
    """Return the status of each address, valid until a capture shows another one."""
    same = pl.col("target").shift(-1) == pl.col("target")
    return (
        captures.select(STATUS, target="address", valid_from="captured_at")
        .filter(pl.col("status") != 304)  # "not modified" says that the last answer stands
        .drop_nulls()
        .collect()
        .sort("target", "valid_from", "status")
        .filter(_starts_run("target", "valid_from"))
        .filter(_starts_run("target", "status"))
        .with_columns(valid_to=pl.when(same).then(pl.col("valid_from").shift(-1)))
    )
