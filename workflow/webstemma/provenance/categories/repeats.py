"""Which passages bring an owner a text that it had already taken, as in a guide's next release."""

import polars as pl

from webstemma.provenance.schemas import DIRECTED

_LEAST_OVERLAP = 0.5
"""A shorter passage repeats a longer one that has more than this share of it at their origin."""


def find_repeats(passages: pl.LazyFrame, origins: pl.DataFrame, snapshots: list[str]) -> pl.Series:
    """Tell for each passage whether it is a repeat. `origins` has each `family`'s place.

    Of an owner's passages of one family and category, the first counts. Where several are as early,
    one of known direction counts, so that a text which was taken is never lost among its repeats.
    """
    stretches = origins.select(
        "family",
        origin=pl.struct("first_snapshot", "origin_url").hash(),
        start="origin_start",
        end="origin_end",
    )
    rows = passages.select(
        pl.row_index("row"),
        *("same_owner", "family", "days", "counted_words"),
        taker=pl.struct("child_owner", "category").hash(),
        place=pl.col("new").cast(pl.Enum(snapshots)).to_physical(),
        undirected=~DIRECTED,
        uncredited=pl.col("credit").ne_missing("parent"),
    ).collect()
    start, end = pl.col("start"), pl.col("end")
    order = ["place", "undirected", "days", "uncredited", -pl.col("counted_words").cast(int), "row"]
    # Two releases may have taken a little more and a little less, which makes two families.
    reach = end.cum_max().shift().over("taker", "origin", "place", "undirected")
    firsts = (
        rows.filter(~pl.col("same_owner"))
        .sort(order, nulls_last=True)
        .unique(["taker", "family"], keep="first")
        .join(stretches, on="family")
        .sort(start, -end, "row")
        .filter((reach - start <= _LEAST_OVERLAP * (end - start)).fill_null(True))
    )
    is_repeat = ~pl.col("same_owner") & ~pl.col("row").is_in(firsts["row"].implode())
    return rows.select(repeat=is_repeat).to_series()
