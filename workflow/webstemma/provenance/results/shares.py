"""A share of a corpus, and how much it owes to the choice of sites."""

from typing import Any

import numpy as np
import polars as pl

from webstemma.core.schemas import Columns
from webstemma.core.settings import Bootstrap
from webstemma.core.statistics.intervals import Floats, compare

FEWEST_SITES, FEWEST_ON_EACH_SIDE = 10, 5
"""An interval needs so many effective sites in all, and in both the share and the rest."""

SETTLING_MOVE = 0.5
"""A site settles a share that moves by this much of itself, or of the rest, when it is left out."""

SHARE_COLUMNS: Columns = {
    **dict.fromkeys(["count", "of", "sites"], pl.Int64),
    **dict.fromkeys(["percent", "lowest", "highest"], pl.Float64),
    "weightiest_site": pl.String,
    "percent_without_it": pl.Float64,
    "settles": pl.Boolean,
    **dict.fromkeys(["low", "high"], pl.Float64),
}


def _effective_sites(sizes: Floats) -> float:
    """Kish's effective sample size: as many equal sites would weigh the same."""
    return float(sizes.sum() ** 2 / max(np.square(sizes).sum(), 1))


def _interval(part: Floats, whole: Floats, settings: Bootstrap) -> dict[str, float]:
    """That of the share's odds, so it stays below 100."""
    counts = np.column_stack((part, whole - part))
    too_few = min(map(_effective_sites, counts.T)) < FEWEST_ON_EACH_SIDE
    if too_few or _effective_sites(whole) < FEWEST_SITES:
        return {}
    sites, is_rest = np.divmod(np.arange(counts.size), 2)
    odds = compare(counts.ravel(), sites, 1.0 - is_rest, 1.0 * is_rest, settings)
    ends = {"low": odds.low, "high": odds.high}
    return {name: 100 * end / (1 + end) for name, end in ends.items() if end is not None}


def share(
    sites: pl.DataFrame, part: pl.Expr, whole: pl.Expr, settings: Bootstrap
) -> dict[str, Any]:
    """Σ part / Σ whole in percent, with those of `SHARE_COLUMNS` that can be told.

    `sites` has any number of rows for a `site`.
    """
    sums = sites.group_by("site").agg(part=part.sum(), whole=whole.sum())
    names, parts, wholes = sums.filter(pl.col("whole") > 0).sort("site")
    count, total = float(parts.sum()), float(wholes.sum())
    found: dict[str, Any] = {"count": round(count), "of": round(total), "sites": len(names)}
    if total:
        found["percent"] = percent = 100 * count / total
    if len(names) < 2:
        return found
    own, size = (column.cast(pl.Float64).to_numpy() for column in (parts, wholes))
    without = 100 * (count - own) / (total - size)
    site = int(np.abs(without - percent).argmax())
    settles = abs(without[site] - percent) > SETTLING_MOVE * min(percent, 100 - percent)
    found |= {"lowest": without.min(), "highest": without.max(), "settles": bool(settles)}
    if without[site] != percent:
        found |= {"weightiest_site": names[site], "percent_without_it": without[site]}
    return found if settles else found | _interval(own, size, settings)
