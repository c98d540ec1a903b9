"""A queue's record of each class raster, and finding and checking that raster again."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio

from ..errors import MapTriageError
from ..files.paths import absolute
from ..progress import Progress
from ..rasters.classes import ClassRaster, value_text
from ..rasters.grid import Grid
from ..rasters.prj_file import prj_path
from ..rasters.reading import open_raster, pixel_digest, strips
from ..store.queue_info import QueueInfo, SheetReading, SheetRecord
from .sheets import Sheet
from .source_checks import check_against_queue, is_same_ground


def sheet_record(sheet: Sheet, stored: Callable[[Path], str], progress: Progress) -> SheetRecord:
    """Return what the queue file stores about a sheet. ``stored`` converts a path to its stored, relative form."""
    with open_raster(sheet.classes) as dataset:
        digest = pixel_digest(dataset, progress)
    uncertainty, photo = (stored(path) if path else None for path in (sheet.uncertainty, sheet.photo))
    transform = list(sheet.grid.placement.to_gdal())
    return SheetRecord(stored(sheet.classes), uncertainty, photo, sheet.run_id, digest, transform, _reading_of(sheet))


def find_sheets(queue: Path, info: QueueInfo, moved: Sequence[Path], progress: Progress) -> list[Sheet]:
    """Find each of the queue's class rasters, among the ``moved`` ones or else where the queue recorded it.

    Raises:
        MapTriageError: A raster is missing, or its pixels, position, CRS, nodata value, mask or palette have changed.
    """
    given = {path: _grid_and_digest(path, progress.part(0, 0)) for path in moved}
    sheets: list[Sheet] = []
    for source, part in progress.shares(info.sources):
        matches = [path for path, found in given.items() if _matches_record(source, *found)]
        path = next((x for x in matches if _has_recorded_crs(source, given[x][0])), matches[0] if matches else None)
        path = path or absolute(queue.parent / source.classes)
        if not path.exists() and not moved:
            raise MapTriageError("raster_moved", path=path, queue=queue)
        if not path.exists():
            path = next((other for other in given if other not in [x.classes for x in sheets]), path)
        grid, digest = given.get(path) or _grid_and_digest(path, part)
        if not _matches_record(source, grid, digest) or (grid.transform is not None) != info.georeferenced:
            raise MapTriageError("foreign_raster", path=path, queue=queue)
        if source.reading is None and prj_path(path):
            # A queue without readings was built on the raster's own CRS, and not on that of its .prj file.
            with rasterio.open(path) as dataset:
                grid = Grid.of(dataset)
        photo = absolute(queue.parent / source.photo) if source.photo else None
        sheets.append(Sheet(path, grid, info.legend, None, photo=photo, coding=source.coding))
        if changed := _changed_property(source, sheets[-1]):
            raise MapTriageError("raster_redefined", path=path, queue=queue, property=changed)
    for path, found in given.items():
        if not any(_matches_record(source, *found) for source in info.sources):
            raise MapTriageError("foreign_raster", path=path, queue=queue)
    if not all(source.reading for source in info.sources):
        check_against_queue(queue, info, sheets)
    return sheets


def _reading_of(sheet: Sheet) -> SheetReading:
    with open_raster(sheet.classes) as dataset:
        raster = ClassRaster(dataset, sheet.legend, coding=sheet.coding)
        codes, mask = raster.codes, _mask_digest(raster)
    coding = replace(sheet.coding, by_palette=codes.palette_conflicts and codes.by_colour)
    return SheetReading(
        coding=coding,
        shape=list(sheet.grid.shape),
        crs=sheet.grid.crs.to_wkt() if sheet.grid.crs else None,
        nodata_tag=None if raster.nodata is None else value_text(raster.nodata),
        palette=codes.palette_digest,
        mask=mask,
        needs_version_2=bool(coding.band or coding.nodata or (codes.palette_conflicts and not coding.by_palette)),
    )


def _mask_digest(raster: ClassRaster) -> str | None:
    """Return a digest of the pixels that a mask or an alpha band hides, or None if it hides none."""
    digest, hides = hashlib.sha256(), False
    for window in strips(raster.dataset.shape) if raster.masked else ():
        shown = raster.shown(window)
        digest.update(shown.tobytes())
        hides = hides or not shown.all()
    return digest.hexdigest() if hides else None


def _changed_property(source: SheetRecord, sheet: Sheet) -> str | None:
    """Return the name of a property that gives the sheet's pixels another meaning than was recorded, if any."""
    if source.reading is None:
        return None
    had, has = source.reading, _reading_of(sheet)
    same = {
        "CRS": _has_recorded_crs(source, sheet.grid),
        "nodata": had.nodata_tag == has.nodata_tag,
        "mask": had.mask == has.mask,
        "palette": had.palette == has.palette,
    }
    return next((name for name, is_same in same.items() if not is_same), None)


def _has_recorded_crs(source: SheetRecord, grid: Grid) -> bool:
    return source.reading is None or is_same_ground(grid, source.reading.crs)


def _grid_and_digest(path: Path, progress: Progress) -> tuple[Grid, str]:
    with open_raster(path) as dataset:
        return Grid.of(dataset), pixel_digest(dataset, progress)


def _matches_record(source: SheetRecord, grid: Grid, digest: str) -> bool:
    return digest == source.digest and np.allclose(grid.placement.to_gdal(), source.transform, rtol=1e-12, atol=0)
