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
"""`powerlaw` gets a longer tail as this many evenly spaced quantiles."""
MOST_CANDIDATES = 100
EXPONENTS = (1.001, 20.0)
SMALL_GAP = 0.05
"""A long tail shows up any gap from the law, but a KS distance below this is no fault."""
SIMULATIONS = 200
EXCESS, EXCESS_P = 10, 0.001
"""A law misses the largest values if they are so many times too frequent, at this level."""

TOO_FEW, PLAUSIBLE = "too few data", "power law plausible"


@dataclass(frozen=True)
class TailFit:
    """Only `values` and `verdict` are set if the data are too few."""

    values: int
    """How many are above zero. The others are left out."""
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
    """The share of a power law's values that is at least x."""
    share = zeta(exponent, x) / zeta(exponent, xmin) if discrete else (x / xmin) ** (1 - exponent)
    return np.asarray(share)


def _distance(distinct: Floats, counts: NDArray[np.int64], discrete: bool) -> float:
    """Kolmogorov-Smirnov, between a tail and its likeliest power law."""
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
    """The criterion of `powerlaw`'s own scan, which takes minutes on a million values."""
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
    """Whether under a tenth of samples from the fitted law lie as far from their own fits."""
    distance = _distance(*np.unique(tail, return_counts=True), discrete)
    if distance > 1.36 / np.sqrt(len(tail)):  # too far even for a law that was not fitted
        return True
    grid = np.geomspace(tail[0], tail[0] * 1e9, 20_000)
    grid = np.unique(grid.round()) if discrete else grid
    below = 1 - _survival(grid, grid[0], exponent, discrete)
    chances = np.random.default_rng(0).random((SIMULATIONS, len(tail)))
    samples = grid[np.searchsorted(below, chances, "right") - 1]
    distances = [_distance(*np.unique(sample, return_counts=True), discrete) for sample in samples]
    return bool(distance > np.quantile(distances, 0.9))


def _misses_largest(tail: Floats, exponent: float, discrete: bool) -> bool:
    """The KS distance is blind to the far end, where all shares are tiny.

    The very largest value is spared, as it may be a giant component or a home page.
    """
    ranks = np.arange(2, LEAST_TAIL + 1)
    chances = _survival(tail[-ranks], tail[0], exponent, discrete)
    too_many = ranks >= EXCESS * len(tail) * chances
    return bool(np.any(too_many & (bdtrc(ranks - 1, len(tail), chances) < EXCESS_P)))


def fit_tail(values: ArrayLike, discrete: bool = True) -> TailFit:
    """`discrete` is for counts. Any input gets a verdict, even an empty or a constant one."""
    positive = _positive(values)
    if (xmin := _best_xmin(positive, discrete)) is None:
        return TailFit(len(positive))
    import powerlaw  # slow to import, and drawing does not need it

    tail = positive[positive >= xmin]
    size = min(len(tail), MOST_VALUES)
    sample = tail[((np.arange(size) + 0.5) * len(tail) / size).astype(int)]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        fit = powerlaw.Fit(
            # The optimiser's tolerances are absolute, and ranks are tiny.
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
    """Matplotlib's own labels are mathtext, which our figures switch off."""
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
    """The share of values that is at least x, with the fit as a line if it is plausible."""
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
        line[line < 0.1 / len(positive)] = np.nan  # or a steep line would flatten all the data
        axes.plot(x, line, linewidth=0.8, color=points.get_color())
