"""Reading a raster attribute table (RAT) as GDAL specifies it, from GDAL's XML or from an ESRI ``.vat.dbf`` file."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from ..errors import MapTriageError
from ..files.dbase import read_dbase
from ..files.paths import decode, read_bytes
from .classes import MAX_CODE
from .entries import LegendEntry, class_name, hex_color, parse_number
from .xml_tree import Element, parse_xml

LIMIT_MB = 20
_NAME_COLUMN = re.compile(r"name|class|label|cover|categ|desc", re.IGNORECASE)


class Usage(IntEnum):
    """What a column means, numbered as GDAL's ``GDALRATFieldUsage``."""

    GENERIC = 0
    PIXEL_COUNT = 1
    NAME = 2
    MIN = 3
    MAX = 4
    MIN_MAX = 5
    RED = 6
    GREEN = 7
    BLUE = 8
    ALPHA = 9


_USUAL_NAMES = {
    Usage.PIXEL_COUNT: ("count", "histogram"),
    Usage.MIN: ("min", "value_min", "min_value"),
    Usage.MAX: ("max", "value_max", "max_value"),
    Usage.MIN_MAX: ("value", "code", "pixel value", "gridcode"),
    Usage.RED: ("red", "r"),
    Usage.GREEN: ("green", "g"),
    Usage.BLUE: ("blue", "b"),
    Usage.ALPHA: ("alpha", "opacity", "a"),
}
"""The names that stand in for a usage which no column has. ArcGIS marks none, and a dBASE file cannot."""


@dataclass(frozen=True)
class _Column:
    """A column of an attribute table. ``kind`` is ``int``, ``float`` or ``str``, and the cells are text."""

    name: str
    kind: type
    usage: float
    cells: list[str]

    @property
    def numbers(self) -> list[float]:
        return [parse_number(cell) for cell in self.cells]


def read_aux_xml(path: Path, encoding: str) -> list[LegendEntry]:
    """Return the classes of the first band in an ``.aux.xml`` file: its attribute table, or else its category names."""
    xml = read_bytes(path, LIMIT_MB)
    return table_entries(xml, 1, path, encoding) or category_entries(xml, 1, path, encoding)


def read_vat_dbf(path: Path, encoding: str) -> list[LegendEntry]:
    """Return the classes in a dBASE attribute table, whose columns are known by their names."""
    fields = read_dbase(path, LIMIT_MB, encoding)
    return _entries([_Column(name, kind, Usage.GENERIC, cells) for name, kind, cells in fields], None, path)


def category_entries(xml: bytes, band: int, path: Path, encoding: str) -> list[LegendEntry]:
    """Return the category names of a band in the text of an ``.aux.xml`` or VRT file."""
    names = _band_element(xml, band, b"CategoryNames", path, encoding)
    labels = [(str(code), item.text) for code, item in enumerate(names.children if names else [])]
    return [LegendEntry((code,), class_name(label, code), None) for code, label in labels[: MAX_CODE + 1] if label]


def table_entries(xml: bytes, band: int, path: Path, encoding: str) -> list[LegendEntry]:
    """Return the classes in the attribute table of a band in the text of an ``.aux.xml`` or VRT file."""
    table = _band_element(xml, band, b"GDALRasterAttributeTable", path, encoding)
    if table is None:
        return []
    rows = list(table.find_all("Row"))
    fields, cells = list(table.find_all("FieldDefn")), [[cell.text for cell in row.find_all("F")] for row in rows]
    if any(len(row) != len(fields) for row in cells):
        raise MapTriageError("bad_xml", path=path, cause="a row does not have one cell for each column")
    kinds: dict[str, type] = {"0": int, "1": float}
    columns = [
        _Column(
            item.get("Name"), kinds.get(item.get("Type", "1"), str), parse_number(item.get("Usage", "0")), list(own)
        )
        for item, own in zip(fields, zip(*cells))
    ]
    numbers = [parse_number(row.get("index", str(number))) for number, row in enumerate(rows)]
    start, size = parse_number(table.get("Row0Min")), parse_number(table.get("BinSize"))
    if math.isnan(start) or not size > 0:
        return _entries(columns, None, path, numbers)
    # A bin includes its lower edge but not its upper one.
    return _entries(columns, [(start + n * size, start + (n + 1) * size - 1e-9) for n in numbers], path)


