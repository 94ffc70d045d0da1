import numpy as np
import polars as pl
import pytest

from webstemma.core.settings import Bootstrap
from webstemma.core.statistics.intervals import compare, match
from webstemma.search.comparisons import comparisons

QUICK = Bootstrap(resamples=400)


def world(seed, effect=1.0, confounding=0.0, sites=25):
    """Unequal sites, which differ in their clicks and in how often they are copied."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(sites), np.ceil(rng.lognormal(3.3, 0.9, sites)).astype(int))
    traits = rng.normal(size=(len(site), 2)) + rng.normal(0, 0.5, (sites, 2))[site]

    def propensity():
        return np.exp(rng.normal(0, 0.6, sites)[site] + confounding * traits.sum(axis=1))

    parents = rng.random(len(site)) < 0.08 * propensity()
    rates = 5 * propensity() * rng.lognormal(0, 0.7, len(site)) * np.where(parents, effect, 1)
    return rng.poisson(rates).astype(float), site, parents, traits


def share_that_excludes(ratio, seeds, matched=False, **settings):
    excluded = []
    for seed in range(seeds):
        clicks, site, parents, traits = world(seed, **settings)
        weights = match(traits, parents, ~parents) if matched else (parents * 1.0, ~parents * 1.0)
        found = compare(clicks, site, *weights, QUICK)
        excluded.append(not found.low <= ratio <= found.high)
    return np.mean(excluded)


@pytest.mark.parametrize("sites", [25, 100])
def test_with_nothing_planted_one_interval_in_twenty_errs(sites):
    assert 0.025 <= share_that_excludes(1, 600, sites=sites) <= 0.08


def test_a_planted_effect_is_found_and_covered():
    assert share_that_excludes(1, 100, effect=3) >= 0.9
    assert share_that_excludes(3, 200, effect=3) <= 0.1


def test_matching_removes_what_length_and_pagerank_explain():
    assert share_that_excludes(1, 100, confounding=0.4, sites=60) >= 0.7
    assert share_that_excludes(1, 300, matched=True, confounding=0.4, sites=60) <= 0.08


def test_the_seed_fixes_the_interval():
    clicks, site, parents, _ = world(0)
    first, again, other = (
        compare(clicks, site, parents * 1.0, ~parents * 1.0, Bootstrap(seed=s)) for s in (1, 1, 2)
    )
    assert first == again != other


def test_means_and_matches_by_hand():
    rows = [
        ("a", 9000, 1.0, "none", "OrP", 12),
        ("b", 9000, 1.0, "none", "none", 6),
        ("b", 500, 1.0, "none", "none", 1),
        ("c", 500, 1.0, "none", "StC", 2),
        ("c", 9000, 1.0, "OlP", "none", 99),  # a parent in the other scope is no baseline
    ]
    table = pl.DataFrame(
        rows, ["site", "length", "pagerank", "intra", "inter", "clicks"], orient="row"
    )
    found = pl.DataFrame(comparisons(table, False, QUICK), infer_schema_length=None)
    found = found.filter(scope="inter", group="parents", measure="clicks")
    assert found.select("baseline", "mean", "baseline_mean", "ratio", "finding").rows() == [
        ("non-parents", 12, 3, 4, "too few data"),
        ("matched non-parents", 12, 6, 2, "too few data"),
    ]


def test_pages_of_equal_length_share_their_matches_whatever_their_order():
    lengths = np.array([10.0, 10.19, *[10.0] * 40, *[10.2] * 40, 99.0])[:, None]
    parents = np.arange(len(lengths)) < 2
    _, weights = match(lengths, parents, ~parents)
    assert weights == pytest.approx([0, 0, *[1 / 40] * 80, 0])
