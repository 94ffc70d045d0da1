"""The pairs of pages that share passages, with the evidence that their category needs."""

import polars as pl

from webstemma.core.jobs.outputs import Rows
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study
from webstemma.provenance.categories.mentions import with_mentions
from webstemma.provenance.schemas import HISTORY, KEPT, LINK
from webstemma.provenance.spans import Spans, place

_LISTED_PAGES, _LISTED_SHARE = 3, 0.5
"""A listing links to so many pages of its own site. Together they have this share of its words,
and none of them has alone."""

_TEASER_WORDS = 150


def _dropped(study: Study, passages: pl.DataFrame, snapshot: str) -> pl.Series:
    """Whether each passage's parent is still there, but without the middle of the passage."""
    is_parent = is_among("old_url", passages["parent_url"])
    changed = (
        study.scan(HISTORY, snapshot)
        .filter(is_parent & ~pl.col("unchanged"))
        .select("old", parent_url="old_url", now="number")
        .collect()
    )
    kept = (
        study.scan(KEPT, snapshot)
        .filter(pl.col("child").is_in(changed["now"].implode()))
        .select(number="child", start="parent_start", end="parent_end")
    )
    now = passages.join(
        changed.unique(["old", "parent_url"], keep="first"),
        on=["old", "parent_url"],
        how="left",
        maintain_order="left",
    )["now"]
    middle = (passages["parent_start"] + passages["parent_end"]) // 2
    return now.is_not_null() & ~pl.Series(
        Spans(kept.collect()).cover(place(now.fill_null(0), middle))
    )


def _is_listing(shares: pl.Expr) -> pl.Expr:
    return (
        (shares.len() >= _LISTED_PAGES)
        & (shares.sum() >= _LISTED_SHARE)
        & (shares.max() <= _LISTED_SHARE)
    )


def _gathers(pairs: pl.DataFrame) -> pl.Series:
    """Whether either page is a listing. One that is crawled before its articles is their source."""
    same_site = pl.col("parent_site") == pl.col("child_site")
    parent, share = ["old", "parent_url"], pl.col("parent_share")
    # Teasers stand side by side, whereas a notice is one stretch that many pages took.
    taken_so_far = pl.col("parent_end").cum_max().shift(fill_value=0).over(parent)
    teasers = (
        pairs.with_row_index("pair")
        .filter(same_site & (pl.col("pair_words") <= _TEASER_WORDS) & (share <= _LISTED_SHARE))
        .sort("parent_start", "pair")
        .filter(pl.col("parent_start") >= taken_so_far)
        .filter(_is_listing(share).over(parent))
    )
    listed = teasers.filter("parent_links").filter(_is_listing(share).over(parent))["pair"]
    taken = pl.col("added_share").filter(pl.col("child_links") & same_site)
    gathers = _is_listing(taken).over("child_url") | pl.row_index().is_in(listed.implode())
    return pairs.select(gathers).to_series()


def page_pairs(study: Study, snapshot: str, passages: pl.DataFrame, mentions: Rows) -> pl.DataFrame:
    """`passages` must be all those of their children's sites."""
    parents = (
        study.scan(HISTORY, *passages["old"].unique().sort())
        .filter(is_among("url", passages["parent_url"]))
        .select(old="snapshot", parent_url="url", parent_words="words")
    )
    words = pl.col("content_words")
    pairs = (
        passages.with_columns(dropped=_dropped(study, passages, snapshot))
        .lazy()
        .group_by(*LINK, "parent_site", "child_site", "child_is_new")
        .agg(
            pl.min("parent_start"),
            pl.max("parent_end"),
            pl.sum("content_words"),
            child_words=pl.first("page_words"),
            kept=pl.first("page_kept"),
            pair_words=pl.sum("counted_words"),
            dropped=pl.mean("dropped") > 0.5,
        )
        .join(parents, on=["old", "parent_url"])
        .with_columns(
            parent_share=(words / pl.col("parent_words")).clip(0, 1),
            child_share=words / pl.col("child_words"),
            added_share=words / (pl.col("child_words") - pl.col("kept")),
        )
        .sort(LINK)
        .collect()
    )
    pairs = with_mentions(pairs, mentions)
    across = pl.col("parent_site") != pl.col("child_site")
    linked = across & (pl.col("parent_links") | pl.col("child_links"))
    return pairs.with_columns(gathers=_gathers(pairs), linked=linked).drop(
        "parent_start", "parent_end", "content_words"
    )
