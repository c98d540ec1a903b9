"""Listing the classes of a map that has no legend, from its pixel values, its metadata or its attributes."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import rasterio.shutil
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader, MemoryFile

from ..errors import MapTriageError
from ..legend import MAX_CLASSES, MAX_CODE, NO_CLASS
from ..progress import Progress
from ..rasters.classes import class_bands
from ..rasters.reading import open_raster, read, read_valid, strips
from ..vectors.class_fields import label_of
from ..vectors.polygon_map import PolygonMap

_NAME_COLUMN = re.compile(r"name|class|label|cover|categ|desc", re.IGNORECASE)


@dataclass
class ScannedClass:
    """A class that was found in a map. Whatever the map does not state is None. ``color`` is ``#rrggbb``."""

    code: int | None = None
    name: str | None = None
    color: str | None = None


@dataclass
class ClassScan:
    """The classes that were found in one or more maps, and the rasters' nodata values, which cannot be class codes."""

    entries: list[ScannedClass] = field(default_factory=list)
    nodata_values: set[float] = field(default_factory=set)

    def add(self, entry: ScannedClass, path: Path) -> None:
        """Add a class of the map at ``path``, or fill in the name and colour of the same class if it is listed.

        Classes are compared by code, or else by name, or else by colour. More than ``MAX_CLASSES`` is an error.
        """
        key = "code" if entry.code is not None else "name" if entry.name else "color"
        wanted = str(getattr(entry, key)).casefold()
        known = next((other for other in self.entries if str(getattr(other, key)).casefold() == wanted), None)
        if known is None:
            self.entries.append(entry)
        else:
            known.name, known.color = known.name or entry.name, known.color or entry.color
        if len(self.entries) > MAX_CLASSES:
            raise MapTriageError("too_many_classes", path=path, limit=MAX_CLASSES)


def scan_classes(maps: Sequence[Path | PolygonMap], progress: Progress) -> ClassScan:
    """Return the classes of class rasters or polygon maps, sorted by code, or else by name.

    The value 255 counts as a class only if it has a name, or if the maps are masks of 0 and 255.
    """
    scan = ClassScan()
    for source, part in progress.shares(maps):
        if isinstance(source, PolygonMap):
            for entry in _polygon_classes(source):
                scan.add(entry, source.path)
            continue
        with open_raster(source) as raster:
            scan.nodata_values |= {raster.nodata} - {None}
            for entry in _raster_classes(raster, source, part):
                scan.add(entry, source)
    if not {entry.code for entry in scan.entries} <= {0, NO_CLASS}:
        scan.entries = [entry for entry in scan.entries if entry.code != NO_CLASS or entry.name]
    scan.entries.sort(key=lambda entry: (entry.code is None, entry.code, (entry.name or entry.color or "").casefold()))
    return scan


def _polygon_classes(polygons: PolygonMap) -> Iterator[ScannedClass]:
    """Yield the classes of a polygon map, with codes and names from its class field and the equivalent fields."""
    columns = [polygons.labels[name] for name in (polygons.field, *polygons.alias_fields)]
    rows = [row for row in dict.fromkeys(zip(*columns)) if row[0] is not None]
    columns = [list(column) for column in zip(*rows)]
    coded = [all(isinstance(label, int) and label <= MAX_CODE for label in column) for column in columns]
    codes = columns[coded.index(True)] if any(coded) else [None] * len(rows)
    names = columns[coded.index(False)] if not all(coded) else [None] * len(rows)
    for code, name in zip(codes, names):
        yield ScannedClass(code if isinstance(code, int) else None, None if name is None else str(name))


def _raster_classes(raster: DatasetReader, path: Path, progress: Progress) -> Iterator[ScannedClass]:
    """Yield a raster's classes: the codes or RGB colours of its pixels, and those that its metadata names."""
    bands, values = class_bands(raster), np.empty(0)
    for window in progress.over(strips(raster.shape)):
        block = read(raster, bands, window)[:, read_valid(raster, bands, window)]
        packed = block[0] if len(bands) == 1 else np.array([1 << 16, 1 << 8, 1]) @ block
        values = np.union1d(values, np.unique(packed[packed == packed]))
        if len(values) > MAX_CLASSES:
            raise MapTriageError("too_many_classes", path=path, limit=MAX_CLASSES)
    if len(bands) == 3:
        if (values % 0x010101).any():
            yield from (ScannedClass(color=f"#{int(value):06x}") for value in values)
            return
        values = values // 0x010101
    for value in values[(values % 1 != 0) | (values < 0) | (values > MAX_CODE)]:
        raise MapTriageError("no_class_code", path=path, value=f"{value:g}", limit=MAX_CODE)
    palette = raster.colormap(1) if raster.colorinterp[0] == ColorInterp.palette else {}
    stated = {entry.code: entry for entry in _metadata_classes(raster, path) if entry.code != raster.nodata}
    for code in sorted({*map(int, values), *(code for code, entry in stated.items() if code and entry.name)}):
        entry = stated.get(code, ScannedClass(code))
        entry.color = entry.color or ("#" + bytes(palette[code][:3]).hex() if code in palette else None)
        yield entry


def _metadata_classes(raster: DatasetReader, path: Path) -> Iterator[ScannedClass]:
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
