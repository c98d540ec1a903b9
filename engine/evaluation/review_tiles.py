"""Statistics of each review tile, for the error-capture analyses.

A review tile is a square that a reviewer would check as one unit. The columns that rank a real queue are computed
without the labels, and are kept apart from those that need them.
"""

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
    """A model's predictions for a rectangle of pixels.

    Attributes:
        classes: The class indices, with ``NO_CLASS`` where there is no prediction.
        edge: A mask of the pixels on the predicted map's own class boundaries.
        measures: The values of each uncertainty measure.
    """

    classes: np.ndarray
    edge: np.ndarray
    measures: Mapping[str, np.ndarray]

    def part(self, where: tuple[slice, ...]) -> PixelPredictions:
        """Return the predictions inside the row and column slices ``where``."""
        return PixelPredictions(
            self.classes[where], self.edge[where], {k: values[where] for k, values in self.measures.items()}
        )


def unit_values(predictions: PixelPredictions, measure: str, background: int | None) -> dict[str, float]:
    """Return one review tile's values for the columns that ``queues.policies.rank`` takes."""
    valid = predictions.classes != NO_CLASS
    foreground = valid & (predictions.classes != background)
    return {
        "pixels": np.count_nonzero(valid),
        "weighted_risk": predictions.measures["risk"][valid].sum(dtype=np.float64),
        "weighted_edge": np.count_nonzero(predictions.edge),
        "foreground_statistic": statistic("mean", predictions.measures[measure][foreground]),
    }


@dataclass(frozen=True)
class ReviewTiles:
    """A table with a row for each review tile.

    A tile without a scored pixel is left out, because it would add to the cost of some orders and not of others.

    Attributes:
        size: The side of a review tile in pixels.
        units: The columns that a queue is ranked by, which do not depend on the labels.
        truth: The other columns. ``scored``, ``foreground``, ``errors``, ``boundary_errors`` and ``class_errors``
            (by reference class) are pixel counts. Each ``"<statistic> <measure>"`` is taken over the reference
            foreground. ``tile``, ``row`` and ``col`` give the position in the evaluation set, and ``group`` the
            bootstrap group.
    """

    size: int
    units: Columns
    truth: Columns

    def where(self, kept: np.ndarray) -> ReviewTiles:
        """Return the rows that a mask or an array of indices selects."""
        units, truth = ({name: values[kept] for name, values in part.items()} for part in (self.units, self.truth))
        return ReviewTiles(self.size, units, truth)


class ReviewTileCollector:
    """Builds the ``ReviewTiles`` of one tile size, cell by cell.

    It takes the mean of ``measure`` over each tile's reference foreground. With ``detailed``, it also takes the
    other statistics of that measure and the mean of every other measure.
    """

    def __init__(self, size: int, legend: Legend, measure: str, detailed: bool) -> None:
        self._size, self._legend, self._measure, self._detailed = size, legend, measure, detailed
        self._units: dict[str, list[Any]] = defaultdict(list)
        self._truth: dict[str, list[Any]] = defaultdict(list)

    def add(
        self,
        place: tuple[int, int, int],
        group: int,
        predictions: PixelPredictions,
        labels: np.ndarray,
        zone: np.ndarray,
    ) -> None:
        """Cut a cell into review tiles, and add a row for each that has a scored pixel.

        Args:
            place: The index of the cell's tile in the evaluation set, and the cell's top row and left column.
            group: The cell's bootstrap group.
            predictions: The cell's predictions.
            labels: The cell's reference class indices.
            zone: A mask of the pixels near a class boundary of the reference.
        """
        for window in blocks(labels.shape, self._size, self._size):
            where = window.toslices()
            part = predictions.part(where)
            if ((part.classes != NO_CLASS) & (labels[where] != NO_CLASS)).any():
                units = unit_values(part, self._measure, self._legend.background)
                spot = {"tile": place[0], "row": place[1] + window.row_off, "col": place[2] + window.col_off}
                truth = {**spot, "group": group, **self._compare_with_reference(part, labels[where], zone[where])}
                for columns, values in ((self._units, units), (self._truth, truth)):
                    for name, value in values.items():
                        columns[name].append(value)

    def merge(self, other: ReviewTileCollector) -> None:
        """Append the rows of ``other``."""
        for columns, theirs in ((self._units, other._units), (self._truth, other._truth)):
            for name, values in theirs.items():
                columns[name] += values

    def _compare_with_reference(
        self, predictions: PixelPredictions, labels: np.ndarray, zone: np.ndarray
    ) -> dict[str, Any]:
        scored = (predictions.classes != NO_CLASS) & (labels != NO_CLASS)
        wrong, foreground = scored & (predictions.classes != labels), scored & (labels != self._legend.background)
        truth: dict[str, Any] = {
            "scored": np.count_nonzero(scored),
            "errors": np.count_nonzero(wrong),
            "class_errors": np.bincount(labels[wrong], minlength=len(self._legend)),
            "boundary_errors": np.count_nonzero(wrong & zone),
            "foreground": np.count_nonzero(foreground),
        }
        for measure in predictions.measures if self._detailed else [self._measure]:
            values = predictions.measures[measure][foreground]
            for name in STATISTICS if self._detailed and measure == self._measure else ["mean"]:
                truth[f"{name} {measure}"] = statistic(name, values)
        return truth

    def tiles(self) -> ReviewTiles:
        """Return the table in the order in which a queue numbers its units: by dataset tile, then row by row."""
        units, truth = ({name: np.array(column) for name, column in x.items()} for x in (self._units, self._truth))
        return ReviewTiles(self._size, units, truth).where(np.lexsort((truth["col"], truth["row"], truth["tile"])))
