"""Numbering the objects of a map: the features of a polygon layer, or the connected regions of a class raster."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from rasterio.windows import Window

from ..legend import NO_CLASS
from ..mosaic.mosaic import Mosaic
from ..mosaic.reader import MosaicSheetReader, open_mosaic_sheet
from ..progress import Progress
from ..rasters.reading import blocks
from ..vectors.polygon_map import PolygonMap
from ..vectors.rasterize import Rasterizer
from .regions import BlockLabeller
from .scratch import ScratchArray
from .sheet import TILE, ObjectRaster
from .survey import MapObjects

_NONE, _GAP, _FIRST = 0, 1, 2
"""The numbers in ``ObjectRaster.pieces``: no class, the ground between the map's objects, and the first piece."""
_SPECK = 32
"""An object with fewer pixels than this is a speck, unless changes as small as that are asked for."""


@dataclass(frozen=True)
class MapSheet:
    """One sheet of the map that has a photo.

    Attributes:
        index: Its position in the mosaic.
        layer: The polygon map that it was rasterized from, or None for a class raster.
        factor: The number of parts into which the side of its pixels is divided for the comparison.
    """

    index: int
    layer: PolygonMap | None
    factor: int


@dataclass(frozen=True)
class NumberedMap:
    """The objects on some sheets of a map.

    Attributes:
        objects: Their classes. A feature that lies on several sheets is one object.
        rasters: Each sheet's pixels.
        rows: Each object's position in its layer, or -1 if it is no feature.
        pixels: Each object's number of pixels.
    """

    objects: MapObjects
    rasters: list[ObjectRaster]
    rows: np.ndarray
    pixels: np.ndarray


def number_objects(
    mosaic: Mosaic, sheets: Sequence[MapSheet], gap: int | None, fewest: int, folder: Path, progress: Progress
) -> NumberedMap:
    """Find the objects on the sheets, and write each pixel's into ``folder``.

    ``gap`` is the index of the class that the ground between the objects is learned as. If it is None and the class
    rasters have one class only, that ground is learned as another class of the legend.
    """
    arrays, tables, layers, count = [], [], list(dict.fromkeys(x.layer for x in sheets)), len(mosaic.sheets[0].legend)
    for sheet, part in progress.shares(sheets):
        height, width = mosaic.sheets[sheet.index].grid.shape
        arrays.append(
            ScratchArray(folder / f"objects{sheet.index}", (height * sheet.factor, width * sheet.factor), "i4")
        )
        with open_mosaic_sheet(mosaic, sheet.index) as reader:
            if sheet.layer:
                names, *rest = _feature_pieces(reader, sheet.layer, arrays[-1], part)
            else:
                names, *rest = _region_pieces(reader, sheet.factor, arrays[-1], part)
        tables.append((names + 2**32 * (layers.index(sheet.layer) if sheet.layer else sheet.index), *rest))
    names, classes, pixels = map(np.concatenate, zip(*tables))
    names, first, of_piece = np.unique(names, return_index=True, return_inverse=True)
    shown, classes, pixels = pixels > 0, classes[first], np.bincount(of_piece, pixels, len(names))
    present = np.unique(classes[pixels > 0])
    if gap is None and len(present) == 1 and not sheets[0].layer:
        others = [mosaic.sheets[0].legend.background, *range(count)]
        gap = next((index for index in others if index not in (None, present[0])), None)
    is_object = pixels >= min(_SPECK, fewest)
    numbers = np.where(is_object, np.cumsum(is_object) + count - 1, classes)
    background = -1 if gap is None else count + int(is_object.sum())
    of_piece = np.where(shown, numbers[of_piece], -1)
    rasters = [
        ObjectRaster(array, np.append([-1, background], own).astype(np.int32))
        for array, own in zip(
            arrays, np.split(of_piece, np.cumsum([len(table[0]) for table in tables[:-1]], dtype=int))
        )
    ]
    all_classes = np.concatenate([np.arange(count), classes[is_object], [] if gap is None else [gap]]).astype(np.int64)
    rows = np.full(len(all_classes), -1)
    rows[numbers[is_object]] = names[is_object] % 2**32 if sheets[0].layer else -1
    return NumberedMap(
        MapObjects(all_classes, count, background), rasters, rows, np.bincount(numbers, pixels, len(rows))
    )


def _feature_pieces(
    reader: MosaicSheetReader, layer: PolygonMap, array: ScratchArray, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Write the features on a sheet into ``array``, and return each one's position in the layer, class and pixels."""
    grid = reader.sheet.grid
    placed = layer.projected(reader.sheet.legend, grid.crs.to_wkt() if grid.crs else None, layer.path)
    near = shapely.intersects(shapely.envelope(placed.shapes), grid.outline())
    rasterizer, pixels = Rasterizer(placed.shapes[near], grid.to_pixels, grid.shape), np.zeros(near.sum() + _FIRST)
    for window in progress.over(blocks(grid.shape, TILE, TILE)):
        pieces = np.where(reader.read(window) == NO_CLASS, _NONE, rasterizer.labels(window) + _FIRST)
        pixels += np.bincount(pieces.ravel(), minlength=len(pixels))
        array.write(window, pieces)
    return placed.rows[near], placed.indices[near].astype(np.int64), pixels[_FIRST:]


def _region_pieces(
    reader: MosaicSheetReader, factor: int, array: ScratchArray, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Write the pieces of a class raster's regions into ``array``, and return each one's region, class and pixels."""
    shape, pixels = reader.sheet.grid.shape, []
    labeller = BlockLabeller(shape[1])
    for window in progress.over(blocks(shape, TILE // factor, TILE // factor)):
        stored, first = reader.raster.read(window), labeller.count
        pieces = labeller.label(window, reader.mask_overlap(window, stored))
        pixels.append(np.bincount(pieces[pieces >= 0] - first, minlength=labeller.count - first) * factor**2)
        is_gap = reader.mask_overlap(window, np.zeros_like(stored)) != NO_CLASS
        pieces = np.where(pieces >= 0, pieces + _FIRST, np.where(is_gap, _GAP, _NONE)).astype(np.int32)
        array.write(Window(*(x * factor for x in window.flatten())), pieces.repeat(factor, 0).repeat(factor, 1))
    region_of, classes = labeller.regions()
    return region_of.astype(np.int64), classes[region_of], np.concatenate(pixels)
