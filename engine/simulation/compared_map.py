"""The map as a review has corrected it so far, beside the reference labels. It is read window by window."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import shapely

from ..geometry.boxes import Box, overlap, widened, within
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..mosaic.mosaic import Mosaic
from ..mosaic.reader import open_mosaic_sheet
from ..rasters.class_codes import ClassCoding
from ..rasters.classes import ClassRaster
from ..rasters.reading import open_raster, window_of
from ..review.state import ReviewState
from ..store.corrections import correct

_MARGIN = 64
"""The pixels around a view that are read with it, since an outline may reach a little beyond."""


class ComparedMap:
    """One sheet at a time of the corrected map and of the labels. Classes are indices, and shapes are in pixels.

    The classes always come from the journal, so what is measured is what ``apply`` would deliver. Close it after use.

    Args:
        review: The decisions.
        mosaic: The queue's sheets.
        references: A label raster for each sheet.
        nodata: The fill values of the labels.

    Attributes:
        sheet: The index of the sheet that is being looked at.
        shape: Its height and width.
    """

    def __init__(self, review: ReviewState, mosaic: Mosaic, references: Sequence[Path], nodata: Sequence[str]) -> None:
        self._review, self._mosaic, self._references = review, mosaic, references
        self._coding, self._files = ClassCoding(nodata=tuple(nodata)), ExitStack()
        self._footprints = shapely.STRtree([mosaic.footprint(sheet) for sheet in mosaic.sheets])
        self._open(0)

    def close(self) -> None:
        """Close the rasters."""
        self._files.close()

    def turn_to(self, sheet: int) -> None:
        """Look at another place, which may be on another sheet. The pixels that were read are forgotten."""
        if sheet != self.sheet:
            self._open(sheet)
        self._box: Box | None = None

    def to_map(self, shape: shapely.Geometry) -> bytes:
        """Return a shape as WKB in the queue's CRS."""
        return bytes(self._mosaic.geometries_to_map(self._reader.sheet, np.array([shape]))[0].wkb)

    def centre(self, row: int, col: int) -> tuple[float, float]:
        """Return the x and y of a pixel's centre in the queue's CRS."""
        x, y = self._mosaic.to_map(self._reader.sheet, np.array(col + 0.5), np.array(row + 0.5))
        return float(x), float(y)

    def to_pixels(self, wkb: bytes) -> Shape:
        """Return a shape of the queue's CRS in the sheet's pixel coordinates."""
        return Shape.from_wkb(wkb).transformed(self._to_pixels)

    def box_of(self, shape: Shape) -> Box:
        """Return the pixels of the sheet around a shape. A shape that is off the sheet gets the first pixel."""
        return overlap(shape.box(), (0, 0, *self.shape)) or (0, 0, 1, 1)

    def read(self, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """Return the corrected classes and the labels of a box. A pixel without a class has no label either."""
        if self._box is None or overlap(box, self._box) != box:
            held = self._box or box
            joined = (*np.minimum(box, held)[:2].tolist(), *np.maximum(box, held)[2:].tolist())
            self._box = widened(joined, _MARGIN, self.shape)
            self._mapped, self._rows = self._reader.read(window_of(self._box)), -1
            self._truth = np.where(self._mapped == NO_CLASS, self._mapped, self._labels.read(window_of(self._box)))
        if self._rows != len(self._review.own_rows):
            top, left, bottom, right = self._box
            bounds = shapely.from_wkb(self.to_map(shapely.box(left, top, right, bottom))).bounds
            fixes = self._review.fixes.near(bounds, self.sheet, self._to_pixels)
            self._classes, self._rows = correct(self._mapped, self._box, fixes)[0], len(self._review.own_rows)
        return self._classes[within(box, self._box)], self._truth[within(box, self._box)]

    def errors(self, box: Box) -> np.ndarray:
        """Return a mask of the wrong pixels of a box."""
        classes, truth = self.read(box)
        return np.asarray((classes != truth) & (truth != NO_CLASS))

    def pairs(self, shape: Shape, box: Box | None = None) -> np.ndarray:
        """Count a shape's pixels, or those in ``box``, by their class and their label in an array of 256 × 256."""
        box = box or self.box_of(shape)
        (classes, truth), inside = self.read(box), shape.cover(box)
        return np.bincount(classes[inside].astype(np.int64) * 256 + truth[inside], minlength=256**2).reshape(256, 256)

    def count_classes(self, wkb: bytes, with_neighbours: bool) -> np.ndarray:
        """Return a polygon's pixels on this sheet by class, as the ``ClassCounter`` of ``DecisionRules``."""
        return np.asarray(self.pairs(self.to_pixels(wkb)).sum(axis=1)[: len(self._review.info.legend)])

    def count_errors(self, wkb: bytes) -> int:
        """Return the wrong pixels in a polygon of the queue's CRS, on all sheets that a correction there reaches."""
        own, total = self.sheet, _wrong(self.pairs(self.to_pixels(wkb)))
        near = self._footprints.query(shapely.box(*Shape.from_wkb(wkb).bounds())).tolist()
        for sheet in set(near) - {own} if self._review.info.georeferenced else ():
            self.turn_to(sheet)
            total += _wrong(self.pairs(self.to_pixels(wkb)))
        if self.sheet != own:
            self.turn_to(own)
        return total

    def _open(self, sheet: int) -> None:
        self._files.close()
        self._reader = self._files.enter_context(open_mosaic_sheet(self._mosaic, sheet))
        labels = self._files.enter_context(open_raster(self._references[sheet]))
        self._labels = ClassRaster(labels, self._review.info.legend, coding=self._coding)
        self.sheet, self.shape, self._box = sheet, self._reader.sheet.grid.shape, None
        self._to_pixels = self._mosaic.pixel_transform(self._reader.sheet)


def effect(pairs: np.ndarray, new: int, only: int | None) -> tuple[int, int]:
    """Return how many wrong pixels a correction would make right, and how many right ones it would make wrong.

    ``pairs`` is the result of ``ComparedMap.pairs`` for its shape.
    """
    changed = [old for old in (range(NO_CLASS) if only is None else [only]) if old != new]
    return int(pairs[changed, new].sum()), int(pairs[changed, changed].sum())


def _wrong(pairs: np.ndarray) -> int:
    labelled = pairs[:NO_CLASS, :NO_CLASS]
    return int(labelled.sum() - labelled.trace())
