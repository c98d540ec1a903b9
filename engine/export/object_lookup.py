"""The public ``object_at``, which outlines the map's object under a point so that it can be corrected."""

from __future__ import annotations

from functools import partial

import numpy as np
import shapely
from scipy import ndimage

from ..errors import MapTriageError
from ..files.paths import AnyPath, absolute
from ..geometry.boxes import Box
from ..geometry.objects import outline_object
from ..mosaic.reader import open_mosaic_sheet
from ..progress import Progress
from ..rasters.reading import gdal_settings, window_of
from ..store.queue_items import read_unit
from ..vectors.polygonize import Polygonizer
from .corrected_map import CorrectedMap

MAX_RADIUS = 2048


def object_at(queue: AnyPath, x: float, y: float, *, unit_id: int | None = None) -> bytes:
    """Return the outline of the object at a point of the map, as corrected so far.

    An object is a patch of pixels of one class that are connected by their sides. It is followed within one sheet, for
    up to 2,048 pixels from the point in each direction.

    Args:
        queue: The queue file.
        x: The point's x coordinate, in the queue's CRS.
        y: The point's y coordinate, in the queue's CRS.
        unit_id: Any unit on the intended sheet. It is needed only if the queue has several sheets without
            georeferencing.

    Returns:
        A polygon in the queue's CRS, as WKB that ``Review.draw`` accepts.

    Raises:
        MapTriageError: The map has no class at the point, ``unit_id`` is needed but missing, or the queue or its class
            rasters cannot be read.
    """
    with gdal_settings():
        corrected = CorrectedMap(absolute(queue), [], Progress.of(None), warn=False)
        mosaic = corrected.mosaic
        indices = list(range(len(mosaic.sheets)))
        if len(indices) > 1 and not corrected.info.georeferenced:
            if unit_id is None:
                raise MapTriageError("which_sheet", path=corrected.queue)
            indices = [read_unit(corrected.queue, unit_id).sheet]
        for index in indices:
            sheet = mosaic.sheets[index]
            if not shapely.intersects_xy(mosaic.footprint(sheet), x, y):
                continue
            last = np.subtract(sheet.grid.shape[::-1], 1)
            col, row = np.clip(mosaic.pixel_transform(sheet)(np.array(x), np.array(y)), 0, last).astype(int).tolist()
            read = partial(_read_classes, corrected, index)
            if outline := outline_object((row, col), (0, 0, *sheet.grid.shape), MAX_RADIUS, read, trace_object):
                return bytes(mosaic.geometries_to_map(sheet, np.array([outline]))[0].wkb)
    raise MapTriageError("nothing_there", path=corrected.queue, x=x, y=y)


def _read_classes(corrected: CorrectedMap, sheet: int, box: Box) -> np.ndarray:
    window = window_of(box)
    with open_mosaic_sheet(corrected.mosaic, sheet) as reader:
        return corrected.corrector(sheet)(window, reader.read(window))[0]


def trace_object(mask: np.ndarray, box: Box, pixel: tuple[int, int]) -> shapely.Geometry:
    """Trace the connected part of ``mask``, which covers ``box``, that contains ``pixel``."""
    labels, _ = ndimage.label(mask)
    polygonizer = Polygonizer()
    polygonizer.add(window_of(box), np.where(labels == labels[pixel[0] - box[0], pixel[1] - box[1]], 0, -1))
    return polygonizer.take(0)
