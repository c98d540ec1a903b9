"""Converting the corrected map to polygons without gaps or overlaps, with optional generalisation."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import shapely
from rasterio.windows import Window

from ..mosaic.reader import MosaicSheetReader, open_mosaic_sheet
from ..mosaic.region_graph import build_region_graph
from ..mosaic.region_merging import component_labels, merge_regions
from ..options import ApplyOptions
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.pixel_area import pixel_areas
from ..vectors.polygonize_coverage import polygonize_coverage
from ..vectors.writing import Columns
from .corrected_map import CorrectedMap, Corrector


def polygonize_sheet(
    reader: MosaicSheetReader, corrector: Corrector, options: ApplyOptions, progress: Progress
) -> Iterator[dict[str, np.ndarray]]:
    """Yield a corrected sheet's polygons in batches, as the columns ``index``, ``area`` and ``geometry``.

    ``index`` is the class index, and ``geometry`` is in the queue's CRS. The options ``min_area`` and ``simplify`` are
    converted from metres to pixels at the sheet's centre.
    """

    def read(window: Window) -> np.ndarray:
        return corrector(window, reader.read(window))[0]

    grid, windows = reader.sheet.grid, reader.windows()
    pixel_area = central_pixel_area(grid)
    block_side = max(windows[0].height, windows[0].width)
    regions = build_region_graph(read, windows, block_side, reader.sheet.classes, progress.part(0, 0.3))
    merged = merge_regions(regions, options.min_area / pixel_area, cut_large=False)
    # A small region that was merged away may have been all that separated two polygons of one class, so join those.
    first, second = merged.groups[regions.borders[:2]]
    same_class = merged.classes[first] == merged.classes[second]
    dissolved = component_labels(len(merged.classes), first[same_class], second[same_class])
    classes = merged.classes[np.unique(dissolved, return_index=True)[1]]
    areas, polygon_of_region = np.zeros(len(classes)), dissolved[merged.groups]

    def labelled() -> Iterator[tuple[Window, np.ndarray]]:
        for window in progress.part(0.3, 0.7).over(windows):
            labels = regions.paint(window, read(window), polygon_of_region)
            np.add.at(areas, labels[labels >= 0], pixel_areas(grid, window)[labels >= 0])
            yield window, labels

    batches, done = polygonize_coverage(labelled(), grid.shape), 0
    tolerance = options.simplify / math.sqrt(pixel_area)
    if tolerance and len(classes):
        # Shared edges stay shared only if all the polygons are simplified together.
        batches = iter([np.concatenate(list(batches))])
    for traced in batches:
        progress.part(0.7, 1).report(done / len(classes))
        # The map's outer edge stays exact.
        shapes = shapely.coverage_simplify(traced, tolerance, simplify_boundary=False) if tolerance else traced
        batch_rows, done = slice(done, done + len(traced)), done + len(traced)
        yield {
            "index": classes[batch_rows],
            "area": areas[batch_rows] * shapely.area(shapes) / shapely.area(traced),
            "geometry": reader.mosaic.geometries_to_map(reader.sheet, shapes),
        }


def central_pixel_area(grid: Grid) -> float:
    """Return the ground area of the pixel at the grid's centre in square metres, or 1 without a CRS."""
    return float(pixel_areas(grid, Window(grid.shape[1] // 2, grid.shape[0] // 2, 1, 1))[0, 0])


def polygon_columns(corrected: CorrectedMap, options: ApplyOptions, progress: Progress) -> Iterator[Columns]:
    """Yield the attributes and geometries of the layer in ``map.gpkg``, in batches and sheet by sheet."""
    legend = corrected.legend
    for index, part in progress.shares(range(len(corrected.mosaic.sheets))):
        with open_mosaic_sheet(corrected.mosaic, index) as reader:
            for batch in polygonize_sheet(reader, corrected.corrector(index), options, part):
                indices = batch.pop("index")
                yield {
                    "class": np.array(legend.codes)[indices],
                    "class_name": np.array(legend.names, object)[indices],
                    **batch,
                    "source": np.full(len(indices), reader.sheet.classes.name, object),
                }
