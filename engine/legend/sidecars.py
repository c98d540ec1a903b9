"""Finding and reading the files beside a map that state its classes."""

from __future__ import annotations

from pathlib import Path

from ..files.paths import read_bytes, read_text, unreadable
from .attribute_table import LIMIT_MB, read_vat_dbf, table_entries
from .color_map import COLOR_MAP_MB, is_color_map, parse_color_map
from .entries import LegendEntry
from .qgis_style import Style, read_style

_HEAD_BYTES = 4096


def sidecar_style(path: Path) -> Style:
    """Return the style that QGIS loads with the map at ``path``. It has no entries if there is none."""
    found = _sidecar(path, ".qml")
    return read_style(found) if found else Style([])


def sidecar_table(path: Path, band: int, encoding: str) -> list[LegendEntry]:
    """Return the classes in a band's attribute table in the ``.aux.xml`` file of a raster, or else its ``.vat.dbf``.

    GDAL is not asked for these, because it cuts real colours down to 0 or 1 and knows nothing of ``encoding``.
    """
    aux, dbase = path.with_name(f"{path.name}.aux.xml"), _sidecar(path, ".vat.dbf")
    entries = table_entries(read_bytes(aux, LIMIT_MB), band, aux, encoding) if aux.is_file() else []
    if dbase and not any(entry.name for entry in entries):
        entries += read_vat_dbf(dbase, encoding)
    return entries


def sidecar_color_map(path: Path, encoding: str) -> list[LegendEntry]:
    """Return the classes in the colour map of the raster at ``path``. A text file of another kind is passed over."""
    for found in filter(None, (_sidecar(path, ".clr"), _sidecar(path, ".txt"))):
        try:
            with found.open(encoding="utf-8-sig", errors="replace") as file:
                head = file.read(_HEAD_BYTES)
        except OSError as error:
            raise unreadable(found, error) from error
        if is_color_map(head):
            return parse_color_map(read_text(found, COLOR_MAP_MB, encoding), found)
    return []


def _sidecar(path: Path, suffix: str) -> Path | None:
    """Return ``map.tif<suffix>`` or else ``map<suffix>``, with the suffix in either letter case, or None."""
    names = (stem + ending for stem in (path.name, path.stem) for ending in (suffix, suffix.upper()))
    return next((path.with_name(name) for name in names if path.with_name(name).is_file()), None)
