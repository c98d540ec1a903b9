"""Reading polygon layers with pyogrio, reprojecting them, and repairing and clipping their geometries."""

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
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import Transformer
from pyproj.exceptions import ProjError

from ..errors import MapTriageError
from ..files.paths import absolute
from ..geometry.boxes import Bounds
from ..progress import Progress
from .attributes import LayerText
from .interiors import interiors_meet

_FIELDS_AT_ONCE = 16
_ENCODING_SUFFIX = re.compile(r"\|encoding=([^|]*)")


@dataclass(frozen=True)
class PolygonLayer:
    """The features of a polygon layer, held in memory in the file's order.

    Attributes:
        path: The vector file.
        name: The layer's name.
        crs: The layer's CRS, or None.
        ids: The feature ids.
        wkb: The geometries as they are stored, but reduced to two dimensions.
        shapes: The geometries as valid shapely polygons or multipolygons, which may be empty.
        values: The attributes that were read, by field name.
        text: The encoding of the attributes.
    """

    path: Path
    name: str
    crs: str | None
    ids: np.ndarray
    wkb: np.ndarray
    shapes: np.ndarray
    values: dict[str, list[Any]]
    text: LayerText

    def other_attributes(self) -> Iterator[tuple[str, list[Any]]]:
        """Read the text and number fields that are not in ``values``, a few at a time, and yield each with its name."""
        with open_polygons(self.path, self.name) as (address, layer):
            info = self.text.info(address, layer)
            names = [
                name
                for name, dtype in zip(info["fields"], info["dtypes"])
                if self.text.decoded(name) not in self.values and not dtype.startswith(("list", "datetime"))
            ]
            for start in range(0, len(names), _FIELDS_AT_ONCE):
                batch = names[start : start + _FIELDS_AT_ONCE]
                read, _, _, columns = self.text.read(address, layer, columns=batch, read_geometry=False)
                yield from ((name, column.tolist()) for name, column in zip(read["fields"], columns))

    def shapes_in(self, crs: str | None, other: Path, edge_parts: int = 0) -> np.ndarray:
        """Return the shapes projected into ``crs``. Those that cannot be projected become empty.

        Where either side has no CRS, the coordinates are taken as they are, which is how QGIS draws them.

        Args:
            crs: The CRS to project into.
            other: The file that has this CRS, for error messages.
            edge_parts: If not 0, each outline is first cut into about this many segments, so that long edges can bend.
        """
        transformer = crs_transformer(self.crs, crs, self.path, other)
        if transformer is None:
            return self.shapes.copy()
        shapes, has_area = self.shapes.copy(), shapely.area(self.shapes) > 0
        if edge_parts:
            shapes[has_area] = shapely.segmentize(shapes[has_area], shapely.length(shapes[has_area]) / edge_parts)
        shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
        return polygonal(np.where(np.isfinite(shapely.bounds(shapes)).all(axis=1), shapes, shapely.Polygon()))


def read_polygons(
    path: Path,
    name: str | None,
    limit: int,
    too_many: MapTriageError,
    fields: Callable[[list[str]], Sequence[str]] | None = None,
    near: Callable[[str | None], Bounds | None] = lambda _: None,
    encoding: str = "",
) -> PolygonLayer:
    """Read a polygon layer into memory.

    Args:
        path: The vector file.
        name: The layer's name, or None for the file's only polygon layer.
        limit: The largest number of features to accept.
        too_many: The error to raise if there are more.
        fields: Takes the layer's field names and returns those to read. By default, none is read.
        near: Takes the layer's CRS and returns a bounding box in it to filter by, or None to read every feature.
        encoding: The text encoding of a shapefile. By default, it is the one that the file declares, or else UTF-8.
    """
    with open_polygons(path, name) as (address, layer):
        text = LayerText.of(path, layer, encoding)
        info = text.info(address, layer)
        crs = known_crs(info["crs"])
        box = near(crs)
        if box is None and info["features"] > limit:
            raise too_many
        columns = _chosen_columns(info["fields"], fields, text) if fields and info["features"] else []
        read, ids, wkb, values = text.read(
            address, layer, columns=columns, bbox=box, force_2d=True, return_fids=True, max_features=limit + 1
        )
        if len(ids) > limit:
            raise too_many
        shapes = polygonal(shapely.from_wkb(wkb, on_invalid="fix"))
    by_name = {field: column.tolist() for field, column in zip(read["fields"], values)}
    return PolygonLayer(path, layer, crs, ids, wkb, shapes, by_name, text)


def _chosen_columns(stored: Sequence[str], choose: Callable[[list[str]], Sequence[str]], text: LayerText) -> list[str]:
    """Return the stored names of the fields to read. A name that cannot be decoded matters only if ``choose`` fails."""
    names, undecodable = {}, None
    for name in stored:
        try:
            names[text.decoded(name)] = name
        except MapTriageError as error:
            undecodable = error
    try:
        return [names[name] for name in choose(list(names))]
    except MapTriageError as error:
        raise undecodable or error from None


