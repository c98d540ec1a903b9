"""A simulated reviewer's eyes: what reference labels say about each unit and audit point of a queue."""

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
from ..rasters.classes import ClassRaster
from ..rasters.connected_components import label_regions
from ..rasters.grid import Grid, require_same_grid
from ..rasters.reading import blocks, open_raster, window_of
from ..store.queue_items import AuditPoint, Unit, unit_geometries
from ..vectors.polygonize import Polygonizer

MIN_FIX = 64
"""Like a person, the simulated reviewer fixes only connected errors of at least this many pixels."""
TILE = 256


@dataclass(frozen=True)
class UnitTruth:
    """Pixels of one unit. ``fixes`` has the WKB, the right code and the pixels of each error that is large enough."""

    labelled: int
    wrong: int
    fixes: list[tuple[bytes, int, int]]

    @property
    def fixed(self) -> int:
        return sum(pixels for *_, pixels in self.fixes)


@dataclass(frozen=True)
class ReferenceComparison:
    """By unit id and by point id. ``wrong`` and ``tiles``, of ``TILE`` pixels, are counts for the whole map."""

    findings: dict[int, UnitTruth]
    seen: dict[int, int | None]
    wrong: int
    tiles: int


def pair_references(sheets: Sequence[Sheet], references: Sequence[Path], progress: Progress) -> list[Path]:
    """A label raster for each sheet: by place on the ground, else by name, else in order."""
    if len(references) != len(sheets):
        raise MapTriageError("reference_count", count=len(references), sheets=len(sheets))
    places = {}
    for path in references:
        with open_raster(path) as dataset:
            places[_place(Grid.of(dataset))] = path
    named = {path.stem.casefold(): path for path in references}
    for found in (
        [places.get(_place(sheet.grid)) for sheet in sheets],
        [named.get(sheet.classes.stem.removesuffix("_classes").casefold()) for sheet in sheets],
    ):
        if len(set(found) - {None}) == len(sheets):
            return [path for path in found if path]
    if len(sheets) > 1:
        pairs = "; ".join(f"{sheet.classes.name} with {path.name}" for sheet, path in zip(sheets, references))
        progress.warn(MapTriageError("paired_in_order", pairs=pairs))
    return list(references)


def _place(grid: Grid) -> object:
    return grid.shape, grid.transform


def compare_with_reference(
    reviewed: CorrectedMap,
    references: Sequence[Path],
    units: Sequence[Unit],
    points: Sequence[AuditPoint],
    progress: Progress,
) -> ReferenceComparison:
    codes, geometries = reviewed.legend.codes, unit_geometries(reviewed.queue)
    findings, seen, wrong, tiles, labelled = {}, {}, 0, 0, False
    by_sheet: list[list[Unit]] = [[] for _ in references]
    for unit in sorted(units, key=lambda unit: unit.unit_id):
        by_sheet[unit.sheet].append(unit)
    for (index, path), part in progress.shares(list(enumerate(references))):
        with open_mosaic_sheet(reviewed.mosaic, index) as owned, open_raster(path) as dataset:
            require_same_grid(dataset, owned.raster.dataset)
            labels = ClassRaster(dataset, reviewed.legend)
            for window in part.part(0, 0.1).over(owned.windows(TILE)):
                mapped, truth = owned.read(window), labels.read(window)
                known = (mapped != NO_CLASS) & (truth != NO_CLASS)
                wrong, labelled = wrong + int((known & (mapped != truth)).sum()), labelled or bool(known.any())
                tiles += sum((mapped[x.toslices()] != NO_CLASS).any() for x in blocks(mapped.shape, TILE, TILE))
            to_pixels = reviewed.mosaic.pixel_transform(owned.sheet)
            for unit in part.part(0.1, 1).over(by_sheet[index]):
                shape = Shape.from_wkb(geometries[unit.unit_id]).transformed(to_pixels)
                findings[unit.unit_id] = _inspect(owned, labels, shape)
            for point in (point for point in points if point.sheet == index):
                label = labels.read(Window(point.col, point.row, 1, 1))[0, 0]
                seen[point.point_id] = None if label == NO_CLASS else codes[label]
    if not labelled:
        raise MapTriageError("no_reference_labels", path=references[0])
    return ReferenceComparison(findings, seen, wrong, int(tiles))


def _inspect(owned: MosaicSheetReader, labels: ClassRaster, shape: Shape) -> UnitTruth:
    box = overlap(shape.box(), (0, 0, *owned.sheet.grid.shape)) or (0, 0, 1, 1)
    window = window_of(box)
    mapped, truth = owned.read(window), labels.read(window)
    known = shape.cover(box) & (mapped != NO_CLASS) & (truth != NO_CLASS)
    wrong = known & (mapped != truth)
    fixes = []
    if wrong.sum() >= MIN_FIX:
        errors, _ = label_regions(np.where(wrong, truth, NO_CLASS))
        _, first, sizes = np.unique(errors[wrong], return_index=True, return_counts=True)
        large = np.flatnonzero(sizes >= MIN_FIX)
        outlines = Polygonizer()
        outlines.add(window, np.where(wrong & (sizes[errors] >= MIN_FIX), errors, -1))
        shapes = owned.mosaic.place(owned.sheet, np.array([outlines.take(error) for error in large.tolist()], object))
        right = np.array(owned.sheet.legend.codes)[truth[wrong][first[large]]].tolist()
        fixes = list(zip([item.wkb for item in shapes], right, sizes[large].tolist()))
    return UnitTruth(int(known.sum()), int(wrong.sum()), fixes)
