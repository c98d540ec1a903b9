"""The map of an earlier review, and how its places, sheets and classes correspond to those of a new queue."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS, Transformer

from ...errors import MapTriageError
from ...geometry.boxes import overlap, within
from ...geometry.polygons import Shape
from ...legend import NO_CLASS
from ...mosaic.mosaic import Mosaic
from ...mosaic.reader import BLOCK_SIDE, open_mosaic_sheet
from ...mosaic.sheet_records import find_sheets
from ...progress import Progress
from ...rasters.reading import box_of, window_of
from ...store.corrections import Correction, correct
from ...store.journal import Decision
from ...store.queue_info import LAYER, QueueInfo, SheetRecord
from ...vectors.polygonize import Polygonizer
from ..new_queue import NewQueue
from ..queue_ids import names_same_map
from .class_matching import match_classes
from .old_review import OldReview

_EDGE_STEPS = 64
"""The pieces that an edge as long as its shape is cut into before reprojection, which bends it."""
_UNMATCHED, _NO_CODE = -2, -1


class OldMap:
    """The map that an earlier review was made on, seen from a new queue.

    Attributes:
        mosaic: Its sheets, or None if their rasters are lost or have been changed.
        codes: The new code of each old class that has a counterpart. Without the old legend, codes are kept.
        is_same: Whether the new queue has the same sheets, with the same class at every pixel.
        is_known: Whether its legend and its CRS are known.
        sheets: The position in the new queue of each old sheet that it has too. Only a map without georeferencing
            needs this.

    Raises:
        MapTriageError: The new queue covers other ground.
    """

    def __init__(self, old: OldReview, new: NewQueue, progress: Progress) -> None:
        self._old, self._new = old, new
        self._transformer: Transformer | None = None
        self.mosaic: Mosaic | None = None
        self.codes = {code: code for code in new.info.legend.codes}
        self.sheets = {index: index for index in range(len(new.info.sources))}
        self.is_known = self.is_same = names_same_map(old.queue_id, new.info.queue_id)
        if old.info:
            self._compare(old.info, progress)

    def _compare(self, info: QueueInfo, progress: Progress) -> None:
        new = self._new
        wanted = {_placed_pixels(source) for source in info.sources}
        shared = [
            x.classes for x, source in zip(new.mosaic.sheets, new.info.sources) if _placed_pixels(source) in wanted
        ]
        for moved in ([], shared) if shared else ([],):
            with suppress(MapTriageError):
                self.mosaic = self.mosaic or Mosaic(find_sheets(self._old.queue, info, moved, progress))
        crs, areas = self._crs_and_areas()
        if crs and new.mosaic.crs and not CRS(crs).equals(new.mosaic.crs, ignore_axis_order=True):
            self._transformer = Transformer.from_crs(crs, new.mosaic.crs, always_xy=True)
        self.is_known = (crs is None) == (new.mosaic.crs is None)
        if not info.georeferenced:
            self.sheets = dict(self._pair_sheets(info))
            same_ground = bool(self.sheets)
        else:
            placed = (self.to_new(Shape.from_wkb(area.wkb)) for area in areas)
            same_ground = not areas or any(shape and new.touches_map(shape) for shape in placed)
        if info.georeferenced != new.info.georeferenced or not same_ground:
            raise MapTriageError("carry_other_ground", path=self._old.queue, other=new.mosaic.sheets[0].classes.name)
        same_pixels = list(map(_placed_pixels, info.sources)) == list(map(_placed_pixels, new.info.sources))
        self.codes = match_classes(info.legend, new.info.legend, same_pixels)
        same_strata = [(self.codes.get(x.code), x.pixels) for x in info.strata]
        self.is_same = (
            same_pixels
            and not self._transformer
            and all(self.codes.get(stratum.code) == stratum.code for stratum in info.strata)
            and set(same_strata) == {(x.code, x.pixels) for x in new.info.strata}
            and len(set(self.codes.values())) == len(self.codes)
        )

    def _crs_and_areas(self) -> tuple[str | None, list[shapely.Geometry]]:
        """Return the old CRS and the areas that the map covers, from its rasters or else from the queue."""
        if self.mosaic:
            return self.mosaic.crs, [self.mosaic.footprint(sheet) for sheet in self.mosaic.sheets]
        with suppress(DataSourceError, DataLayerError, TypeError):
            layer = pyogrio.read_info(self._old.queue, layer=LAYER, force_total_bounds=True)
            return layer["crs"], [shapely.box(*layer["total_bounds"])]
        return None, []

    def _pair_sheets(self, info: QueueInfo) -> Iterator[tuple[int, int]]:
        """Pair sheets that have no place on the ground, by their pixels, their photo or their file name and size."""
        new = self._new
        places = {key: index for index, source in enumerate(new.info.sources) for key in _sheet_keys(source)}
        for index, source in enumerate(info.sources):
            other = next((places[key] for key in _sheet_keys(source) if key in places), None)
            if other is not None:
                shape = self.mosaic.sheets[index].grid.shape if self.mosaic else source.reading and source.reading.shape
                if not shape or tuple(shape) == new.mosaic.sheets[other].grid.shape:
                    yield index, other

    def to_new(self, shape: Shape) -> Shape | None:
        """Return a shape in the new queue's CRS, or None if that CRS cannot express the place."""
        if self._transformer is None:
            return shape
        left, bottom, right, top = shape.bounds()
        step = max(right - left, top - bottom) / _EDGE_STEPS or 1
        dense = [
            [shapely.get_coordinates(shapely.segmentize(shapely.linestrings(ring), step)) for ring in polygon]
            for polygon in shape.polygons
        ]
        moved = Shape(dense).transformed(self._transformer.transform)
        return moved if np.isfinite(moved.bounds()).all() else None

    def point_to_new(self, x: float, y: float) -> tuple[float, float]:
        """Return a point in the new queue's CRS."""
        return self._transformer.transform(x, y) if self._transformer else (x, y)

    @property
    def is_reprojected(self) -> bool:
        """Whether the two queues have different CRSs."""
        return self._transformer is not None

    def has_same_pixels(self, outline: Shape, old_sheet: int, new_sheet: int) -> bool:
        """Return whether both maps have the same pixels, of matching classes, inside an outline."""
        if self.is_same:
            return old_sheet == new_sheet
        if self.mosaic is None or old_sheet >= len(self.mosaic.sheets):
            return False
        old_codes = [self.codes.get(code, _UNMATCHED) for code in self.mosaic.sheets[0].legend.codes]
        before = _digest_inside(self.mosaic, old_sheet, outline, old_codes)
        return before == _digest_inside(self._new.mosaic, new_sheet, outline, self._new.info.legend.codes)

    def changed_areas(self, corrections: Sequence[Decision], progress: Progress) -> dict[str, Shape]:
        """Return the pixels that each correction with a ``from_class`` changed on this map, by its ``decision_id``.

        ``corrections`` are all those in effect, in order. One that changed nothing is left out.
        """
        mosaic, georeferenced = self.mosaic, self._new.info.georeferenced
        if mosaic is None or all(row.from_class is None for row in corrections):
            return {}
        shapes = [Shape.from_wkb(row.geometry or b"") for row in corrections]
        tree = shapely.STRtree([shapely.box(*shape.bounds()) for shape in shapes])
        parts: dict[str, list[list[np.ndarray]]] = defaultdict(list)
        for (index, sheet), part in progress.shares(list(enumerate(mosaic.sheets))):
            to_pixels = mosaic.pixel_transform(sheet)
            placed = [
                Correction.of(number, corrections[number], shapes[number].transformed(to_pixels), sheet.legend.codes)
                for number in sorted(tree.query(mosaic.footprint(sheet)).tolist())
                if georeferenced or corrections[number].sheet in (None, index)
            ]
            polygonizer = _trace_limited_changes(mosaic, index, placed, part)
            for number in list(polygonizer.parts):
                (area,) = mosaic.geometries_to_map(sheet, np.array([polygonizer.take(number)], object))
                parts[corrections[number].decision_id] += Shape.from_wkb(area.wkb).polygons
        return {key: Shape(polygons) for key, polygons in parts.items()}


