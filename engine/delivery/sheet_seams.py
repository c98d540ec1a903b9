"""Joining the polygons of neighbouring sheets into one coverage.

Sheets on one pixel grid meet exactly. Where the grids differ, a sheet is traced one pixel further under the earlier
sheets, so that no gap is left, and the earlier sheet keeps the ground that both then have.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import shapely
from rasterio.windows import Window
from scipy import ndimage

from ..legend import NO_CLASS
from ..mosaic.reader import MosaicSheetReader
from .coverage import Coverage, sieved
from .faces import Faces
from .nodes import rounded, share_nodes, without_spare_nodes
from .outlines import on_pixel_corners
from .specification import Specification
from .topology import rim_of

CLASSES = 256
"""A label is a class index, plus this many for each sheet if the sheets are kept apart."""
_CRUMB = 0.5
"""What is left of a polygon under an earlier sheet is merged away if it has fewer pixels than this."""


def share_a_grid(spec: Specification, sheets: list[int]) -> bool:
    """Return whether the pixels of all ``sheets`` lie on the grid of the first."""
    plane = spec.plane(sheets[0])
    for index in sheets[1:]:
        corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * spec.corrected.mosaic.sheets[index].grid.shape[::-1]
        offsets = on_pixel_corners(plane.points_from_map(spec.plane(index).points_to_map(corners))) - corners
        if (offsets != np.rint(offsets[0])).any():
            return False
    return True


def overlapping_reader(reader: MosaicSheetReader) -> Callable[[Window], np.ndarray]:
    """Return a function like ``reader.read``, except that it reads one pixel further under the earlier sheets."""
    whole = Window(0, 0, *reader.sheet.grid.shape[::-1])

    def read(window: Window) -> np.ndarray:
        wider = Window(window.col_off - 1, window.row_off - 1, window.width + 2, window.height + 2).intersection(whole)
        covered = reader.mask_overlap(wider, np.zeros((wider.height, wider.width), np.uint8)) == NO_CLASS
        top, left = window.row_off - wider.row_off, window.col_off - wider.col_off
        hidden = ndimage.minimum_filter(covered, 3)[top : top + window.height, left : left + window.width]
        return np.where(hidden, np.uint8(NO_CLASS), reader.raster.read(window))

    return read


def joined_sheets(spec: Specification, traced: dict[int, Coverage], one_grid: bool) -> Coverage:
    """Return the polygons of several sheets as one coverage, in the pixel coordinates of the first.

    ``traced`` has each sheet's polygons in its own pixel coordinates, and is emptied to save memory.
    """
    plane, parts = spec.plane(next(iter(traced))), list[Coverage]()
    sizes = np.array([spec.plane(index).pixel_size for index in traced]) / plane.pixel_size
    for index in list(traced):
        own = traced.pop(index)
        shapes = own.shapes
        if parts:
            in_plane = plane.from_map(shapely.transform(shapes, spec.plane(index).points_to_map))
            shapes = rounded(shapely.transform(in_plane, on_pixel_corners))
        parts.append(Coverage(shapes, own.labels + index * CLASSES * spec.options.by_sheet))
    if len(parts) == 1 or not any(map(len, parts)):
        return parts[0]
    coverage = Coverage(np.concatenate([x.shapes for x in parts]), np.concatenate([x.labels for x in parts]))
    del parts
    if not one_grid:
        faces = Faces(coverage.shapes, rim_of(coverage.shapes), 3 * sizes.max())
        merged = faces.merged(coverage.labels[faces.owners], np.ones(len(faces.shapes), bool))
        return sieved(merged, lambda polygons: shapely.area(polygons.shapes) < _CRUMB * sizes.min() ** 2)
    coverage = Coverage(share_nodes(coverage.shapes), coverage.labels).dissolved()
    return Coverage(without_spare_nodes(coverage.shapes, np.empty(0, complex)), coverage.labels)
