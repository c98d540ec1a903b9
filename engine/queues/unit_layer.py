"""A user's own polygons, such as parcels, or a polygon map's features, as the units of a queue."""

from __future__ import annotations

from functools import partial

import numpy as np
import shapely

from ..errors import MapTriageError
from ..geometry.boxes import Bounds
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet
from ..progress import Progress
from ..vectors.reading import clipped, crs_transformer, read_polygons, split_source, without_overlaps
from ..vectors.writing import Columns


class UnitLayer:
    """The polygons near a mosaic, in its CRS. Where two overlap, the first keeps the place.

    Sheets that bring their map's features as units have those instead.
    """

    def __init__(self, source: str, mosaic: Mosaic, limit: int, progress: Progress) -> None:
        self.path, name = split_source(source)
        self._mosaic, self._progress, first = mosaic, progress, mosaic.sheets[0]
        if first.features:
            return
        too_many = MapTriageError("too_many_features", path=self.path, limit=limit)
        layer = read_polygons(self.path, name, limit, too_many, near=self._box)
        if mosaic.crs and not layer.crs:
            progress.warn(MapTriageError("crs_assumed", path=self.path))
        order = np.argsort(layer.ids)
        self._ids = layer.ids[order]
        self._tree = shapely.STRtree(without_overlaps(layer.shapes_in(mosaic.crs, first.classes)[order], progress))

    def on(self, sheet: Sheet) -> Columns:
        """The ``geometry`` of the units on a sheet, with ``feature_id`` and whatever else is known of them."""
        mosaic, footprint = self._mosaic, self._mosaic.footprint(sheet)
        if sheet.features:
            ways = mosaic.pixel_transform(sheet), partial(mosaic.place, sheet)
            return sheet.features.on(footprint, mosaic.crs, *ways, self._progress)
        found = np.sort(self._tree.query(footprint))
        shapes = clipped(self._tree.geometries[found], footprint)
        kept = shapely.area(shapes) > 0
        return {"feature_id": self._ids[found[kept]], "geometry": shapes[kept]}

    def _box(self, crs: str | None) -> Bounds | None:
        """The mosaic's. Across the date line, or outside the layer's projection, there is no one box to filter by."""
        mosaic = self._mosaic
        left, bottom, right, top = shapely.total_bounds([mosaic.footprint(sheet) for sheet in mosaic.sheets])
        if way := crs_transformer(crs, mosaic.crs, self.path, mosaic.sheets[0].classes):
            left, bottom, right, top = way.transform_bounds(left, bottom, right, top, direction="INVERSE")
        return (left, bottom, right, top) if np.isfinite([left, bottom, right, top]).all() and left < right else None
