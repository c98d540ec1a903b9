"""A user's own polygons, such as parcels, as the units of a queue."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyogrio
import shapely
from pyogrio import raw
from pyproj import Transformer
from pyproj.exceptions import ProjError

from ..errors import MapTriageError
from ..progress import Progress
from ..rasters.polygon_files import known_crs, open_polygons, polygonal, split_source
from .mosaic import Mosaic


class UnitLayer:
    """The polygons near a mosaic, in its CRS. Where two overlap, the first keeps the place."""

    def __init__(self, source: str, mosaic: Mosaic, limit: int, progress: Progress) -> None:
        self.path, name = split_source(source)
        try:
            with open_polygons(self.path, name) as (address, layer):
                self._ids, shapes = self._read(address, layer, mosaic, limit, progress)
        except ProjError as error:
            raise MapTriageError("crs_unreachable", path=self.path, other=mosaic.sheets[0].classes) from error
        self._shapes = shapes = polygonal(shapes)
        self._tree = shapely.STRtree(shapes.copy())
        later, earlier = self._tree.query(shapes)
        later, earlier = later[later > earlier], earlier[later > earlier]
        inside = shapely.relate_pattern(shapes[later], shapes[earlier], "2********")
        for loser, winner in progress.over(list(zip(later[inside], earlier[inside]))):
            shapes[loser] = shapes[loser].difference(self._tree.geometries[winner])

    def on(self, footprint: shapely.Polygon) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the features that lie on a sheet, and their parts on it."""
        found = np.sort(self._tree.query(footprint))
        shapes = self._shapes[found]
        beyond = ~shapely.covers(footprint, shapes)
        shapes[beyond] = polygonal(shapely.intersection(shapes[beyond], footprint))
        kept = shapely.area(shapes) > 0
        return self._ids[found[kept]], shapes[kept]

    def _read(
        self, address: str, layer: str, mosaic: Mosaic, limit: int, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        crs = known_crs(pyogrio.read_info(address, layer=layer)["crs"])
        left, bottom, right, top = bounds = shapely.total_bounds([mosaic.footprint(sheet) for sheet in mosaic.sheets])
        transformer = Transformer.from_crs(crs, mosaic.crs, always_xy=True) if crs and mosaic.crs else None
        if transformer:
            bounds = transformer.transform_bounds(left, bottom, right, top, direction="INVERSE")
        elif mosaic.crs:
            progress.warn(MapTriageError("crs_assumed", path=self.path))
        # Across the date line, or outside the layer's projection, there is no one box to filter by.
        usable = np.isfinite(bounds).all() and bounds[0] < bounds[2]
        options: dict[str, Any] = {
            "columns": [],
            "bbox": tuple(bounds) if usable else None,
            "force_2d": True,
            "return_fids": True,
        }
        _, ids, wkb, _ = raw.read(address, layer=layer, max_features=limit + 1, **options)
        if len(ids) > limit:
            raise MapTriageError("too_many_features", path=self.path, limit=limit)
        order = np.argsort(ids)
        shapes = shapely.from_wkb(wkb[order], on_invalid="fix")
        return ids[order], shapely.transform(
            shapes, transformer.transform, interleaved=False
        ) if transformer else shapes
