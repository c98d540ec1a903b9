"""A user's own polygons, such as parcels, as the units of a queue."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import Transformer
from pyproj.exceptions import ProjError

from ..errors import MapTriageError
from ..inputs import absolute
from ..progress import Progress
from .mosaic import Mosaic


def split_source(source: str) -> tuple[Path, str | None]:
    """The file and the layer's name, from ``file`` or QGIS's ``file|layername=name``."""
    file, _, name = source.partition("|layername=")
    return absolute(file), name or None


class UnitLayer:
    """The polygons near a mosaic, in its CRS. Where two overlap, the first keeps the place."""

    def __init__(self, source: str, mosaic: Mosaic, limit: int, progress: Progress) -> None:
        self.path, name = split_source(source)
        if not self.path.exists():
            raise MapTriageError("missing_file", path=self.path)
        # pyogrio would take these marks for parts of a URL, but hands a virtual path to GDAL as it is.
        self._address = f"/vsisubfile/0,{self.path}" if set("!;") & set(str(self.path)) else str(self.path)
        try:
            self._ids, shapes = self._read(self._layer(name), mosaic, limit, progress)
        except (DataSourceError, DataLayerError, shapely.errors.GEOSException) as error:
            raise MapTriageError("not_polygons", path=self.path) from error
        except ProjError as error:
            raise MapTriageError("crs_unreachable", path=self.path, other=mosaic.sheets[0].classes) from error
        self._shapes = shapes = _polygonal(shapes)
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
        shapes[beyond] = _polygonal(shapely.intersection(shapes[beyond], footprint))
        kept = shapely.area(shapes) > 0
        return self._ids[found[kept]], shapes[kept]

    def _layer(self, name: str | None) -> str:
        names = [
            str(layer)
            for layer, kind in pyogrio.list_layers(self._address)
            if kind and any(word in kind for word in ("Polygon", "Surface", "Unknown"))
        ]
        chosen = [layer for layer in names if name is None or layer.casefold() == name.casefold()]
        if not names:
            raise MapTriageError("not_polygons", path=self.path)
        if len(chosen) != 1:
            raise MapTriageError("which_layer", path=self.path, layers=", ".join(names), example=names[0])
        return chosen[0]

    def _read(self, layer: str, mosaic: Mosaic, limit: int, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        crs = pyogrio.read_info(self._address, layer=layer)["crs"]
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
        _, ids, wkb, _ = raw.read(self._address, layer=layer, max_features=limit + 1, **options)
        if len(ids) > limit:
            raise MapTriageError("too_many_features", path=self.path, limit=limit)
        order = np.argsort(ids)
        shapes = shapely.from_wkb(wkb[order], on_invalid="fix")
        return ids[order], shapely.transform(
            shapes, transformer.transform, interleaved=False
        ) if transformer else shapes


def _polygonal(shapes: np.ndarray) -> np.ndarray:
    """Valid polygons and multipolygons. Lines and points become empty."""
    shapes = shapes.copy()
    for index in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), (3, 6)) | ~shapely.is_valid(shapes)):
        parts = shapely.get_parts(shapely.make_valid(shapes[index], method="structure"))
        shapes[index] = shapely.union_all([shapely.Polygon(), *parts[shapely.area(parts) > 0]])
    return shapes
