"""Summing a sheet's evidence over its units, which may span blocks."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from ..class_codes import compact
from ..legend import NO_CLASS, Legend
from ..options import QueueOptions
from ..rasters.reading import box_of
from .evidence import Evidence
from .policies import statistic

_SUMS = ("pixels", "area", "risk", "weighted_risk", "edge_pixels", "edge_risk", "weighted_edge")


class Tally:
    """``weights`` has a weight for each class index. An error weighs as the heavier of class and runner-up."""

    def __init__(self, boxes: np.ndarray, legend: Legend, weights: np.ndarray, options: QueueOptions) -> None:
        self._boxes, self._legend, self._options = boxes, legend, options
        self._weights = np.append(weights, np.zeros(NO_CLASS + 1 - len(weights)))
        self._sums = {name: np.zeros(len(boxes)) for name in _SUMS}
        self._votes: dict[str, list[np.ndarray]] = {name: [np.zeros((3, 0), int)] for name in ("index", "runner_up")}
        self._foreground: dict[int, list[np.ndarray]] = defaultdict(list)
        self._statistics = np.full(len(boxes), np.nan)

    def add(self, block: Evidence, labels: np.ndarray, areas: np.ndarray) -> None:
        counted = (labels >= 0) & (block.indices != NO_CLASS)
        present, local = compact(labels[counted])
        indices, edge = block.indices[counted], block.boundary[counted]
        risk = block.measures["risk"][counted] if "risk" in block.measures else np.full(len(local), np.nan)
        weights = self._weights[indices]
        self._vote("index", present, local, indices)
        if block.runner_up is not None:
            self._vote("runner_up", present, local, block.runner_up[counted])
            weights = np.maximum(weights, self._weights[block.runner_up[counted]])
        for name, values in zip(_SUMS, (None, areas[counted], risk, risk * weights, edge, risk * edge, weights * edge)):
            self._sums[name][present] += np.bincount(local, values, len(present))
        if self._options.policy == "paper":
            foreground = indices != self._legend.background
            self._hold(present, local[foreground], block.measures[self._options.measure][counted][foreground])
            self._settle(*box_of(block.window)[2:])

    def columns(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The numbers of the units that have a pixel, and their columns. Classes are indices, and -1 is none."""
        sums = self._sums
        with np.errstate(invalid="ignore", divide="ignore"):
            inner = sums["pixels"] - sums["edge_pixels"]
            columns = {
                "pixels": sums["pixels"].astype(np.int64),
                "expected_errors": sums["risk"],
                "boundary_risk": sums["edge_risk"] / sums["edge_pixels"],
                "interior_risk": np.where(inner > 0, (sums["risk"] - sums["edge_risk"]) / inner, np.nan),
                "foreground_statistic": self._statistics,
                **{name: sums[name] for name in ("area", "weighted_risk", "weighted_edge")},
            }
        kept = np.flatnonzero(sums["pixels"])
        return kept, {name: values[kept] for name, values in columns.items()}

    def commonest(self, name: str, kept: np.ndarray, besides: np.ndarray | None = None) -> np.ndarray:
        """The commonest ``index`` or ``runner_up`` of each kept unit other than its class ``besides``, or -1."""
        units, indices, counts = np.concatenate(self._votes[name], axis=1)
        keys, inverse = np.unique(np.searchsorted(kept, units) * 256 + indices, return_inverse=True)
        (units, indices), counts = np.divmod(keys, 256), np.bincount(inverse, counts)
        order = np.lexsort((indices, -counts, units))
        if besides is not None:
            order = order[indices[order] != besides[units[order]]]
        voted, first = np.unique(units[order], return_index=True)
        result = np.full(len(kept), -1)
        result[voted] = indices[order[first]]
        return result

    def _vote(self, name: str, present: np.ndarray, local: np.ndarray, indices: np.ndarray) -> None:
        known = indices != NO_CLASS
        keys, inverse = compact(local[known] * 256 + indices[known])
        self._votes[name].append(np.stack([present[keys // 256], keys % 256, np.bincount(inverse)]))

    def _hold(self, present: np.ndarray, local: np.ndarray, values: np.ndarray) -> None:
        ends = np.cumsum(np.bincount(local, minlength=len(present)))
        for unit, part in zip(present, np.split(values[np.argsort(local, kind="stable")], ends)):
            self._foreground[unit].append(part.copy())

    def _settle(self, bottom: int, right: int) -> None:
        """A percentile needs all of a unit's values, so they are held until its last block has passed."""
        for unit in [unit for unit in self._foreground if (self._boxes[unit, 2:] <= (bottom, right)).all()]:
            self._statistics[unit] = statistic(self._options.statistic, np.concatenate(self._foreground.pop(unit)))
