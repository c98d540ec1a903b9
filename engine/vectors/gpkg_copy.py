"""Copying a polygon layer exactly into a GeoPackage."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import sqlite3
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError

from ..files.atomic import writing
from ..files.drafts import scratch_dir
from ..files.sqlite_files import connect_sqlite
from . import gdal_library
from .gpkg_edit import LayerCopy
from .reading import PolygonLayer, open_polygons

_EXACT_IN_A_FLOAT = 2**53
_DESCRIBED_FORMATS = ("GPKG", "OpenFileGDB", "ESRI Shapefile")
"""The formats that say more about their fields and geometries than pyogrio reads."""


@contextmanager
def copied_layer(layer: PolygonLayer, temp_path: Path, target: Path) -> Iterator[LayerCopy]:
    """Copy a layer to the GeoPackage ``temp_path``, and yield an editor whose changes are committed on exit.

    Error messages name ``target``. Where possible, a GeoPackage is copied whole, with its styles and other tables.
    """
    with writing(target, sqlite3.Error, DataLayerError, DataSourceError):
        if not (_copy_geopackage(layer, temp_path) or _translate(layer, temp_path)):
            _convert(layer, temp_path)
        with closing(connect_sqlite(temp_path, "rw")) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
            connection.execute("BEGIN")
            yield LayerCopy(connection, layer.name)
            connection.execute("COMMIT")


def attribute_digest(layer: PolygonLayer) -> str:
    """Return a SHA-256 of all the layer's attributes, so that a copy is known to be out of date when they change."""
    with open_polygons(layer.path, layer.name) as (address, name):
        info, _, _, columns = layer.text.read(address, name, read_geometry=False, datetime_as_string=True)
    digest = hashlib.sha256(repr(list(info["fields"])).encode())
    for column in columns:
        digest.update(repr(column.tolist()).encode())
    return digest.hexdigest()


def _copy_geopackage(layer: PolygonLayer, temp_path: Path) -> bool:
    """Copy the layer's whole GeoPackage with SQLite, and return whether that was possible.

    It is not possible for another format, for a view, or for a table with a unique column, whose value the parts of a
    split feature could not share.
    """
    with open_polygons(layer.path, layer.name) as (address, name):
        if layer.text.info(address, name)["driver"] != "GPKG" or layer.path.suffix.lower() != ".gpkg":
            return False
    with closing(connect_sqlite(layer.path, "ro")) as source:
        is_table = source.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", (name,)).fetchone()
        if not is_table or source.execute('SELECT 1 FROM pragma_index_list(?) WHERE "unique"', (name,)).fetchone():
            return False
        with closing(connect_sqlite(temp_path, "rwc")) as copy:
            source.backup(copy)
    return True


def _translate(layer: PolygonLayer, temp_path: Path) -> bool:
    """Copy the layer with GDAL's own translation, and return whether that was possible.

    Unlike pyogrio, it keeps the fields' widths, aliases and domains, and curves and M values.
    """
    with open_polygons(layer.path, layer.name) as (address, name):
        stored = layer.text.info(address, name)
    if stored["driver"] not in _DESCRIBED_FORMATS or not gdal_library.is_available():
        return False
    taken = {layer.text.decoded(field).casefold() for field in stored["fields"]}
    key = _unused_name(stored["fid_column"] or "fid", taken)
    column = _unused_name(stored["geometry_name"] or "geom", taken)
    arguments = ["-f", "GPKG", "-preserve_fid", "-dsco", "VERSION=1.2", "-lco", f"FID={key}"]
    arguments += ["-lco", f"GEOMETRY_NAME={column}", "-nln", layer.name, name]
    is_shapefile = stored["driver"] == "ESRI Shapefile"
    with scratch_dir() as folder:
        path = folder / "copy.gpkg"
        try:
            if stored["driver"] != "GPKG":
                # These formats do not say whether their polygons have several parts or curves.
                curves, heights, measures = map(bool, gdal_library.special_geometries(address, name))
                kind = _geometry_type(shapely.from_wkb(layer.wkb, on_invalid="ignore")).replace("Unknown", "Geometry")
                arguments += ["-nlt", ("MultiSurface" if curves else kind) + "Z" * heights + "M" * measures]
            # A warning about a shapefile may be that GDAL cannot decode its text.
            if gdal_library.translate(address, path, arguments, layer.text.gdal_options) and is_shapefile:
                return False
            gdal_library.allow_repeats(path)
        except gdal_library.GdalError:
            return False
        shutil.copyfile(path, temp_path)
    return True


