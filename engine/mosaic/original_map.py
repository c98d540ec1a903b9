"""A queue's class rasters without corrections, read with rasterio for a review that runs outside QGIS."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..errors import MapTriageError
from ..geometry.boxes import Box
from ..geometry.polygons import Transform
from ..progress import Progress
from ..rasters.classes import ClassRaster
from ..rasters.reading import open_raster
from ..store.queue_info import QueueInfo
from .mosaic import Mosaic
from .sheet_records import find_sheets


@dataclass(frozen=True)
class PlacedSheet:
    """The box of a sheet's pixels, and the conversions between them and the queue's CRS."""

    box: Box
    to_pixels: Transform
    to_map: Transform


class MosaicMap:
    """The ``OriginalMap`` of a mosaic, which ``find_mosaic`` is asked for only when a pixel is first needed."""

    def __init__(self, find_mosaic: Callable[[], Mosaic]) -> None:
        self._find_mosaic = find_mosaic

    @classmethod
    def of_queue(cls, queue: Path, info: QueueInfo, moved: Mapping[str, str]) -> MosaicMap:
        """Return the map of a queue. ``moved`` has the current path of each moved file, by its stored path."""
        paths = [Path(moved[source.classes]) for source in info.sources if source.classes in moved]
        return cls(lambda: Mosaic(find_sheets(queue, info, paths, Progress.of(None))))

    def sheet(self, index: int) -> PlacedSheet:
        """Return where a sheet lies. ``MapTriageError`` is raised if a raster is missing or not the queue's."""
        mosaic = self._mosaic()
        sheet = mosaic.sheets[index]
        return PlacedSheet((0, 0, *sheet.grid.shape), mosaic.pixel_transform(sheet), partial(mosaic.to_map, sheet))

    def read(self, index: int, box: Box) -> np.ndarray:
        """Return the class indices in a box of a sheet."""
        sheet, (top, left, bottom, right) = self._mosaic().sheets[index], box
        with open_raster(sheet.classes) as dataset:
            raster = ClassRaster(dataset, sheet.legend, coding=sheet.coding)
            return raster.read(Window(left, top, right - left, bottom - top))

    def _mosaic(self) -> Mosaic:
        if isinstance(self._found, MapTriageError):
            raise self._found.with_traceback(None)
        return self._found

    @cached_property
    def _found(self) -> Mosaic | MapTriageError:
        """The mosaic, or the reason that there is none. Finding it reads every pixel, so it is tried only once."""
        try:
            return self._find_mosaic()
        except MapTriageError as error:
            return error
