"""A corrected sheet as polygons without gaps or overlaps."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import shapely
from rasterio.windows import Window

from ..mosaic.reader import MosaicSheetReader
from ..mosaic.region_graph import build_region_graph
from ..mosaic.region_merging import component_labels, merge_regions
from ..options import ApplyOptions
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.pixel_area import pixel_areas
from ..vectors.polygonize_coverage import polygonize_coverage
from .corrected_map import Corrector


def polygonize_sheet(
    owned: MosaicSheetReader, corrector: Corrector, options: ApplyOptions, progress: Progress
) -> Iterator[dict[str, np.ndarray]]:
    """Lots of ``index``, ``area`` and ``geometry`` in the queue's CRS. Metres are those at the sheet's centre."""

    def read(window: Window) -> np.ndarray:
        return corrector(window, owned.read(window))[0]

    grid, windows = owned.sheet.grid, owned.windows()
    pixel_area = central_pixel_area(grid)
    block_side = max(windows[0].height, windows[0].width)
    pieces = build_region_graph(read, windows, block_side, owned.sheet.classes, progress.part(0, 0.3))
    grouping = merge_regions(pieces, options.min_area / pixel_area, cut_large=False)
    # A speck that takes its host's class may have been all that parted two polygons of that class.
    first, second = grouping.groups[pieces.borders[:2]]
    alike = grouping.classes[first] == grouping.classes[second]
    dissolved = component_labels(len(grouping.classes), first[alike], second[alike])
    classes = grouping.classes[np.unique(dissolved, return_index=True)[1]]
    areas, polygon_of_piece = np.zeros(len(classes)), dissolved[grouping.groups]

    def labelled() -> Iterator[tuple[Window, np.ndarray]]:
        for window in progress.part(0.3, 0.7).over(windows):
            labels = pieces.paint(window, read(window), polygon_of_piece)
            np.add.at(areas, labels[labels >= 0], pixel_areas(grid, window)[labels >= 0])
            yield window, labels

    lots, done = polygonize_coverage(labelled(), grid.shape), 0
    tolerance = options.simplify / math.sqrt(pixel_area)
    for traced in [np.concatenate(list(lots))] if tolerance and len(classes) else lots:
        progress.part(0.7, 1).report(done / len(classes))
        # The map's outer edge stays exact.
        shapes = shapely.coverage_simplify(traced, tolerance, simplify_boundary=False) if tolerance else traced
        here, done = slice(done, done + len(traced)), done + len(traced)
        yield {
            "index": classes[here],
            "area": areas[here] * shapely.area(shapes) / shapely.area(traced),
            "geometry": owned.mosaic.place(owned.sheet, shapes),
        }


def central_pixel_area(grid: Grid) -> float:
    return float(pixel_areas(grid, Window(grid.shape[1] // 2, grid.shape[0] // 2, 1, 1))[0, 0])
