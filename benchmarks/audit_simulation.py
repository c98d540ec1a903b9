"""Many audits at once: invented maps, their designs, and the overall accuracy's interval in vectorised form.

A map is a table of cells with their true error rates, so an audit's answers are binomial counts. The strata and the
allocation are the engine's own. A test checks that the intervals here are the engine's.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from maptriage.engine.auditing.allocation import NeymanAllocation, allocate
from maptriage.engine.auditing.score_interval import Z
from maptriage.engine.auditing.stratification import CellSizes, stratify
from maptriage.engine.legend import Legend
from maptriage.engine.store.audit_design import DesignStratum


@dataclass(frozen=True)
class Design:
    """The strata of a simulated audit: each one's share of the area and true accuracy, and its allocation."""

    strata: list[DesignStratum]
    weights: np.ndarray
    accuracies: np.ndarray
    allocation: NeymanAllocation
    finer: bool

    @property
    def truth(self) -> float:
        """The map's overall accuracy."""
        return float(self.weights @ self.accuracies)

    def points_at(self, totals: list[int]) -> np.ndarray:
        """Add points for the whole map, and return each stratum's number when there are each of ``totals``."""
        every, found = np.arange(len(self.weights)), []
        for total in totals:
            self.allocation.fill(total - int(self.allocation.points.sum()), every)
            found.append(self.allocation.points.copy())
        return np.array(found)


def design_for(
    sizes: CellSizes, errors: np.ndarray, legend: Legend, method: str, points: int, per_sheet: bool = False
) -> Design:
    """Design an audit as ``queue`` does. ``errors`` has each cell's true error rate, in the shape of ``sizes``."""
    wrong = sizes.areas * errors
    if method == "class":
        pixels, areas, wrong = (x.sum(axis=2, keepdims=True) for x in (sizes.pixels, sizes.areas, wrong))
        sizes = CellSizes([], 0, pixels, areas, 0 * areas)
    strata = stratify(sizes, legend, [*map(str, range(len(wrong)))], points, per_sheet, False).strata
    allocation, areas = NeymanAllocation(strata, legend), np.array([stratum.area for stratum in strata])
    if per_sheet:
        for sheet in range(len(wrong)):
            allocation.fill(points, np.flatnonzero([stratum.sheet == sheet for stratum in strata]))
    elif method == "class":
        by_class = allocate(points, sizes.areas.sum(axis=(0, 2)), sizes.pixels.sum(axis=(0, 2)), legend.background)
        allocation.points = by_class[allocation.classes]
    else:
        allocation.fill(points, np.arange(len(strata)))
    wrong_areas = [wrong[x.sheets, index][:, x.cells].sum() for x, index in zip(strata, allocation.classes)]
    finer = len(strata) > len(set(allocation.classes))
    return Design(strata, areas / areas.sum(), (1 - wrong_areas / areas).clip(0, 1), allocation, finer)


def intervals(hits: np.ndarray, points: np.ndarray, design: Design, z: float = Z) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of each audit's interval. ``hits`` has a row for each audit and a column for each stratum."""
    weights = design.weights
    low, high = _lower_ends(hits, points, weights, z), 1 - _lower_ends(points - hits, points, weights, z)
    if design.finer:
        variances = np.where(points > 1, hits * (points - hits) / points**2 / (points - 1).clip(min=1), 0.25)
        lacking = (z * np.sqrt(variances @ weights**2) - (high - low) / 2).clip(min=0)
        low, high = (low - lacking).clip(min=0), (high + lacking).clip(max=1)
    return low, high


def _lower_ends(hits: np.ndarray, points: np.ndarray, weights: np.ndarray, z: float) -> np.ndarray:
    """Bisect the Lagrange multiplier of each audit. The likeliest rate of a stratum is the root of a quadratic."""
    hits, least, most = hits.astype(float), np.zeros((len(hits), 1)), np.full((len(hits), 1), 16.0)
    for _ in range(17):
        middle = (least + most) / 2
        costs = np.exp(middle) * weights
        rates = 2 * hits / (costs + points + np.sqrt((costs - points) ** 2 + 4 * costs * (points - hits)))
        pearson, deviance = np.zeros((2, len(hits)))
        for seen, expected in ((hits, rates * points), (points - hits, (1 - rates) * points)):
            ratios = np.divide(seen, expected, out=np.ones_like(seen), where=seen > 0)
            pearson += (seen * (ratios - 1)).sum(axis=1)
            deviance += 2 * (seen * np.log(ratios)).sum(axis=1)
        rejected = (np.minimum(pearson, deviance) > z**2)[:, None]
        least, most = np.where(rejected, least, middle), np.where(rejected, middle, most)
    return np.asarray(rates @ weights)
