"""Fit a power law to the tail of a distribution, and draw both on log-log axes."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import bdtrc, zeta

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType

Floats = NDArray[np.float64]

LEAST_TAIL = 50
"""Fewer values than this say little about an exponent."""
LEAST_DISTINCT = 4
MOST_VALUES = 50_000
"""A longer tail is reduced to this many evenly spaced quantiles before `powerlaw` fits it."""
MOST_CANDIDATES = 100
EXPONENTS = (1.001, 20.0)
SMALL_GAP = 0.05
"""A fit with a KS distance below this is accepted, since a long tail fails any exact test."""
SIMULATIONS = 200
EXCESS, EXCESS_P = 10, 0.001
"""A fit is rejected if the largest values are `EXCESS` times too frequent, with p < `EXCESS_P`."""

TOO_FEW, PLAUSIBLE = "too few data", "power law plausible"


@dataclass(frozen=True)
class TailFit:
    """A power law fitted to a tail.

    If the data are too few, only `values` and `verdict` are set.
    """

    values: int
    """The number of values above zero. The others are left out of the fit."""
    verdict: str = TOO_FEW
    exponent: float | None = None
    xmin: float | None = None
    tail: int | None = None
    ks_distance: float | None = None
    lognormal_ratio: float | None = None
    """The normalised log-likelihood ratio. Below zero, a log-normal fits better."""
    lognormal_p: float | None = None


def _positive(values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=np.float64)
    return np.sort(array[array > 0])


def _survival(x: Floats, xmin: float, exponent: float, discrete: bool) -> Floats:
    """Return the share of a power law's values that is at least x."""
    share = zeta(exponent, x) / zeta(exponent, xmin) if discrete else (x / xmin) ** (1 - exponent)
    return np.asarray(share)


def _distance(distinct: Floats, counts: NDArray[np.int64], discrete: bool) -> float:
    """Return the Kolmogorov-Smirnov distance between a tail and its maximum-likelihood power
    law."""
    xmin, mean_log = distinct[0], np.average(np.log(distinct), weights=counts)
    if discrete:
        exponent = minimize_scalar(
            lambda a: a * mean_log + np.log(zeta(a, xmin)), bounds=EXPONENTS
        ).x
    else:
        exponent = 1 + 1 / max(mean_log - np.log(xmin), 1 / EXPONENTS[1])
    seen = np.cumsum(counts[::-1])[::-1] / counts.sum()
    return float(np.abs(seen - _survival(distinct, xmin, exponent, discrete)).max())


def _best_xmin(values: Floats, discrete: bool) -> float | None:
    """Return the start of the tail that gives the smallest KS distance, or None for too few data.

    `powerlaw` uses the same criterion, but its scan takes minutes on a million values.
    """
    distinct, first, counts = np.unique(values, return_index=True, return_counts=True)
    usable = min(int(np.sum(len(values) - first >= LEAST_TAIL)), len(distinct) - LEAST_DISTINCT + 1)
    if usable < 1:
        return None
    candidates = np.arange(usable)
    if usable > MOST_CANDIDATES:
        spread = np.geomspace(distinct[0], distinct[usable - 1], MOST_CANDIDATES)
        candidates = np.unique(np.searchsorted(distinct[:usable], spread).clip(max=usable - 1))
    best = min(candidates, key=lambda i: _distance(distinct[i:], counts[i:], discrete))
    return float(distinct[best])


def _fits_poorly(tail: Floats, exponent: float, discrete: bool) -> bool:
    """Tell whether the tail fits worse than nine in ten samples drawn from the fitted law."""
    distance = _distance(*np.unique(tail, return_counts=True), discrete)
    # This fails even the KS test for a law that is given, not fitted.
    if distance > 1.36 / np.sqrt(len(tail)):
        return True
    grid = np.geomspace(tail[0], tail[0] * 1e9, 20_000)
    grid = np.unique(grid.round()) if discrete else grid
    below = 1 - _survival(grid, grid[0], exponent, discrete)
    chances = np.random.default_rng(0).random((SIMULATIONS, len(tail)))
    samples = grid[np.searchsorted(below, chances, "right") - 1]
    distances = [_distance(*np.unique(sample, return_counts=True), discrete) for sample in samples]
    return bool(distance > np.quantile(distances, 0.9))


