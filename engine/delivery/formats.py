"""Writing a delivered GeoPackage layer again as a Shapefile or a File Geodatabase."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence
from html import escape
from itertools import count
from pathlib import Path

import numpy as np
from pyproj import CRS

from ..errors import MapTriageError
from ..files.atomic import writing
from ..files.drafts import scratch_dir
from ..vectors import gdal_library
from ..vectors.attributes import LayerText
from ..vectors.gdal_library import FieldDefinition, GdalError
from ..vectors.reading import known_crs, open_polygons
from .losses import Layer, field_losses, geometry_losses

SUFFIXES = {"shapefile": ".shp", "filegdb": ".gdb"}
_NAME_BYTES = 10
_NEWER_TYPES = ("Integer64", "Date", "Time")
"""The field types that a geodatabase has only since ArcGIS Pro 3.2."""


def require_format(name: str) -> None:
    """Refuse a format that this installation cannot write."""
    if name in SUFFIXES and not gdal_library.is_available():
        raise MapTriageError("format_unavailable", path=sys.executable, format=name)


def export_layer(delivered: Layer, original: Layer | None, stage: Path, target: Path) -> list[MapTriageError]:
    """Write a layer into ``stage`` in the format that the suffix of ``target`` names, and return what was lost.

    ``original`` is the polygon map that the layer is a copy of, or None for the polygons of a raster map.
    """
    with writing(target, GdalError), scratch_dir() as folder:
        path, fields, special = folder / target.name, delivered.fields(), delivered.special_geometries()
        dimensions = "Z" * bool(special[1]) + "M" * bool(special[2])
        with open_polygons(delivered.path, delivered.name) as (address, name):
            info = LayerText(delivered.path).info(address, name)
            _, fids, _, _ = LayerText(delivered.path).read(
                address, name, columns=[], read_geometry=False, return_fids=True
            )
            if target.suffix == ".shp":
                source = _shapefile_source(address, name, fields, original.fields() if original else [])
                gdal_library.translate(
                    source,
                    path,
                    ["-f", "ESRI Shapefile", "-lco", "ENCODING=UTF-8", "-lco", f"SHPT=POLYGON{dimensions}"],
                )
            else:
                kind = "MultiSurface" if special[0] else "MultiPolygon"
                gdal_library.translate(
                    address,
                    path,
                    [
                        *_geodatabase_arguments(name, info["crs"], fields, fids, original is None),
                        "-nlt",
                        kind + dimensions,
                    ],
                )
        losses = field_losses(
            delivered, Layer(path), target.name, compare_values=True, compare_types=original is not None
        )
        kept = Layer(path).special_geometries()
        losses += geometry_losses([len(old) - len(new) for old, new in zip(special, kept)], target.name)
        with open_polygons(path, None) as (address, name):
            written = LayerText(path).read(address, name, columns=[], read_geometry=False, return_fids=True)[1]
        if not np.array_equal(written, fids) and original is not None:
            losses.append(MapTriageError("lost_feature_ids", path=target.name))
        for file in (file for file in folder.rglob("*") if file.is_file()):
            (copy := stage / file.relative_to(folder)).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    return losses


def _shapefile_source(
    address: str, layer: str, fields: Sequence[FieldDefinition], old: Sequence[FieldDefinition]
) -> str:
    """Return a virtual layer whose fields fit a shapefile. Numbers get the width that they had among ``old``.

    GDAL would cut a name in the middle of a Korean letter, so the names are shortened here.
    """
    widths = {field.name: field for field in old if field.width}
    taken = {field.name.casefold() for field in fields if len(field.name.encode()) <= _NAME_BYTES}
    elements = []
    for field in (field for field in fields if field.kind != "Binary"):
        name, sized = field.name, widths.get(field.name, field)
        if len(name.encode()) > _NAME_BYTES:
            endings = (f"_{number}" if number else "" for number in count())
            short = (name.encode()[: _NAME_BYTES - len(end)].decode(errors="ignore") + end for end in endings)
            name = next(candidate for candidate in short if candidate.casefold() not in taken)
            taken.add(name.casefold())
        attributes = {"name": name, "src": field.name, "type": field.kind, "width": sized.width or field.width}
        attributes |= {"precision": sized.precision, "subtype": field.subtype}
        if field.kind == "Real" and sized.width and sized.width - sized.precision < 12:
            # A recomputed area may need more digits than the field had.
            attributes["width"] = 12 + sized.precision
        elements.append("<Field " + " ".join(f'{key}="{escape(str(x))}"' for key, x in attributes.items()) + "/>")
    source = f"<SrcDataSource>{escape(address)}</SrcDataSource><SrcLayer>{escape(layer)}</SrcLayer>"
    return f'<OGRVRTDataSource><OGRVRTLayer name="map">{source}{"".join(elements)}</OGRVRTLayer></OGRVRTDataSource>'


def _geodatabase_arguments(
    layer: str, crs: str | None, fields: Sequence[FieldDefinition], fids: np.ndarray, is_own: bool
) -> list[str]:
    """Return the arguments of ``ogr2ogr`` for a geodatabase. With ``is_own``, the fields are those of ``map.gpkg``."""
    arguments = ["-f", "OpenFileGDB", layer]
    if is_own:
        arguments += ["-mapFieldType", "Integer64=Integer"]
    elif any(field.kind in _NEWER_TYPES for field in fields):
        arguments += ["-lco", "TARGET_ARCGIS_VERSION=ARCGIS_PRO_3_2_OR_LATER"]
    if len(fids) and fids.min() >= 1 and fids.max() < 2**31:
        arguments.append("-preserve_fid")
    if "objectid" in (field.name.casefold() for field in fields):
        arguments += ["-lco", "FID=OBJECTID_1"]
    # A geodatabase rounds coordinates to a grid, by default of 0.1 mm, on which a narrow corner could fold over.
    in_degrees = known_crs(crs) and CRS.from_user_input(crs).is_geographic
    origin, scale = (-400, 1e12) if in_degrees else (-2e8, 1e7)
    return [*arguments, "-lco", f"XORIGIN={origin}", "-lco", f"YORIGIN={origin}", "-lco", f"XYSCALE={scale}"]
