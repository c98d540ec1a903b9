"""An exact copy of a polygon layer as a GeoPackage, in which single features can then be changed."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import sqlite3
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError

from ..files.atomic import writing
from ..geometry.gpkg_blob import blob_bounds, blob_wkb, make_blob
from ..store.queue_info import connect_sqlite
from .reading import PolygonLayer, open_polygons

_EXACT_IN_A_FLOAT = 2**53


class LayerCopy:
    """Rows are changed with SQLite, which leaves all others as they are, to the byte."""

    def __init__(self, connection: sqlite3.Connection, table: str) -> None:
        self._connection, self._table = connection, _quoted(table)
        column, kind, self._srs = connection.execute(
            "SELECT column_name, geometry_type_name, srs_id FROM gpkg_geometry_columns WHERE table_name = ?", (table,)
        ).fetchone()
        self._column, self.is_multi = column, kind.upper().startswith("MULTI")
        columns = connection.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)).fetchall()
        self._key = _quoted(next(name for name, is_key in columns if is_key))
        self._others = ", ".join(_quoted(name) for name, is_key in columns if not is_key)
        # The spatial index's triggers call these.
        connection.create_function("ST_IsEmpty", 1, lambda blob: _geometry(blob).is_empty)
        for side, name in enumerate(("ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY")):
            connection.create_function(name, 1, lambda blob, side=side: _geometry(blob).bounds[side])

    def geometry(self, fid: int) -> shapely.Geometry:
        (blob,) = self._run("SELECT {} FROM {} WHERE {} = ?", [_quoted(self._column), self._table, self._key], fid)[0]
        return _geometry(blob)

    def update(self, fid: int, values: Mapping[str, Any], geometry: shapely.Geometry | None = None) -> None:
        if geometry is not None:
            blob = make_blob(shapely.to_wkb(geometry, flavor="iso"), geometry.bounds, self._srs)
            values = {**values, self._column: blob}
        changes = ", ".join(f"{_quoted(name)} = ?" for name in values)
        self._run("UPDATE {} SET {} WHERE {} = ?", [self._table, changes, self._key], *values.values(), fid)

    def duplicate(self, fid: int) -> int:
        """The id of a new feature with the same attributes."""
        names = [self._table, self._others, self._others, self._table, self._key]
        self._run("INSERT INTO {} ({}) SELECT {} FROM {} WHERE {} = ?", names, fid)
        return int(self._run("SELECT last_insert_rowid()", [])[0][0])

    def _run(self, statement: str, quoted_names: list[str], *values: Any) -> list[Any]:
        return self._connection.execute(statement.format(*quoted_names), values).fetchall()


@contextmanager
def copied_layer(layer: PolygonLayer, draft: Path, target: Path) -> Iterator[LayerCopy]:
    """Write ``draft``, which messages call ``target``. A GeoPackage is copied with its styles and other tables."""
    with writing(target, sqlite3.Error, DataLayerError, DataSourceError):
        if not _copy_geopackage(layer, draft):
            _convert(layer, draft)
        with closing(connect_sqlite(draft, "rw")) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
            connection.execute("BEGIN")
            yield LayerCopy(connection, layer.name)
            connection.execute("COMMIT")


def attribute_digest(layer: PolygonLayer) -> str:
    """Of all the layer's fields, which a copy must follow when they change."""
    with open_polygons(layer.path, layer.name) as (address, name):
        info, _, _, columns = raw.read(address, layer=name, read_geometry=False, datetime_as_string=True)
    digest = hashlib.sha256(repr(list(info["fields"])).encode())
    for column in columns:
        digest.update(repr(column.tolist()).encode())
    return digest.hexdigest()


def _copy_geopackage(layer: PolygonLayer, draft: Path) -> bool:
    """Not for a view, nor for a table with a unique column, which the parts of a split feature could not share."""
    with open_polygons(layer.path, layer.name) as (address, name):
        if pyogrio.read_info(address, layer=name)["driver"] != "GPKG" or layer.path.suffix.lower() != ".gpkg":
            return False
    with closing(connect_sqlite(layer.path, "ro")) as source:
        is_table = source.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", (name,)).fetchone()
        if not is_table or source.execute('SELECT 1 FROM pragma_index_list(?) WHERE "unique"', (name,)).fetchone():
            return False
        with closing(connect_sqlite(draft, "rwc")) as copy:
            source.backup(copy)
    return True


