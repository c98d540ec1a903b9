"""Ground truth for a simulated review: what reference labels say about each unit and audit point of a queue."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..errors import MapTriageError
from ..export.corrected_map import CorrectedMap
from ..geometry.boxes import overlap
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..mosaic.reader import MosaicSheetReader, open_mosaic_sheet
from ..mosaic.sheets import Sheet
from ..progress import Progress
from ..rasters.class_codes import ClassCoding
from ..rasters.classes import ClassRaster
from ..rasters.connected_components import label_regions
from ..rasters.grid import Grid, require_same_grid
from ..rasters.reading import blocks, open_raster, window_of
from ..store.queue_items import AuditPoint, Unit, unit_geometries
from ..vectors.polygonize import Polygonizer

MIN_FIX = 64
"""Like a person, the simulated reviewer fixes only connected errors of at least this many pixels."""
TILE = 256
"""The side, in pixels, of the tiles against which the effort of a review is measured."""


@dataclass(frozen=True)
class UnitTruth:
    """The comparison of one unit with the reference labels.

    Attributes:
        labelled: The number of its pixels that have both a class and a label.
        wrong: The number of those whose class differs from the label.
        fixes: For each connected error of at least ``MIN_FIX`` pixels, its outline as WKB, its true code and its size.
    """

    labelled: int
    wrong: int
    fixes: list[tuple[bytes, int, int]]

    @property
    def fixed(self) -> int:
        """The number of pixels that the fixes cover."""
        return sum(pixels for *_, pixels in self.fixes)


@dataclass(frozen=True)
class ReferenceComparison:
    """The comparison of a whole queue with the reference labels.

    Attributes:
        unit_truths: The comparison of each unit, by unit id.
        point_classes: The true class code at each audit point, by point id. It is None where there is no label.
        wrong: The number of wrong pixels in the whole map.
        tiles: The number of tiles of side ``TILE`` that hold any mapped pixel.
    """

    unit_truths: dict[int, UnitTruth]
    point_classes: dict[int, int | None]
    wrong: int
    tiles: int


def pair_references(sheets: Sequence[Sheet], references: Sequence[Path], progress: Progress) -> list[Path]:
    """Return a label raster for each sheet.

    They are matched by their grids, or else by name. If both fail, they are taken in order, with a warning if there are
    several. ``MapTriageError`` is raised if the numbers of sheets and rasters differ.
    """
    if len(references) != len(sheets):
        raise MapTriageError("reference_count", count=len(references), sheets=len(sheets))
    by_footprint = {}
    for path in references:
        with open_raster(path) as dataset:
            by_footprint[_footprint(Grid.of(dataset))] = path
    by_name = {path.stem.casefold(): path for path in references}
    for found in (
        [by_footprint.get(_footprint(sheet.grid)) for sheet in sheets],
        [by_name.get(sheet.classes.stem.removesuffix("_classes").casefold()) for sheet in sheets],
    ):
        if len(set(found) - {None}) == len(sheets):
            return [path for path in found if path]
    if len(sheets) > 1:
        pairs = "; ".join(f"{sheet.classes.name} with {path.name}" for sheet, path in zip(sheets, references))
        progress.warn(MapTriageError("paired_in_order", pairs=pairs))
    return list(references)


def _footprint(grid: Grid) -> object:
    return grid.shape, grid.transform


def compare_with_reference(
    corrected_map: CorrectedMap,
    references: Sequence[Path],
    units: Sequence[Unit],
    points: Sequence[AuditPoint],
    progress: Progress,
    nodata: tuple[str, ...] = (),
) -> ReferenceComparison:
    """Compare the map, before any corrections, with one label raster for each sheet.

    ``nodata`` has the fill values of the labels.

    Raises:
        MapTriageError: A label raster is not on the grid of its sheet, or no mapped pixel has a label.
    """
    codes, geometries = corrected_map.legend.codes, unit_geometries(corrected_map.queue)
    truths, point_classes, wrong, tiles, labelled = {}, {}, 0, 0, False
    by_sheet: list[list[Unit]] = [[] for _ in references]
    for unit in sorted(units, key=lambda unit: unit.unit_id):
        by_sheet[unit.sheet].append(unit)
    for (index, path), part in progress.shares(list(enumerate(references))):
        with open_mosaic_sheet(corrected_map.mosaic, index) as reader, open_raster(path) as dataset:
            require_same_grid(dataset, reader.raster.dataset)
            labels = ClassRaster(dataset, corrected_map.legend, coding=ClassCoding(nodata=nodata), warn=progress.warn)
            for window in part.part(0, 0.1).over(reader.windows(TILE)):
                mapped, truth = reader.read(window), labels.read(window)
                known = (mapped != NO_CLASS) & (truth != NO_CLASS)
                wrong, labelled = wrong + int((known & (mapped != truth)).sum()), labelled or bool(known.any())
                tiles += sum((mapped[x.toslices()] != NO_CLASS).any() for x in blocks(mapped.shape, TILE, TILE))
            to_pixels = corrected_map.mosaic.pixel_transform(reader.sheet)
            for unit in part.part(0.1, 1).over(by_sheet[index]):
                shape = Shape.from_wkb(geometries[unit.unit_id]).transformed(to_pixels)
                truths[unit.unit_id] = _unit_truth(reader, labels, shape)
            for point in (point for point in points if point.sheet == index):
                label = labels.read(Window(point.col, point.row, 1, 1))[0, 0]
                point_classes[point.point_id] = None if label == NO_CLASS else codes[label]
    if not labelled:
        raise MapTriageError("no_reference_labels", path=references[0])
    return ReferenceComparison(truths, point_classes, wrong, int(tiles))


def _unit_truth(reader: MosaicSheetReader, labels: ClassRaster, shape: Shape) -> UnitTruth:
    """Compare the pixels of one unit with the labels. ``shape`` is in the sheet's pixel coordinates."""
    box = overlap(shape.box(), (0, 0, *reader.sheet.grid.shape)) or (0, 0, 1, 1)
    window = window_of(box)
    mapped, truth = reader.read(window), labels.read(window)
    known = shape.cover(box) & (mapped != NO_CLASS) & (truth != NO_CLASS)
    wrong = known & (mapped != truth)
    fixes = []
    if wrong.sum() >= MIN_FIX:
        errors, _ = label_regions(np.where(wrong, truth, NO_CLASS))
        _, first, sizes = np.unique(errors[wrong], return_index=True, return_counts=True)
        large = np.flatnonzero(sizes >= MIN_FIX)
        polygonizer = Polygonizer()
        polygonizer.add(window, np.where(wrong & (sizes[errors] >= MIN_FIX), errors, -1))
        shapes = reader.mosaic.geometries_to_map(
            reader.sheet, np.array([polygonizer.take(error) for error in large.tolist()], object)
        )
        true_codes = np.array(reader.sheet.legend.codes)[truth[wrong][first[large]]].tolist()
        fixes = list(zip([item.wkb for item in shapes], true_codes, sizes[large].tolist()))
    return UnitTruth(int(known.sum()), int(wrong.sum()), fixes)
