"""The object under a point, for correcting it."""

from __future__ import annotations

import numpy as np
import shapely

from ..errors import MapTriageError
from ..files.paths import AnyPath, absolute
from ..geometry.polygons import overlap
from ..mosaic.reader import open_mosaic_sheet
from ..progress import Progress
from ..rasters.connected_components import label_regions
from ..rasters.reading import gdal_settings, window_of
from ..store.queue_items import read_unit
from ..vectors.polygonize import Polygonizer
from .corrected_map import CorrectedMap

REACH = 2048


def object_at(queue: AnyPath, x: float, y: float, *, unit_id: int | None = None) -> bytes:
    """The 4-connected object at a point of the map as corrected so far, as WKB for ``Review.draw``.

    It is followed for up to ``REACH`` pixels each way. ``unit_id`` names the sheet where there is no georeferencing.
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
            box = overlap((row - REACH, col - REACH, row + REACH, col + REACH), (0, 0, *sheet.grid.shape))
            window = window_of(box or ())
            with open_mosaic_sheet(mosaic, index) as owned:
                labels = label_regions(reviewed.corrector(index)(window, owned.read(window))[0])[0]
            if (label := labels[row - window.row_off, col - window.col_off]) >= 0:
                outlines = Polygonizer()
                outlines.add(window, np.where(labels == label, 0, -1))
                return bytes(mosaic.place(sheet, np.array([outlines.take(0)]))[0].wkb)
    raise MapTriageError("nothing_there", path=reviewed.queue, x=x, y=y)
