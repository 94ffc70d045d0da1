"""The half of the full-text index that says in which blocks of which versions each text stands.

It is flat arrays that are mapped into memory, so a query reads only what it finds. Each `.texts`
file covers a range of hashes. It has each text's hash, and where the text's postings end in the
`.postings` file beside it. A posting numbers its block among those of all versions.
"""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Layout = np.dtype[np.void]

IMPORTANCE_STEPS = 2**16 - 1
"""A posting has its block's importance as a number of so many equal steps."""
WIDE_POSTING = np.dtype([("version", "<u4"), ("position", "<u4"), ("importance", "<f4")])
"""A posting as releases 0.1 and 0.2 stored it."""
TEXT = np.dtype([("content", "<u8"), ("end", "<i8")])
"""A narrower `end` would misalign the hashes, and NumPy would copy them all for each search."""

BOUNDS = "bounds"
"""This file has the number of each version's first block, and then the number of all blocks."""


def posting_layout(bounds: Integers) -> Layout:
    return np.dtype([("block", "<u4" if bounds[-1] < 2**32 else "<i8"), ("importance", "<u2")])


def mapped(file: Path, dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.asarray(np.memmap(file, dtype, "r")) if file.stat().st_size else np.empty(0, dtype)


def postings_between(
    postings: NDArray[np.void], starts: Integers, ends: Integers, hits: pl.DataFrame
) -> pl.DataFrame:
    """Return the postings from each start to its end, each beside its own row of `hits`."""
    owner = np.repeat(np.arange(len(hits)), ends - starts)
    found = postings[np.arange(len(owner)) + (ends - np.cumsum(ends - starts))[owner]]
    columns = {name: np.ascontiguousarray(found[name]) for name in postings.dtype.names or ()}
    return pl.DataFrame(columns).hstack(hits[owner])


class Postings:
    def __init__(self, folder: Path) -> None:
        file = folder / BOUNDS
        self._bounds = mapped(file, np.dtype("<i8")) if file.exists() else None
        self._posting = WIDE_POSTING if self._bounds is None else posting_layout(self._bounds)
        self._ranges = [
            (mapped(file, TEXT), mapped(file.with_suffix(".postings"), self._posting))
            for file in sorted(folder.glob("*.texts"))
        ]

    def of(self, hits: pl.DataFrame) -> pl.DataFrame:
        """Repeat each row for the blocks that have its `content`, with their `version`, `position`
        and `importance`."""
        hits, nowhere = hits.sort("content"), np.empty(0, np.int64)
        contents = hits["content"].to_numpy()
        found = [postings_between(np.empty(0, self._posting), nowhere, nowhere, hits.clear())]
        for texts, postings in self._ranges:
            if len(known := texts["content"]):
                first, last = np.searchsorted(contents, known[[0, -1]])
                own = hits[int(first) : int(last) + 1]
                wanted = own["content"].to_numpy()
                at = np.searchsorted(known, wanted).clip(0, len(known) - 1)
                starts = np.where(at > 0, texts["end"][at - 1], 0)
                ends = np.where(known[at] == wanted, texts["end"][at], starts)
                found.append(postings_between(postings, starts, ends, own))
        rows = pl.concat(found)
        if self._bounds is None:
            return rows
        blocks = rows["block"].cast(pl.Int64).to_numpy()
        versions = np.searchsorted(self._bounds, blocks, "right") - 1
        return rows.select(
            pl.Series("version", versions, pl.UInt32),
            pl.Series("position", blocks - self._bounds[versions], pl.UInt32),
            pl.col("importance").cast(pl.Float32) / IMPORTANCE_STEPS,
            *hits.columns,
        )
