"""Checks that a class raster still means on the ground what it meant when its queue was built."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from ..errors import MapTriageError
from ..legend import NO_CLASS
from ..rasters.grid import Grid
from ..store.queue_info import LAYER, QueueInfo
from ..store.queue_items import geometries_of, reading
from .mosaic import Mosaic
from .reader import open_mosaic_sheet
from .sheets import Sheet

_UNDEFINED_SRS_IDS = (-1, 0, 99999)
_MOST_SHIFT = 0.01
"""Two definitions of a CRS are the same if they place a sheet's corners within this many pixels of each other."""


def is_same_ground(grid: Grid, wkt: str | None) -> bool:
    """Return whether ``grid`` lies in the same place with the CRS ``wkt`` as with its own CRS."""
    if not (grid.crs and wkt):
        return not (grid.crs or wkt)
    if grid.crs.to_wkt() == wkt:
        return True
    try:
        own, other = CRS(grid.crs.to_wkt()), CRS(wkt)
        if own.is_engineering and other.is_engineering:
            return True
        height, width = grid.shape
        corners = np.array([[0, width, 0, width], [0, 0, height, height]])
        moved = Transformer.from_crs(own, other, always_xy=True).transform(*grid.to_map(*corners), errcheck=True)
    except ProjError:
        return False
    return bool(np.abs(np.array(grid.to_pixels(*moved)) - corners).max() < _MOST_SHIFT)


def check_against_queue(queue: Path, info: QueueInfo, sheets: Sequence[Sheet]) -> None:
    """Refuse sheets that contradict a queue which has no ``readings``, as far as its other content shows.

    The first sheet must have the CRS of the queue's layer, each other sheet must lie under one of its own units, and
    each class must have as many pixels as its stratum.
    """
    with reading(queue) as connection:
        srs_id, wkt = connection.execute(
            "SELECT srs_id, definition FROM gpkg_spatial_ref_sys JOIN gpkg_geometry_columns USING (srs_id) "
            "WHERE table_name = ?",
            (LAYER,),
        ).fetchone() or (-1, None)
        units = dict(connection.execute("SELECT sheet, min(unit_id) FROM queue WHERE sheet > 0 GROUP BY sheet"))
    # A CRS that WKT 1 cannot express is stored as "undefined" here.
    recorded = None if srs_id in _UNDEFINED_SRS_IDS else wkt
    if recorded != "undefined" and not is_same_ground(sheets[0].grid, recorded):
        raise MapTriageError("raster_redefined", path=sheets[0].classes, queue=queue, property="CRS")
    mosaic = Mosaic(sheets)
    for index, wkb in zip(units, geometries_of(queue, list(units.values()))):
        if not mosaic.footprint(sheets[index]).intersects(shapely.from_wkb(wkb)):
            raise MapTriageError("raster_redefined", path=sheets[index].classes, queue=queue, property="CRS")
    _check_class_counts(queue, info, mosaic)


def _check_class_counts(queue: Path, info: QueueInfo, mosaic: Mosaic) -> None:
    counts, suspect = np.zeros(NO_CLASS + 1, np.int64), mosaic.sheets[0]
    for index, sheet in enumerate(mosaic.sheets):
        with open_mosaic_sheet(mosaic, index) as reader:
            suspect = sheet if reader.raster.masked or reader.raster.codes.by_colour else suspect
            for window in reader.windows():
                counts += np.bincount(reader.read(window).ravel(), minlength=len(counts))
    found = {code: int(count) for code, count in zip(info.legend.codes, counts) if count}
    # Where sheets in different CRSs overlap, another version of PROJ may give a few pixels to the other sheet.
    if len({str(sheet.grid.crs) for sheet in mosaic.sheets}) == 1 and found != {x.code: x.pixels for x in info.strata}:
        raise MapTriageError("foreign_raster", path=suspect.classes, queue=queue)
