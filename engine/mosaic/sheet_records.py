"""A queue's record of each class raster, and finding and checking that raster again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..files.paths import absolute
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.reading import open_raster, pixel_digest
from ..store.queue_info import QueueInfo, SheetRecord
from .sheets import Sheet


def sheet_record(sheet: Sheet, stored: Callable[[Path], str], progress: Progress) -> SheetRecord:
    """Return what the queue file stores about a sheet. ``stored`` converts a path to its stored, relative form."""
    with open_raster(sheet.classes) as dataset:
        digest = pixel_digest(dataset, progress)
    uncertainty, photo = (stored(path) if path else None for path in (sheet.uncertainty, sheet.photo))
    transform = list(sheet.grid.placement.to_gdal())
    return SheetRecord(stored(sheet.classes), uncertainty, photo, sheet.run_id, digest, transform)


def find_sheets(queue: Path, info: QueueInfo, moved: Sequence[Path], progress: Progress) -> list[Sheet]:
    """Find each of the queue's class rasters, among the ``moved`` ones or else where the queue recorded it."""
    given = {path: _grid_and_digest(path, progress.part(0, 0)) for path in moved}
    sheets: list[Sheet] = []
    for source, part in progress.shares(info.sources):
        path = next((path for path, found in given.items() if _matches_record(source, *found)), None)
        path = path or absolute(queue.parent / source.classes)
        if not path.exists() and not moved:
            raise MapTriageError("raster_moved", path=path, queue=queue)
        if not path.exists():
            path = next((other for other in given if other not in [x.classes for x in sheets]), path)
        grid, digest = given.get(path) or _grid_and_digest(path, part)
        if not _matches_record(source, grid, digest):
            raise MapTriageError("foreign_raster", path=path, queue=queue)
        photo = absolute(queue.parent / source.photo) if source.photo else None
        sheets.append(Sheet(path, grid, info.legend, None, photo=photo))
    for path, found in given.items():
        if not any(_matches_record(source, *found) for source in info.sources):
            raise MapTriageError("foreign_raster", path=path, queue=queue)
    return sheets


def _grid_and_digest(path: Path, progress: Progress) -> tuple[Grid, str]:
    with open_raster(path) as dataset:
        return Grid.of(dataset), pixel_digest(dataset, progress)


def _matches_record(source: SheetRecord, grid: Grid, digest: str) -> bool:
    return digest == source.digest and np.allclose(grid.placement.to_gdal(), source.transform, rtol=1e-12, atol=0)
