"""Polygonizing a raster of labels block by block."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
import shapely
from rasterio import features
from rasterio.transform import Affine
from rasterio.windows import Window

from ..rasters.class_codes import unique_with_inverse


class Polygonizer:
    """A collector that traces labelled pixels block by block, and joins the parts of each label.

    Geometries are in pixel coordinates. Pixels with a negative label are ignored.
    """

    def __init__(self) -> None:
        self.parts: dict[int, list[shapely.Polygon]] = defaultdict(list)

    def add(self, window: Window, labels: np.ndarray) -> None:
        """Trace the ``labels`` of one block, which lies at ``window`` of the raster."""
        inside = labels >= 0
        if not inside.any():
            return
        local = np.zeros(labels.shape, np.int32)
        present, local[inside] = unique_with_inverse(labels[inside])
        offset = Affine.translation(window.col_off, window.row_off)
        for geometry, value in features.shapes(local, inside, connectivity=4, transform=offset):
            shell, *holes = map(np.array, geometry["coordinates"])
            self.parts[int(present[int(value)])].append(shapely.Polygon(shell, holes))

    def take(self, label: int) -> shapely.Geometry:
        """Remove a label's parts and return their union, without seams or extra vertices at the block edges."""
        parts = self.parts.pop(label)
        return parts[0] if len(parts) == 1 else shapely.union_all(parts).simplify(0)