def _band_element(xml: bytes, band: int, tag: bytes, path: Path, encoding: str) -> Element | None:
    """Parse one element of a band. Only it is decoded, because file names elsewhere may have another encoding."""
    for part in re.split(rb"<(?:PAM|VRT)RasterBand\b", xml)[1:]:
        is_wanted = re.search(rb"""\bband=["']%d["']""" % band, part.partition(b">")[0])
        if is_wanted and (start := part.find(b"<" + tag)) >= 0 and not re.match(rb"[^>]*/>", part[start:]):
            element = b"".join(part[start:].partition(b"</" + tag + b">")[:2])
            return parse_xml(decode(element, path, encoding), path).children[0]
    return None


def _column(columns: list[_Column], usage: Usage) -> _Column | None:
    """Return the column with ``usage``, or else a generic one with a usual name for it."""
    generic = {column.name.casefold(): column for column in columns if column.usage == Usage.GENERIC}
    named = (generic[name] for name in _USUAL_NAMES[usage] if name in generic)
    return next((column for column in columns if column.usage == usage), None) or next(named, None)


def _entries(
    columns: list[_Column], bins: list[tuple[float, float]] | None, path: Path, row_numbers: list[float] | None = None
) -> list[LegendEntry]:
    """Return a class for each row that has a name, or for each row with a colour if the table has no names.

    A value belongs to the first row whose range includes it, as in GDAL's ``GetRowOfValue``.
    """
    names, colors = _names(columns), _colors(columns)
    if not (names or colors):
        return []
    ranges = bins or _ranges(columns, row_numbers, path)
    entries, taken = [], bytearray(MAX_CODE + 1)
    for row, (low, high) in enumerate(ranges):
        if not (low <= MAX_CODE and high >= 0):
            continue
        code, end, values = math.ceil(max(low, 0)), math.floor(min(high, MAX_CODE)) + 1, []
        while (code := taken.find(0, code, end)) >= 0:
            taken[code] = 1
            values.append(str(code))
        if values and (not names or names[row]):
            name = class_name(names[row], values[0]) if names else None
            entries.append(LegendEntry(tuple(values), name, colors[row] if colors else None))
    return entries


def _ranges(columns: list[_Column], row_numbers: list[float] | None, path: Path) -> list[tuple[float, float]]:
    """Return the lowest and highest pixel value of each row.

    Without a column of values, a row's number is its value, unless another column of integers could be the values.
    """
    low, high, value = (_column(columns, usage) for usage in (Usage.MIN, Usage.MAX, Usage.MIN_MAX))
    if low and high and (low.usage == Usage.MIN or not value):
        return list(zip(low.numbers, high.numbers))
    if value:
        return list(zip(value.numbers, value.numbers))
    numbers = row_numbers or list(map(float, range(len(columns[0].cells))))
    known = [_column(columns, usage) for usage in (Usage.PIXEL_COUNT, Usage.RED, Usage.GREEN, Usage.BLUE, Usage.ALPHA)]
    for column in columns:
        could_be_values = column.kind is int and len(set(column.cells)) == len(numbers) and column.numbers != numbers
        if column in (low, high) or (could_be_values and column not in known):
            raise MapTriageError("attribute_table_values", path=path, column=column.name)
    return list(zip(numbers, numbers))


def _names(columns: list[_Column]) -> list[str]:
    """Return the cells of the column marked as names, or else of the likeliest column of words. There may be none."""
    marked = [column for column in columns if column.usage == Usage.NAME and any(column.cells)]
    words = [
        column
        for column in columns
        if column.kind is str
        and column.usage == Usage.GENERIC
        and any(re.search(r"[^\W\d]", cell) and not cell.startswith("#") for cell in column.cells)
    ]
    likely = [column for column in words if _NAME_COLUMN.search(column.name)]
    return next((column.cells for column in (*marked, *likely, *words)), [])


def _colors(columns: list[_Column]) -> list[str | None]:
    """Return each row's colour, if the table has colours. Real numbers of at most 1 are fractions of 255."""
    parts = [column for usage in (Usage.RED, Usage.GREEN, Usage.BLUE) if (column := _column(columns, usage))]
    if len(parts) < 3:
        return []
    fractions = all(part.kind is float and not any(number > 1 for number in part.numbers) for part in parts)
    scale = 255 if fractions else 1
    return [hex_color([scale * number for number in row]) for row in zip(*(part.numbers for part in parts))]
