"""The design by class and risk, in quick versions of the benchmarks' simulations."""

import numpy as np
import pytest

from benchmarks.audit_simulation import design_for, intervals
from benchmarks.audit_verdicts import SHAPES, coverage, false_passes, random_map
from benchmarks.audit_worth import worth
from maptriage.engine.auditing.allocation import covering_order
from maptriage.engine.auditing.estimators import StratifiedSample
from maptriage.engine.auditing.stratification import stratify


@pytest.mark.parametrize("seed", range(10))
def test_the_strata_cover_each_cell_once_and_keep_the_floors(seed):
    rng = np.random.default_rng(seed)
    sizes, errors, legend = random_map(rng, SHAPES[seed % 5], sheets=1 + seed % 3)
    strata, covered = stratify(sizes, legend, list("abc")[: len(errors)], 300, False, False).strata, 0 * sizes.pixels
    for stratum in strata:
        covered[np.ix_(stratum.sheets, [stratum.code], stratum.cells)] += 1
    assert (covered == 1).all()
    assert len({stratum.name for stratum in strata}) == len(strata)
    allocation = design_for(sizes, errors, legend, "risk", 300).allocation
    background, *others = np.bincount(allocation.classes, allocation.points)
    assert (background >= 30, min(others) >= 10, allocation.points.min() >= 2) == (True, True, True)
    assert sorted(covering_order(allocation.points, rng)[: len(strata)]) == list(range(len(strata)))


@pytest.mark.parametrize(("sheets", "z"), [(1, 1.96), (1, 3.0), (10, 1.96)])
def test_the_simulated_intervals_are_the_engines(sheets, z):
    rng = np.random.default_rng(0)
    design = design_for(*random_map(rng, SHAPES[0], sheets), "risk", 60, per_sheet=True)
    points = design.allocation.points
    hits, strata = rng.binomial(points, design.accuracies, (5, len(points))), np.arange(len(points)).repeat(points)
    sample = StratifiedSample(strata, design.weights, np.full(len(points), 1e12), z, finer=True)
    for counts, *ends in zip(hits, *intervals(hits, points, design, z)):
        found = sample.share(np.arange(len(strata)) - np.searchsorted(strata, strata) < counts[strata])
        assert [found.low, found.high] == pytest.approx(ends, abs=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_hold_the_truth_and_few_bad_maps_pass(shape):
    rng = np.random.default_rng(0)
    invented = random_map(rng, shape)
    assert coverage(design_for(*invented, "risk", 200), rng, 2000) >= 0.93
    assert false_passes(design_for(*invented, "risk", 100), rng, 2000, looks=6) <= 0.03


def test_calibrated_risk_saves_points_and_wrong_risk_costs_few():
    rng = np.random.default_rng(0)
    calibrated, wrong = (
        np.mean([worth(*random_map(rng, shape), audits=200)[0] for _ in range(4)]) for shape in (SHAPES[0], SHAPES[3])
    )
    assert calibrated > 1.15
    assert wrong > 0.8
