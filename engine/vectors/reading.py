"""Reading a user's polygon layer, and placing it in another CRS."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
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
from ..files.paths import absolute
from ..geometry.boxes import Bounds
from ..progress import Progress


@dataclass(frozen=True)
class PolygonLayer:
    """Features in the file's order. ``wkb`` is flat but else as stored, ``shapes`` are valid, and may be empty."""

    path: Path
    name: str
    crs: str | None
    ids: np.ndarray
    wkb: np.ndarray
    shapes: np.ndarray
    values: dict[str, list[Any]]

    def shapes_in(self, crs: str | None, other: Path, edge_parts: int = 0) -> np.ndarray:
        """The shapes in ``crs``, which is that of the file ``other``. Those that have no place there become empty.

        Where either side has no CRS, the coordinates are taken as they are, as QGIS draws them. ``edge_parts`` cuts
        an outline into about that many parts first, so that long edges bend as they should.
        """
        way = crs_transformer(self.crs, crs, self.path, other)
        if way is None:
            return self.shapes.copy()
        shapes, solid = self.shapes.copy(), shapely.area(self.shapes) > 0
        if edge_parts:
            shapes[solid] = shapely.segmentize(shapes[solid], shapely.length(shapes[solid]) / edge_parts)
        shapes = shapely.transform(shapes, way.transform, interleaved=False)
        return polygonal(np.where(np.isfinite(shapely.bounds(shapes)).all(axis=1), shapes, shapely.Polygon()))


def read_polygons(
    path: Path,
    name: str | None,
    limit: int,
    too_many: MapTriageError,
    fields: Callable[[list[str]], Sequence[str]] = lambda _: (),
    near: Callable[[str | None], Bounds | None] = lambda _: None,
) -> PolygonLayer:
    """``fields`` chooses among the layer's fields, and ``near`` gives a box to keep to, in the layer's CRS."""
    with open_polygons(path, name) as (address, layer):
        info = pyogrio.read_info(address, layer=layer)
        crs = known_crs(info["crs"])
        box = near(crs)
        if box is None and info["features"] > limit:
            raise too_many
        columns = list(fields(list(info["fields"]))) if info["features"] else []
        read, ids, wkb, values = raw.read(
            address, layer=layer, columns=columns, bbox=box, force_2d=True, return_fids=True, max_features=limit + 1
        )
        if len(ids) > limit:
            raise too_many
        shapes = polygonal(shapely.from_wkb(wkb, on_invalid="fix"))
    by_name = {field: column.tolist() for field, column in zip(read["fields"], values)}
    return PolygonLayer(path, layer, crs, ids, wkb, shapes, by_name)


def crs_transformer(source: str | None, target: str | None, path: Path, other: Path) -> Transformer | None:
    """From the CRS of the file ``path`` to that of ``other``, or None where coordinates stay as they are."""
    try:
        way = Transformer.from_crs(source, target, always_xy=True) if source and target else None
    except ProjError as error:
        raise MapTriageError("crs_unreachable", path=path, other=other) from error
    return way if way and way.source_crs != way.target_crs else None


def split_source(source: str) -> tuple[Path, str | None]:
    """The file and the layer's name, from ``file`` or QGIS's ``file|layername=name``."""
    file, _, name = source.partition("|layername=")
    return absolute(file), name or None


def is_vector(source: str) -> bool:
    """Whether ``source`` names a layer, or a file that has one with geometries."""
    path, name = split_source(source)
    try:
        return bool(name) or (path.exists() and any(kind for _, kind in pyogrio.list_layers(_address(path))))
    except (DataSourceError, DataLayerError, OSError):
        return False


def _address(path: Path) -> str:
    """pyogrio would take these marks for parts of a URL, but hands a virtual path to GDAL as it is."""
    return f"/vsisubfile/0,{path}" if set("!;") & set(str(path)) else str(path)


@contextmanager
def open_polygons(path: Path, name: str | None) -> Iterator[tuple[str, str]]:
    """The address and the layer to give to pyogrio, whose failures in the block become a message."""
    if not path.exists():
        raise MapTriageError("missing_file", path=path)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Measured|Non closed ring")
            names = [
                str(layer)
                for layer, kind in pyogrio.list_layers(_address(path))
                if kind and any(word in kind for word in ("Polygon", "Surface", "Unknown"))
            ]
            chosen = [layer for layer in names if name is None or layer.casefold() == name.casefold()]
            if not names:
                raise MapTriageError("not_polygons", path=path)
            if len(chosen) != 1:
                raise MapTriageError("which_layer", path=path, layers=", ".join(names), example=names[0])
            yield _address(path), chosen[0]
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


def without_overlaps(shapes: np.ndarray, progress: Progress, wanted: np.ndarray | None = None) -> np.ndarray:
    """Each shape, or each at the places ``wanted``, less what the earlier shapes cover."""
    wanted = np.arange(len(shapes)) if wanted is None else wanted
    found, earlier = shapely.STRtree(shapes).query(shapes[wanted])
    found, earlier = found[wanted[found] > earlier], earlier[wanted[found] > earlier]
    result = shapes[wanted]
    shapely.prepare(result[found])
    inside = shapely.relate_pattern(result[found], shapes[earlier], "2********")
    shapely.destroy_prepared(result)
    losers, starts = np.unique(found[inside], return_index=True)
    for loser, winners in progress.over(list(zip(losers, np.split(earlier[inside], starts[1:])))):
        result[loser] = result[loser].difference(shapely.union_all(shapes[winners]))
    return np.asarray(result)


def clipped(shapes: np.ndarray, frame: shapely.Geometry) -> np.ndarray:
    """The polygons' parts in ``frame``. One that is wholly inside stays as it is."""
    shapes, beyond = shapes.copy(), ~shapely.covers(frame, shapes)
    shapes[beyond] = areas_of(shapely.intersection(shapes[beyond], frame))
    return shapes


def areas_of(overlaid: np.ndarray) -> np.ndarray:
    """The results of an overlay without their lines and points. Unlike ``polygonal``, it repairs nothing."""
    shapes = overlaid.copy()
    for index in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), (3, 6))):
        parts = [part for part in shapely.get_parts(shapes[index]) if part.area]
        shapes[index] = shapely.MultiPolygon(parts) if len(parts) > 1 else next(iter(parts), shapely.Polygon())
    return shapes
