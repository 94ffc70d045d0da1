"""Who reused whose text, and which texts spread furthest. Only `reuse` passages count here."""

import polars as pl

from webstemma.provenance.schemas import DIRECTED

MOST_TEXTS, OPENING_CHARACTERS = 100, 160

_WORDS = pl.col("words").cast(pl.Int64)


def _between_owners(reuse: pl.LazyFrame, **pair: pl.Expr | str) -> pl.LazyFrame:
    return (
        reuse.filter(~pl.col("same_owner"))
        .with_columns(**pair)
        .group_by(list(pair))
        .agg(_WORDS.sum(), passages=pl.len(), pages=pl.n_unique("child_url"))
        .sort(-_WORDS, *pair)
    )


def owner_flows(reuse: pl.LazyFrame) -> pl.LazyFrame:
    return _between_owners(
        reuse.filter(DIRECTED), from_owner="parent_owner", to_owner="child_owner"
    )


def owner_overlaps(reuse: pl.LazyFrame) -> pl.LazyFrame:
    """The two owners stand in alphabetical order, which suggests no direction."""
    owners = ("parent_owner", "child_owner")
    return _between_owners(
        reuse.filter(~DIRECTED),
        owner_a=pl.min_horizontal(owners),
        owner_b=pl.max_horizontal(owners),
    ).drop("pages")


def owner_balance(reuse: pl.LazyFrame) -> pl.LazyFrame:
    between = reuse.filter(~pl.col("same_owner"))
    sides = pl.concat(
        between.select(
            _WORDS,
            owner=f"{role}_owner",
            way=pl.when(DIRECTED).then(pl.lit(way)).otherwise(pl.lit("unknown")),
        )
        for role, way in (("parent", "exported"), ("child", "imported"))
    )
    exported, imported, unknown = (
        _WORDS.filter(way=way).sum() for way in ("exported", "imported", "unknown")
    )
    return (
        sides.group_by("owner")
        .agg(
            exported=exported, imported=imported, net=exported - imported, direction_unknown=unknown
        )
        .sort("net", "direction_unknown", "owner", descending=[True, True, False])
    )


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
        )
    )


def text_spread(
    reuse: pl.LazyFrame, families: pl.LazyFrame, chosen: pl.Series, snapshots: list[str]
) -> pl.LazyFrame:
    """How many pages and owners had had each of some families by each snapshot."""
    place = pl.col("snapshot").cast(pl.Enum(snapshots))
    holders = _holders(reuse.filter(pl.col("family").is_in(chosen.implode())), families)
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
