"""The polygons of a corrected raster map: traced, moved onto the drawn edges, joined across sheets and generalised."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from rasterio.windows import Window

from ..errors import MapTriageError
from ..mosaic.reader import open_mosaic_sheet
from ..mosaic.region_graph import build_region_graph
from ..mosaic.region_merging import component_labels, merge_regions
from ..progress import Progress
from ..rasters.pixel_area import pixel_areas
from ..vectors.polygonize_coverage import polygonize_coverage
from .coverage import Coverage, sieved
from .drawn_edges import follow_outlines
from .nodes import LineIndex, split_lines
from .plane import Plane
from .sheet_seams import CLASSES, joined_sheets, overlapping_reader, share_a_grid
from .specification import Specification

MAX_JOINED_VERTICES = 12_000_000
"""Once the sheets that are being joined have this many vertices, the next sheet starts anew."""
_PixelSums = dict[int, tuple[shapely.Geometry, float]]
"""Polygons as they were traced, each with the sum of its pixels' ground areas, by the polygon's ``id``."""


@dataclass(frozen=True)
class RasterPolygons:
    """The finished polygons of some sheets, which form one coverage.

    Attributes:
        sheets: The sheets' positions in the mosaic.
        plane: The pixel coordinates of the first of them.
        shapes: The polygons in the queue's CRS.
        classes: Each one's class index.
        areas: Each one's ground area.
        sources: The position of the sheet that each lies on, or on which it has an inner point.
        checking: The section of the progress that is left for checking them.
    """

    sheets: list[int]
    plane: Plane
    shapes: np.ndarray
    classes: np.ndarray
    areas: np.ndarray
    sources: np.ndarray
    checking: Progress


def raster_polygons(spec: Specification, progress: Progress) -> Iterator[RasterPolygons]:
    """Yield the polygons of each set of sheets that touch. Sheets without georeferencing each come alone."""
    mosaic = spec.corrected.mosaic
    joins = spec.corrected.info.georeferenced and not spec.as_released
    footprints = np.array([mosaic.footprint(sheet) for sheet in mosaic.sheets])
    pixel_sizes = (shapely.area(footprints) / [np.prod(sheet.grid.shape) for sheet in mosaic.sheets]) ** 0.5
    touching = shapely.STRtree(footprints).query(footprints, "dwithin", pixel_sizes / 2)
    touching = touching[:, (touching[0] != touching[1]) & joins]
    groups, done = component_labels(len(footprints), *touching), 0
    tracing_share = 0.3 if spec.generalises else 0.6
    for group in range(groups.max() + 1):
        waiting = np.flatnonzero(groups == group).tolist()
        one_grid = share_a_grid(spec, waiting)
        while waiting:
            whole = progress.part(done / len(footprints), (done + len(waiting)) / len(footprints))
            traced: dict[int, Coverage] = {}
            pixel_sums: _PixelSums = {}
            vertices = 0
            for index, part in whole.part(0, tracing_share).shares(waiting):
                others = spec.plane(index).from_map(footprints[touching[1, touching[0] == index]])
                traced[index] = _sheet_polygons(spec, index, others, one_grid or not traced, pixel_sums, part)
                vertices += shapely.get_num_coordinates(traced[index].shapes).sum()
                if vertices > MAX_JOINED_VERTICES:
                    break
            sheets, finishing = list(traced), whole.part(0, len(traced) / len(waiting)).part(tracing_share, 1)
            waiting, done = waiting[len(sheets) :], done + len(sheets)
            if waiting and not spec.options.by_sheet:
                progress.warn(MapTriageError("sheets_not_joined", path=mosaic.sheets[waiting[0]].classes))
            yield _finished(spec, sheets, joined_sheets(spec, traced, one_grid), footprints, pixel_sums, finishing)


def _sheet_polygons(
    spec: Specification,
    index: int,
    others: np.ndarray,
    meets_exactly: bool,
    pixel_sums: _PixelSums,
    progress: Progress,
) -> Coverage:
    """Return a corrected sheet's polygons in its own pixel coordinates, labelled by class.

    Args:
        spec: The map and its options.
        index: The sheet's position in the mosaic.
        others: The footprints of the sheets that touch it.
        meets_exactly: Whether the sheet ends where the earlier ones begin. Otherwise it reaches under them.
        pixel_sums: Receives the traced polygons, if they may be delivered as they are.
        progress: Receives progress and allows cancelling.
    """
    corrector, outlines = spec.corrected.corrector(index), spec.outlines(index)
    min_pixels = spec.options.min_area / spec.plane(index).pixel_area
    with open_mosaic_sheet(spec.corrected.mosaic, index) as reader:
        read_mapped = reader.read if meets_exactly else overlapping_reader(reader)

        def read(window: Window) -> np.ndarray:
            return corrector(window, read_mapped(window))[0]

        grid, windows = reader.sheet.grid, reader.windows()
        block_side = max(windows[0].height, windows[0].width)
        regions = build_region_graph(read, windows, block_side, reader.sheet.classes, progress.part(0, 0.3))
        # A region may go on in the next sheet, or grow to its drawn outline. Those are judged later, as polygons.
        spared = np.concatenate([others, shapely.get_rings(shapely.get_parts(outlines.shapes[outlines.is_vector]))])
        sizes = regions.pixels.copy()
        if len(spared) and len(small := np.flatnonzero(sizes < min_pixels)):
            boxes = shapely.box(*(regions.boxes[small][:, [1, 0, 3, 2]] + [-1, -1, 1, 1]).T)
            sizes[small[shapely.STRtree(boxes).query(spared, "intersects")[1]]] = np.ceil(min_pixels)
        merged = merge_regions(replace(regions, pixels=sizes), min_pixels, cut_large=False)
        # A small region that was merged away may have been all that separated two polygons of one class.
        first, second = merged.groups[regions.borders[:2]]
        same_class = merged.classes[first] == merged.classes[second]
        dissolved = component_labels(len(merged.classes), first[same_class], second[same_class])
        classes = merged.classes[np.unique(dissolved, return_index=True)[1]]
        areas, polygon_of_region = np.zeros(len(classes)), dissolved[merged.groups]

        def labelled() -> Iterator[tuple[Window, np.ndarray]]:
            for window in progress.part(0.3, 0.8).over(windows):
                labels = regions.paint(window, read(window), polygon_of_region)
                np.add.at(areas, labels[labels >= 0], pixel_areas(grid, window)[labels >= 0])
                yield window, labels

        shapes = np.concatenate([np.empty(0, object), *polygonize_coverage(labelled(), grid.shape)])
    if not (len(others) or spec.generalises):
        pixel_sums.update(zip(map(id, shapes), zip(shapes, areas)))
    if outlines.is_vector.any():
        progress.part(0.8, 1, "Following the drawn edges").report(0)
    return follow_outlines(Coverage(shapes, classes), outlines, corrector.corrections)


def _finished(
    spec: Specification,
    sheets: list[int],
    coverage: Coverage,
    footprints: np.ndarray,
    pixel_sums: _PixelSums,
    progress: Progress,
) -> RasterPolygons:
    """Generalise the joined polygons of some sheets, and measure them."""
    options, plane = spec.options, spec.plane(sheets[0])
    drawn, corners = spec.drawn_on(sheets, plane)
    if spec.generalises and len(coverage):
        seams = split_lines(plane.from_map(footprints[sheets])) if options.by_sheet else np.empty(0, object)
        if options.min_area:
            coverage = _sieved(spec, coverage, plane)
        fixed = LineIndex(np.append(drawn, seams))
        coverage = spec.generalised(
            coverage, lambda labels: labels % CLASSES, fixed, plane, True, progress.part(0, 0.8)
        )
        if spec.square:
            coverage = coverage.dissolved()
    if options.min_area:
        coverage = _sieved(spec, coverage, plane)
    areas = np.array([pixel_sums.get(id(shape), (None, np.nan))[1] for shape in coverage.shapes], float)
    areas[np.isnan(areas)] = plane.ground_areas(coverage.shapes[np.isnan(areas)])
    pixel_sums.clear()
    shapes, sources = plane.to_map(coverage.shapes, corners), np.full(len(coverage), sheets[0])
    if options.by_sheet:
        sources = coverage.labels // CLASSES
    elif len(sheets) > 1:
        sheet, polygon = shapely.STRtree(shapely.point_on_surface(shapes)).query(footprints[sheets], "intersects")
        sources[polygon[::-1]] = np.array(sheets)[sheet[::-1]]
    checking = progress.part(0.8, 1, "Checking the delivery")
    return RasterPolygons(sheets, plane, shapes, coverage.labels % CLASSES, areas, sources, checking)


def _sieved(spec: Specification, coverage: Coverage, plane: Plane) -> Coverage:
    """Merge the polygons under the minimum mapping unit, into a neighbour without right angles where there is one."""

    def preference(speck: np.ndarray, host: np.ndarray) -> np.ndarray:
        return np.asarray(2 * (speck // CLASSES == host // CLASSES) + ~np.isin(host % CLASSES, spec.square))

    return sieved(coverage, lambda polygons: plane.are_under(polygons.shapes, spec.options.min_area), preference)
