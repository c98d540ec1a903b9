"""Opening a user's polygon layer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from ..errors import MapTriageError
from ..inputs import absolute


def split_source(source: str) -> tuple[Path, str | None]:
    """The file and the layer's name, from ``file`` or QGIS's ``file|layername=name``."""
    file, _, name = source.partition("|layername=")
    return absolute(file), name or None


@contextmanager
def open_polygons(path: Path, name: str | None) -> Iterator[tuple[str, str]]:
    """The address and the layer to give to pyogrio, whose failures in the block become a message."""
    if not path.exists():
        raise MapTriageError("missing_file", path=path)
    # pyogrio would take these marks for parts of a URL, but hands a virtual path to GDAL as it is.
    address = f"/vsisubfile/0,{path}" if set("!;") & set(str(path)) else str(path)
    try:
        names = [
            str(layer)
            for layer, kind in pyogrio.list_layers(address)
            if kind and any(word in kind for word in ("Polygon", "Surface", "Unknown"))
        ]
        chosen = [layer for layer in names if name is None or layer.casefold() == name.casefold()]
        if not names:
            raise MapTriageError("not_polygons", path=path)
        if len(chosen) != 1:
            raise MapTriageError("which_layer", path=path, layers=", ".join(names), example=names[0])
        yield address, chosen[0]
    except (DataSourceError, DataLayerError, shapely.errors.GEOSException) as error:
        raise MapTriageError("not_polygons", path=path) from error


def known_crs(crs: str | None) -> str | None:
    """Older GDALs write a GeoPackage without a CRS as one in an "undefined" CRS."""
    return None if crs is None or re.match(r'\w+\["Undefined', crs) else crs


def polygonal(shapes: np.ndarray) -> np.ndarray:
    """Valid polygons and multipolygons. Lines and points become empty."""
    shapes = shapes.copy()
    for index in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), (3, 6)) | ~shapely.is_valid(shapes)):
        parts = shapely.get_parts(shapely.make_valid(shapes[index], method="structure"))
        shapes[index] = shapely.union_all([shapely.Polygon(), *parts[shapely.area(parts) > 0]])
    return shapes
