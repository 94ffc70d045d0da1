"""Draw passages at random, each with a chance in proportion to its words."""

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.hashing import stable_hash
from webstemma.provenance.categories.corrections import ID
from webstemma.provenance.schemas import SHARED, SHARING, TAKING

_STRATUM = (
    pl.when(SHARING.is_in(TAKING))
    .then(pl.lit("taken"))
    .when(SHARING.is_in(SHARED))
    .then(pl.lit("shared"))
    .otherwise(pl.lit("own"))
)
"""The headline rests on the passages between owners, which may hold few of a category's words."""


def _allocation(sizes: dict[str, int], size: int) -> dict[str, int]:
    """Give each stratum an equal part, so that a rare one is measured as well as a common one."""
    parts = {}
    for place, name in enumerate(sorted(sizes, key=lambda name: (sizes[name], name))):
        parts[name] = min(sizes[name], size // (len(sizes) - place))
        size -= parts[name]
    return parts


def _by_words(passages: pl.LazyFrame, size: int, seed: int) -> pl.DataFrame:
    """Draw by priority sampling (Duffield, Lund and Thorup, 2007), whose weights are unbiased.

    Each passage gets a lot between 0 and 1, divided by its words, and the lowest are drawn. The
    first lot that is left out then gives the chance that each had.
    """
    words = pl.col("counted_words").clip(1)
    lot = stable_hash(pl.col("id") + f" lot {seed}") / 2.0**64 / words
    drawn = passages.with_columns(ID).with_columns(lot=lot).bottom_k(size + 1, by=["lot", "id"])
    rows = drawn.sort("lot", "id").collect()
    threshold = rows["lot"][size] if len(rows) > size else 1.0
    one_in = (1 / (words * threshold)).clip(1).round(3)
    return rows.head(size).with_columns(sampled=pl.format("1 in {}", one_in)).drop("lot")


def draw(passages: pl.LazyFrame, size: int, seed: int) -> pl.DataFrame:
    """Return a sample of each category, shuffled. `sampled` tells a row's chance."""
    passages = passages.with_columns(stratum=_STRATUM)
    counts = passages.group_by("category", "stratum").len().collect()
    if counts.is_empty():
        raise UserError("the study has no such passages to draw from")
    categories = dict(counts.group_by("category").agg(pl.sum("len")).rows())
    parts = [
        _by_words(passages.filter(category=category, stratum=stratum), count, seed)
        for category, part in _allocation(categories, size).items()
        for stratum, count in _allocation(
            dict(counts.filter(category=category)["stratum", "len"].rows()), part
        ).items()
    ]
    return pl.concat(parts).sort(stable_hash(pl.col("id") + f" turn {seed}"))
