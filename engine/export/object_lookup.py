"""The object under a point, for correcting it."""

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
    """The 4-connected object at a point of the map as corrected so far, as WKB for ``Review.draw``.

    It is followed for up to ``MAX_RADIUS`` pixels each way.
    ``unit_id`` names the sheet where there is no georeferencing.
    """
    with gdal_settings():
        reviewed = CorrectedMap(absolute(queue), [], Progress.of(None))
        mosaic = reviewed.mosaic
        indices = list(range(len(mosaic.sheets)))
        if len(indices) > 1 and not reviewed.info.georeferenced:
            if unit_id is None:
                raise MapTriageError("which_sheet", path=reviewed.queue)
            indices = [read_unit(reviewed.queue, unit_id).sheet]
        for index in indices:
            sheet = mosaic.sheets[index]
            if not shapely.intersects_xy(mosaic.footprint(sheet), x, y):
                continue
            last = np.subtract(sheet.grid.shape[::-1], 1)
            col, row = np.clip(mosaic.pixel_transform(sheet)(np.array(x), np.array(y)), 0, last).astype(int).tolist()
            read = partial(_read_classes, reviewed, index)
            if outline := outline_object((row, col), (0, 0, *sheet.grid.shape), MAX_RADIUS, read, _polygonize):
                return bytes(mosaic.place(sheet, np.array([outline]))[0].wkb)
    raise MapTriageError("nothing_there", path=reviewed.queue, x=x, y=y)


def _read_classes(corrected: CorrectedMap, sheet: int, box: Box) -> np.ndarray:
    window = window_of(box)
    with open_mosaic_sheet(corrected.mosaic, sheet) as reader:
        return corrected.corrector(sheet)(window, reader.read(window))[0]


def _polygonize(mask: np.ndarray, box: Box, pixel: tuple[int, int]) -> shapely.Geometry:
    labels, _ = ndimage.label(mask)
    polygonizer = Polygonizer()
    polygonizer.add(window_of(box), np.where(labels == labels[pixel[0] - box[0], pixel[1] - box[1]], 0, -1))
    return polygonizer.take(0)