def _placed_pixels(source: SheetRecord) -> tuple[object, ...]:
    return source.digest, *source.transform


def _sheet_keys(source: SheetRecord) -> list[tuple[str, str]]:
    photo = [("photo", Path(source.photo).name)] if source.photo else []
    return [("pixels", source.digest), *photo, ("name", Path(source.classes).name)]


def _digest_inside(mosaic: Mosaic, index: int, outline: Shape, codes: list[int]) -> str:
    """Return a digest of the pixels of one sheet inside an outline. ``codes`` has the code of each class index."""
    sheet, lookup, digest = mosaic.sheets[index], np.full(NO_CLASS + 1, _NO_CODE, np.int32), hashlib.sha256()
    lookup[: len(codes)] = codes
    shape = outline.transformed(mosaic.pixel_transform(sheet))
    top, left, bottom, right = overlap(shape.box(), (0, 0, *sheet.grid.shape)) or (0, 0, 0, 0)
    digest.update(repr((bottom - top, right - left)).encode())
    with open_mosaic_sheet(mosaic, index) as reader:
        for row in range(top, bottom, BLOCK_SIDE):
            for col in range(left, right, BLOCK_SIDE):
                box = row, col, min(row + BLOCK_SIDE, bottom), min(col + BLOCK_SIDE, right)
                digest.update(lookup[reader.read(window_of(box))][shape.cover(box)].tobytes())
    return digest.hexdigest()


def _trace_limited_changes(mosaic: Mosaic, index: int, placed: list[Correction], progress: Progress) -> Polygonizer:
    """Apply the corrections to one sheet in order, and trace what those with a ``from_class`` change, by number."""
    polygonizer = Polygonizer()
    tree = shapely.STRtree([shapely.box(*item.shape.box()) for item in placed])
    with open_mosaic_sheet(mosaic, index) as reader:
        for window in progress.over(reader.windows()):
            box = box_of(window)
            near = [placed[number] for number in sorted(tree.query(shapely.box(*box)))]
            if all(item.from_class is None for item in near):
                continue
            indices = reader.read(window)
            for item in near:
                if part := overlap(item.shape.box(), box):
                    indices[within(part, box)], changed_by = correct(indices[within(part, box)], part, [item])
                    if item.from_class is not None:
                        polygonizer.add(window_of(part), changed_by)
    return polygonizer
