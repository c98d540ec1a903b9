"""The few functions of GDAL that pyogrio does not offer, called in the GDAL library that pyogrio has loaded.

pyogrio reads neither the widths, aliases and domains of fields nor curves and M values. ``ogr2ogr``, which is part of
the library, keeps them all.
"""

from __future__ import annotations

import ctypes
import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from ctypes import c_char_p, c_int, c_void_p
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

_VECTOR, _UPDATE, _ALTER_UNIQUE, _WARNING = 0x04, 0x01, 0x20, 2
_ErrorHandler = ctypes.CFUNCTYPE(None, c_int, c_int, c_char_p)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "CPLPopErrorHandler": (None,),
    "CPLPushErrorHandler": (None, _ErrorHandler),
    "GDALClose": (c_int, c_void_p),
    "GDALDatasetGetLayer": (c_void_p, c_void_p, c_int),
    "GDALDatasetGetLayerByName": (c_void_p, c_void_p, c_char_p),
    "GDALOpenEx": (c_void_p, c_char_p, c_int, c_void_p, c_void_p, c_void_p),
    "GDALVectorTranslate": (c_void_p, c_char_p, c_void_p, c_int, c_void_p, c_void_p, c_void_p),
    "GDALVectorTranslateOptionsFree": (None, c_void_p),
    "GDALVectorTranslateOptionsNew": (c_void_p, c_void_p, c_void_p),
    "OGRGetNonLinearGeometriesEnabledFlag": (c_int,),
    "OGRSetNonLinearGeometriesEnabledFlag": (None, c_int),
    "OGR_FD_GetFieldCount": (c_int, c_void_p),
    "OGR_FD_GetFieldDefn": (c_void_p, c_void_p, c_int),
    "OGR_F_Destroy": (None, c_void_p),
    "OGR_F_GetGeometryRef": (c_void_p, c_void_p),
    "OGR_Fld_Create": (c_void_p, c_char_p, c_int),
    "OGR_Fld_Destroy": (None, c_void_p),
    "OGR_Fld_GetAlternativeNameRef": (c_char_p, c_void_p),
    "OGR_Fld_GetDomainName": (c_char_p, c_void_p),
    "OGR_Fld_GetNameRef": (c_char_p, c_void_p),
    "OGR_Fld_GetPrecision": (c_int, c_void_p),
    "OGR_Fld_GetSubType": (c_int, c_void_p),
    "OGR_Fld_GetType": (c_int, c_void_p),
    "OGR_Fld_GetWidth": (c_int, c_void_p),
    "OGR_Fld_IsUnique": (c_int, c_void_p),
    "OGR_F_GetFID": (ctypes.c_int64, c_void_p),
    "OGR_G_HasCurveGeometry": (c_int, c_void_p, c_int),
    "OGR_G_Is3D": (c_int, c_void_p),
    "OGR_G_IsMeasured": (c_int, c_void_p),
    "OGR_GetFieldSubTypeName": (c_char_p, c_int),
    "OGR_GetFieldTypeName": (c_char_p, c_int),
    "OGR_L_AlterFieldDefn": (c_int, c_void_p, c_int, c_void_p, c_int),
    "OGR_L_GetLayerDefn": (c_void_p, c_void_p),
    "OGR_L_GetNextFeature": (c_void_p, c_void_p),
}
"""Each function's result type and argument types."""


class GdalError(Exception):
    """The exception for a call that GDAL could not carry out."""


@dataclass(frozen=True)
class FieldDefinition:
    """A field of a layer, with GDAL's names for its type and subtype. A width or precision of 0 means none."""

    name: str
    kind: str
    subtype: str
    width: int
    precision: int
    alias: str
    domain: str


@cache
def _library() -> Any:
    """Return the library, or None if it cannot be found.

    On Linux and macOS, pyogrio's own module leads to the functions. On Windows, the wheel has the library in a folder
    beside the package, and conda's is found by its name.
    """
    module = Path(str(importlib.import_module("pyogrio._ogr").__file__))
    for path in (module, *module.parent.with_name("pyogrio.libs").glob("*gdal*"), "gdal"):
        with suppress(OSError, AttributeError):
            library = ctypes.CDLL(str(path))
            for name, (result, *arguments) in _SIGNATURES.items():
                function = getattr(library, name)
                function.restype, function.argtypes = result, arguments
            return library
    return None


def is_available() -> bool:
    """Return whether the functions of this module can be called."""
    return _library() is not None


def translate(source: str, target: Path, arguments: Sequence[str], open_options: Sequence[str] = ()) -> list[str]:
    """Run ``ogr2ogr`` with its command's ``arguments``, and return its warnings. Raise ``GdalError`` if it fails."""
    gdal = _library()
    with _messages() as messages, _opened(source, open_options) as dataset:
        options = gdal.GDALVectorTranslateOptionsNew(_texts(arguments), None)
        sources = (c_void_p * 1)(dataset)
        written = options and gdal.GDALVectorTranslate(str(target).encode(), None, 1, sources, options, None)
        gdal.GDALVectorTranslateOptionsFree(options)
        if written:
            gdal.GDALClose(written)
    errors = [text for level, text in messages if level > _WARNING]
    if errors or not written:
        raise GdalError(errors[0] if errors else "GDAL gave no reason")
    return [text for _, text in messages]


