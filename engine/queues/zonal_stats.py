"""Zonal statistics: the sums of pixels, area, risk and boundary pixels in each unit, from which scores are made."""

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
    """An accumulator of statistics for the units of one sheet, which is filled block by block.

    A unit may span several blocks. ``boxes`` is ``UnitScheme.boxes``, and ``weights`` has a weight for each class
    index. A pixel's weight is the larger of the weights of its class and its runner-up. ``colours`` holds the colour
    statistics of the same units.
    """

    def __init__(self, boxes: np.ndarray, legend: Legend, weights: np.ndarray, options: QueueOptions) -> None:
        self._boxes, self._legend, self._options = boxes, legend, options
        self._weights = np.append(weights, np.zeros(NO_CLASS + 1 - len(weights)))
        self._sums = {name: np.zeros(len(boxes)) for name in _SUMS}
        # Each buffer holds (unit, class index, pixels) triples. A small array for each block would instead fragment
        # the heap that the next block needs.
        self._class_counts = {name: array("q") for name in ("index", "runner_up")}
        self._foreground: dict[int, list[np.ndarray]] = defaultdict(list)
        self._statistics = np.full(len(boxes), np.nan)
        self.colours = ColourStats(len(boxes))

    def add(self, block: PixelBlock, labels: np.ndarray, areas: np.ndarray) -> None:
        """Add one block. ``labels`` has each pixel's unit or -1, and ``areas`` has each pixel's area.

        Blocks must come row by row, from the top left.
        """
        counted = (labels >= 0) & (block.indices != NO_CLASS)
        chosen = slice(None) if counted.all() else counted.ravel()
        units, indices = labels.ravel()[chosen], block.indices.ravel()[chosen]
        edge = np.flatnonzero(block.boundary.ravel()[chosen])
        starts, lengths = _runs(units)
        present, unit_of_run = np.unique(units[starts], return_inverse=True)
        # Each pixel's unit as a position in `present`, which lists the units of this block.
        local = np.repeat(unit_of_run, lengths)
        sums = {
            "pixels": np.bincount(unit_of_run, lengths),
            "area": np.bincount(unit_of_run, np.add.reduceat(areas.ravel()[chosen], starts)),
            "edge_pixels": np.bincount(local[edge], minlength=len(present)),
        }
        self._count_classes("index", units, indices)
        runner_up = None if block.runner_up is None else block.runner_up.ravel()[chosen]
        if runner_up is not None:
            self._count_classes("runner_up", units, runner_up)
        # Risk must be added pixel by pixel and in order, because a queue's signature depends on every bit of the sums.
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
            self._collect_foreground(
                present, local[foreground], block.measures[self._options.measure][counted][foreground]
            )
            self._finish_complete_units(*box_of(block.window)[2:])

    def columns(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the numbers of the units that have a mapped pixel, and the statistics of those units.

        ``expected_errors`` is the sum of risk. ``boundary_risk`` and ``interior_risk`` are the mean risk on and off the
        class boundaries. ``weighted_risk``, ``weighted_edge`` and ``foreground_statistic`` are the inputs of
        ``policies.rank``. A value that is undefined, such as risk on a sheet without it, is NaN.
        """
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

    def most_common(self, name: str, kept: np.ndarray, besides: np.ndarray | None = None) -> np.ndarray:
        """Return the index of the most common class in each unit of ``kept``, or -1 if there is none.

        ``name`` is as in ``top_classes``. ``besides`` gives, for each unit, a class that must not be returned.
        """
        first, second = self.top_classes(name, kept, 2)[0]
        return np.asarray(first if besides is None else np.where(first == besides, second, first))

    def top_classes(self, name: str, kept: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the ``count`` most common classes of each unit, and their numbers of pixels.

        Args:
            name: ``index`` to count the mapped classes, or ``runner_up`` to count the runner-up classes.
            kept: The unit numbers that ``columns`` returned.
            count: How many classes to return for each unit.

        Returns:
            Class indices and pixel counts, both of shape (count, units), with the most common class first. Where a unit
            has fewer classes, the index is -1 and the count is 0.
        """
        triples = np.frombuffer(self._class_counts[name], np.int64).reshape(-1, 3)
        units, indices, pixels = _sum_by_unit_and_class(*triples.T)
        order = np.lexsort((indices, -pixels, units))
        ranks = np.arange(len(units)) - np.searchsorted(units, units)
        order, ranks = order[ranks < count], ranks[ranks < count]
        found, sizes = np.full((count, len(kept)), -1), np.zeros((count, len(kept)))
        cells = ranks, np.searchsorted(kept, units[order])
        found[cells], sizes[cells] = indices[order], pixels[order]
        return found, sizes

    def _count_classes(self, name: str, units: np.ndarray, indices: np.ndarray) -> None:
        """Record how many pixels of each class each unit has in one block."""
        starts, lengths = _runs(units, indices)
        known = indices[starts] != NO_CLASS
        counts = _sum_by_unit_and_class(units[starts[known]], indices[starts[known]], lengths[known])
        self._class_counts[name].frombytes(counts.T.tobytes())

    def _collect_foreground(self, present: np.ndarray, local: np.ndarray, values: np.ndarray) -> None:
        """Keep one block's uncertainty ``values`` by unit, for the ``paper`` policy."""
        ends = np.cumsum(np.bincount(local, minlength=len(present)))
        for unit, part in zip(present, np.split(values[np.argsort(local, kind="stable")], ends)):
            self._foreground[unit].append(part.copy())

    def _finish_complete_units(self, bottom: int, right: int) -> None:
        """Compute the statistic of each unit that ends by ``bottom`` and ``right``, and free its values.

        A percentile needs all of a unit's values, so they are kept until its last block has been added.
        """
        for unit in [unit for unit in self._foreground if (self._boxes[unit, 2:] <= (bottom, right)).all()]:
            self._statistics[unit] = statistic(self._options.statistic, np.concatenate(self._foreground.pop(unit)))


def _runs(*arrays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and the length of each run in which none of the 1-D ``arrays`` changes its value."""
    differs = np.logical_or.reduce([values[1:] != values[:-1] for values in arrays])
    starts = np.flatnonzero(np.append(len(arrays[0]) > 0, differs))
    return starts, np.diff(starts, append=len(arrays[0]))


def _sum_by_unit_and_class(units: np.ndarray, indices: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Sum ``pixels`` for each pair of unit and class index. Return the three as rows, sorted by unit and class."""
    keys, inverse = np.unique(units.astype(np.int64) * 256 + indices, return_inverse=True)
    return np.stack([*np.divmod(keys, 256), np.bincount(inverse, pixels).astype(np.int64)])
