"""The ranker on synthetic features, against dense Gaussian processes that are written out one pair at a time."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from maptriage.engine.active_learning.clustering import cluster_units
from maptriage.engine.active_learning.hyperparameters import DEFAULTS
from maptriage.engine.active_learning.ranker import GPRanker
from maptriage.engine.store.journal import Decision
from maptriage.engine.store.unit_features import UnitFeatures

CLASSES = 3
CORRECT, WRONG = (Decision("", "ana", "", "verdict", verdict) for verdict in ("correct", "wrong"))
NO_EXACT_GP = replace(DEFAULTS, exact_max_observations=0)


def random_features(count, **overrides):
    rng = np.random.default_rng(0)
    pixels, classes = rng.integers(500, 20_000, count).astype(float), rng.integers(0, CLASSES, count)
    purity = rng.uniform(0.6, 1, count)
    features = UnitFeatures(
        pixels=pixels,
        costs=pixels + 2000,
        classes=classes,
        runners_up=rng.integers(-1, CLASSES, count),
        risk=rng.uniform(0.02, 0.5, count),
        edge=rng.uniform(0, 0.4, count),
        weight=rng.choice([1.0, 1.2], count),
        top_classes=np.column_stack([classes, (classes + 1) % CLASSES]),
        top_shares=np.column_stack([purity, 1 - purity]),
        colours=rng.uniform(20, 200, (count, 4)),
        centres=rng.uniform(0, 3000, (count, 2)),
        pixel_areas=np.ones(count),
    )
    return replace(features, **overrides)


def plain_features(classes, risk, centres):
    """Return units that differ only in the given ways."""
    classes, ones = np.array(classes), np.ones(len(classes))
    return random_features(
        len(classes),
        pixels=10_000 * ones,
        costs=12_000 * ones,
        classes=classes,
        runners_up=0 * classes,
        risk=risk * ones,
        edge=0 * ones,
        weight=ones,
        top_classes=classes[:, None],
        top_shares=ones[:, None],
        colours=np.full((len(ones), 4), np.nan),
        centres=np.array(centres, float),
    )


def far_apart(count):
    return [(100_000 * index, 0) for index in range(count)]


def taught(features, rates, params=DEFAULTS):
    """Return a ranker that has observed the first units, and the mask of the others. NaN is "wrong, but not fixed"."""
    ranker = GPRanker(features, params)
    for unit, rate in enumerate(rates):
        fix = Decision("", "ana", "", "shape", "corrected", new_class=1, changed_pixels=rate * features.pixels[unit])
        ranker.learn(unit, [WRONG if np.isnan(rate) else fix if rate else CORRECT])
    return ranker, np.arange(len(features.pixels)) >= len(rates)


def ranked(features, rates, params=DEFAULTS):
    ranker, is_open = taught(features, rates, params)
    return ranker.rank(is_open)


def random_rates(count):
    rng = np.random.default_rng(1)
    return rng.choice([0, 1, np.nan], count, p=[0.4, 0.5, 0.1]) * rng.uniform(0.05, 0.9, count)


def pairwise(kernel, count):
    return np.array([[kernel(i, j) for j in range(count)] for i in range(count)])


def dense_posterior(kernel, observed, residuals, noise):
    """Return the mean and covariance of a GP (Rasmussen and Williams 2006, Eq. 2.23–2.24)."""
    gains = kernel[:, observed] @ np.linalg.inv(kernel[np.ix_(observed, observed)] + np.diag(noise))
    return gains @ residuals, kernel - gains @ kernel[observed]


class Oracle:
    """The ranker's model, computed the slow way. It takes only the labels and the appearance from ``cluster_units``."""

    def __init__(self, features, rates):
        self.features, self.observed = features, np.arange(len(rates))
        clusters = cluster_units(features, features.risk, DEFAULTS)
        self.labels, self.appearance = clusters.labels, clusters.appearance
        one_hot = np.eye(CLASSES + 1)[:, :CLASSES]  # The class -1 takes the last row, which is all zeros.
        self.class_shares = (one_hot[features.top_classes] * features.top_shares[..., None]).sum(axis=1)
        self.runner_up_shares = one_hot[features.runners_up]
        risk, classes, pixels = (x[self.observed] for x in (features.risk, features.classes, features.pixels))
        self.residuals = np.where(np.isnan(rates), np.minimum(1, risk + DEFAULTS.unmeasured_excess), rates) - risk
        self.size_factor = 1 + DEFAULTS.noise_doubling_pixels / pixels
        base_noise = DEFAULTS.cluster_noise**2 * self.size_factor
        self.extra_noise = np.where(np.isnan(rates), DEFAULTS.unmeasured_extra_variance * base_noise, 0)
        for unit in np.flatnonzero(rates == 0):
            of_class = rates[classes == classes[unit]]
            overlooked = DEFAULTS.overlook_rate * ((of_class != 0).sum() + DEFAULTS.overlook_pseudo_count)
            chance = min(1, overlooked / (of_class == 0).sum())
            self.extra_noise[unit] = (DEFAULTS.overlook_noise * chance * risk[unit]) ** 2
        self.noise = base_noise + self.extra_noise

    def cluster_means(self, values):
        weights, masks = self.features.pixels / self.features.costs, self.labels == np.unique(self.labels)[:, None]
        return np.array([np.average(values[mask], axis=0, weights=weights[mask]) for mask in masks])

    def cluster_rates(self):
        """Return every unit's error rate under the cluster GP and the neighbourhoods."""
        features, a = self.features, DEFAULTS.cluster_kernel
        columns = features.risk - DEFAULTS.typical_error_rate, features.edge, self.appearance
        risk, edge, look = map(self.cluster_means, columns)
        shares, runners_up = map(self.cluster_means, (self.class_shares, self.runner_up_shares))

        def kernel(i, j):
            similar = np.exp(-np.linalg.norm(look[i] - look[j]) / DEFAULTS.appearance_length_scale)
            within = a.class_bias**2 + a.class_risk**2 * risk[i] * risk[j] + a.class_trend**2 * look[i] @ look[j]
            within += a.class_runner_up**2 * runners_up[i] @ runners_up[j] + a.class_appearance**2 * similar
            across = a.bias**2 + a.risk**2 * risk[i] * risk[j] + a.edge**2 * edge[i] * edge[j]
            return across + shares[i] @ shares[j] * within

        by_unit = pairwise(kernel, len(risk))[np.ix_(self.labels, self.labels)]
        local_variance = DEFAULTS.neighbourhood_amplitude**2
        means, _ = dense_posterior(by_unit, self.observed, self.residuals, self.noise + local_variance)
        rates, unexplained = features.risk + means, self.residuals - means[self.observed]
        side, grids = DEFAULTS.neighbourhood_pixels, DEFAULTS.neighbourhood_grids
        for shift in range(grids):
            keys = np.column_stack([features.classes, np.floor(features.centres / side + shift / grids)])
            together = (keys[:, None] == keys).all(axis=2)
            rates += dense_posterior(local_variance * together, self.observed, unexplained, self.noise)[0] / grids
        return rates.clip(0, 1)

    def exact_rates(self):
        """Return every unit's error rate under the exact GP, and its upper confidence bound."""
        features, a, look = self.features, DEFAULTS.exact_kernel, self.appearance
        risk, edge, centres = features.risk - DEFAULTS.typical_error_rate, features.edge, features.centres
        relative_risk = features.risk / DEFAULTS.typical_error_rate
        scale = (relative_risk + DEFAULTS.output_scale_offset) ** DEFAULTS.output_scale_exponent

        def kernel(i, j):
            similar = np.exp(-np.linalg.norm(look[i] - look[j]) / DEFAULTS.appearance_length_scale)
            near = np.exp(-np.linalg.norm(centres[i] - centres[j]) / DEFAULTS.spatial_length_scale)
            within = a.class_bias**2 + a.class_risk**2 * risk[i] * risk[j] + a.class_appearance**2 * similar
            within += a.class_runner_up**2 * (features.runners_up[i] == features.runners_up[j])
            within += a.class_spatial**2 * near + a.class_spatial_appearance**2 * near * similar
            across = a.bias**2 + a.risk**2 * risk[i] * risk[j] + a.edge**2 * edge[i] * edge[j]
            across += a.appearance**2 * similar
            return scale[i] * scale[j] * (across + self.class_shares[i] @ self.class_shares[j] * within)

        noise = (DEFAULTS.exact_noise * scale[self.observed]) ** 2 * self.size_factor + self.extra_noise
        means, covariance = dense_posterior(pairwise(kernel, len(risk)), self.observed, self.residuals, noise)
        rates = features.risk + means
        return rates.clip(0, 1), (rates + DEFAULTS.ucb_beta * np.sqrt(np.diag(covariance))).clip(0, 1)


