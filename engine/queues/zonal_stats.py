"""Summing a sheet's evidence over its units, which may span blocks."""

from __future__ import annotations

from array import array
from collections import defaultdict

import numpy as np

from ..legend import NO_CLASS, Legend
from ..options import QueueOptions
from ..rasters.reading import box_of
from .colour_stats import ColourStats
from .pixel_blocks import PixelBlock
from .policies import statistic

_SUMS = ("pixels", "area", "risk", "weighted_risk", "edge_pixels", "edge_risk", "weighted_edge")


class ZonalStats:
    """``weights`` has a weight for each class index. An error weighs as the heavier of class and runner-up."""

    def __init__(self, boxes: np.ndarray, legend: Legend, weights: np.ndarray, options: QueueOptions) -> None:
        self._boxes, self._legend, self._options = boxes, legend, options
        self._weights = np.append(weights, np.zeros(NO_CLASS + 1 - len(weights)))
        self._sums = {name: np.zeros(len(boxes)) for name in _SUMS}
        # One buffer each. A small array for each block would break up the heap that the next block needs.
        self._votes = {name: array("q") for name in ("index", "runner_up")}
        self._foreground: dict[int, list[np.ndarray]] = defaultdict(list)
        self._statistics = np.full(len(boxes), np.nan)
        self.colours = ColourStats(len(boxes))

    def add(self, block: PixelBlock, labels: np.ndarray, areas: np.ndarray) -> None:
        counted = (labels >= 0) & (block.indices != NO_CLASS)
        chosen = slice(None) if counted.all() else counted.ravel()
        units, indices = labels.ravel()[chosen], block.indices.ravel()[chosen]
        edge = np.flatnonzero(block.boundary.ravel()[chosen])
        starts, lengths = _runs(units)
        present, of_run = np.unique(units[starts], return_inverse=True)
        local = np.repeat(of_run, lengths)
        sums = {
            "pixels": np.bincount(of_run, lengths),
            "area": np.bincount(of_run, np.add.reduceat(areas.ravel()[chosen], starts)),
            "edge_pixels": np.bincount(local[edge], minlength=len(present)),
        }
        self._vote("index", units, indices)
        runner_up = None if block.runner_up is None else block.runner_up.ravel()[chosen]
        if runner_up is not None:
            self._vote("runner_up", units, runner_up)
        # Risk is added pixel by pixel, in order: a queue's signature has these sums to the last bit.
        risk = block.measures["risk"].ravel()[chosen] if "risk" in block.measures else np.full(len(local), np.nan)
        sums["risk"] = sums["weighted_risk"] = np.bincount(local, risk)
        sums["edge_risk"] = np.bincount(local[edge], risk[edge], len(present))
        sums["weighted_edge"] = sums["edge_pixels"]
        if self._options.class_weights:
            weights = self._weights[indices]
            weights = weights if runner_up is None else np.maximum(weights, self._weights[runner_up])
            sums["weighted_risk"] = np.bincount(local, risk * weights)
            sums["weighted_edge"] = np.bincount(local[edge], weights[edge], len(present))
        for name, values in sums.items():
            self._sums[name][present] += values
        if block.colours is not None:
            self.colours.add(block.colours, labels, counted)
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
                **{name: sums[name] for name in ("area", "edge_pixels", "weighted_risk", "weighted_edge")},
            }
        kept = np.flatnonzero(sums["pixels"])
        return kept, {name: values[kept] for name, values in columns.items()}

    def commonest(self, name: str, kept: np.ndarray, besides: np.ndarray | None = None) -> np.ndarray:
        """The commonest ``index`` or ``runner_up`` of each kept unit other than its class ``besides``, or -1."""
        first, second = self.leading(name, kept, 2)[0]
        return np.asarray(first if besides is None else np.where(first == besides, second, first))

    def leading(self, name: str, kept: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """A row for each of the ``count`` commonest of them, with -1 where a unit has no more, and their pixels."""
        units, indices, pixels = _summed(*np.frombuffer(self._votes[name], np.int64).reshape(-1, 3).T)
        order = np.lexsort((indices, -pixels, units))
        turns = np.arange(len(units)) - np.searchsorted(units, units)
        order, turns = order[turns < count], turns[turns < count]
        found, sizes = np.full((count, len(kept)), -1), np.zeros((count, len(kept)))
        cells = turns, np.searchsorted(kept, units[order])
        found[cells], sizes[cells] = indices[order], pixels[order]
        return found, sizes

    def _vote(self, name: str, units: np.ndarray, indices: np.ndarray) -> None:
        starts, lengths = _runs(units, indices)
        known = indices[starts] != NO_CLASS
        votes = _summed(units[starts[known]], indices[starts[known]], lengths[known])
        self._votes[name].frombytes(votes.T.tobytes())

    def _hold(self, present: np.ndarray, local: np.ndarray, values: np.ndarray) -> None:
        ends = np.cumsum(np.bincount(local, minlength=len(present)))
        for unit, part in zip(present, np.split(values[np.argsort(local, kind="stable")], ends)):
            self._foreground[unit].append(part.copy())

    def _settle(self, bottom: int, right: int) -> None:
        """A percentile needs all of a unit's values, so they are held until its last block has passed."""
        for unit in [unit for unit in self._foreground if (self._boxes[unit, 2:] <= (bottom, right)).all()]:
            self._statistics[unit] = statistic(self._options.statistic, np.concatenate(self._foreground.pop(unit)))


def _runs(*arrays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The start and length of each stretch in which none of the arrays changes."""
    differs = np.logical_or.reduce([values[1:] != values[:-1] for values in arrays])
    starts = np.flatnonzero(np.append(len(arrays[0]) > 0, differs))
    return starts, np.diff(starts, append=len(arrays[0]))


def _summed(units: np.ndarray, indices: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The same three rows, with one column for each unit and class index, in order."""
    keys, inverse = np.unique(units.astype(np.int64) * 256 + indices, return_inverse=True)
    return np.stack([*np.divmod(keys, 256), np.bincount(inverse, pixels).astype(np.int64)])
