"""Reading the colour maps that QGIS exports (``.txt`` and ``.clr``), and the ``.clr`` files of ArcGIS and GDAL."""

from __future__ import annotations

import re
from pathlib import Path

from ..errors import MapTriageError
from .entries import LegendEntry, hex_color, pixel_entries

COLOR_MAP_MB = 5
_GAP = r"[\s,:;]+"
_STOP = re.compile(
    rf"(?P<value>[-+]?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|inf)|nv|nan){_GAP}"
    rf"(?P<red>\d{{1,3}}){_GAP}(?P<green>\d{{1,3}}){_GAP}(?P<blue>\d{{1,3}})"
    rf"(?:{_GAP}(?P<alpha>\d{{1,3}}))?(?:[\s,:;](?P<label>.*))?",
    re.IGNORECASE,
)
_MODE = "INTERPOLATION:"


def is_color_map(text: str) -> bool:
    """Return whether the first line that is no comment belongs to a colour map, and not to a table with a header."""
    first = next((line for _, line in _lines(text)), "")
    stop = _STOP.fullmatch(first)
    return first.upper().startswith(_MODE) or bool(stop and _color(stop))


def parse_color_map(text: str, path: Path) -> list[LegendEntry]:
    """Return the classes in lines of a value, red, green, blue, and optionally an alpha and a label."""
    stops, exact = [], True
    for number, line in _lines(text):
        if line.upper().startswith(_MODE):
            exact = "EXACT" in line.upper()
            continue
        stop = _STOP.fullmatch(line)
        color = _color(stop) if stop else None
        if not (stop and color):
            raise MapTriageError("color_map_line", path=path, line=number)
        stops.append((stop["value"], stop["label"] or "", color, stop["alpha"] == "0"))
    return pixel_entries(stops, exact)


def _color(stop: re.Match[str]) -> str | None:
    return hex_color([int(stop[part]) for part in ("red", "green", "blue")])


def _lines(text: str) -> list[tuple[int, str]]:
    """Return the lines that are neither blank nor comments, with their numbers."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]
