"""``make benchmark-audit``: the audit's coverage, false passes and cost, on invented maps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from maptriage.engine.auditing.alpha_spending import critical_value, look_multiple
from maptriage.engine.auditing.estimators import StratifiedSample
from maptriage.engine.auditing.looks import MAX_SHEETS_AHEAD, MIN_POINTS
from maptriage.engine.auditing.risk_cells import RISK_EDGES
from maptriage.engine.auditing.stratification import CellSizes
from maptriage.engine.legend import LandClass, Legend

from .audit_simulation import Design, design_for, intervals
from .markdown import table

SHAPES = ("Calibrated risk", "One class covers 90 to 98%", "Risk tells nothing", "Confidently wrong", "After a review")
MAPS = 20
AUDITS = 4000
LOOKS = 12
"""The last of these has 48 times the points of the first. The later ones together may add 0.2% of false passes."""
_RISKS = np.repeat(np.add([0, *RISK_EDGES], [*RISK_EDGES, 0.7]) / 2, 2)
_PIXELS = 1e9


def random_map(rng: np.random.Generator, shape: str, sheets: int = 1) -> tuple[CellSizes, np.ndarray, Legend]:
    """Return the cells of a map of two to eight classes, with their true error rates, and its legend."""
    count = int(rng.integers(2, 9))
    shares = rng.dirichlet(np.full(count, 0.7)) + 0.002
    if shape == SHAPES[1]:
        shares[0] = shares[1:].sum() * (1 / (1 - rng.uniform(0.9, 0.98)) - 1)
    in_head = np.arange(len(_RISKS)) % 2 == 1
    profile = np.exp(-rng.uniform(0, 12, (count, 1)) * _RISKS) * np.where(in_head, 0.1 + _RISKS, 1)
    areas = profile * rng.gamma(3, size=(sheets, count, len(_RISKS)))
    areas[:, :, 0] *= rng.uniform(1, 8, count)
    areas *= _PIXELS * shares[:, None] / areas.sum(axis=2, keepdims=True)
    errors = (_RISKS * rng.lognormal(0, 0.4, (sheets, count, 1))).clip(max=0.9)
    if shape == SHAPES[2]:
        errors = np.broadcast_to(rng.beta(1.5, 8, (sheets, count, 1)), areas.shape).copy()
    elif shape == SHAPES[3]:
        errors[:, shares.argmax(), :4] = rng.uniform(0.1, 0.4)
    elif shape == SHAPES[4]:
        errors[:, :, in_head] *= 0.05
    legend = Legend(tuple(LandClass(code, f"class {code}", "#000000", code == 0) for code in range(count)))
    return CellSizes(RISK_EDGES, 0, areas.astype(np.int64) + 1, areas, areas * _RISKS), errors, legend


def coverage(design: Design, rng: np.random.Generator, audits: int) -> float:
    """Return the share of audits whose 95% interval holds the overall accuracy."""
    points = design.allocation.points
    low, high = intervals(rng.binomial(points, design.accuracies, (audits, len(points))), points, design)
    return float(np.mean((low <= design.truth) & (design.truth <= high)))


def deciding_looks(design: Design, target: float, rng: np.random.Generator, audits: int, looks: int) -> np.ndarray:
    """Return, for each audit and look, 1 if the look passes the map, -1 if it fails it, and otherwise 0."""
    first = int(design.allocation.points.sum())
    hits, had = np.zeros((audits, len(design.weights)), int), np.zeros(len(design.weights), int)
    results = np.zeros((audits, looks), int)
    for look, points in enumerate(design.points_at([int(first * look_multiple(k + 1)) for k in range(looks)]), 1):
        hits, had = hits + rng.binomial(points - had, design.accuracies, hits.shape), points
        estimates, variance = hits / points @ design.weights, design.weights**2 @ (1 / points)
        # An interval is the slow part, and only an estimate that is clearly off the target can be decisive.
        errors = np.sqrt((hits * (points - hits) / points**3) @ design.weights**2 + variance * 1e-4)
        rows = np.flatnonzero(np.abs(estimates - target) > errors)
        low, high = intervals(hits[rows], points, design, critical_value(look))
        results[rows, look - 1] = (low >= target).astype(int) - (high < target)
    return results


def false_passes(design: Design, rng: np.random.Generator, audits: int, looks: int) -> float:
    """Return how often a map just under its target passes at any look.

    That is the most that any way of adding points can reach, even one that goes on after a fail.
    """
    return float((deciding_looks(design, design.truth + 1e-9, rng, audits, looks) > 0).any(axis=1).mean())


def sheet_coverage(
    design: Design, sizes: CellSizes, errors: np.ndarray, rng: np.random.Generator, audits: int
) -> float:
    """Return how often the first sheet's interval holds the truth, in a sample of the whole map by class."""
    points, classes = design.allocation.points, design.allocation.classes
    areas, wrong = (values.sum(axis=2).T[classes] for values in (sizes.areas, sizes.areas * errors))
    strata, held = np.arange(len(points)).repeat(points), []
    sample = StratifiedSample(strata, design.weights, np.full(len(points), _PIXELS), finer=design.finer)
    everywhere = np.ones(len(points), bool)
    for _ in range(audits):
        inside = rng.random(len(strata)) < (areas[:, 0] / areas.sum(axis=1))[strata]
        hits = rng.random(len(strata)) > (wrong[:, 0] / areas[:, 0])[strata]
        if inside.sum() >= MIN_POINTS and (found := sample.ratio_in(hits, inside, everywhere, everywhere)):
            held.append(found.low <= 1 - wrong[:, 0].sum() / areas[:, 0].sum() <= found.high)
    return float(np.mean(held))


