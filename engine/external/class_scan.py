"""The classes that a map without a legend shows by itself."""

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
    """A class, with whatever the map says about it."""

    code: int | None = None
    name: str | None = None
    color: str | None = None


@dataclass
class ClassScan:
    """``taken`` are the rasters' nodata values, which no class may have as its code."""

    entries: list[ScannedClass] = field(default_factory=list)
    taken: set[float] = field(default_factory=set)

    def add(self, entry: ScannedClass, path: Path) -> None:
        key = "code" if entry.code is not None else "name" if entry.name else "color"
        known = next(
            (x for x in self.entries if str(vars(x)[key]).casefold() == str(vars(entry)[key]).casefold()), None
        )
        if known is None:
            self.entries.append(entry)
        else:
            known.name, known.color = known.name or entry.name, known.color or entry.color
        if len(self.entries) > MAX_CLASSES:
            raise MapTriageError("too_many_classes", path=path, limit=MAX_CLASSES)


def scan_classes(maps: Sequence[Path | PolygonMap], progress: Progress) -> ClassScan:
    """In order of code, or else of name. 255 is no class, except in a mask of 0 and 255 or where it has a name."""
    found = ClassScan()
    for source, part in progress.shares(maps):
        if isinstance(source, PolygonMap):
            for entry in _of_polygons(source):
                found.add(entry, source.path)
            continue
        with open_raster(source) as raster:
            found.taken |= {raster.nodata} - {None}
            for entry in _of_raster(raster, source, part):
                found.add(entry, source)
    if not {entry.code for entry in found.entries} <= {0, NO_CLASS}:
        found.entries = [entry for entry in found.entries if entry.code != NO_CLASS or entry.name]
    found.entries.sort(key=lambda entry: (entry.code is None, entry.code, (entry.name or entry.color or "").casefold()))
    return found


def _of_polygons(polygons: PolygonMap) -> Iterator[ScannedClass]:
    columns = [polygons.labels[name] for name in (polygons.field, *polygons.twins)]
    rows = [row for row in dict.fromkeys(zip(*columns)) if row[0] is not None]
    columns = [list(column) for column in zip(*rows)]
    coded = [all(isinstance(label, int) and label <= MAX_CODE for label in column) for column in columns]
    codes = columns[coded.index(True)] if any(coded) else [None] * len(rows)
    names = columns[coded.index(False)] if not all(coded) else [None] * len(rows)
    for code, name in zip(codes, names):
        yield ScannedClass(code if isinstance(code, int) else None, None if name is None else str(name))


def _of_raster(raster: DatasetReader, path: Path, progress: Progress) -> Iterator[ScannedClass]:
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
    stated = {entry.code: entry for entry in _stated(raster, path) if entry.code != raster.nodata}
    for code in sorted({*map(int, values), *(code for code, entry in stated.items() if code and entry.name)}):
        entry = stated.get(code, ScannedClass(code))
        entry.color = entry.color or ("#" + bytes(palette[code][:3]).hex() if code in palette else None)
        yield entry


def _stated(raster: DatasetReader, path: Path) -> Iterator[ScannedClass]:
    """From class tags, category names and the attribute table, of which rasterio shows only the first."""
    for key, name in raster.tags(1).items():
        if re.fullmatch(r"CLASS_[0-9]{1,4}", key):
            yield ScannedClass(int(key[6:]), name)
    with MemoryFile(ext="vrt") as file:
        rasterio.shutil.copy(raster, file.name, driver="VRT")
        described = file.read().decode(errors="replace")
    for code, name in enumerate(_texts("Category", described)):
        yield ScannedClass(code, name or None)
    rows = [_texts("F", row) for row in re.findall(r"<Row .*?</Row>", described, re.DOTALL)]
    table: dict[str, Sequence[object]] = dict(zip(_texts("Name", described), zip(*rows)))
    with suppress(DataSourceError, DataLayerError):
        if not table and (beside := path.with_name(f"{path.name}.vat.dbf")).is_file():
            info, _, _, values = raw.read(str(beside), max_features=MAX_CODE)
            table = dict(zip(info["fields"], values))
    yield from _of_table({name.casefold(): [label_of(cell) for cell in cells] for name, cells in table.items()})


def _texts(tag: str, xml: str) -> list[str]:
    return [html.unescape(text).strip() for text in re.findall(rf"<{tag}(?: ?/>|>([^<]*)</{tag}>)", xml)]


def _of_table(table: dict[str, list[int | str | None]]) -> Iterator[ScannedClass]:
    """Without a column of values, a row's number is its value."""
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