def _misses_largest(tail: Floats, exponent: float, discrete: bool) -> bool:
    """Tell whether the largest values are far more frequent than the law predicts.

    The KS distance cannot see that, because all shares at the far end are tiny. The very largest
    value is not tested, as it may be a giant component or a home page.
    """
    ranks = np.arange(2, LEAST_TAIL + 1)
    chances = _survival(tail[-ranks], tail[0], exponent, discrete)
    too_many = ranks >= EXCESS * len(tail) * chances
    return bool(np.any(too_many & (bdtrc(ranks - 1, len(tail), chances) < EXCESS_P)))


def fit_tail(values: ArrayLike, discrete: bool = True) -> TailFit:
    """Fit a power law and judge it. Set `discrete` for counts. Even empty input gets a verdict."""
    positive = _positive(values)
    if (xmin := _best_xmin(positive, discrete)) is None:
        return TailFit(len(positive))
    import powerlaw  # slow to import, and drawing does not need it

    tail = positive[positive >= xmin]
    size = min(len(tail), MOST_VALUES)
    sample = tail[((np.arange(size) + 0.5) * len(tail) / size).astype(int)]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        fit = powerlaw.Fit(
            # Scale continuous values, because the optimiser's tolerances are absolute and PageRanks
            # are tiny.
            sample if discrete else sample / xmin,
            discrete=discrete,
            xmin=xmin if discrete else 1.0,
            estimate_discrete=False,
            parameter_ranges={"alpha": list(EXPONENTS)},
            verbose=0,
        )
        ratio, p = fit.distribution_compare("power_law", "lognormal", normalized_ratio=True)
    exponent, distance = float(fit.power_law.alpha), float(fit.power_law.D)
    if tail[-1] < 10 * xmin:
        verdict = "no power law: under one decade"
    elif ratio < 0 and p < 0.1:
        verdict = "no power law: log-normal fits better"
    elif distance > SMALL_GAP and _fits_poorly(sample, exponent, discrete):
        verdict = "no power law: poor fit"
    elif _misses_largest(tail, exponent, discrete):
        verdict = "no power law: too many large values"
    else:
        verdict = PLAUSIBLE
    return TailFit(
        len(positive), verdict, exponent, xmin, len(tail), distance, float(ratio), float(p)
    )


def _power_of_ten(value: float, _: float) -> str:
    """Format a tick as a power of ten.

    Matplotlib's own labels need mathtext, which is switched off.
    """
    power = round(np.log10(value))
    if not np.isclose(value, 10.0**power, atol=0):
        return f"{value:g}"
    return "10" + str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def plot_tail(
    axes: "Axes",
    values: ArrayLike,
    fit: TailFit | None = None,
    label: str | None = None,
    color: "ColorType | None" = None,
    discrete: bool = True,
    marker: str = "o",
) -> None:
    """Plot the share of values that is at least x, with the fit as a line if it is plausible."""
    positive = _positive(values)
    if not len(positive):
        return
    # One point for each small step along either axis keeps the file small.
    along_x = np.geomspace(positive[0], positive[-1], 80)
    along_y = positive[-np.geomspace(1, len(positive), 60).round().astype(int)]
    places = np.searchsorted(positive, np.r_[along_x, along_y].clip(max=positive[-1]))
    places = np.unique(places)
    shares = 1 - places / len(positive)
    (points,) = axes.loglog(
        positive[places], shares, marker, markersize=2, mew=0, color=color, label=label
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_power_of_ten)
        axis.set_minor_formatter("")
    if fit and fit.verdict == PLAUSIBLE and fit.xmin and fit.exponent and fit.tail:
        x = np.geomspace(fit.xmin, positive[-1], 30)
        line = _survival(x, fit.xmin, fit.exponent, discrete) * fit.tail / fit.values
        # A steep line is cut short, or the axis would stretch and flatten the data.
        line[line < 0.1 / len(positive)] = np.nan
        axes.plot(x, line, linewidth=0.8, color=points.get_color())
