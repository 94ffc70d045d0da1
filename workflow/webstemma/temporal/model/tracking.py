"""Follow blocks from one version of a page to the next, and give each fact its validity."""

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Factorization, Numbers
from webstemma.core.arrays.kernels import kernel
from webstemma.temporal.schemas import MOST_BLOCKS


def _numbered(blocks: pl.DataFrame) -> pl.DataFrame:
    """Give each `row` an `id` from its step, its key, and its ordinal among the rows with both."""
    same, number = pl.col("id"), pl.int_range(pl.len())
    nth = number - pl.when(same.ne_missing(same.shift())).then(number).forward_fill()
    return (
        blocks.select("row", id=pl.struct("step", "key").hash())
        .sort("id", maintain_order=True)
        .with_columns(id=pl.struct("id", nth.alias("nth")).hash())
    )


def _match(blocks: pl.DataFrame, old_key: pl.Expr, new_key: pl.Expr) -> pl.DataFrame:
    """Set `before`, by pairing the nth unmatched block with a key to the nth in the step before."""
    taken = np.zeros(len(blocks), bool)
    taken[blocks["before"].drop_nulls().to_numpy()] = True
    free = blocks["continued"] & pl.Series(~taken)
    old = blocks.select("row", pl.col("step") + 1, key=old_key).filter(free)
    new = blocks.select("row", "step", key=new_key).filter(
        blocks["before"].is_null() & blocks["continues"]
    )
    pairs = _numbered(new).join(_numbered(old), on="id")
    return blocks.with_columns(blocks["before"].scatter(pairs["row"], pairs["row_right"]))


def with_frames(blocks: pl.DataFrame) -> pl.DataFrame:
    """Give a `frame` to the blocks of whole histories, which must be in order.

    A block stays in the frame of an earlier one with the same text, or else the same first words,
    or else the same distance from the last block that stayed. So moving down the page changes
    nothing.
    """
    step, steps = pl.col("step"), blocks["step"].unique().implode()
    blocks = (
        blocks.with_columns(
            place=pl.col("version").cast(pl.Int64) * MOST_BLOCKS + pl.col("position")
        )
        .with_row_index("row")
        .with_columns(
            before=pl.lit(None, pl.UInt32),
            continues=(step - 1).is_in(steps),
            continued=(step + 1).is_in(steps),
        )
    )
    for likeness in (pl.col("content"), pl.col("opening")):
        blocks = _match(blocks, likeness, likeness)
    row, before = pl.col("row"), pl.col("before")
    stayed = pl.when(row.is_in(before.drop_nulls().implode())).then(row)
    top = pl.when(pl.col("position") == 0).then(-1)
    old_anchor, new_anchor = (
        pl.coalesce(anchor.cast(pl.Int64), top).forward_fill() for anchor in (stayed, before)
    )
    blocks = _match(blocks, old_anchor, new_anchor)

    first = blocks["before"].fill_null(blocks["row"]).to_numpy()
    while not np.array_equal(further := first[first], first):
        first = further
    return blocks.with_columns(frame=blocks["place"].gather(first))


def runs(facts: pl.DataFrame, versions: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Return a row, with its validity, for each stretch of versions in which a frame keeps these
    values.

    The facts must be in the order of their steps.
    """
    values = Factorization(facts.select("frame", *columns).hash_rows())
    first, last = _stretches(values.numbers, facts["step"].to_numpy(writable=True))
    version = facts["version"].to_numpy()
    return facts[first].with_columns(
        versions["valid_from"].gather(version[first]),
        *versions.select("valid_to", "last_seen")[version[last]],
    )


@kernel
def _stretches(values: Numbers, steps: Integers) -> tuple[Integers, Integers]:
    """Return the first and last row of each stretch of consecutive steps that has one value."""
    first, last = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    # `latest` has the number of each value's latest stretch, counted from 1.
    latest, count = np.zeros(len(values), np.int64), 0
    for row, value in enumerate(values):
        if not latest[value] or steps[row] > steps[last[latest[value] - 1]] + 1:
            first[count] = row
            latest[value] = count = count + 1
        last[latest[value] - 1] = row
    return first[:count], last[:count]
