"""A corrected sheet as polygons without gaps or overlaps."""

from __future__ import annotations

import math

import numpy as np
import shapely
from rasterio.windows import Window

from ..options import ApplyOptions
from ..progress import Progress
from ..queues.objects import connect, group_pieces
from ..queues.owned import OwnedMap
from ..queues.pieces import survey
from ..rasters.grid import Grid
from ..rasters.ground import pixel_areas
from ..rasters.outlines import Outlines
from .reviewed import Corrector


def sheet_polygons(
    owned: OwnedMap, corrector: Corrector, options: ApplyOptions, progress: Progress
) -> dict[str, np.ndarray]:
    """``index``, ``area`` and ``geometry`` in the queue's CRS. Sizes in metres are taken at the sheet's centre."""

    def read(window: Window) -> np.ndarray:
        return corrector(window, owned.read(window))[0]

    grid, windows = owned.sheet.grid, owned.windows()
    pixel_area = central_pixel_area(grid)
    block_side = max(windows[0].height, windows[0].width)
    pieces = survey(read, windows, block_side, owned.sheet.classes, progress.part(0, 0.3))
    grouping = group_pieces(pieces, options.min_area / pixel_area, cut_large=False)
    # A speck that takes its host's class may have been all that parted two polygons of that class.
    first, second = grouping.groups[pieces.borders[:2]]
    alike = grouping.classes[first] == grouping.classes[second]
    dissolved = connect(len(grouping.classes), first[alike], second[alike])
    classes = grouping.classes[np.unique(dissolved, return_index=True)[1]]
    outlines, areas = Outlines(), np.zeros(len(classes))
    polygon_of_piece = dissolved[grouping.groups]
    for window in progress.part(0.3, 0.8).over(windows):
        labels = pieces.paint(window, read(window), polygon_of_piece)
        outlines.add(window, labels)
        np.add.at(areas, labels[labels >= 0], pixel_areas(grid, window)[labels >= 0])
    traced = np.array([outlines.take(label) for label in progress.part(0.8, 0.9).over(range(len(classes)))], object)
    shapes = _simplified(traced, options.simplify / math.sqrt(pixel_area)) if len(traced) else traced
    return {
        "index": classes,
        "area": areas * shapely.area(shapes) / shapely.area(traced),
        "geometry": owned.mosaic.place(owned.sheet, shapes),
    }


def central_pixel_area(grid: Grid) -> float:
    return float(pixel_areas(grid, Window(grid.shape[1] // 2, grid.shape[0] // 2, 1, 1))[0, 0])


def _simplified(polygons: np.ndarray, tolerance: float) -> np.ndarray:
    """Neighbours end up with the same vertices on the edge that they share. The map's outer edge stays exact."""
    # With a vertex at every pixel corner, each junction is a vertex of all the polygons that meet there.
    noded = shapely.transform(shapely.segmentize(polygons, 1), np.round)
    coverage = shapely.coverage_simplify(noded, 0)
    return np.asarray(
        shapely.coverage_simplify(coverage, tolerance, simplify_boundary=False) if tolerance else coverage
    )
