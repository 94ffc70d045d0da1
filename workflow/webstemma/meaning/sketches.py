"""Estimate how much two whole texts share from a small sample of each: a bottom-k MinHash."""

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import bounds_of, lists, ranges
from webstemma.core.text.tokens import hash_runs, split_words

_SHINGLE_WORDS = 5


def sketches(texts: pl.Series, navigation: pl.Series, size: int) -> pl.Series:
    """The `size` lowest hashes of the runs of words in each text's content."""
    words = split_words(texts, navigation)
    text, _, hashes = hash_runs(words.hashes, words.bounds, _SHINGLE_WORDS, 1)
    shift = np.uint64(32)
    runs = (
        pl.Series(text.astype(np.uint64) << shift | hashes >> shift)
        .sort()
        .unique(maintain_order=True)
        .to_numpy()
    )
    counts = np.bincount((runs >> shift).astype(np.int64), minlength=len(texts))
    kept = np.minimum(counts, size)
    return lists(kept, runs[ranges(bounds_of(counts)[:-1], kept)].astype(np.uint32)).alias("sketch")


def contained(one: pl.Expr, other: pl.Expr, size: int) -> pl.Expr:
    """The share of the first text that the other has too."""
    # Only below the lower of the two cut-offs do both sketches hold all their hashes.
    sample = one.list.set_union(other).list.sort().list.head(size).list.set_intersection(one)
    return sample.list.set_intersection(other).list.len() / sample.list.len().clip(1)
