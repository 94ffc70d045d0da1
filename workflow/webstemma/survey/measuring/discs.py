"""Where each page lies on a CyberGeo map, and for how long it has been the same."""

import polars as pl

from webstemma.core.hashing import stable_hash
from webstemma.corpus.identity.page_keys import common_key

SPREAD = 10
"""A page or folder lies within this many degrees of its parent folder."""
_STEPS_PER_DEGREE = 1000
"""Angles are added up in these parts of a degree, since integer sums are the same in any order."""


def place(pages: pl.DataFrame) -> pl.DataFrame:
    """Add `ring` and `angle`, which depend on nothing but the page's `path`."""
    halves = pl.col("path").str.splitn("?", 2)
    hashed = stable_hash(pl.concat_str("name", "query", separator="?", ignore_nulls=True))
    depth = pl.int_range(pl.len()).over("path")
    anywhere = (hashed % (360 * _STEPS_PER_DEGREE)).cast(pl.Int64)
    beside = (hashed % (2 * SPREAD * _STEPS_PER_DEGREE)).cast(pl.Int64) - SPREAD * _STEPS_PER_DEGREE
    places = (
        pages.select(pl.col("path").unique())
        .with_columns(name=halves.struct[0].str.split("/").list.slice(1), query=halves.struct[1])
        .explode("name", empty_as_null=False)
        .with_columns(pl.when(pl.col("path").is_last_distinct()).then("query"), depth=depth)
        .with_columns(turn=pl.when(pl.col("depth") == 0).then(anywhere).otherwise(beside))
        .group_by("path")
        .agg(ring=pl.len(), angle=pl.sum("turn") % (360 * _STEPS_PER_DEGREE) / _STEPS_PER_DEGREE)
    )
    return pages.join(places, on="path")


def discs(pages: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """Place each page, and count in `unchanged` for how many snapshots it has kept its text.

    `visits` numbers each site's snapshots.
    """
    visit, version = pl.col("visit"), pl.col("version")
    same = (visit.diff() == 1) & (version == version.shift())
    same &= pl.col("key") == pl.col("key").shift()
    return (
        place(pages.with_columns(common_key(pages.lazy())))
        .join(visits, on=["site", "snapshot"])
        .sort("site", "key", "visit")
        .with_columns(run=(~same.fill_null(False)).cum_sum())
        .with_columns(unchanged=pl.int_range(pl.len()).over("run"))
        .sort("site", "visit", "url")
    )
