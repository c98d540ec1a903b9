"""A queue with its decisions and its rasters, checked to belong together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import shapely
from rasterio.windows import Window

from ..errors import MapTriageError
from ..files.paths import absolute
from ..geometry.polygons import Shape
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.reading import box_of, open_raster, pixel_digest
from ..store.corrections import Correction, correct
from ..store.history import Conflict, History, find_conflicts, replay
from ..store.journal import CORRECTIONS, Decision
from ..store.queue_info import SheetRecord, read_info
from ..store.queue_items import geometries_of


class CorrectedMap:
    """``classes`` are rasters that have moved. Each is recognised by its pixels and its place."""

    def __init__(self, queue: Path, classes: Sequence[Path], progress: Progress) -> None:
        self.queue, self.info = queue, read_info(queue)
        self.legend = self.info.legend
        history = History(queue, self.info.queue_id)
        self.rows = history.rows()
        self.decisions = replay(self.rows)[0]
        self.fixes = [row for row in self.decisions if row.kind in CORRECTIONS]
        self.geometries = shapely.from_wkb([row.geometry for row in self.fixes], on_invalid="fix")
        self._tree = shapely.STRtree(self.geometries)
        self.mosaic = Mosaic(self._sheets(classes, progress.part(0, 1, "Checking the class rasters")))
        self.files = [queue, *history.journals, *(sheet.classes for sheet in self.mosaic.sheets)]

    def _sheets(self, moved: Sequence[Path], progress: Progress) -> list[Sheet]:
        given = {path: _identify(path, progress.part(0, 0)) for path in moved}
        sheets: list[Sheet] = []
        for source, part in progress.shares(self.info.sources):
            path = next((path for path, found in given.items() if _fits(source, *found)), None)
            path = path or absolute(self.queue.parent / source.classes)
            if not path.exists() and not moved:
                raise MapTriageError("raster_moved", path=path, queue=self.queue)
            if not path.exists():
                path = next((other for other in given if other not in [x.classes for x in sheets]), path)
            grid, digest = given.get(path) or _identify(path, part)
            if not _fits(source, grid, digest):
                raise MapTriageError("foreign_raster", path=path, queue=self.queue)
            photo = absolute(self.queue.parent / source.photo) if source.photo else None
            sheets.append(Sheet(path, grid, self.legend, None, photo=photo))
        for path, found in given.items():
            if not any(_fits(source, *found) for source in self.info.sources):
                raise MapTriageError("foreign_raster", path=path, queue=self.queue)
        return sheets

    def corrector(self, index: int, wanted: Callable[[Decision], bool] = lambda _: True) -> Corrector:
        """The corrections on one sheet. They follow the ground, across sheets, where there is georeferencing."""
        sheet, codes = self.mosaic.sheets[index], self.legend.codes
        to_pixels = self.mosaic.pixel_transform(sheet)
        corrections = []
        for number in self._tree.query(self.mosaic.footprint(sheet)).tolist():
            row = self.fixes[number]
            if wanted(row) and (self.info.georeferenced or row.sheet in (None, index)):
                shape = Shape.from_wkb(row.geometry or b"").transformed(to_pixels)
                corrections.append(Correction.of(number, row, shape, codes))
        return Corrector(corrections)

    def conflicts(self) -> list[Conflict]:
        """Those on units and points, and corrections that reach into another reviewer's work.

        That is a correction to another class, or a unit that had been called correct.
        """
        conflicts = find_conflicts(self.decisions)
        if len({row.reviewer for row in self.decisions}) < 2 or not self.fixes:
            return conflicts
        listed = {conflict.unit_id for conflict in conflicts} - {None}
        passed = [row for row in self.decisions if row.kind == "verdict" and row.verdict == "correct"]
        outlines = shapely.from_wkb(geometries_of(self.queue, [row.unit_id or 0 for row in passed]))
        rows, shapes = [*self.fixes, *passed], np.array([*self.geometries, *outlines], object)
        for first, second in self._tree.query(shapes).T.tolist():
            one, other = rows[first], rows[second]
            rivals = one.time < other.time and one.reviewer != other.reviewer and one.new_class != other.new_class
            known = one.unit_id == other.unit_id and one.unit_id in listed
            if rivals and not known and (self.info.georeferenced or one.sheet == other.sheet):
                pair = shapely.make_valid(shapes[[first, second]], method="structure")
                if shapely.intersection(*pair).area > 1e-6 * shapely.area(pair).min():
                    conflicts.append(Conflict(None, None, [one, other]))
        return conflicts

    def strays(self) -> int:
        """How many corrections lie on no sheet."""
        footprints = [self.mosaic.footprint(sheet) for sheet in self.mosaic.sheets]
        return len(self.fixes) - len(set(self._tree.query(footprints)[1]))


class Corrector:
    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._corrections = corrections
        boxes = np.array([item.shape.box() for item in corrections], float).reshape(-1, 4)
        self._tree = shapely.STRtree(shapely.box(*boxes.T))

    def near(self, window: Window) -> list[Correction]:
        return [self._corrections[index] for index in self._tree.query(shapely.box(*box_of(window)))]

    def __call__(self, window: Window, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The corrected indices, and for each changed pixel its place in ``Reviewed.fixes``."""
        return correct(indices, box_of(window), self.near(window))


def _identify(path: Path, progress: Progress) -> tuple[Grid, str]:
    with open_raster(path) as dataset:
        return Grid.of(dataset), pixel_digest(dataset, progress)


def _fits(source: SheetRecord, grid: Grid, digest: str) -> bool:
    return digest == source.digest and np.allclose(grid.placement.to_gdal(), source.transform, rtol=1e-12, atol=0)
