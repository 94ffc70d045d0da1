import warnings

import numpy as np
import powerlaw
import pytest

from webstemma.core.statistics.power_laws import PLAUSIBLE, TOO_FEW, _misses_largest, fit_tail


@pytest.fixture
def random():
    return np.random.default_rng(4)


@pytest.mark.parametrize("exponent", [1.8, 2.3, 3.6])
def test_finds_a_planted_exponent(random, exponent):
    counts = fit_tail(random.zipf(exponent, 20_000))
    ranks = fit_tail(1e-9 * (1 + random.pareto(exponent - 1, 100_000)), discrete=False)
    for fit in (counts, ranks):
        assert fit.exponent == pytest.approx(exponent, abs=0.08)
        assert fit.verdict == PLAUSIBLE


def test_chooses_the_xmin_that_powerlaw_does(random):
    values = np.r_[random.integers(1, 6, 3000), (zipf := random.zipf(2.5, 20_000))[zipf >= 6]]
    with warnings.catch_warnings(action="ignore"):
        theirs = powerlaw.Fit(values, discrete=True, estimate_discrete=False, verbose=0)
    ours = fit_tail(values)
    assert (ours.xmin, ours.exponent) == pytest.approx((theirs.xmin, theirs.alpha), abs=0.01)


def test_says_when_there_is_no_power_law(random):
    for values in (random.poisson(20, 5000), random.geometric(0.05, 5000)):
        assert fit_tail(values).verdict.startswith("no power law")


@pytest.mark.parametrize("values", [[], [0] * 99, [7] * 99, [1, 2] * 99, range(30)])
def test_says_when_the_data_are_too_few(values):
    assert (fit_tail(values).verdict, fit_tail(values).exponent) == (TOO_FEW, None)


def test_most_second_humps_fail_and_most_short_true_tails_pass(random):
    def verdict(values):
        return fit_tail(values).verdict

    # All six are within the KS bound for a law that was not fitted to them.
    humps = [
        np.r_[random.lognormal(3.15, 0.4, 370), random.integers(60, 320, 14)] for _ in range(6)
    ]
    assert [verdict(values.round()) for values in humps].count(PLAUSIBLE) <= 2
    assert [verdict(random.zipf(1.8, 120)) for _ in range(10)].count(PLAUSIBLE) >= 8


def test_a_fit_to_the_many_small_values_must_also_explain_the_large_ones(random):
    steep = random.zipf(4.5, 700)
    assert not _misses_largest(np.sort(np.r_[steep, 5000.0]), 4.5, discrete=True)  # a giant
    assert fit_tail(np.r_[[1] * 688, [2] * 8, 3, 3, 3, 4, 10, 150]).verdict.endswith("large values")
    true_laws = [np.sort(random.zipf(2.5, 500).astype(float)) for _ in range(200)]
    assert sum(_misses_largest(values, 2.5, discrete=True) for values in true_laws) <= 2
