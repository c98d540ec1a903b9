"""Counting, by unit, the pixels that two sets of corrections leave different from the original map in one area."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..geometry.boxes import Bounds, Box, overlap, within
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..store.corrections import Correction, correct
from ..store.decision import Decision
from ..store.queue_info import QueueInfo
from ..store.queue_items import geometries_of, reading
from .correction_index import CorrectionIndex

_UNITS_NEAR = (
    "SELECT unit_id, sheet, minx, miny, maxx, maxy FROM rtree_queue_geom CROSS JOIN queue ON fid = id "
    "WHERE maxx >= ? AND maxy >= ? AND minx <= ? AND miny <= ?"
)


class OriginalSheet(Protocol):
    """One class raster of a queue, without corrections. Map coordinates are in the queue's CRS."""

    @property
    def box(self) -> Box:
        """All its pixels."""

    def to_pixels(self, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert map coordinates to fractional columns and rows."""

    def to_map(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert fractional columns and rows to map coordinates."""


class OriginalMap(Protocol):
    """A queue's class rasters, which QGIS reads with its GDAL and the engine with rasterio.

    Both methods raise ``MapTriageError`` if the raster cannot be read.
    """

    def sheet(self, index: int) -> OriginalSheet:
        """Return the sheet at a position in the queue."""

    def read(self, index: int, box: Box) -> np.ndarray:
        """Return the class indices of a box of that sheet as bytes, with ``NO_CLASS`` where it has none."""


@dataclass
class UnitChange:
    """What corrections have changed at one unit, in pixels.

    Attributes:
        classes: The unit's pixels that differ from the original map, by the code of the class that they have now.
        covered: The unit's pixels whose class a correction has decided, also where that is their original class.
        unnamed: The unit's changed pixels whose last change came from a correction that names no unit.
        named: The changed pixels, in or outside the unit, whose last change came from a correction that names it, by
            the position of their sheet.
    """

    classes: Counter[int] = field(default_factory=Counter)
    covered: int = 0
    unnamed: int = 0
    named: Counter[int] = field(default_factory=Counter)

    def add(self, other: UnitChange) -> None:
        """Add the counts of ``other``, which may be negative."""
        self.classes += other.classes
        self.named += other.named
        self.covered += other.covered
        self.unnamed += other.unnamed


class _Outcome(NamedTuple):
    """The pixels of a box after some corrections.

    Attributes:
        classes: The class index of each pixel that differs from the original, and ``NO_CLASS`` for the others.
        covered: Whether a correction has decided the pixel's class.
        credited: The unit that the pixel's last change names, 0 if it names none, and -1 for an unchanged pixel.
    """

    classes: np.ndarray
    covered: np.ndarray
    credited: np.ndarray


def count_difference(
    queue: Path,
    info: QueueInfo,
    fixes: CorrectionIndex,
    original: OriginalMap,
    place: tuple[Bounds, Bounds, int | None],
    states: tuple[Sequence[Decision], Sequence[Decision]],
) -> dict[int, UnitChange]:
    """Return what must be added to each unit's change to get from one set of corrections to another.

    Args:
        queue: The queue's path.
        info: The queue's record.
        fixes: The index that keeps the corrections' parsed shapes.
        original: The original map.
        place: The square whose pixel centres count, the part of it in which the two sets can differ, and the only
            sheet to look at, or None for all of them.
        states: The corrections that reach into that part, before and after, each in order of time.

    Raises:
        MapTriageError: The queue or a class raster cannot be read.
    """
    (square, area, only), codes = place, info.legend.codes
    with reading(queue) as connection:
        units = np.array(connection.execute(_UNITS_NEAR, area).fetchall(), float).reshape(-1, 6)
    sheets = {*units[:, 1].astype(int).tolist(), *_sheets_near(info, area)} if only is None else {only}
    found: dict[int, UnitChange] = defaultdict(UnitChange)
    earlier: list[int] = []
    for index in sorted(sheets):
        sheet = original.sheet(index)
        if not (box := overlap(_boxes_around(sheet, np.array([area]))[0], sheet.box)):
            continue
        inside = _rectangle(square).transformed(sheet.to_pixels).cover(box)
        mapped = np.where(inside, original.read(index, box), np.uint8(NO_CLASS))
        for other in earlier:
            _hide_overlap(mapped, box, sheet, original, other)
        earlier.append(index)
        before, after = (_outcome(mapped, box, rows, fixes, sheet, codes) for rows in states)
        differs = np.logical_or.reduce([old != new for old, new in zip(before, after)])
        if not differs.any():
            continue
        for sign, outcome in ((-1, before), (1, after)):
            for unit_id, pixels in _counts(outcome.credited[differs & (outcome.credited > 0)]):
                found[unit_id].named[index] += sign * pixels
        for unit_id, part, mask in _units_with(differs, box, queue, units[units[:, 1] == index], sheet):
            change = found[unit_id]
            for sign, outcome in ((-1, before), (1, after)):
                classes, covered, credited = (values[part][mask] for values in outcome)
                for class_index, pixels in enumerate(np.bincount(classes[credited >= 0]).tolist()):
                    change.classes[codes[class_index]] += sign * pixels
                change.covered += sign * int(np.count_nonzero(covered))
                change.unnamed += sign * int(np.count_nonzero(credited == 0))
    return found


def _outcome(
    mapped: np.ndarray,
    box: Box,
    rows: Sequence[Decision],
    fixes: CorrectionIndex,
    sheet: OriginalSheet,
    codes: list[int],
) -> _Outcome:
    shapes = (fixes.shape_of(row).transformed(sheet.to_pixels) for row in rows)
    corrections = [Correction.of(number, row, shape, codes) for number, (row, shape) in enumerate(zip(rows, shapes))]
    covered = np.zeros(mapped.shape, bool)
    classes, changed_by = correct(mapped, box, corrections, covered)
    classes[changed_by < 0] = NO_CLASS
    return _Outcome(classes, covered, np.array([*(row.unit_id or 0 for row in rows), -1], np.int32)[changed_by])


def _units_with(
    differs: np.ndarray, box: Box, queue: Path, units: np.ndarray, sheet: OriginalSheet
) -> Iterator[tuple[int, tuple[slice, slice], np.ndarray]]:
    """Yield the id of each unit near a pixel in the mask ``differs``, its slices of ``box``, and its pixels there."""
    parts = zip(units[:, 0].astype(int).tolist(), (overlap(x, box) for x in _boxes_around(sheet, units[:, 2:])))
    near = {unit_id: part for unit_id, part in parts if part and differs[within(part, box)].any()}
    for (unit_id, part), wkb in zip(near.items(), geometries_of(queue, list(near)) if near else ()):
        mask = Shape.from_wkb(wkb).transformed(sheet.to_pixels).cover(part) & differs[within(part, box)]
        if mask.any():
            yield unit_id, within(part, box), mask


def _hide_overlap(mapped: np.ndarray, box: Box, sheet: OriginalSheet, original: OriginalMap, earlier: int) -> None:
    """Take the class from the pixels of ``mapped`` at whose centres the sheet ``earlier`` has one, as a mosaic does."""
    other, (rows, cols) = original.sheet(earlier), np.nonzero(mapped != NO_CLASS)
    if not len(rows):
        return
    there = other.to_pixels(*sheet.to_map(cols + box[1] + 0.5, rows + box[0] + 0.5))
    other_cols, other_rows = np.floor(there).astype(np.int64)
    on = (other_rows >= 0) & (other_rows < other.box[2]) & (other_cols >= 0) & (other_cols < other.box[3])
    if on.any():
        other_rows, other_cols = other_rows[on], other_cols[on]
        top, left = int(other_rows.min()), int(other_cols.min())
        classes = original.read(earlier, (top, left, int(other_rows.max()) + 1, int(other_cols.max()) + 1))
        taken = classes[other_rows - top, other_cols - left] != NO_CLASS
        mapped[rows[on][taken], cols[on][taken]] = NO_CLASS


def _sheets_near(info: QueueInfo, area: Bounds) -> Iterator[int]:
    """Yield the sheets that the queue's record shows to reach into ``area``, which finds those without units there."""
    first = info.sources[0].reading
    for index, source in enumerate(info.sources):
        if not (first and source.reading):
            yield from [index] if index == 0 else []
        elif source.reading.crs == first.crs:
            (height, width), (x, across, skew, y, tilt, down) = source.reading.shape, source.transform
            corners = (0, 0), (width, 0), (0, height), (width, height)
            xs, ys = zip(*((x + across * col + skew * row, y + tilt * col + down * row) for col, row in corners))
            if min(xs) < area[2] and max(xs) > area[0] and min(ys) < area[3] and max(ys) > area[1]:
                yield index


def _boxes_around(sheet: OriginalSheet, bounds: np.ndarray) -> list[Any]:
    """Return a box of the sheet's pixels that holds each of some bounds, which have the shape (count, 4)."""
    if not len(bounds):
        return []
    cols, rows = sheet.to_pixels(bounds[:, [0, 2, 2, 0]].ravel(), bounds[:, [1, 1, 3, 3]].ravel())
    corners = np.nan_to_num(np.stack([rows, cols], axis=1)).clip(-1e12, 1e12).reshape(-1, 4, 2)
    return list(np.hstack([np.floor(corners.min(axis=1)), np.ceil(corners.max(axis=1))]).astype(np.int64).tolist())


def _rectangle(bounds: Bounds) -> Shape:
    left, bottom, right, top = bounds
    return Shape([[np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])]])


def _counts(values: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield each distinct value with its count."""
    distinct, counts = np.unique(values, return_counts=True)
    return zip(distinct.tolist(), counts.tolist())
