"""Polygons of labelled pixels, traced block by block."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
import shapely
from rasterio import features
from rasterio.transform import Affine
from rasterio.windows import Window

from ..rasters.class_codes import compact


class Polygonizer:
    """Collects the parts of each label, in pixel coordinates. A negative label is nothing."""

    def __init__(self) -> None:
        self.parts: dict[int, list[shapely.Polygon]] = defaultdict(list)

    def add(self, window: Window, labels: np.ndarray) -> None:
        inside = labels >= 0
        if not inside.any():
            return
        local = np.zeros(labels.shape, np.int32)
        present, local[inside] = compact(labels[inside])
        place = Affine.translation(window.col_off, window.row_off)
        for geometry, value in features.shapes(local, inside, connectivity=4, transform=place):
            shell, *holes = map(np.array, geometry["coordinates"])
            self.parts[int(present[int(value)])].append(shapely.Polygon(shell, holes))

    def take(self, label: int) -> shapely.Geometry:
        """The label's whole outline, with no trace of the blocks."""
        parts = self.parts.pop(label)
        return parts[0] if len(parts) == 1 else shapely.union_all(parts).simplify(0)
