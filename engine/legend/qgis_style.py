"""Reading the classes of a QGIS style (``.qml``): paletted or pseudocolour for a raster, categorised for polygons."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ..files.paths import read_text
from .entries import LegendEntry, class_name, hex_color, parse_number, pixel_entries
from .xml_tree import Element, parse_xml

_LIMIT_MB = 20


@dataclass(frozen=True)
class Style:
    """The classes that a QGIS style draws.

    Attributes:
        entries: The classes. There are none if the renderer is of another kind, such as grey levels or rules.
        band: The band that a raster style draws, from 1, or None.
        field: The field that a categorised style draws, or None.
    """

    entries: list[LegendEntry]
    band: int | None = None
    field: str | None = None


def read_style(path: Path) -> Style:
    """Read a ``.qml`` file as QGIS 2 to 4 write it."""
    document = parse_xml(read_text(path, _LIMIT_MB), path)
    for renderer in document.find_all("rasterrenderer"):
        band = renderer.get("band")
        return Style(_raster_entries(renderer), band=int(band) if re.fullmatch("[0-9]{1,5}", band) else 1)
    # Only the layer's own renderer counts, or one that it wraps, as "merged features" does.
    for renderer in (child for root in document.children for child in root.children if child.tag == "renderer-v2"):
        for categorised in (renderer, *renderer.find_all("renderer-v2")):
            if categorised.get("type") == "categorizedSymbol":
                return Style(_categories(categorised), field=categorised.get("attr").strip('"'))
    return Style([])


def _raster_entries(renderer: Element) -> list[LegendEntry]:
    shader = next(renderer.find_all("colorrampshader"), None)
    items = list(shader.find_all("item") if shader else renderer.find_all("paletteEntry"))
    stops = [
        (item.get("value"), item.get("label"), _color(item.get("color")), item.get("alpha") == "0") for item in items
    ]
    return pixel_entries(stops, exact=shader is None or shader.get("colorRampType").upper() == "EXACT")


def _categories(renderer: Element) -> list[LegendEntry]:
    """Return the categories that have a value. The one for "all other values" is no class."""
    symbols = [symbol for group in renderer.children if group.tag == "symbols" for symbol in group.children]
    colors = {symbol.get("name"): _symbol_color(symbol) for symbol in symbols}
    entries = []
    for category in renderer.find_all("category"):
        values = tuple(filter(None, map(_category_value, list(category.find_all("val")) or [category])))
        if values:
            name = class_name(category.get("label"), values[0])
            entries.append(LegendEntry(values, name, colors.get(category.get("symbol"))))
    return entries


def _category_value(element: Element) -> str:
    """Return a category's value as text, which is empty for NULL. A real number loses its trailing zeros."""
    text, kind = " ".join(element.get("value").split()), element.get("type")
    if kind == "double":
        return str(parse_number(text)).removesuffix(".0")
    return "" if kind == "NULL" else text


def _symbol_color(symbol: Element) -> str | None:
    """Return the first fill colour of a symbol, or else its line colour. Before QGIS 3.18, they are ``prop`` items."""
    settings = [(item.get("k"), item.get("v")) for item in symbol.find_all("prop")]
    settings += [
        (item.get("name"), item.get("value")) for group in symbol.find_all("Option") for item in group.children
    ]
    return next((_color(value) for wanted in ("color", "line_color") for key, value in settings if key == wanted), None)


def _color(text: str) -> str | None:
    """Return ``#rrggbb``, ``#aarrggbb`` or QGIS's ``r,g,b,a`` as ``#rrggbb``, or None for anything else."""
    if re.fullmatch(r"#([0-9a-fA-F]{2}){3,4}", text):
        return "#" + text[-6:].lower()
    return hex_color([parse_number(part) for part in text.split(",")[:3]])