def _convert(layer: PolygonLayer, draft: Path) -> None:
    with open_polygons(layer.path, layer.name) as (address, name):
        info, ids, wkb, columns = raw.read(address, layer=name, return_fids=True, datetime_as_string=True)
        fields, masks, zones = list(info["fields"]), [], {}
        for number, (field, dtype) in enumerate(zip(fields, info["dtypes"])):
            columns[number], mask, zone = _restored(columns[number], dtype, (address, name, field), ids)
            masks.append(mask)
            zones.update({} if zone is None else {field: zone})
        key = pyogrio.read_info(address, layer=name)["fid_column"] or "fid"
    taken = {field.casefold() for field in fields}
    key, column = (next(x + "_" * n for n in range(99) if (x + "_" * n).casefold() not in taken) for x in (key, "geom"))
    shapes = shapely.from_wkb(wkb, on_invalid="ignore")
    kinds = set(shapely.get_type_id(shapes).tolist()) - {-1}
    kind = "Polygon" if kinds == {3} else "MultiPolygon" if kinds == {6} else "Unknown"
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        path = Path(folder, "copy.gpkg")
        raw.write(
            str(path),
            wkb,
            [ids, *columns],
            [key, *fields],
            field_mask=[None, *masks],
            layer=layer.name,
            driver="GPKG",
            geometry_type=f"{kind} Z" if kind != "Unknown" and shapely.has_z(shapes).any() else kind,
            promote_to_multi=False,
            crs=layer.crs,
            gdal_tz_offsets=zones,
            dataset_options={"VERSION": "1.2"},
            layer_options={"FID": key, "GEOMETRY_NAME": column},
        )
        shutil.copyfile(path, draft)


def _restored(
    values: np.ndarray, dtype: str, source: tuple[str, str, str], ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    """A column in its own type, its nulls and its time zones. pyogrio reads whole numbers with nulls as floats."""
    if dtype.startswith("datetime"):
        texts = [text or "NaT" for text in values.astype(object).tolist()]
        times, zones = zip(*map(_time_and_zone, texts))
        return np.array(times, dtype), None, None if dtype.endswith("[D]") else np.array(zones)
    if values.dtype.kind == "f" and not dtype.startswith("float"):
        null, (address, layer, field) = np.isnan(values), source
        large = np.abs(values) >= _EXACT_IN_A_FLOAT
        whole = np.where(null | large, 0, values).astype(dtype)
        if large.any():
            whole[large] = raw.read(address, layer=layer, columns=[field], fids=ids[large], read_geometry=False)[3][0]
        return whole, null, None
    if values.dtype.kind == "O":
        values = np.fromiter(map(_text, values), object, len(values))
    return values, None, None


def _time_and_zone(text: object) -> tuple[str, int]:
    """GDAL counts quarter hours from 100 for UTC, and 0 is no known zone."""
    match = re.fullmatch(r"(.*T[\d:.]+)(?:(Z)|([+-])(\d\d):?(\d\d)?)", str(text))
    if not match:
        return str(text), 0
    quarters = 0 if match[2] else int(match[4]) * 4 + int(match[5] or 0) // 15
    return match[1], 100 + (-quarters if match[3] == "-" else quarters)


def _text(value: Any) -> Any:
    """A GeoPackage has no lists, so they become JSON, as GDAL does it."""
    return json.dumps(value.tolist(), ensure_ascii=False) if isinstance(value, np.ndarray) else value


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _geometry(blob: bytes) -> shapely.Geometry:
    """A curve, which GEOS may not read, stands for the box in its header."""
    try:
        return shapely.from_wkb(blob_wkb(blob), on_invalid="fix")
    except (NotImplementedError, shapely.errors.GEOSException):
        return shapely.box(*blob_bounds(blob))
