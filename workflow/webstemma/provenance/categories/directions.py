"""Gather what crawls and dates show about passages, and give each its credit and direction."""

from collections.abc import Sequence

import polars as pl

from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study
from webstemma.corpus.html.publication_date import SAME_DATE
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.credit.passages import with_credit
from webstemma.meaning.dates import DATED_BY_TABLE, PUBLICATION, lag_days
from webstemma.meaning.direction import direction
from webstemma.provenance.schemas import HISTORY

_SNAPSHOT = {"parent": "old", "child": "new"}
_SHELL_WORDS = 10
"""A capture with fewer words may be a shell that scripts fill."""
_SCRIPT_SHARE = 0.5
"""A capture may have had a passage if its scripts hold this share of the passage's words."""


def _versions(study: Study, passages: pl.DataFrame, snapshots: list[str]) -> pl.DataFrame:
    """Return all captures of the passages' pages."""
    on, urls = ["snapshot", "url"], pl.concat([passages["parent_url"], passages["child_url"]])
    holders = pl.concat([passages["old"], passages["new"]]).unique().sort()
    pages = study.scan(HISTORY, *holders).filter(is_among("url", urls)).select("page").collect()
    history = (
        study.scan(HISTORY, *snapshots)
        .filter(is_among("page", pages["page"]))
        .select(*on, "page", "words", "is_new", "unchanged")
        .collect()
    )
    documents = (
        study.scan(DOCUMENTS, *snapshots)
        .filter(is_among("url", history["url"]))
        .select(*on, *PUBLICATION, "dated_by", "captured_at", "script_words", "truncated")
    )
    return history.join(documents.collect(), on=on)


def _captures(
    versions: pl.DataFrame, passages: pl.DataFrame, role: str, snapshots: list[str]
) -> pl.DataFrame:
    """Return each such page, as `of_snapshot` and `of_url`, beside its captures up to then."""
    on, place = ["snapshot", "url"], {name: n for n, name in enumerate(snapshots)}
    history = versions.filter(pl.col("snapshot").is_in(snapshots))
    pages = passages.select(snapshot=_SNAPSHOT[role], url=f"{role}_url").unique()
    pages = history.join(pages, on=on).select("page", of_snapshot="snapshot", of_url="url")
    return (
        history.join(pages, on="page")
        .with_columns(place=pl.col("snapshot").replace_strict(place))
        .filter(pl.col("place") <= pl.col("of_snapshot").replace_strict(place))
        .sort("place", pl.col("url") == pl.col("of_url"), "url")
    )


def _dates(captures: pl.DataFrame, role: str) -> pl.DataFrame:
    """Return each page's date, unless its own captures contradict it."""
    published = pl.col("published_at")
    is_steady = published.max() - published.min() <= SAME_DATE
    is_possible = published.last() - pl.min("captured_at") <= SAME_DATE
    from_table = DATED_BY_TABLE.last()
    dates = captures.group_by("of_snapshot", "of_url").agg(
        pl.when(from_table | (is_steady & is_possible)).then(pl.last(*PUBLICATION, "dated_by")),
        pl.last("captured_at"),
        as_published=from_table | pl.col("is_new").first() & pl.col("unchanged").slice(1).all(),
    )
    return dates.select(
        pl.col("of_snapshot").alias(_SNAPSHOT[role]),
        pl.col("of_url").alias(f"{role}_url"),
        pl.exclude("^of_.*$").name.prefix(f"{role}_"),
    )


def _lacked_at(
    study: Study, passages: pl.DataFrame, captures: pl.DataFrame, snapshots: list[str]
) -> pl.Series:
    """Return when a crawl last showed the child without a passage that the parent already had.

    For a new page that is a crawl of its site. For any other it is a capture of the page itself,
    which must be whole, and must not have had the text in its scripts.
    """
    *earlier, _ = snapshots
    place = {name: n for n, name in enumerate(snapshots)}
    crawls = (
        study.scan(DOCUMENTS, *snapshots)
        .filter(pl.col("snapshot").is_in(earlier))
        .group_by(child_site="site", site_place=pl.col("snapshot").replace_strict(place))
        .agg(site_at=pl.min("captured_at"))
        .sort("site_place")
        .unique("child_site", keep="last")
        .collect()
    )
    before = captures.filter(pl.col("snapshot").is_in(earlier)).unique("of_url", keep="last")
    rows = (
        passages.select("child_site", "child_url", "child_is_new", "old", passage_words="words")
        .join(crawls, on="child_site", how="left", maintain_order="left")
        .join(before, left_on="child_url", right_on="of_url", how="left", maintain_order="left")
    )
    since = pl.col("old").replace_strict(place, default=0)
    is_seen_whole = (
        ~pl.col("truncated").fill_null(False)
        & (pl.col("words") >= _SHELL_WORDS)
        & (pl.col("script_words") < _SCRIPT_SHARE * pl.col("passage_words"))
    )
    return rows.select(
        lacked_at=pl.when("child_is_new")
        .then(pl.when(pl.col("site_place") >= since).then("site_at"))
        .when((pl.col("place") >= since) & is_seen_whole)
        .then("captured_at")
    ).to_series()


def with_directions(
    study: Study,
    passages: pl.DataFrame,
    snapshots: list[str],
    references: Sequence[str] = (),
    later: Sequence[str] = (),
) -> pl.DataFrame:
    """Add the `credit`, `credited_url`, `direction` and `days` to passages with pair columns.

    `snapshots` ends with that of the children. A parent may also be in one of the `references`, or
    in a `later` snapshot.
    """
    rows = with_credit(study, passages)
    sources = [*references, *snapshots, *later]
    versions = _versions(study, passages, sources)
    captures = {
        "parent": _captures(versions, passages, "parent", sources),
        "child": _captures(versions, passages, "child", snapshots),
    }
    for role, snapshot in _SNAPSHOT.items():
        dates = _dates(captures[role], role)
        rows = rows.join(dates, on=[snapshot, f"{role}_url"], how="left", maintain_order="left")
    rows = rows.with_columns(_lacked_at(study, passages, captures["child"], snapshots))
    # A parent outside the order of the crawls had the text only from its own capture on.
    had_it = pl.col("old").is_in(snapshots) | (pl.col("parent_captured_at") <= pl.col("lacked_at"))
    rows = rows.with_columns(
        pl.when(had_it).then("lacked_at"), parent_is_reference=pl.col("old").is_in(references)
    )
    days = pl.when("child_is_new").then(lag_days()).alias("days")
    return passages.hstack(rows.select("credit", "credited_url", direction(), days))
