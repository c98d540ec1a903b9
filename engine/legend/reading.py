"""Reading a legend from a file of any supported format."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ..errors import MapTriageError
from ..files.csv_tables import read_table
from ..files.paths import AnyPath, absolute, read_text
from .attribute_table import read_aux_xml, read_vat_dbf
from .class_mappings import read_class_mappings
from .classes import MAX_CLASSES, Legend, legend_from_rows
from .color_map import COLOR_MAP_MB, is_color_map, parse_color_map
from .entries import legend_from_entries
from .qgis_style import read_style

_SHIPPED = Path(__file__).parents[2] / "resources" / "legends"
_SYNONYMS = {"colour": "color", "alias": "aliases", "field_value": "field_values"}
_OTHER_HEADINGS = {
    **dict.fromkeys(("value", "pixel_value", "class_code", "gridcode"), "code"),
    **dict.fromkeys(("label", "class_name"), "name"),
}
_UNREAD_SUFFIXES = (
    *(".lyr", ".lyrx", ".style", ".stylx", ".avl", ".sld", ".qlr", ".qgs", ".qgz"),
    *(".tif", ".tiff", ".img", ".vrt", ".png", ".jpg", ".gpkg", ".shp", ".pdf", ".doc", ".docx", ".hwp"),
)


def find_legend(source: AnyPath, encoding: str = "") -> Legend:
    """Read the legend in the file ``source`` or, if there is no such file, a shipped one such as ``aihub``."""
    shipped = {path.stem: path for path in _SHIPPED.glob("*.csv")}.get(str(source).lower())
    if shipped and not absolute(source).is_file():
        return read_legend(shipped)
    return read_legend(absolute(source), encoding)


def read_legend(path: Path, encoding: str = "") -> Legend:
    """Read a CSV table, a QGIS style or colour map, a raster attribute table or a ``class_mappings.json``.

    The file's suffix says which it is. ``encoding`` is the value of ``--encoding``. Styles and JSON are always UTF-8.
    """
    suffix = path.suffix.lower()
    if suffix in _UNREAD_SUFFIXES:
        raise MapTriageError("legend_format", path=path, suffix=suffix)
    if suffix == ".json":
        return read_class_mappings(path, read_legend(_SHIPPED / "aihub.csv"))
    if suffix == ".qml":
        style = read_style(path)
        return replace(legend_from_entries(style.entries, path), styled_field=style.field or "")
    if suffix == ".xml":
        return legend_from_entries(read_aux_xml(path, encoding), path)
    if suffix == ".dbf":
        return legend_from_entries(read_vat_dbf(path, encoding), path)
    if suffix in (".clr", ".txt"):
        text = read_text(path, COLOR_MAP_MB, encoding)
        if suffix == ".clr" or is_color_map(text):
            return legend_from_entries(parse_color_map(text, path), path)
    rows = read_table(path, ("code", "name"), _SYNONYMS, 1, encoding, 4 * MAX_CLASSES, _OTHER_HEADINGS)
    for _, row in rows:
        row["field_values"] = row.get("field_values", "").replace("|", "\n")
    return legend_from_rows(rows, path)
