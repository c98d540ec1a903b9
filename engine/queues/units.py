"""The three ways of cutting a sheet into review units: square tiles, connected objects and a layer's polygons."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import shapely
from rasterio.windows import Window

from ..legend import NO_CLASS
from ..mosaic.reader import MosaicSheetReader
from ..mosaic.region_graph import build_region_graph, group_bounds
from ..mosaic.region_merging import merge_regions
from ..options import QueueOptions
from ..progress import Progress
from ..vectors.polygonize import Polygonizer
from ..vectors.rasterize import Rasterizer
from .unit_layer import UnitLayer

_UNITS_PER_BATCH = 2000


class UnitScheme:
    """The interface of a division of one sheet into units, which are numbered from 0.

    Call ``labels`` for each of ``windows`` in order, and then call ``columns`` once.

    Attributes:
        boxes: Each unit's top, left, bottom and right in pixels, with shape (units, 4).
        windows: The blocks in which the sheet must be read.
    """

    boxes: np.ndarray
    windows: list[Window]

    def labels(self, window: Window, indices: np.ndarray) -> np.ndarray:
        """Return each pixel's unit number, or -1 outside all units. ``indices`` are the window's class indices."""
        raise NotImplementedError

    def columns(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        """Return ``geometry``, in the queue's CRS, and any other columns of the units numbered ``kept``."""
        raise NotImplementedError


class _ExcludedArea:
    """The area without a class in a sheet that overlaps another sheet.

    That area may belong to the other sheet. A correction applies to all the ground under a unit's geometry, so the area
    is cut out of the units. For a sheet that overlaps no other, it is empty.
    """

    def __init__(self, reader: MosaicSheetReader) -> None:
        self._polygonizer = Polygonizer() if reader.mosaic.overlaps(reader.index) else None

    def add(self, window: Window, indices: np.ndarray) -> None:
        """Add the pixels of one block that have no class."""
        if self._polygonizer:
            self._polygonizer.add(window, np.where(indices == NO_CLASS, 0, -1))

    def cut_from(self, shapes: np.ndarray, place: Callable[[np.ndarray], np.ndarray] = np.asarray) -> np.ndarray:
        """Return ``shapes`` without this area. ``place`` converts geometries from pixels to their coordinates."""
        parts = place(np.array(self._polygonizer.parts[0] if self._polygonizer else [], object))
        shapes = shapes.copy()
        for shape, part in shapely.STRtree(parts).query(shapes, predicate="intersects").T:
            shapes[shape] = shapes[shape].difference(parts[part])
        return shapes


class TileUnits(UnitScheme):
    """Units that are square tiles of ``size`` pixels, on a grid that starts at the sheet's top left corner."""

    def __init__(self, reader: MosaicSheetReader, size: int) -> None:
        self._reader, self._size, self._excluded = reader, size, _ExcludedArea(reader)
        shape = reader.sheet.grid.shape
        corners = np.mgrid[0 : shape[0] : size, 0 : shape[1] : size]
        self._tiles_per_row = corners.shape[2]
        starts = corners.reshape(2, -1).T
        self.boxes = np.hstack([starts, np.minimum(starts + size, shape)])
        self.windows = reader.windows(size)

    def labels(self, window: Window, indices: np.ndarray) -> np.ndarray:
        """Return each pixel's tile number. Tiles are numbered row by row."""
        self._excluded.add(window, indices)
        rows, cols = (np.arange(*span) // self._size for span in window.toranges())
        return np.asarray(rows[:, None] * self._tiles_per_row + cols)

    def columns(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        """Return the ``geometry`` of the tiles numbered ``kept``."""
        top, left, bottom, right = self.boxes[kept].T
        shapes = self._excluded.cut_from(shapely.box(left, top, right, bottom))
        return {"geometry": self._reader.mosaic.geometries_to_map(self._reader.sheet, shapes)}


class ObjectUnits(UnitScheme):
    """Units that are the map's objects, which are connected regions of one class.

    An object that is longer than ``max_size`` pixels is cut on a grid, and a region with fewer than ``min_size`` pixels
    is merged into a neighbour. The constructor reads the sheet once to find them.
    """

    def __init__(self, reader: MosaicSheetReader, options: QueueOptions, progress: Progress) -> None:
        self._reader = reader
        self.windows = reader.windows(options.max_size)
        self._graph = build_region_graph(reader.read, self.windows, options.max_size, reader.sheet.classes, progress)
        self._merged = merge_regions(self._graph, options.min_size, cut_large=True)
        self.boxes = group_bounds(self._graph.boxes, self._merged.groups, len(self._merged.classes))
        self._polygonizer = Polygonizer()

    def labels(self, window: Window, indices: np.ndarray) -> np.ndarray:
        """Return each pixel's unit number, or -1, and trace the units' outlines in this block."""
        labels = self._graph.paint(window, indices, self._merged.groups)
        self._polygonizer.add(window, labels)
        return labels

    def columns(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        """Return the ``geometry``, class ``index`` and ``object_id`` of the units numbered ``kept``."""
        shapes = np.empty(len(kept), object)
        # The change of coordinates copies the vertices several times, so it is done in batches to save memory.
        for start in range(0, len(kept), _UNITS_PER_BATCH):
            outlines = np.array(
                [self._polygonizer.take(unit) for unit in kept[start : start + _UNITS_PER_BATCH]], object
            )
            shapes[start : start + _UNITS_PER_BATCH] = self._reader.mosaic.geometries_to_map(
                self._reader.sheet, outlines
            )
        return {
            "geometry": shapes,
            "index": self._merged.classes[kept],
            "object_id": self._merged.objects[kept],
        }


class FeatureUnits(UnitScheme):
    """Units that are the polygons of a ``UnitLayer``, clipped to the sheet."""

    def __init__(self, reader: MosaicSheetReader, layer: UnitLayer) -> None:
        mosaic, sheet = reader.mosaic, reader.sheet
        self._excluded, self._place = _ExcludedArea(reader), partial(mosaic.geometries_to_map, sheet)
        self._columns = layer.units_on(sheet)
        self._rasterizer = Rasterizer(self._columns["geometry"], mosaic.pixel_transform(sheet), sheet.grid.shape)
        self.boxes, self.windows = self._rasterizer.boxes, reader.windows()

    def labels(self, window: Window, indices: np.ndarray) -> np.ndarray:
        """Return the number of the polygon that covers each pixel, or -1."""
        self._excluded.add(window, indices)
        return self._rasterizer.labels(window)

    def columns(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        """Return the columns of ``UnitLayer.units_on`` for the units numbered ``kept``."""
        columns = {name: values[kept] for name, values in self._columns.items()}
        return {**columns, "geometry": self._excluded.cut_from(columns["geometry"], self._place)}
