"""What the rows of `WORDS` say, beyond the columns that they store."""

import polars as pl

from webstemma.core.hashing import stable_hash

WORD = (stable_hash(pl.col("form")) ^ pl.col("is_run").cast(pl.UInt64)).alias("word")
"""A word's key. It is not stored, since it would be half of the table."""


def tokens_of(words: pl.LazyFrame) -> pl.LazyFrame:
    """Return the `count` of the tokens of each `word`, by `snapshot` and `site`."""
    return words.filter(pl.col("count") != 0).select("snapshot", "site", WORD, "count")


def terms_of(words: pl.LazyFrame) -> pl.LazyFrame:
    """Return the `count` of each `stem` and `form` as a topic, by `snapshot` and `site`."""
    stem = pl.coalesce("stem", pl.col("form").str.head(pl.col("stem_length")))
    terms = words.filter(pl.col("as_topic") != 0)
    return terms.select("snapshot", "site", stem, "form", count="as_topic")


def stored_stem() -> list[pl.Expr]:
    """Store a `stem` that only shortens its `form`, as nearly all do, by its length."""
    stem = pl.col("stem")
    is_start = pl.col("form").str.starts_with(stem)
    length = pl.when(is_start).then(stem.str.len_chars())
    return [pl.when(~is_start).then(stem), length.alias("stem_length")]
