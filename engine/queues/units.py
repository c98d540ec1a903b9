"""The ways of cutting a sheet into units."""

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

_LOT = 2000


class UnitScheme:
    """``boxes`` has each unit's top, left, bottom and right. ``windows`` are the blocks to ask for, in order."""

    boxes: np.ndarray
    windows: list[Window]

    def labels(self, window: Window, indices: np.ndarray) -> np.ndarray:
        """Each pixel's unit, or -1."""
        raise NotImplementedError

    def columns(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        """After all blocks: ``geometry`` in the queue's CRS and what else is known of the units numbered ``kept``."""
        raise NotImplementedError


class _Unowned:
    """The part of a sheet that may be another's. A correction follows the ground, so a unit must not cover it."""

    def __init__(self, owned: MosaicSheetReader) -> None:
        self._outlines = Polygonizer() if owned.mosaic.overlaps(owned.index) else None

    def add(self, window: Window, indices: np.ndarray) -> None:
        if self._outlines:
            self._outlines.add(window, np.where(indices == NO_CLASS, 0, -1))

    def cut_from(self, shapes: np.ndarray, place: Callable[[np.ndarray], np.ndarray] = np.asarray) -> np.ndarray:
        """``place`` takes pixel coordinates to those of ``shapes``."""
        parts = place(np.array(self._outlines.parts[0] if self._outlines else [], object))
        shapes = shapes.copy()
        for shape, part in shapely.STRtree(parts).query(shapes, predicate="intersects").T:
            shapes[shape] = shapes[shape].difference(parts[part])
        return shapes


class TileUnits(UnitScheme):
    """Squares from the sheet's top left corner."""

    def __init__(self, owned: MosaicSheetReader, size: int) -> None:
        self._owned, self._size, self._unowned = owned, size, _Unowned(owned)
        shape = owned.sheet.grid.shape
        corners = np.mgrid[0 : shape[0] : size, 0 : shape[1] : size]
        self._across = corners.shape[2]
        starts = corners.reshape(2, -1).T
        self.boxes = np.hstack([starts, np.minimum(starts + size, shape)])
        self.windows = owned.windows(size)

    def labels(self, window: Window, indices: np.ndarray) -> np.ndarray:
        self._unowned.add(window, indices)
        rows, cols = (np.arange(*span) // self._size for span in window.toranges())
        return np.asarray(rows[:, None] * self._across + cols)

    def columns(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        top, left, bottom, right = self.boxes[kept].T
        shapes = self._unowned.cut_from(shapely.box(left, top, right, bottom))
        return {"geometry": self._owned.mosaic.place(self._owned.sheet, shapes)}


class ObjectUnits(UnitScheme):
    """The map's own objects."""

    def __init__(self, owned: MosaicSheetReader, options: QueueOptions, progress: Progress) -> None:
        self._owned = owned
        self.windows = owned.windows(options.max_size)
        self._pieces = build_region_graph(owned.read, self.windows, options.max_size, owned.sheet.classes, progress)
        self._grouping = merge_regions(self._pieces, options.min_size, cut_large=True)
        self.boxes = group_bounds(self._pieces.boxes, self._grouping.groups, len(self._grouping.classes))
        self._outlines = Polygonizer()

    def labels(self, window: Window, indices: np.ndarray) -> np.ndarray:
        labels = self._pieces.paint(window, indices, self._grouping.groups)
        self._outlines.add(window, labels)
        return labels

    def columns(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        shapes = np.empty(len(kept), object)
        # Placing copies the vertices several times over, so it is done a few units at a time.
        for start in range(0, len(kept), _LOT):
            outlines = np.array([self._outlines.take(unit) for unit in kept[start : start + _LOT]], object)
            shapes[start : start + _LOT] = self._owned.mosaic.place(self._owned.sheet, outlines)
        return {
            "geometry": shapes,
            "index": self._grouping.classes[kept],
            "object_id": self._grouping.objects[kept],
        }


class FeatureUnits(UnitScheme):
    """The polygons of a user's layer that touch the sheet."""

    def __init__(self, owned: MosaicSheetReader, layer: UnitLayer) -> None:
        mosaic, sheet = owned.mosaic, owned.sheet
        self._unowned, self._place = _Unowned(owned), partial(mosaic.place, sheet)
        self._columns = layer.on(sheet)
        self._burner = Rasterizer(self._columns["geometry"], mosaic.pixel_transform(sheet), sheet.grid.shape)
        self.boxes, self.windows = self._burner.boxes, owned.windows()

    def labels(self, window: Window, indices: np.ndarray) -> np.ndarray:
        self._unowned.add(window, indices)
        return self._burner.labels(window)

    def columns(self, kept: np.ndarray) -> dict[str, np.ndarray]:
        columns = {name: values[kept] for name, values in self._columns.items()}
        return {**columns, "geometry": self._unowned.cut_from(columns["geometry"], self._place)}
