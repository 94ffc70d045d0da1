"""A box pairs a stretch of a child's words with a stretch of a parent's.

Windows to search, clusters of seeds and finished passages are all arrays of boxes.
"""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from webstemma.provenance.aligner.words import WordRows
from webstemma.provenance.schemas import KIND

SIDES = ["parent_start", "parent_end", "child_start", "child_end"]

BOX = np.dtype(
    [
        ("pair", np.int32),  # The caller's number for the two texts.
        ("window", np.int32),  # The row of the window in which it was found.
        ("child_start", np.int32),
        ("child_end", np.int32),
        ("parent_start", np.int32),
        ("parent_end", np.int32),
        ("shared_words", np.int32),
        ("weight", np.float32),  # The total weight of its seeds.
    ]
)
Boxes = NDArray[np.void]


def boxes(count: int, **columns: ArrayLike) -> Boxes:
    made = np.zeros(count, BOX)
    for name, column in columns.items():
        made[name] = column
    return made


def length(some: Boxes, side: str) -> NDArray[np.int32]:
    """Return the number of words on one side, `child` or `parent`."""
    words: NDArray[np.int32] = some[f"{side}_end"] - some[f"{side}_start"]
    return words


def similarity(some: Boxes) -> NDArray[np.float64]:
    """Return the share of both sides' words that are unchanged and in order."""
    words = length(some, "child") + length(some, "parent")
    return np.asarray(2.0 * some["shared_words"] / words)


def in_characters(child: WordRows, parent: WordRows, passages: Boxes) -> pl.DataFrame:
    """Return each side's offsets in its text, `words`, `shared_words`, `similarity` and `kind`."""
    places = {}
    for side, words in (("parent", parent), ("child", child)):
        start, end = f"{side}_start", f"{side}_end"
        places[start], places[end] = (
            words["start"][passages[start]],
            words["end"][passages[end] - 1],
        )
    counts = {"words": length(passages, "child"), "shared_words": passages["shared_words"]}
    rows = pl.DataFrame(places | counts).cast(pl.Int64)
    return rows.with_columns(similarity=similarity(passages)).with_columns(kind=KIND)
