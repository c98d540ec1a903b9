"""The classes that a map states itself: in a raster's metadata, or in the attributes of a polygon layer."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import rasterio.shutil
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError
from rasterio.io import DatasetReader, MemoryFile

from ..legend import MAX_CODE
from ..vectors.class_fields import label_of
from ..vectors.polygon_map import PolygonMap

_NAME_COLUMN = re.compile(r"name|class|label|cover|categ|desc", re.IGNORECASE)


@dataclass
class ScannedClass:
    """A class that was found in a map. Whatever the map does not state is None. ``color`` is ``#rrggbb``."""

    code: int | None = None
    name: str | None = None
    color: str | None = None


def polygon_classes(polygons: PolygonMap) -> Iterator[ScannedClass]:
    """Yield the classes of a polygon map, with codes and names from its class field and the equivalent fields."""
    columns = [polygons.labels[name] for name in (polygons.field, *polygons.alias_fields)]
    rows = [row for row in dict.fromkeys(zip(*columns)) if row[0] is not None]
    columns = [list(column) for column in zip(*rows)]
    coded = [all(isinstance(label, int) and label <= MAX_CODE for label in column) for column in columns]
    codes = columns[coded.index(True)] if any(coded) else [None] * len(rows)
    names = columns[coded.index(False)] if not all(coded) else [None] * len(rows)
    for code, name in zip(codes, names):
        yield ScannedClass(code if isinstance(code, int) else None, None if name is None else str(name))


def metadata_classes(raster: DatasetReader, path: Path, encoding: str = "", band: int = 1) -> Iterator[ScannedClass]:
    """Yield the classes in a raster's ``CLASS_<code>`` tags, category names and raster attribute table.

    rasterio exposes only the tags, so the others are read from a VRT copy or from an ESRI ``.vat.dbf`` file.
    """
    for key, name in raster.tags(1).items():
        if re.fullmatch(r"CLASS_[0-9]{1,4}", key):
            yield ScannedClass(int(key[6:]), name)
    with MemoryFile(ext="vrt") as file:
        rasterio.shutil.copy(raster, file.name, driver="VRT")
        described = file.read().decode(errors="replace")
    for code, name in enumerate(_element_texts("Category", described)):
        yield ScannedClass(code, name or None)
    rows = [_element_texts("F", row) for row in re.findall(r"<Row .*?</Row>", described, re.DOTALL)]
    table: dict[str, Sequence[object]] = dict(zip(_element_texts("Name", described), zip(*rows)))
    with suppress(DataSourceError, DataLayerError):
        if not table and (beside := path.with_name(f"{path.name}.vat.dbf")).is_file():
            info, _, _, values = raw.read(str(beside), max_features=MAX_CODE)
            table = dict(zip(info["fields"], values))
    yield from _attribute_table_classes(
        {name.casefold(): [label_of(cell) for cell in cells] for name, cells in table.items()}
    )


def _element_texts(tag: str, xml: str) -> list[str]:
    return [html.unescape(text).strip() for text in re.findall(rf"<{tag}(?: ?/>|>([^<]*)</{tag}>)", xml)]


def _attribute_table_classes(table: dict[str, list[int | str | None]]) -> Iterator[ScannedClass]:
    """Yield the named classes of a raster attribute table. Without a column of values, a row's number is its code."""
    texts = [
        name for name, cells in table.items() if any(isinstance(cell, str) and cell[0].isalpha() for cell in cells)
    ]
    names = next((table[name] for name in [*filter(_NAME_COLUMN.search, texts), *texts]), [])
    codes = next((table[name] for name in ("value", "code", "pixel value") if name in table), range(len(names)))
    for row, (code, name) in enumerate(zip(codes, names)):
        rgb = [table[part][row] for part in ("red", "green", "blue") if part in table]
        parts = [part for part in rgb if isinstance(part, int) and part < 256]
        if isinstance(code, int) and code <= MAX_CODE and name is not None:
            yield ScannedClass(code, str(name), "#" + bytes(parts).hex() if len(parts) == 3 else None)