def assert_ordered_by(rates, features, order):
    """Check that the scores fall along the order, apart from the ranker's rounding to 16 bits."""
    scores = (rates * features.weight * features.pixels / features.costs)[order]
    assert np.diff(scores).max() < 1e-4


def test_the_exact_gp_matches_a_dense_gp_and_orders_by_its_upper_bound():
    features, rates = random_features(130), random_rates(60)
    means, bounds = Oracle(features, rates).exact_rates()
    ranking = ranked(features, rates)
    assert sorted(ranking.order) == list(range(60, 130))
    np.testing.assert_allclose(ranking.error_rates[60:], means[60:], atol=1e-6)
    assert_ordered_by(bounds, features, ranking.order)


def test_beyond_400_observations_the_cluster_gp_alone_matches_a_dense_gp_and_gives_the_order():
    features, rates = random_features(600), random_rates(402)
    expected, ranking = Oracle(features, rates).cluster_rates(), ranked(features, rates)
    assert sorted(ranking.order) == list(range(402, 600))
    np.testing.assert_allclose(ranking.error_rates, expected, atol=1e-9)
    assert_ordered_by(expected, features, ranking.order)


@pytest.mark.parametrize(("observations", "re_estimated"), [(400, 150), (401, 0)])
def test_the_exact_gp_re_estimates_the_first_150_units_up_to_400_observations(observations, re_estimated):
    features, rates = random_features(700), random_rates(observations)
    with_exact, without = ranked(features, rates), ranked(features, rates, NO_EXACT_GP)
    changed = np.flatnonzero(with_exact.error_rates != without.error_rates)
    assert sorted(changed) == sorted(without.order[:re_estimated])
    np.testing.assert_array_equal(with_exact.order[re_estimated:], without.order[re_estimated:])


