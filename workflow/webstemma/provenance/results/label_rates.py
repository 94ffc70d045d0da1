"""Carry the labels of a random sample over to the passages that were not labelled.

Passages are alike in this respect if they have one `CELL`: the rules gave them one category, they
are shared in one way, and all or none are in the headline's period. The words of a cell's
unlabelled passages are divided among the origins as those of its labelled ones are.
"""

import numpy as np
import polars as pl

from webstemma.core.statistics.intervals import clopper_pearson
from webstemma.provenance.schemas import ORIGINS_OF_WORDS

CELL = ["ruled", "sharing", "in_headline"]

_WORDS, _STANDS_FOR = pl.col("words"), pl.col("stands_for")


class LabelRates:
    def __init__(self, rows: pl.LazyFrame) -> None:
        """`rows` are those of `ADDED_WORDS`, with `in_headline`."""
        passages = rows.drop_nulls("ruled")
        sample = _sample(passages)
        self.checked: list[str] = sample["ruled"].unique().sort().to_list()
        """The categories that the sample covers. The others are taken as the rules have them."""
        cells = passages.select(CELL).unique().filter(pl.col("ruled").is_in(self.checked))
        self._rates = _rates(cells.collect(), sample.filter(_STANDS_FOR > 0))

    def applied(self, sums: pl.DataFrame) -> pl.DataFrame:
        """Divide the `words` of each row that has a `ruled` category among the origins."""
        is_checked = pl.col("ruled").is_in(self.checked).fill_null(False)
        rates = self._rates.filter(pl.col("rate") > 0).select(*CELL, "origin", "rate")
        divided = sums.filter(is_checked).drop("origin").join(rates, on=CELL, maintain_order="left")
        divided = divided.with_columns(_WORDS * pl.col("rate")).select(sums.columns)
        return pl.concat([sums.filter(~is_checked), divided], how="vertical_relaxed")

    def margins(
        self, sums: pl.DataFrame, chosen: pl.Expr, confidence: float
    ) -> tuple[float, float]:
        """Return how many words the true count of a share may lie below and above its estimate.

        Each cell has a Clopper-Pearson interval, and their margins add up as squares (Zou and
        Donner's MOVER). A cell without labels may be anything.
        """
        shares = self._rates.filter(chosen).group_by(CELL).agg(pl.sum("rate"), pl.first("size"))
        cells = sums.group_by(CELL).agg(_WORDS.sum()).join(shares, on=CELL).sort(CELL)
        squares = np.zeros(2)
        for words, rate, size in cells.select("words", pl.col("rate").clip(0, 1), "size").rows():
            ends = clopper_pearson(rate, size, confidence) if size else (0, 1)
            squares += np.square(words * (np.array(ends) - rate))
        below, above = np.sqrt(squares)
        return float(below), float(above)


def _sample(passages: pl.LazyFrame) -> pl.DataFrame:
    """Return the drawn passages, each with the unlabelled words that it `stands_for`."""
    labelled = passages.drop_nulls("label").collect().sort("label", *CELL, "words", "weight")
    totals = passages.group_by("ruled").agg(total=_WORDS.sum()).collect()
    expanded = _WORDS * pl.col("weight")
    # Where a sheet was labelled only in part, each of its labels stands for more.
    scale = (pl.col("total") / expanded.sum().over("ruled")).clip(1).fill_nan(1)
    known = _WORDS.sum().over("label", *CELL)
    return (
        labelled.join(totals, on="ruled", maintain_order="left")
        .with_columns(stands_for=(scale * expanded - known).clip(0))
        .drop_nulls("weight")
    )


def _rates(cells: pl.DataFrame, sample: pl.DataFrame) -> pl.DataFrame:
    """Return the `rate` of each `origin` in each cell, and the effective `size` of its sample.

    A cell without labels takes the rates of the nearest wider group that has some.
    """
    grid = cells.join(pl.DataFrame({"origin": ORIGINS_OF_WORDS}), how="cross")
    rates = []
    for keys in (CELL, CELL[:2], CELL[:1]):
        name = f"by {len(keys)}"
        sums = sample.group_by(*keys, "origin").agg(_STANDS_FOR.sum().alias(name))
        grid = grid.join(sums, on=[*keys, "origin"], how="left").sort(*CELL, "origin")
        rates.append((pl.col(name).fill_null(0) / pl.sum(name).over(CELL)).fill_nan(None))
    sizes = sample.group_by(CELL).agg(size=_STANDS_FOR.sum() ** 2 / (_STANDS_FOR**2).sum())
    as_ruled = (pl.col("origin") == pl.col("ruled")).cast(pl.Float64)
    grid = grid.select(*CELL, "origin", rate=pl.coalesce(*rates, as_ruled))
    return grid.join(sizes, on=CELL, how="left", maintain_order="left")
