"""Which reused texts spread furthest. The passages given are those of the category `reuse`."""

import polars as pl

from webstemma.provenance.results.accounts import Accounts

MOST_TEXTS, OPENING_CHARACTERS = 100, 160

_WORDS = pl.col("words").cast(pl.Int64)


def _holders(reuse: pl.LazyFrame, families: pl.LazyFrame) -> pl.LazyFrame:
    """Each family's pages, with a snapshot in which each is known to have had the text."""
    sides = pl.concat(
        reuse.select(
            "family", snapshot=when, url=f"{role}_url", site=f"{role}_site", owner=f"{role}_owner"
        )
        for role, when in (("parent", "old"), ("child", "new"))
    )
    origins = families.select("family", "origin_url", "first_snapshot")
    since = pl.when(url=pl.col("origin_url")).then("first_snapshot").otherwise("snapshot")
    return sides.unique().join(origins, on="family").with_columns(snapshot=since)


def spread_texts(reuse: pl.LazyFrame, families: pl.LazyFrame) -> pl.LazyFrame:
    """By owners, and then by the words in all copies. A notice is none of them, even if it came
    along with the text that a few pages reused."""
    counts = (
        _holders(reuse, families)
        .group_by("family")
        .agg(owners=pl.n_unique("owner"), sites=pl.n_unique("site"), pages=pl.n_unique("url"))
    )
    text = pl.col("text")
    cut = pl.when(text.str.len_chars() > OPENING_CHARACTERS).then(pl.lit("…")).otherwise(pl.lit(""))
    texts = families.filter(pl.col("category") != "boilerplate").select(
        "family",
        text.str.head(OPENING_CHARACTERS) + cut,
        *("words", "first_snapshot", "origin_url"),
        alone_at_first=pl.col("first_pages") == 1,
        owners_in_any_category="owners",
    )
    return (
        texts.join(counts, on="family")
        .sort("owners", _WORDS * pl.col("pages"), "family", descending=[True, True, False])
        .head(MOST_TEXTS)
        .select(
            "family",
            "text",
            "words",
            "owners",
            "sites",
            "pages",
            "first_snapshot",
            "origin_url",
            "alone_at_first",
            "owners_in_any_category",
        )
    )


def text_spread(
    reuse: pl.LazyFrame, families: pl.LazyFrame, chosen: pl.Series, accounts: Accounts
) -> pl.LazyFrame:
    """Count the pages and owners that had had each of some families by each period.

    The column `snapshot` names the snapshot or, in a collection, the period of publication.
    """
    snapshots = [period.keys[0] for period in accounts.periods]
    place = pl.col("snapshot").cast(pl.Enum(snapshots))
    holders = _holders(reuse.filter(pl.col("family").is_in(chosen.implode())), families)
    if accounts.is_collection:
        periods = accounts.documents.select("snapshot", "url", "period")
        holders = holders.join(periods, on=["snapshot", "url"], how="left")
        holders = holders.with_columns(snapshot="period")
    # A reference is in no period, and has had its text from the start.
    is_period = pl.col("snapshot").is_in(snapshots)
    holders = holders.with_columns(
        pl.when(is_period).then("snapshot").otherwise(pl.lit(snapshots[0]))
    )
    grid = (
        chosen.to_frame()
        .lazy()
        .join(pl.LazyFrame({"snapshot": snapshots}), how="cross", maintain_order="left_right")
    )
    for name, column in (("pages", "url"), ("owners", "owner")):
        firsts = holders.group_by("family", column).agg(place.min().cast(pl.String))
        gained = firsts.group_by("family", "snapshot").len(name)
        grid = grid.join(gained, on=["family", "snapshot"], how="left", maintain_order="left")
    return grid.with_columns(pl.col("pages", "owners").fill_null(0).cum_sum().over("family"))
