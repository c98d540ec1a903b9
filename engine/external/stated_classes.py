"""The classes that a map states itself: in a raster's metadata, a polygon layer's fields, or a sidecar file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import rasterio.shutil
from rasterio.io import DatasetReader, MemoryFile

from ..errors import MapTriageError
from ..legend import MAX_CLASSES
from ..legend.attribute_table import category_entries, table_entries
from ..legend.entries import LegendEntry, class_code, own_codes
from ..legend.sidecars import sidecar_color_map, sidecar_style, sidecar_table
from ..vectors.class_fields import class_texts, label_of, value_text
from ..vectors.polygon_map import PolygonMap


@dataclass
class ScannedClass:
    """A class that was found in a map. Whatever the map does not state is None.

    ``color`` is ``#rrggbb``, and ``field_values`` has the class's value in a polygon map, as text.
    """

    code: int | None = None
    name: str | None = None
    color: str | None = None
    field_values: tuple[str, ...] = ()


def polygon_classes(polygons: PolygonMap, rivals: Collection[str] = ()) -> Iterator[ScannedClass]:
    """Yield a class for each value of a polygon map's class field, and for each that its style adds.

    A value that is a whole number is its own code. Other codes and the names come from the map's alias fields, and a
    categorised style beside the map gives names and colours. ``rivals`` are the values in the map's other files, so
    that ``01`` does not take the code of their ``1``.
    """
    if len(polygons.first_rows) > 2 * MAX_CLASSES:
        raise MapTriageError("too_many_classes", path=polygons.path, limit=MAX_CLASSES)
    styled = _styled_values(polygons)
    values = list(dict.fromkeys([*polygons.first_rows, *styled]))
    aliases = [_texts_by_value(polygons, field) for field in polygons.alias_fields]
    shared = _codes({value: value for value in (*values, *sorted(rivals))})
    codes = {value: shared[value] for value in values if value in shared}
    if len(codes) < len(values):
        codes = next((found for texts in aliases if len(found := _codes(texts)) == len(texts)), codes)
    names = (
        {} if any(map(_has_letters, values)) else next((x for x in aliases if any(map(_has_letters, x.values()))), {})
    )
    names = {**names, **{value: entry.name for value, entry in styled.items() if entry.name}}
    uses = Counter(name.casefold() for name in names.values())
    bare_codes = all(value in codes and label_of(value) == codes[value] for value in values)
    for value in values:
        name = names.get(value)
        if name and uses[name.casefold()] > 1:
            name = f"{name} ({value})"
        color = styled[value].color if value in styled else None
        yield ScannedClass(codes.get(value), name or (None if bare_codes else value), color, (value,))


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _texts_by_value(polygons: PolygonMap, field: str) -> dict[str, str]:
    """Return the text that ``field`` has for each value of the class field."""
    return {value: value_text(polygons.value(field, row)) or "" for value, row in polygons.first_rows.items()}


def _codes(texts: dict[str, str]) -> dict[str, int]:
    """Return the code of each key whose text is a code that no shorter text has. ``1.0`` is the code 1."""
    codes = own_codes(list(texts.values()))
    for text in texts.values():
        code = class_code(str(label_of(text)))
        if code is not None and code not in codes.values():
            codes[text] = code
    return {key: codes[text] for key, text in texts.items() if text in codes}


def _styled_values(polygons: PolygonMap) -> dict[str, LegendEntry]:
    """Return the category of each value of the class field, if the map's style draws that field or a linked one."""
    style = sidecar_style(polygons.path)
    drawn = {value: entry for entry in style.entries for value in entry.values}
    if len(drawn) > 2 * MAX_CLASSES:
        raise MapTriageError("too_many_classes", path=polygons.path, limit=MAX_CLASSES)
    field = (style.field or "").casefold()
    # A file with several layers has only one such style, so it must fit this layer's values.
    if field == polygons.field.casefold() and drawn.keys() & polygons.first_rows.keys():
        kept = filter(None, class_texts(list(drawn), polygons.nodata))
        return {value: drawn[value] for value in kept if value in polygons.first_rows or drawn[value].name}
    for linked in (name for name in polygons.linked_fields if name.casefold() == field):
        return {value: drawn[text] for value, text in _texts_by_value(polygons, linked).items() if text in drawn}
    return {}


def metadata_classes(
    raster: DatasetReader, path: Path, encoding: str = "", band: int = 1, present: Collection[int] | None = None
) -> Iterator[ScannedClass]:
    """Yield the classes that a raster's metadata and sidecar files state, each code once.

    Where they differ, a QGIS style wins, then a colour map, the attribute table, the category names and the
    ``CLASS_<code>`` tags. rasterio exposes only the tags, so categories and an embedded table come from a VRT copy.

    Args:
        raster: The open raster.
        path: Its file.
        encoding: The value of the option ``--encoding``.
        band: The band that holds the classes, from 1.
        present: The values of its pixels. Of a row that covers a range of values, only these are yielded.
    """
    tags = raster.tags(band).items()
    entries = [LegendEntry((key[6:],), name, None) for key, name in tags if re.fullmatch(r"CLASS_[0-9]{1,4}", key)]
    beside = sidecar_table(path, band, encoding)
    with MemoryFile(ext="vrt") as file:
        rasterio.shutil.copy(raster, file.name, driver="VRT")
        described = file.read()
    entries += category_entries(described, band, path, encoding)
    entries += beside if any(x.name for x in beside) else [*beside, *table_entries(described, band, path, encoding)]
    entries += sidecar_color_map(path, encoding)
    style = sidecar_style(path)
    entries += style.entries if style.band == band else []
    stated: dict[int, ScannedClass] = {}
    for entry in entries:
        for code in map(int, entry.values):
            if len(entry.values) == 1 or present is None or code in present:
                known = stated.get(code, ScannedClass())
                stated[code] = ScannedClass(code, entry.name or known.name, entry.color or known.color)
    yield from stated.values()
