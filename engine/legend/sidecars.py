"""Finding and reading the files beside a map that state its classes."""

from __future__ import annotations

from pathlib import Path

from ..files.paths import read_text
from .attribute_table import read_vat_dbf
from .color_map import is_color_map, parse_color_map
from .entries import LegendEntry
from .qgis_style import Style, read_style

_HEAD_BYTES = 4096


def sidecar_style(path: Path) -> Style:
    """Return the style that QGIS loads with the map at ``path``. It has no entries if there is none."""
    found = _sidecar(path, ".qml")
    return read_style(found) if found else Style([])


def sidecar_table(path: Path, encoding: str) -> list[LegendEntry]:
    """Return the classes in the ``.vat.dbf`` file of the raster at ``path``, if it has one."""
    found = _sidecar(path, ".vat.dbf")
    return read_vat_dbf(found, encoding) if found else []


def sidecar_color_map(path: Path, encoding: str) -> list[LegendEntry]:
    """Return the classes in the colour map of the raster at ``path``. A text file of another kind is passed over."""
    for found in filter(None, (_sidecar(path, ".clr"), _sidecar(path, ".txt"))):
        with found.open(encoding="utf-8-sig", errors="replace") as file:
            head = file.read(_HEAD_BYTES)
        if is_color_map(head):
            return parse_color_map(read_text(found, 5, encoding), found)
    return []


def _sidecar(path: Path, suffix: str) -> Path | None:
    """Return ``map.tif<suffix>`` or else ``map<suffix>``, with the suffix in either letter case, or None."""
    names = (stem + ending for stem in (path.name, path.stem) for ending in (suffix, suffix.upper()))
    return next((path.with_name(name) for name in names if path.with_name(name).is_file()), None)
