"""Reading windows of a review's sheets, with the model's uncertainty and the decisions so far."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ..files.paths import absolute
from ..geometry.boxes import Bounds, Box, overlap
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet, gather_sheets
from ..rasters.class_codes import ClassCodes
from ..rasters.classes import ClassRaster
from ..rasters.grid import Grid
from ..rasters.reading import open_raster, read, read_tags, window_of
from ..review.decided_areas import decided_pixels
from ..review.state import ReviewState


class ReviewSheets:
    """The ``ReviewSheet`` of each sheet by index, opened on first use.

    ``moved`` has the current path of each file that is no longer where the queue says, by the path that it stores.
    """

    def __init__(self, review: ReviewState, moved: Mapping[str, str]) -> None:
        self.review, self._moved = review, moved
        self._opened: dict[int, ReviewSheet] = {}

    def __getitem__(self, index: int) -> ReviewSheet:
        if index not in self._opened:
            sheet = self._find(index)
            self._opened[index] = ReviewSheet(self.review, index, sheet, self[0].sheet if index else sheet)
        return self._opened[index]

    def hidden(self, index: int, box: Box, others: Sequence[int]) -> np.ndarray:
        """Return a mask of the pixels of a sheet's ``box`` that an earlier sheet among ``others`` lies on top of."""
        order = sorted({0, index, *(other for other in others if other < index)})
        mosaic = Mosaic([self[each].sheet for each in order])
        return mosaic.covered(self[index].sheet, window_of(box), mosaic.earlier_overlaps(len(order) - 1))

    def _find(self, index: int) -> Sheet:
        info = self.review.info
        source = info.sources[index]
        classes, uncertainty, photo = (
            absolute(self._moved.get(stored, self.review.queue.parent / stored)) if stored else None
            for stored in (source.classes, source.uncertainty, source.photo)
        )
        (sheet,) = gather_sheets([classes or Path()], [], [], info.legend)
        uncertainty = uncertainty if uncertainty and uncertainty.exists() else None
        runner_up = sheet.runner_up or _runner_up_beside(uncertainty)
        return replace(sheet, uncertainty=uncertainty, runner_up=runner_up, photo=photo, coding=source.coding)


def _runner_up_beside(uncertainty: Path | None) -> Path | None:
    """Return the runner-up raster that was derived together with a third-party map's uncertainty, if there is one."""
    path = tags.locate("runner_up", uncertainty) if uncertainty and (tags := read_tags(uncertainty)) else None
    return path if path and path.exists() else None


class ReviewSheet:
    """One sheet of a review. Its files are open only while they are read. ``first`` is the sheet with the queue's CRS.

    Attributes:
        index: The sheet's index in the queue.
        sheet: Its files and grid.
        box: All its pixels.
        to_pixels: Converts x and y in the queue's CRS to its columns and rows.
    """

    def __init__(self, review: ReviewState, index: int, sheet: Sheet, first: Sheet) -> None:
        self._review, self.index, self.sheet = review, index, sheet
        self._mosaic = Mosaic([first, sheet])
        self.box: Box = (0, 0, *sheet.grid.shape)
        self.to_pixels = self._mosaic.pixel_transform(sheet)
        self._codes: ClassCodes | None = None

    def to_map(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert columns and rows to x and y in the queue's CRS."""
        return self._mosaic.to_map(self.sheet, cols, rows)

    def placed(self, wkb: bytes) -> tuple[Shape, Box | None]:
        """Return a polygon of the queue's CRS in pixel coordinates, and the box that it covers on the sheet, if any."""
        shape = Shape.from_wkb(wkb).transformed(self.to_pixels)
        return shape, overlap(shape.box(), self.box)

    def bounds(self, box: Box) -> Bounds:
        """Return the extent of a box in the queue's CRS."""
        top, left, bottom, right = box
        outline = shapely.box(left, top, right, bottom).segmentize(max(bottom - top, right - left) / 4)
        xs, ys = self.to_map(*shapely.get_coordinates(outline).T)
        return float(xs.min()), float(ys.min()), float(xs.max()), float(ys.max())

    def mapped(self, box: Box) -> np.ndarray:
        """Return the class indices of the original map in ``box``."""
        with open_raster(self.sheet.classes) as dataset:
            raster = ClassRaster(dataset, self.sheet.legend, self._codes, self.sheet.coding)
            self._codes = raster.codes
            return raster.read(window_of(box))

    def decided(self, box: Box, mapped: np.ndarray, prompted: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return the corrected classes and the mask of decided pixels, as ``decided_pixels`` does."""
        return decided_pixels(self._review, self.index, box, self.bounds(box), self.to_pixels, mapped, prompted)

    def doubts(self, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """Return the model's risk and runner-up class index in ``box``. They are NaN and ``NO_CLASS`` if unknown."""
        window, sheet = window_of(box), self.sheet
        risk = np.full((window.height, window.width), np.nan, np.float32)
        runner_up = np.full(risk.shape, NO_CLASS, np.uint8)
        if sheet.uncertainty:
            with open_raster(sheet.uncertainty) as dataset:
                if "risk" in dataset.descriptions and Grid.of(dataset).shape == sheet.grid.shape:
                    risk = read(dataset, dataset.descriptions.index("risk") + 1, window).astype(np.float32)
        if sheet.runner_up:
            with open_raster(sheet.runner_up) as dataset:
                runner_up = ClassRaster(dataset, sheet.legend).read(window)
        return risk, runner_up