def crs_transformer(source: str | None, target: str | None, path: Path, other: Path) -> Transformer | None:
    """Return the transformer from ``source`` to ``target``, or None if they are equal or either is missing.

    ``path`` and ``other`` are the files that have these CRSs. The error names them if no transformation exists.
    """
    try:
        transformer = Transformer.from_crs(source, target, always_xy=True) if source and target else None
    except ProjError as error:
        raise MapTriageError("crs_unreachable", path=path, other=other) from error
    return transformer if transformer and transformer.source_crs != transformer.target_crs else None


def split_source(source: str) -> tuple[Path, str | None]:
    """Split ``file``, or QGIS's ``file|layername=name``, into an absolute path and the layer's name or None.

    A suffix ``|encoding=name`` is dropped. ``source_encoding`` reads it.
    """
    file, _, name = _ENCODING_SUFFIX.sub("", source).partition("|layername=")
    return absolute(file), name or None


def source_encoding(source: str, default: str = "") -> str:
    """Return the text encoding in ``file|encoding=name``, or ``default`` if the source states none."""
    match = _ENCODING_SUFFIX.search(source)
    return (match and match[1]) or default


def is_vector(source: str) -> bool:
    """Return whether ``source`` names a layer, or is a file that has a layer with geometries."""
    path, name = split_source(source)
    try:
        return bool(name) or (path.exists() and any(kind for _, kind in pyogrio.list_layers(_pyogrio_path(path))))
    except (DataSourceError, DataLayerError, OSError, UnicodeDecodeError):
        return False


def _pyogrio_path(path: Path) -> str:
    """Return the path in a form that pyogrio does not misread.

    pyogrio takes "!" and ";" for parts of a URL, but passes a GDAL virtual path on unchanged.
    """
    return f"/vsisubfile/0,{path}" if set("!;") & set(str(path)) else str(path)


@contextmanager
def open_polygons(path: Path, name: str | None) -> Iterator[tuple[str, str]]:
    """Find a polygon layer, and yield the path and the layer name to give to pyogrio.

    ``name`` may be None if the file has only one polygon layer. Failures of pyogrio or GEOS inside the ``with`` block
    become a ``MapTriageError``.
    """
    if not path.exists():
        raise MapTriageError("missing_file", path=path)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Measured|Non closed ring")
            names = [
                str(layer)
                for layer, kind in pyogrio.list_layers(_pyogrio_path(path))
                if kind and any(word in kind for word in ("Polygon", "Surface", "Unknown"))
            ]
            chosen = [layer for layer in names if name is None or layer.casefold() == name.casefold()]
            if not names:
                raise MapTriageError("not_polygons", path=path)
            if len(chosen) != 1:
                raise MapTriageError("which_layer", path=path, layers=", ".join(names), example=names[0])
            yield _pyogrio_path(path), chosen[0]
    except (DataSourceError, DataLayerError, shapely.errors.GEOSException) as error:
        raise MapTriageError("not_polygons", path=path) from error
    except UnicodeDecodeError as error:
        raise MapTriageError("not_utf8_file", path=path) from error


def known_crs(crs: str | None) -> str | None:
    """Return ``crs``, or None if it is the "Undefined" CRS that older GDALs give a GeoPackage without one."""
    return None if crs is None or re.match(r'\w+\["Undefined', crs) else crs


def polygonal(shapes: np.ndarray) -> np.ndarray:
    """Return the shapes repaired into valid polygons and multipolygons. Lines and points become empty."""
    shapes = shapes.copy()
    for index in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), (3, 6)) | ~shapely.is_valid(shapes)):
        parts = shapely.get_parts(shapely.make_valid(shapes[index], method="structure"))
        shapes[index] = shapely.union_all([shapely.Polygon(), *parts[shapely.area(parts) > 0]])
    return shapes


def without_overlaps(shapes: np.ndarray, progress: Progress, wanted: np.ndarray | None = None) -> np.ndarray:
    """Return each shape minus the parts that earlier shapes cover.

    With ``wanted``, only the shapes at those positions are returned.
    """
    wanted = np.arange(len(shapes)) if wanted is None else wanted
    found, earlier = shapely.STRtree(shapes).query(shapes[wanted])
    found, earlier = found[wanted[found] > earlier], earlier[wanted[found] > earlier]
    result = shapes[wanted]
    inside = interiors_meet(shapes, wanted[found], earlier)
    overlapped, starts = np.unique(found[inside], return_index=True)
    for position, covering in progress.over(list(zip(overlapped, np.split(earlier[inside], starts[1:])))):
        result[position] = result[position].difference(shapely.union_all(shapes[covering]))
    return np.asarray(result)


def clipped(shapes: np.ndarray, frame: shapely.Geometry) -> np.ndarray:
    """Return the polygons clipped to ``frame``. One that lies wholly inside stays exactly as it is."""
    shapes, beyond = shapes.copy(), ~shapely.covers(frame, shapes)
    shapes[beyond] = polygon_parts(shapely.intersection(shapes[beyond], frame))
    return shapes


def polygon_parts(overlaid: np.ndarray) -> np.ndarray:
    """Return the results of an overlay without their lines and points. Unlike ``polygonal``, this repairs nothing."""
    shapes = overlaid.copy()
    for index in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), (3, 6))):
        parts = [part for part in shapely.get_parts(shapes[index]) if part.area]
        shapes[index] = shapely.MultiPolygon(parts) if len(parts) > 1 else next(iter(parts), shapely.Polygon())
    return shapes