def _geometry_type(shapes: np.ndarray) -> str:
    type_ids = set(shapely.get_type_id(shapes).tolist()) - {-1}
    return "Polygon" if type_ids == {3} else "MultiPolygon" if type_ids == {6} else "Unknown"


def _convert(layer: PolygonLayer, temp_path: Path) -> None:
    """Write the layer as a new GeoPackage with pyogrio, keeping its feature ids, field types and nulls."""
    with open_polygons(layer.path, layer.name) as (address, name):
        info, ids, wkb, columns = layer.text.read(address, name, return_fids=True, datetime_as_string=True)
        fields, masks, zones = list(info["fields"]), [], {}
        stored = layer.text.info(address, name)
        for number, (field, dtype) in enumerate(zip(fields, info["dtypes"])):
            read_again = partial(layer.text.read, address, name, columns=[stored["fields"][number]])
            columns[number], mask, zone = _restore_column(columns[number], dtype, read_again, ids)
            masks.append(mask)
            zones.update({} if zone is None else {field: zone})
        key = stored["fid_column"] or "fid"
    taken = {field.casefold() for field in fields}
    key, column = _unused_name(key, taken), _unused_name("geom", taken)
    shapes = shapely.from_wkb(wkb, on_invalid="ignore")
    geometry_type = _geometry_type(shapes)
    with scratch_dir() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        path = folder / "copy.gpkg"
        raw.write(
            str(path),
            wkb,
            [ids, *columns],
            [key, *fields],
            field_mask=[None, *masks],
            layer=layer.name,
            driver="GPKG",
            geometry_type=f"{geometry_type} Z"
            if geometry_type != "Unknown" and shapely.has_z(shapes).any()
            else geometry_type,
            promote_to_multi=False,
            crs=layer.crs,
            gdal_tz_offsets=zones,
            dataset_options={"VERSION": "1.2"},
            layer_options={"FID": key, "GEOMETRY_NAME": column},
        )
        shutil.copyfile(path, temp_path)


def _unused_name(name: str, taken: set[str]) -> str:
    """Append underscores to ``name`` until it is not among the casefolded names ``taken``."""
    candidates = (name + "_" * count for count in range(99))
    return next(candidate for candidate in candidates if candidate.casefold() not in taken)


def _restore_column(
    values: np.ndarray, dtype: str, read_again: Callable[..., Any], ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    """Return a column in its stored type, with its null mask and its time zones where it needs them.

    pyogrio reads an integer column with nulls as floats. Values too large for a float are therefore fetched with
    ``read_again``, which reads this field for the feature ids ``fids``.
    """
    if dtype.startswith("datetime"):
        texts = [text or "NaT" for text in values.astype(object).tolist()]
        times, zones = zip(*map(_time_and_zone, texts))
        return np.array(times, dtype), None, None if dtype.endswith("[D]") else np.array(zones)
    if values.dtype.kind == "f" and not dtype.startswith("float"):
        null = np.isnan(values)
        large = np.abs(values) >= _EXACT_IN_A_FLOAT
        whole = np.where(null | large, 0, values).astype(dtype)
        if large.any():
            whole[large] = read_again(fids=ids[large], read_geometry=False)[3][0]
        return whole, null, None
    if values.dtype.kind == "O":
        values = np.fromiter(map(_list_as_json, values), object, len(values))
    return values, None, None


def _time_and_zone(text: object) -> tuple[str, int]:
    """Split an ISO timestamp into its local time and GDAL's time zone flag.

    The flag counts quarter hours from 100, which is UTC. A flag of 0 means that the zone is unknown.
    """
    match = re.fullmatch(r"(.*T[\d:.]+)(?:(Z)|([+-])(\d\d):?(\d\d)?)", str(text))
    if not match:
        return str(text), 0
    quarters = 0 if match[2] else int(match[4]) * 4 + int(match[5] or 0) // 15
    return match[1], 100 + (-quarters if match[3] == "-" else quarters)


def _list_as_json(value: Any) -> Any:
    """Convert a list to JSON, as GDAL does, because a GeoPackage has no list type. Other values stay as they are."""
    return json.dumps(value.tolist(), ensure_ascii=False) if isinstance(value, np.ndarray) else value
