import numpy as np
import polars as pl
import pytest

from webstemma.core.settings import Bootstrap
from webstemma.provenance.results.shares import share

QUICK = Bootstrap(resamples=200)


def of(parts, wholes):
    sites = pl.DataFrame({"site": [f"s{n}" for n in range(len(parts))], "a": parts, "b": wholes})
    return share(sites, pl.col("a"), pl.col("b"), QUICK)


def test_a_site_that_settles_a_share_is_named_and_no_interval_is_given():
    found = of([220, *[1] * 11], [230, *[10] * 11])
    assert found["percent"] == pytest.approx(100 * 231 / 340)
    assert (found["weightiest_site"], found["settles"], found["lowest"]) == ("s0", True, 10)
    assert found["highest"] == pytest.approx(100 * 230 / 330)
    assert "low" not in found


@pytest.mark.parametrize("wholes", [[100] * 9, [10_000] * 3 + [100] * 50], ids=["few", "unequal"])
def test_too_few_sites_that_carry_weight_get_no_interval(wholes):
    found = of([whole // 5 + n % 3 for n, whole in enumerate(wholes)], wholes)
    assert not found["settles"] and "low" not in found


def test_one_site_or_none_gives_only_the_count():
    assert of([3], [12]) == {"count": 3, "of": 12, "sites": 1, "percent": 25}
    assert of([0], [0]) == {"count": 0, "of": 0, "sites": 0}


def test_the_intervals_that_are_given_hold_the_true_share():
    held = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        wholes = np.ceil(rng.lognormal(7, 0.8, 40)).astype(int)
        found = of(rng.binomial(wholes, rng.beta(1, 4, 40)), wholes)
        held += [found["low"] <= 20 <= found["high"]] if "low" in found else []
    assert len(held) > 150 and 0.9 <= np.mean(held) <= 0.99
