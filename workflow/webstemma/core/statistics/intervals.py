"""Confidence intervals: of a share, and of a ratio of two means between matched groups."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import betaincinv

from webstemma.core.settings import Bootstrap

Floats = NDArray[np.float64]

NEIGHBOURS = 5
CALIPER = 0.5
"""The greatest distance between matched units, in standard deviations of their traits."""
FEWEST_SITES = 4
"""With fewer sites than this in either group, resampling sites gives no usable interval."""
_CELLS = 1 << 22


@dataclass(frozen=True)
class Comparison:
    mean: float | None = None
    baseline_mean: float | None = None
    ratio: float | None = None
    low: float | None = None
    high: float | None = None


def clopper_pearson(share: float, size: float, confidence: float) -> tuple[float, float]:
    """Return the exact binomial interval of a share. `size` may be a fractional, effective one."""
    tail, right, wrong = (1 - confidence) / 2, share * size, (1 - share) * size
    low = betaincinv(right, wrong + 1, tail) if share > 0 else 0
    high = betaincinv(right + 1, wrong, 1 - tail) if share < 1 else 1
    return float(low), float(high)


def match(
    traits: Floats, group: NDArray[np.bool_], pool: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """Match each member of a group to its nearest neighbours in a pool, and return two weightings.

    The first gives 1 to each member that has a neighbour. In the second, each such member shares a
    weight of 1 among its neighbours, and units with equal traits share theirs evenly.
    """
    members, others = np.zeros(len(traits)), np.zeros(len(traits))
    if group.any() and pool.any():
        scaled = traits / np.maximum(traits.std(axis=0), 1e-3)
        units = pl.DataFrame(scaled[pool]).select(point=pl.struct(pl.all()).rank("dense") - 1)
        points = units["point"].to_numpy()
        # A tree cannot split equal points, so each search would go through all of them.
        listed = units.select(pl.int_range(pl.len()).over("point") < NEIGHBOURS)[:, 0].to_numpy()
        tree = KDTree(scaled[pool][listed], balanced_tree=False, compact_nodes=False)
        distances, places = tree.query(scaled[group], NEIGHBOURS, distance_upper_bound=CALIPER)
        near = np.isfinite(distances)
        counts, sizes = near.sum(axis=1), np.bincount(points)
        members[group] = counts > 0
        shares = np.bincount(points[listed][places[near]], 1 / counts.repeat(counts), len(sizes))
        others[pool] = (shares / sizes)[points]
    return members, others


_SIGNS = np.array([1.0, -1.0, -1.0, 1.0])


def _log_ratios(draws: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """Return the log of the ratio, and its standard error, for each resample.

    A row of `draws` says how often each site is drawn in one resample.
    """
    totals = draws @ sums
    products = (draws @ (sums[:, :, None] * sums[:, None, :]).reshape(-1, 16)).reshape(-1, 4, 4)
    gradient = _SIGNS / totals
    variance = np.einsum("bi,bij,bj->b", gradient, products, gradient)
    return np.log(totals) @ _SIGNS, np.sqrt(variance.clip(0))


def compare(
    values: Floats, sites: NDArray[np.int64], group: Floats, baseline: Floats, settings: Bootstrap
) -> Comparison:
    """Return two weighted means, their ratio, and its symmetric bootstrap-t interval.

    The interval is made on the log scale. Percentile intervals are too narrow for the few, unequal
    sites that studies have.
    """
    by_site = np.column_stack(
        [np.bincount(sites, w) for w in (group * values, group, baseline * values, baseline)]
    )
    sums = by_site[by_site.any(axis=1)].astype(np.float64)
    total, count, baseline_total, baseline_count = map(float, sums.sum(axis=0))
    mean = total / count if count else None
    baseline_mean = baseline_total / baseline_count if baseline_count else None
    if mean is None or not baseline_mean:
        return Comparison(mean, baseline_mean)
    ratio = mean / baseline_mean
    if not ratio or np.count_nonzero(sums[:, 1::2], axis=0).min() < FEWEST_SITES:
        return Comparison(mean, baseline_mean, ratio)

    rng, size = np.random.default_rng(settings.seed), len(sums)
    (estimate,), (error,) = _log_ratios(np.ones((1, size)), sums)
    step, deviations = max(1, _CELLS // size), []
    for done in range(0, settings.resamples, step):
        rows = min(step, settings.resamples - done)
        drawn = rng.integers(size, size=(rows, size)) + size * np.arange(rows)[:, None]
        draws = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(rows, size)
        with np.errstate(all="ignore"):
            estimates, errors = _log_ratios(draws.astype(float), sums)
            deviations.append(np.abs(estimates - estimate) / (errors + 1e-9))
    # A resample in which a group is empty counts as infinitely far off. If there are too many of
    # those, there is no interval.
    t = np.nan_to_num(np.concatenate(deviations), nan=np.inf, posinf=np.inf)
    margin = float(np.quantile(t, settings.confidence, method="higher") * (error + 1e-9))
    if margin > np.log(1e6):
        return Comparison(mean, baseline_mean, ratio)
    # The extra margin keeps rounding errors from counting as a difference.
    factor = float(np.exp(margin + 1e-6))
    return Comparison(mean, baseline_mean, ratio, ratio / factor, ratio * factor)