def after_adding_to_undecided(design: Design, rng: np.random.Generator, audits: int) -> tuple[float, float]:
    """Return the coverage of the whole map's accuracy once each undecided sheet has three times its points.

    The first value is that of the report's interval, and the second what it would be with all points. The target is 8
    points under the map's accuracy, so that the sheets that stop early are mostly the lucky ones.
    """
    first, sheets = design.allocation.points, np.array([stratum.sheet for stratum in design.strata])
    hits = rng.binomial(first, design.accuracies, (audits, len(first)))
    added, ahead = np.zeros_like(hits), np.zeros(audits, int)
    for own in (sheets == sheet for sheet in np.unique(sheets)):
        part = replace(design, weights=design.weights[own] / design.weights[own].sum())
        low, high = intervals(hits[:, own], first[own], part, critical_value(1))
        undecided = (low < design.truth - 0.08) & (design.truth - 0.08 <= high)
        added[:, own], ahead = 2 * first[own] * undecided[:, None], ahead + undecided
    ends = (
        intervals(hits, first, design),
        intervals(hits + rng.binomial(added, design.accuracies), first + added, design),
    )
    by_first, by_all = ((low <= design.truth) & (design.truth <= high) for low, high in ends)
    is_uneven = (ahead > MAX_SHEETS_AHEAD) & (ahead < len(set(sheets)))
    return float(np.where(is_uneven, by_first, by_all).mean()), float(by_all.mean())


def _mean_and(values: list[float], extreme: float) -> str:
    return f"{np.mean(values):.1%} ({extreme:.1%})"


def report() -> Iterator[str]:
    """Yield Markdown tables of the coverage and the false passes, as the mean over the maps and the worst map's."""
    covered, passed, by_sheet = [], [], []
    for shape in SHAPES:
        rng = np.random.default_rng(SHAPES.index(shape))
        maps = [random_map(rng, shape) for _ in range(MAPS)]
        held = [[coverage(design_for(*x, "risk", points), rng, AUDITS) for x in maps] for points in (50, 200)]
        covered.append([shape, *(_mean_and(values, min(values)) for values in held)])
        passed.append([shape])
        for method, points in (("risk", 50), ("risk", 200), ("class", 200)):
            rates = [false_passes(design_for(*x, method, points), rng, AUDITS, LOOKS) for x in maps[::2]]
            passed[-1].append(_mean_and(rates, max(rates)))
        few, many = (design_for(*random_map(rng, shape, count), "risk", 100, per_sheet=True) for count in (3, 20))
        sizes, errors, legend = random_map(rng, shape, 8)
        shares = [
            sheet_coverage(design_for(sizes, errors, legend, "class", 200), sizes, errors, rng, AUDITS // 10),
            after_adding_to_undecided(few, rng, AUDITS)[0],
            *after_adding_to_undecided(many, rng, AUDITS // 2),
        ]
        by_sheet.append([shape, *(f"{share:.1%}" for share in shares)])
    yield from table(["Coverage", "50 points", "200 points"], *covered)
    yield from table(["False passes", "From 50 points", "From 200", "From 200, by class"], *passed)
    yield from table(["Coverage", "One of 8 sheets", "Map of 3 sheets", "Of 20", "Of 20, with all points"], *by_sheet)


if __name__ == "__main__":
    print("\n".join(report()))
