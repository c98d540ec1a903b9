"""Choosing the audit's strata: each mapped class is divided by risk as finely as its number of points allows.

The model's risk only says where to look harder. Every stratum is still sampled at random and weighted by its area, so
a wrong risk costs some precision, and never biases an estimate.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..files.atomic import signature
from ..legend import Legend
from ..store.audit_design import AuditDesign, DesignStratum, name_on_sheet
from .allocation import STRATUM_FLOOR, allocate

RISK_RANGE = (0.03, 0.5)
"""The range that a cell's expected error rate is held in, whatever the model says."""
DISTRUST = 0.2
"""The weight of the map's mean risk in each cell's expected error rate, which allows for a confidently wrong model."""
REVIEW_WEIGHT = 0.4
"""The weight of the map after a review of its riskiest tiles, against that of the map as it is."""
MIN_POINTS = 4
"""A stratum is divided only if each part would get this many points."""
MIN_GAIN = 0.002
"""It is also divided only if that lowers its expected standard error by this share."""
_SHEET_POINTS = 4 * STRATUM_FLOOR
"""A sample of the whole map is stratified by sheet too, if it has this many points for each class of each sheet."""


@dataclass(frozen=True)
class CellSizes:
    """The size of each cell of ``AuditDesign`` in each class of each sheet.

    Attributes:
        risk_edges: As in ``AuditDesign``.
        head_level: As in ``AuditDesign``.
        pixels: The numbers of pixels, with the shape (sheets, classes, cells).
        areas: Their ground areas, in the same shape.
        risky_areas: The sums of each pixel's area times its risk, in the same shape.
    """

    risk_edges: list[float]
    head_level: int
    pixels: np.ndarray
    areas: np.ndarray
    risky_areas: np.ndarray

    def digest(self, sheet: int) -> str:
        """Return a short digest of a sheet's cells, which changes if its risk does."""
        return signature(self.pixels[sheet].tolist())[:12]


@dataclass(frozen=True)
class _Cells:
    """The area of each cell of one class, and the error rates that are expected there before and after a review."""

    areas: np.ndarray
    rates: np.ndarray
    scales: np.ndarray

    def weight(self, cells: np.ndarray) -> float:
        """Return the area of a stratum of these cells, times its expected standard deviation."""
        area = self.areas[cells].sum()
        if not area:
            return 0.0
        rates = self.rates[:, cells] @ self.areas[cells] / area
        return float(area * np.sqrt(self.scales @ (rates * (1 - rates))))

    def divide(self, cells: np.ndarray, points: float) -> Iterator[np.ndarray]:
        """Yield the cells of each stratum, by cutting ``cells`` in two where that gains most, and so on."""
        if points < 2 * MIN_POINTS:
            yield cells
            return
        bands = cells // 2
        cuts = [cells % 2 == 0, *(bands < band for band in np.unique(bands)[1:])]
        weights = np.array([(self.weight(cells[cut]), self.weight(cells[~cut])) for cut in cuts])
        shares = weights / weights.sum(axis=1, keepdims=True)
        totals = np.where(points * shares.min(axis=1) >= MIN_POINTS, weights.sum(axis=1), np.inf)
        best = int(totals.argmin())
        if totals[best] > (1 - MIN_GAIN) * self.weight(cells):
            yield cells
            return
        for part, share in zip((cuts[best], ~cuts[best]), shares[best]):
            yield from self.divide(cells[part], points * share)


def stratify(
    sizes: CellSizes, legend: Legend, names: Sequence[str], points: int, per_sheet: bool, only_background: bool
) -> AuditDesign:
    """Choose the strata of an audit.

    Args:
        sizes: The sizes of the map's cells.
        legend: The map's classes.
        names: The sheets' names.
        points: The size of the sample.
        per_sheet: Whether each sheet has a sample of that size.
        only_background: Whether the other classes get no points.
    """
    audited = np.arange(len(legend)) == legend.background if only_background else np.ones(len(legend), bool)
    sheets = list(range(len(names)))
    parts = np.count_nonzero(sizes.pixels.sum(axis=2) * audited)
    by_sheet = per_sheet or (len(sheets) > 1 and bool(sizes.risk_edges) and points >= _SHEET_POINTS * parts)
    strata = []
    for sample in [[sheet] for sheet in sheets] if per_sheet else [sheets]:
        groups = [[sheet] for sheet in sample] if by_sheet else [sample]
        for group, stratum in _strata_of_sample(sizes, legend, groups, points, audited):
            own = replace(stratum, sheet=group[0], name=name_on_sheet(stratum.name, names, group[0]))
            strata.append(own if by_sheet else stratum)
    digests = [sizes.digest(sheet) for sheet in sheets if sizes.risk_edges]
    return AuditDesign(sizes.risk_edges, sizes.head_level, digests, strata)


def _strata_of_sample(
    sizes: CellSizes, legend: Legend, groups: list[list[int]], points: int, audited: np.ndarray
) -> Iterator[tuple[list[int], DesignStratum]]:
    """Yield the strata of one sample of ``points``, each with the group of sheets that it lies in."""
    pixels, areas, risky = (
        np.array([values[group].sum(axis=0) for group in groups])
        for values in (sizes.pixels, sizes.areas, sizes.risky_areas)
    )
    if not areas.any():
        return
    rates, scales = _expected_rates(areas, risky)
    every_cell = np.arange(areas.shape[2])
    weights = areas * np.sqrt(np.tensordot(scales, rates * (1 - rates), 1))
    class_weights = weights.sum(axis=(0, 2))
    class_points = allocate(points, class_weights, pixels.sum(axis=(0, 2)) * audited, legend.background)
    for number, index in zip(*np.nonzero(pixels.sum(axis=2))):
        group, model = groups[number], _Cells(areas[number, index], rates[:, number, index], scales)
        share = weights[number, index].sum() / class_weights[index]
        for cells in model.divide(every_cell, class_points[index] * share if sizes.risk_edges else 0):
            area = float(model.areas[cells].sum())
            yield (
                group,
                DesignStratum(
                    name=_name(legend.names[index], cells, sizes.risk_edges),
                    code=legend.codes[index],
                    cells=cells.tolist(),
                    sheets=[sheet for sheet in group if sizes.pixels[sheet, index, cells].any()],
                    sheet=None,
                    pixels=int(pixels[number, index, cells].sum()),
                    area=area,
                    spread=round(model.weight(cells) / area, 4) if audited[index] else 0.0,
                ),
            )


def _expected_rates(areas: np.ndarray, risky_areas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's expected error rate before and after a review, and the weights of the two variances."""
    risks = np.divide(risky_areas, areas, out=np.zeros_like(areas), where=areas > 0)
    reviewed = np.where(np.arange(areas.shape[-1]) % 2, 0, risks)
    mean = risky_areas.sum() / areas.sum()
    rates = ((1 - DISTRUST) * np.array([risks, reviewed]) + DISTRUST * mean).clip(*RISK_RANGE)
    return rates, np.array([1 - REVIEW_WEIGHT, REVIEW_WEIGHT])


def _name(class_name: str, cells: np.ndarray, risk_edges: list[float]) -> str:
    """Return a stratum's name, which says what sets it apart within its class."""
    edges, parts = [0, *risk_edges, 1], [class_name]
    low, high = edges[cells.min() // 2], edges[cells.max() // 2 + 1]
    if (low, high) != (0, 1):
        parts.append(f"risk {low:g} to {high:g}")
    if risk_edges and len(set(cells % 2)) == 1:
        parts.append("riskiest tiles" if cells[0] % 2 else "other tiles")
    return ", ".join(parts)
