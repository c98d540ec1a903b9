"""Listing the classes of a map that has no legend, from its pixel values, its metadata or its attributes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader

from ..errors import MapTriageError
from ..legend import MAX_CLASSES, MAX_CODE, NO_CLASS
from ..progress import Progress
from ..rasters.class_codes import DEFAULT_CODING, ClassCoding, fill_of
from ..rasters.classes import class_bands, is_masked, palette_of, value_text
from ..rasters.fill_values import FillValues
from ..rasters.reading import open_raster, read, read_valid, strips
from ..vectors.polygon_map import PolygonMap
from .stated_classes import ScannedClass, metadata_classes, polygon_classes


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


def scan_classes(
    maps: Sequence[Path | PolygonMap], codings: Mapping[Path, ClassCoding], encoding: str, progress: Progress
) -> ClassScan:
    """Return the classes of class rasters or polygon maps, sorted by code, or else by name.

    The value 255 counts as a class only if it has a name, or if the maps are masks of 0 and 255. ``codings`` has the
    rasters' bands and fill values, and ``encoding`` is that of their attribute tables.
    """
    scan = ClassScan()
    texts = {text for x in maps if isinstance(x, PolygonMap) and x.has_text_codes for text in x.first_rows}
    for source, part in progress.shares(maps):
        if isinstance(source, PolygonMap):
            for entry in polygon_classes(source, texts if source.has_text_codes else ()):
                scan.add(entry, source.path)
            continue
        with open_raster(source) as raster:
            coding = codings.get(source, DEFAULT_CODING)
            nodata = raster.nodatavals[class_bands(raster, coding.band)[0] - 1]
            scan.nodata_values |= {nodata, *FillValues.parse(coding.nodata).numbers} - {None}
            for entry in _raster_classes(raster, source, coding, encoding, part):
                scan.add(entry, source)
    if not {entry.code for entry in scan.entries} <= {0, NO_CLASS}:
        scan.entries = [entry for entry in scan.entries if entry.code != NO_CLASS or entry.name]
    scan.entries.sort(key=lambda entry: (entry.code is None, entry.code, (entry.name or entry.color or "").casefold()))
    return scan


def _raster_classes(
    raster: DatasetReader, path: Path, coding: ClassCoding, encoding: str, progress: Progress
) -> Iterator[ScannedClass]:
    """Yield a raster's classes: the codes or RGB colours of its pixels, and those that its metadata names."""
    bands, values = class_bands(raster, coding.band), np.empty(0)
    palette, nodata = palette_of(raster, bands), raster.nodatavals[bands[0] - 1]
    fill, tagged = fill_of(coding, palette), FillValues(() if nodata is None else (nodata,))
    for window in progress.over(strips(raster.shape)):
        block = read(raster, bands, window)
        valid = ~(fill.mask(block) | tagged.mask(block))
        block = block[:, valid & read_valid(raster, bands, window) if is_masked(raster, bands, coding) else valid]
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
        raise MapTriageError("no_class_code", path=path, value=value_text(value), limit=MAX_CODE)
    stated = {
        entry.code: entry
        for entry in metadata_classes(raster, path, encoding, bands[0], set(map(int, values)))
        if entry.code != nodata and not fill.mask(np.array([[entry.code]], float)).any()
    }
    for code in sorted({*map(int, values), *(code for code, entry in stated.items() if code and entry.name)}):
        entry = stated.get(code, ScannedClass(code))
        entry.color = entry.color or ("#" + bytes(palette[code][:3]).hex() if code < len(palette) else None)
        yield entry