def fields(source: str, layer: str | None, open_options: Sequence[str] = ()) -> list[FieldDefinition]:
    """Return the fields of a layer, or of the first one if ``layer`` is None."""
    gdal = _library()
    with _messages(), _opened(source, open_options) as dataset:
        return [
            FieldDefinition(
                _text(gdal.OGR_Fld_GetNameRef(field)),
                _text(gdal.OGR_GetFieldTypeName(gdal.OGR_Fld_GetType(field))),
                _text(gdal.OGR_GetFieldSubTypeName(gdal.OGR_Fld_GetSubType(field))),
                gdal.OGR_Fld_GetWidth(field),
                gdal.OGR_Fld_GetPrecision(field),
                _text(gdal.OGR_Fld_GetAlternativeNameRef(field)),
                _text(gdal.OGR_Fld_GetDomainName(field)),
            )
            for field in _field_handles(_layer(dataset, layer))
        ]


def special_geometries(source: str, layer: str | None) -> tuple[set[int], set[int], set[int]]:
    """Return the ids of a layer's features that have curves, of those with Z values, and of those with M values."""
    gdal = _library()
    found: tuple[set[int], set[int], set[int]] = set(), set(), set()
    with _messages(), _curves_kept(), _opened(source) as dataset:
        handle = _layer(dataset, layer)
        while feature := gdal.OGR_L_GetNextFeature(handle):
            if geometry := gdal.OGR_F_GetGeometryRef(feature):
                flags = (
                    gdal.OGR_G_HasCurveGeometry(geometry, 1),
                    gdal.OGR_G_Is3D(geometry),
                    gdal.OGR_G_IsMeasured(geometry),
                )
                for ids in compress(found, flags):
                    ids.add(gdal.OGR_F_GetFID(feature))
            gdal.OGR_F_Destroy(feature)
    return found


def allow_repeats(path: Path) -> None:
    """Remove the unique constraints from the fields of a file's first layer."""
    gdal = _library()
    with _messages(), _opened(str(path), flags=_UPDATE) as dataset:
        layer = _layer(dataset, None)
        for index in [index for index, field in enumerate(_field_handles(layer)) if gdal.OGR_Fld_IsUnique(field)]:
            plain = gdal.OGR_Fld_Create(b"plain", 0)
            failed = gdal.OGR_L_AlterFieldDefn(layer, index, plain, _ALTER_UNIQUE)
            gdal.OGR_Fld_Destroy(plain)
            if failed:
                raise GdalError("a unique field cannot be changed")


@contextmanager
def _messages() -> Iterator[list[tuple[int, str]]]:
    """Collect GDAL's warnings and errors with their levels, which pyogrio would otherwise print or raise."""
    messages: list[tuple[int, str]] = []
    handler = _ErrorHandler(lambda level, _, text: messages.append((level, _text(text))) if level >= _WARNING else None)
    _library().CPLPushErrorHandler(handler)
    try:
        yield messages
    finally:
        _library().CPLPopErrorHandler()


@contextmanager
def _curves_kept() -> Iterator[None]:
    """Turn off, for the block, the setting with which pyogrio has GDAL replace curves by straight segments."""
    before = _library().OGRGetNonLinearGeometriesEnabledFlag()
    _library().OGRSetNonLinearGeometriesEnabledFlag(1)
    try:
        yield
    finally:
        _library().OGRSetNonLinearGeometriesEnabledFlag(before)


@contextmanager
def _opened(source: str, options: Sequence[str] = (), flags: int = 0) -> Iterator[int]:
    if not (dataset := _library().GDALOpenEx(source.encode(), _VECTOR | flags, None, _texts(options), None)):
        raise GdalError("it cannot be opened")
    try:
        yield dataset
    finally:
        _library().GDALClose(dataset)


def _layer(dataset: int, name: str | None) -> int:
    gdal = _library()
    layer = gdal.GDALDatasetGetLayerByName(dataset, name.encode()) if name else gdal.GDALDatasetGetLayer(dataset, 0)
    if not layer:
        raise GdalError("it lacks the layer")
    return int(layer)


def _field_handles(layer: int) -> list[int]:
    gdal = _library()
    definition = gdal.OGR_L_GetLayerDefn(layer)
    return [gdal.OGR_FD_GetFieldDefn(definition, index) for index in range(gdal.OGR_FD_GetFieldCount(definition))]


def _texts(items: Sequence[str]) -> Any:
    return (c_char_p * (len(items) + 1))(*(item.encode() for item in items), None)


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")