def test_taking_back_decisions_from_beyond_400_restores_the_earlier_ranking():
    features, rates = random_features(500), random_rates(405)
    ranker, is_open = taught(features, rates)
    ranker.rank(is_open)
    for unit in range(399, 405):
        ranker.learn(unit, [])
        is_open[unit] = True
    np.testing.assert_equal(asdict(ranker.rank(is_open)), asdict(ranked(features, rates[:399])))


def test_the_neighbourhood_term_raises_a_near_unit_above_an_equal_one_far_away():
    features = plain_features([0, 0, 0], 0.1, [(0, 0), (100_000, 0), (50, 50)])
    ranking = ranked(features, [1.0], NO_EXACT_GP)
    assert ranking.order.tolist() == [2, 1]
    assert ranking.error_rates[2] > ranking.error_rates[1] + 0.1


def test_the_cluster_term_raises_a_similar_unit_far_away_above_one_of_higher_risk():
    features = plain_features([0, 1, 0], np.array([0.1, 0.2, 0.1]), far_apart(3))
    assert ranked(features, []).order.tolist() == [0, 1, 2]
    assert ranked(features, [1.0], NO_EXACT_GP).order.tolist() == [2, 1]


def test_the_exploration_bonus_puts_a_large_unreviewed_class_first_at_every_third_turn():
    classes = np.repeat([0, 1], [20, 400])
    features = plain_features(classes, np.where(classes, 0.02, 0.4), far_apart(420))
    rankings = [ranked(features, [0.4] * count) for count in range(1, 7)]
    assert [ranking.spot_check for ranking in rankings] == [None, 20, None, None, 20, None]
    assert [classes[ranking.order[0]] for ranking in rankings] == [0, 1, 0, 0, 1, 0]


def test_exact_re_ranking_tells_apart_distances_beyond_a_neighbourhood():
    features = plain_features([0, 0, 0], 0.1, [(0, 0), (100_000, 0), (1000, 0)])
    assert ranked(features, [1.0], NO_EXACT_GP).order.tolist() == [1, 2]
    assert ranked(features, [1.0]).order.tolist() == [2, 1]
