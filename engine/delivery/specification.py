"""The specification of a delivery, and generalising a coverage to it by smoothing and squaring."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..export.corrected_map import CorrectedMap
from ..options import ApplyOptions
from ..progress import Progress
from ..store.decision import Decision
from .coverage import Coverage
from .nodes import LineIndex
from .outlines import Outlines, correction_areas
from .plane import Plane
from .smoothing import smoothed
from .squaring import squared_outlines, with_outlines
from .topology import rim_of

_RELEASE = "MapTriage 0.2.0"


@dataclass
class Specification:
    """A corrected map, and the options that say how its polygons are to be delivered.

    Attributes:
        square: The indices of the classes that get right angles.
        as_released: Whether the queue is one of release 0.2.0 and no newer option is given. Its polygons then end at
            the sheets' edges, and the corrections that ``is_released`` are delivered as they were by that release.
        not_squared: How many polygons of those classes could not be squared so far.

    Raises:
        MapTriageError: ``square`` names a class that the legend lacks.
    """

    corrected: CorrectedMap
    options: ApplyOptions

    def __post_init__(self) -> None:
        legend = self.corrected.legend
        self.square = [legend.codes.index(legend.code_of(label)) for label in self.options.square]
        self.as_released = self.corrected.info.software == _RELEASE and not self.options.specification
        self.not_squared = 0
        self._outlines: dict[int, Outlines] = {}

    @cached_property
    def areas(self) -> np.ndarray:
        """What each correction covers, in the queue's CRS."""
        return correction_areas(self.corrected)

    def outlines(self, index: int) -> Outlines:
        """Return the outlines of the corrections on the sheet ``index``."""
        if index not in self._outlines:
            self._outlines[index] = Outlines.of(self.corrected, index, self.areas, self.is_released)
        return self._outlines[index]

    def is_released(self, row: Decision) -> bool:
        """Return whether ``as_released`` holds and that release may have saved a correction.

        Its corrections have an origin only if its queue says how the sheets were read.
        """
        return self.as_released and (row.origin is None or self.corrected.info.sources[0].reading is not None)

    @cached_property
    def is_released_review(self) -> bool:
        """Whether the whole review is delivered as release 0.2.0 delivered it."""
        return self.as_released and all(map(self.is_released, self.corrected.corrections))

    @cached_property
    def shares_nodes(self) -> bool:
        """Whether the features of a polygon map get their neighbours' new nodes.

        They do not in a released review without origins, whose untouched features were delivered to the byte.
        """
        return not self.as_released or any(row.origin for row in self.corrected.corrections)

    def plane(self, index: int) -> Plane:
        """Return the pixel coordinates of the sheet ``index``."""
        return Plane(self.corrected.mosaic, self.corrected.mosaic.sheets[index])

    def drawn_on(self, sheets: list[int], plane: Plane) -> tuple[np.ndarray, np.ndarray]:
        """Return the segments drawn on ``sheets``, in ``plane``, and the outlines' corners, in the queue's CRS."""
        outlines = [self.outlines(index) for index in sheets]
        return plane.from_map(np.concatenate([x.drawn for x in outlines])), np.vstack([x.corners for x in outlines])

    @property
    def generalises(self) -> bool:
        """Whether any border is smoothed or squared."""
        return bool(self.options.simplify or self.square)

    def generalised(
        self,
        coverage: Coverage,
        class_of: Callable[[np.ndarray], np.ndarray],
        fixed: LineIndex,
        plane: Plane,
        noded: bool,
        progress: Progress,
    ) -> Coverage:
        """Return a coverage with its borders smoothed and its buildings squared.

        Args:
            coverage: The polygons in ``plane``, with their vertices on the overlays' grid.
            class_of: Gives the class indices of labels.
            fixed: The segments that stay, besides the outer edge.
            plane: The pixel coordinates.
            noded: Whether the polygons are known to share their nodes.
            progress: Receives progress and allows cancelling.
        """

        def is_square(labels: np.ndarray) -> np.ndarray:
            return np.isin(class_of(labels), self.square)

        tolerance = self.options.simplify / plane.pixel_area**0.5 or 1.0
        outlines, chosen = np.full(len(coverage), None, object), is_square(coverage.labels)
        if chosen.any():
            squaring = progress.part(0, 0.5, "Squaring the corners")
            rim = rim_of(coverage.shapes)
            outlines[chosen], failed = squared_outlines(
                coverage[chosen], rim, fixed, plane.stretch, tolerance, squaring
            )
            self.not_squared += failed
        coverage = smoothed(coverage, fixed, tolerance, progress.part(0.5, 0.7, "Smoothing the borders"))
        if chosen.any():
            progress.part(0.7, 1, "Squaring the corners").report(0)
        return with_outlines(coverage, outlines, is_square, fixed, noded)
