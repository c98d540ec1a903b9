"""What the review analyses need of each review tile. What ranks a real queue is summed without the labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..legend import NO_CLASS, Legend
from ..options import STATISTICS
from ..queues.policies import statistic
from ..rasters.reading import blocks
from ..vectors.writing import Columns


@dataclass(frozen=True)
class PixelPredictions:
    """What a model says of some pixels: class indices, the map's own boundaries, and the measures."""

    classes: np.ndarray
    edge: np.ndarray
    measures: Mapping[str, np.ndarray]

    def part(self, where: tuple[slice, ...]) -> PixelPredictions:
        return PixelPredictions(
            self.classes[where], self.edge[where], {k: values[where] for k, values in self.measures.items()}
        )


def unit_values(mapped: PixelPredictions, measure: str, background: int | None) -> dict[str, float]:
    """The columns that ``queues.policies.rank`` takes."""
    valid = mapped.classes != NO_CLASS
    foreground = valid & (mapped.classes != background)
    return {
        "pixels": np.count_nonzero(valid),
        "weighted_risk": mapped.measures["risk"][valid].sum(dtype=np.float64),
        "weighted_edge": np.count_nonzero(mapped.edge),
        "foreground_statistic": statistic("mean", mapped.measures[measure][foreground]),
    }


@dataclass(frozen=True)
class ReviewTiles:
    """``truth`` has ``errors``, the same by reference class and on boundaries, and two counts of pixels.

    They are ``scored`` and the reference's ``foreground``, over which "<statistic> <measure>" is taken. ``tile`` and
    ``group`` are the cohort's. A tile with no scored pixel is left out, or it would cost some orders and not others.
    """

    size: int
    units: Columns
    truth: Columns

    def where(self, kept: np.ndarray) -> ReviewTiles:
        units, truth = ({name: values[kept] for name, values in part.items()} for part in (self.units, self.truth))
        return ReviewTiles(self.size, units, truth)


class TileCollector:
    """With ``detailed``, all statistics and all measures are taken over the reference foreground."""

    def __init__(self, size: int, legend: Legend, measure: str, detailed: bool) -> None:
        self._size, self._legend, self._measure, self._detailed = size, legend, measure, detailed
        self._units: dict[str, list[Any]] = defaultdict(list)
        self._truth: dict[str, list[Any]] = defaultdict(list)

    def add(
        self, place: tuple[int, int, int], group: int, mapped: PixelPredictions, labels: np.ndarray, zone: np.ndarray
    ) -> None:
        """``place`` is the cohort's tile and the cell's top and left. ``zone`` marks the reference's boundaries."""
        for window in blocks(labels.shape, self._size, self._size):
            where = window.toslices()
            part = mapped.part(where)
            if ((part.classes != NO_CLASS) & (labels[where] != NO_CLASS)).any():
                units = unit_values(part, self._measure, self._legend.background)
                spot = {"tile": place[0], "row": place[1] + window.row_off, "col": place[2] + window.col_off}
                truth = {**spot, "group": group, **self._against(part, labels[where], zone[where])}
                for columns, values in ((self._units, units), (self._truth, truth)):
                    for name, value in values.items():
                        columns[name].append(value)

    def merge(self, other: TileCollector) -> None:
        for columns, theirs in ((self._units, other._units), (self._truth, other._truth)):
            for name, values in theirs.items():
                columns[name] += values

    def _against(self, mapped: PixelPredictions, labels: np.ndarray, zone: np.ndarray) -> dict[str, Any]:
        scored = (mapped.classes != NO_CLASS) & (labels != NO_CLASS)
        wrong, foreground = scored & (mapped.classes != labels), scored & (labels != self._legend.background)
        truth: dict[str, Any] = {
            "scored": np.count_nonzero(scored),
            "errors": np.count_nonzero(wrong),
            "class_errors": np.bincount(labels[wrong], minlength=len(self._legend)),
            "boundary_errors": np.count_nonzero(wrong & zone),
            "foreground": np.count_nonzero(foreground),
        }
        for measure in mapped.measures if self._detailed else [self._measure]:
            values = mapped.measures[measure][foreground]
            for name in STATISTICS if self._detailed and measure == self._measure else ["mean"]:
                truth[f"{name} {measure}"] = statistic(name, values)
        return truth

    def tiles(self) -> ReviewTiles:
        """In a queue's order of units: by tile, then row by row."""
        units, truth = ({name: np.array(column) for name, column in x.items()} for x in (self._units, self._truth))
        return ReviewTiles(self._size, units, truth).where(np.lexsort((truth["col"], truth["row"], truth["tile"])))
