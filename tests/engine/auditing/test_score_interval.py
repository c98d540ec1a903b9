from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from maptriage.engine.auditing.accuracy import assess_accuracy
from maptriage.engine.auditing.estimators import StratifiedSample
from maptriage.engine.auditing.score_interval import Z, score_interval


def interval(errors, sizes, areas):
    counts = np.array([np.subtract(sizes, errors), errors, np.zeros(len(sizes))])
    return score_interval(counts, np.array([[True], [True], [False]]).repeat(len(sizes), 1), np.array(areas, float))


def assessed(sizes, areas, reference):
    strata, areas = np.repeat(np.arange(len(sizes)), sizes), np.array(areas, float)
    sample = StratifiedSample(strata, areas, np.full(len(sizes), 1e9))
    return assess_accuracy(sample, strata, reference(strata.copy()), list("abcdef"[: len(sizes)]), None)


def test_one_error_in_a_tiny_stratum_does_not_pass_a_map():
    def one_error(classes):
        classes[-1] = 0
        return classes

    clean, flawed = (assessed([114, 57, 19, 10], [60, 30, 9.8, 0.2], x) for x in (np.copy, one_error))
    assert clean.overall_accuracy.low == pytest.approx(0.980, abs=5e-4)
    assert flawed.overall_accuracy.low == pytest.approx(clean.overall_accuracy.low - 0.002 / 10, abs=1e-5)
    assert flawed.overall_accuracy.low < 0.99 < flawed.overall_accuracy.high


@given(st.integers(0, 10**6))
def test_an_extra_error_never_raises_either_end(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 120, rng.integers(1, 7))
    areas = rng.dirichlet(np.full(len(sizes), 0.4)) + 1e-6
    errors = rng.binomial(sizes - 1, rng.beta(0.4, 2, len(sizes)))
    before = np.array(interval(errors, sizes, areas))
    for extra in np.eye(len(sizes)):
        assert (interval(errors + extra, sizes, areas) <= before + 1e-8).all()


@pytest.mark.parametrize("seed", range(4))
def test_at_each_end_the_rates_of_a_general_optimiser_just_fit_the_counts(seed):
    rng = np.random.default_rng(seed)
    counts, areas = rng.integers(1, 20, (3, 3)).astype(float), rng.dirichlet([2, 2, 2])
    counts[1, 0] = 0
    for end in score_interval(counts, np.ones((3, 3), bool), areas):
        conditions = [
            optimize.LinearConstraint(np.tile(np.eye(3), 3), 1, 1),
            optimize.LinearConstraint(np.outer([1 - end, -end, 0], areas).ravel(), 0, 0),
        ]
        best = optimize.minimize(
            lambda rates: -special.xlogy(counts.ravel(), rates).sum() / counts.sum(),
            np.full(9, 1 / 3),
            method="SLSQP",
            bounds=[(1e-10, 1)] * 9,
            constraints=conditions,
            tol=1e-13,
        )
        expected = best.x.reshape(3, 3) * counts.sum(axis=0)
        pearson, deviance = ((counts - expected) ** 2 / expected).sum(), 2 * special.rel_entr(counts, expected).sum()
        assert min(pearson, deviance) == pytest.approx(Z**2, abs=2e-3)


@pytest.mark.parametrize(
    ("areas", "sizes", "error_rates"),
    [
        ([96, 4], [190, 10], [0.005, 0.3]),
        ([96, 4], [190, 10], [0.0008, 0.0]),
        ([96, 2, 2], [180, 10, 10], [0.01, 0.3, 0.1]),
        ([93, 6.8, 0.2], [177, 13, 10], [0.015, 0.03, 0.5]),
        ([90, 10], [180, 20], [0.008, 0.4]),
        ([90, 10], [180, 20], [0.2, 0.02]),
        ([90, 10], [40, 40], [0.02, 0.5]),
        ([60, 39.8, 0.2], [114, 76, 10], [0.01, 0.015, 0.1]),
        ([50, 50], [30, 30], [0.1, 0.4]),
        ([100], [200], [0.007]),
        ([100], [200], [0.15]),
        ([100], [30], [0.03]),
    ],
)
def test_the_exact_coverage_is_at_least_93_percent(areas, sizes, error_rates):
    truth = 1 - np.average(error_rates, weights=areas)
    chances = np.ones(())
    for size, rate in zip(sizes, error_rates):
        chances = np.multiply.outer(chances, stats.binom.pmf(np.arange(size + 1), size, rate))
    # The samples that are too rare to be worth computing count as misses.
    ends = {errors: interval(errors, sizes, areas) for errors in zip(*np.nonzero(chances > 1e-4))}
    assert sum(chances[errors] for errors, (low, high) in ends.items() if low <= truth <= high) >= 0.93


def test_more_points_where_errors_are_likely_give_a_narrower_interval():
    (low, high), (sharp_low, sharp_high) = interval([2, 10], [180, 20], [9, 1]), interval([1, 35], [130, 70], [9, 1])
    # Kish's effective size would make each point of the second design worth 0.78 of one of the first.
    assert ((high - low) / (sharp_high - sharp_low)) ** 2 > 1.25


def test_a_rare_class_keeps_its_coverage_when_the_sample_misses_its_omissions():
    sizes, areas, omitted, users = [190, 10], [98, 2], 0.008, 0.8
    share = (98 * omitted + 2 * users) / 100

    @cache
    def holds(omissions, hits):
        reference = np.repeat([1, 0, 1, 0], [omissions, 190 - omissions, hits, 10 - hits])
        found = assessed(sizes, areas, lambda _: reference).classes["b"]
        figures = (found.area_share, share), (found.producers_accuracy, 0.02 * users / share)
        return np.array([figure.low <= truth <= figure.high for figure, truth in figures])

    assert holds(0, 8).all()
    chances = np.outer(stats.binom.pmf(range(8), 190, omitted), stats.binom.pmf(range(11), 10, users))
    assert (sum(chances[k, n] * holds(k, n) for k in range(8) for n in range(4, 11)) >= 0.93).all()


def test_a_ratio_without_an_observed_miss_allows_for_misses_in_another_stratum():
    """The first stratum can only have misses, the second only hits, and both have points outside the domain."""
    counts, possible = np.array([[0, 8], [0, 0], [120, 80]]), np.array([[False, True], [True, False], [True, True]])
    low, high = score_interval(counts, possible, np.array([0.4, 0.6]))
    # With the hits' area held fixed, Wilson's upper end for the misses gives a ratio that must be in the interval.
    hit_area, missed_area = 0.6 * 8 / 88, 0.4 * Z**2 / (120 + Z**2)
    assert (low, high) == (pytest.approx(hit_area / (hit_area + missed_area), abs=0.03), 1)
