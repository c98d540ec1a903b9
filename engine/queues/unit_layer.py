"""A polygon layer as the source of review units: the user's own polygons, such as parcels, or a polygon map."""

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
    """The polygons of a layer that lie near a mosaic, in the mosaic's CRS.

    ``source`` is a path, or ``path|layername=name``, and ``limit`` is the most features that may be read. Where two
    polygons overlap, the one with the lower feature id keeps the overlap. If the sheets were derived from a polygon map
    and have ``features``, those are used and the layer is not read.
    """

    def __init__(self, source: str, mosaic: Mosaic, limit: int, progress: Progress) -> None:
        self.path, name = split_source(source)
        self._mosaic, self._progress, first = mosaic, progress, mosaic.sheets[0]
        if first.features:
            return
        too_many = MapTriageError("too_many_features", path=self.path, limit=limit)
        layer = read_polygons(self.path, name, limit, too_many, near=self._mosaic_bounds)
        if mosaic.crs and not layer.crs:
            progress.warn(MapTriageError("crs_assumed", path=self.path))
        order = np.argsort(layer.ids)
        self._ids = layer.ids[order]
        self._tree = shapely.STRtree(without_overlaps(layer.shapes_in(mosaic.crs, first.classes)[order], progress))

    def units_on(self, sheet: Sheet) -> Columns:
        """Return the columns ``geometry`` and ``feature_id`` of the units on ``sheet``, clipped to its footprint.

        The features of a polygon map also have ``object_id`` and the class ``index``.
        """
        mosaic, footprint = self._mosaic, self._mosaic.footprint(sheet)
        if sheet.features:
            transforms = mosaic.pixel_transform(sheet), partial(mosaic.geometries_to_map, sheet)
            return sheet.features.units_on(footprint, mosaic.crs, *transforms, self._progress)
        found = np.sort(self._tree.query(footprint))
        shapes = clipped(self._tree.geometries[found], footprint)
        kept = shapely.area(shapes) > 0
        return {"feature_id": self._ids[found[kept]], "geometry": shapes[kept]}

    def _mosaic_bounds(self, crs: str | None) -> Bounds | None:
        """Return the mosaic's bounds in ``crs``, as a spatial filter for reading the layer.

        The result is None where no single box exists: across the date line, or outside the layer's projection.
        """
        mosaic = self._mosaic
        left, bottom, right, top = shapely.total_bounds([mosaic.footprint(sheet) for sheet in mosaic.sheets])
        if transformer := crs_transformer(crs, mosaic.crs, self.path, mosaic.sheets[0].classes):
            left, bottom, right, top = transformer.transform_bounds(left, bottom, right, top, direction="INVERSE")
        return (left, bottom, right, top) if np.isfinite([left, bottom, right, top]).all() and left < right else None
