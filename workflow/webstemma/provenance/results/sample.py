"""Draw passages at random, as a sheet to label."""

from collections.abc import Sequence

import polars as pl

from webstemma.core.output.tables import csv_text
from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import scan_current, scan_whole
from webstemma.corpus.lookup import Lookup
from webstemma.provenance.results.sample_design import draw
from webstemma.provenance.schemas import CORRECTED, PASSAGES, uncorrected

SHOWN_CHARACTERS = 2000
"""Of each side. A spreadsheet's cell cannot hold every passage."""


def _excerpt(text: pl.Expr) -> pl.Expr:
    half = SHOWN_CHARACTERS // 2
    cut = text.str.head(half) + " […] " + text.str.tail(half)
    shown = pl.when(text.str.len_chars() > SHOWN_CHARACTERS).then(cut).otherwise(text)
    # Reading the sheet back would take a page's own U+FFFD for damage to the file.
    return shown.str.replace_all(r"\s+", " ").str.replace_all("\ufffd", "?")


def sheet_bytes(rows: pl.DataFrame) -> bytes:
    return csv_text(rows).encode("utf-8-sig")  # without the mark, Excel guesses another charset


def sheet(
    study: Study, size: int, seed: int, categories: Sequence[str] = (), answers: bool = False
) -> pl.DataFrame:
    """Without `answers`, it does not show the categories, which would sway whoever labels it."""
    passages = scan_current(study, PASSAGES, "provenance")
    passages = uncorrected(passages, scan_whole(study, CORRECTED))
    if categories:
        passages = passages.filter(pl.col("category").is_in(categories))
    sides, lookup = ("parent", "child"), Lookup(study)
    remaining = lookup.pages.select(new="snapshot", parent_url="url", parent_remains=True)
    return (
        lookup.quoted(draw(passages, size, seed))
        .join(remaining, on=["new", "parent_url"], how="left", maintain_order="left")
        .select(
            "id",
            *[pl.col("category").alias("our_category")] * answers,
            *(pl.lit(None, pl.String).alias(name) for name in ("label", "covers", "note")),
            *(_excerpt(pl.col(f"{side}_text")) for side in sides),
            *(f"{side}_{name}" for name in ("url", "title") for side in sides),
            *("old", "new", pl.col("parent_remains").fill_null(False), "same_owner", "words"),
            "kind",
            *(
                (100 * pl.col(share)).round().cast(pl.Int64).alias(name)
                for share, name in (
                    ("similarity", "percent_similar"),
                    ("parent_share", "percent_of_parent"),
                    ("child_share", "percent_of_child"),
                )
            ),
            "sampled",
        )
    )
