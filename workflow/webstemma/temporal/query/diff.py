"""The word diff of two versions."""

from collections.abc import Iterator

import polars as pl

from webstemma.core.text.diff import diff

MOST_COMPARISONS = 25_000_000
"""A changed stretch is reported as replaced whole if its two lengths multiply to more than this."""


def word_diff(old: list[str], new: list[str]) -> pl.DataFrame:
    """Compare the block texts of two versions. Return runs of words: same, removed or added."""
    runs = pl.DataFrame(
        [run for run in _runs(old, new) if run[1]], {"change": str, "text": str}, orient="row"
    )
    return (
        runs.group_by(pl.col("change").rle_id().alias("run"), maintain_order=True)
        .agg(pl.col("change").first(), pl.col("text").str.join(" "))
        .drop("run")
    )


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[bool, str, str]]:
    if len(old) * len(new) > MOST_COMPARISONS:
        yield old == new, " ".join(old), " ".join(new)
        return
    for same, before, after in diff(old, new):
        yield same, " ".join(old[before]), " ".join(new[after])


def _runs(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Compare whole blocks first, and then the words within each stretch of changed blocks."""
    for untouched, before, after in _stretches(old, new):
        finer = [(True, before, after)] if untouched else _stretches(before.split(), after.split())
        for same, removed, added in finer:
            yield from [("same", added)] if same else [("removed", removed), ("added", added)]
