"""Reading a review's map, its uncertainty and its photos onto a frame, across the edges of the sheets."""

from __future__ import annotations

import math
import threading
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import shapely
from rasterio.crs import CRS
from rasterio.transform import Affine

from ..errors import MapTriageError
from ..files.file_stamps import file_stamp
from ..geometry.boxes import Box
from ..geometry.polygons import Transform
from ..legend import NO_CLASS
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet
from ..rasters.grid import Grid
from ..rasters.pixel_area import pixel_size
from ..review.state import ReviewState
from ..similar.sheets import ReviewSheet, ReviewSheets
from ..store.corrections import correct
from ..store.journal import PATTERN
from ..vectors.reading import crs_transformer
from .frames import Frame, Resampler
from .rgb_photo import RgbPhoto

_READER_NAME = "MapTriage"
"""The reviewer as whom the journals are read. Nothing is written."""
_FINEST_PIXEL, _MAX_FIRST_STEP = 0.095, 4
"""A map with pixels finer than this many metres is read at a coarser step, so that a house fits in one frame."""
_STRIP_PIXELS = 2**22


class MapReader:
    """Reads a queue's rasters and journals. No file stays open, and several threads may use it at once.

    Args:
        queue: The queue file.
        moved: The current path of each file that has moved, by the path that the queue stores for it.
        photos: One photo for each sheet to use in place of those that the queue names, or none.

    Attributes:
        queue: The queue file.
        info: The queue's record.
    """

    def __init__(self, queue: Path, moved: Mapping[str, str], photos: Sequence[Path] = ()) -> None:
        self._review, self._journals = ReviewState(queue, _READER_NAME), threading.Lock()
        self.queue, self.info = self._review.queue, self._review.info
        if photos and len(photos) != len(self.info.sources):
            raise MapTriageError("photo_count", count=len(photos), sheets=len(self.info.sources))
        self._sheets, self._photos = ReviewSheets(self._review, moved), photos
        self._journal_files = set(self.queue.parent.glob(PATTERN))
        self._mosaic = Mosaic([self._recorded(index) for index in range(len(self.info.sources))])
        self._footprints = shapely.STRtree([self._mosaic.footprint(sheet) for sheet in self._mosaic.sheets])

    def refresh(self) -> None:
        """Read the decisions that have been saved since the last call. If a journal is gone or replaced, read all."""
        with self._journals:
            known, self._journal_files = self._journal_files, set(self.queue.parent.glob(PATTERN))
            with suppress(MapTriageError):
                if known <= self._journal_files:
                    self._review.refresh()
                    return
            self._review = ReviewState(self.queue, _READER_NAME)

    def locate(self, x: float, y: float, sheet: int | None) -> tuple[int, int]:
        """Return the index of the sheet that a point of the map belongs to, and the corrected class index there.

        Raises:
            MapTriageError: The map has no class at the point, or ``sheet`` is needed but missing.
        """
        if self.info.georeferenced or len(self.info.sources) == 1:
            near = sorted(self._footprints.query(shapely.Point(x, y)).tolist()) if math.isfinite(x + y) else []
        elif sheet is None or not 0 <= sheet < len(self.info.sources):
            raise MapTriageError("which_sheet", path=self.queue)
        else:
            near = [sheet] if shapely.intersects_xy(self._footprints.geometries[sheet], x, y) else []
        for index in near:
            place, (height, width) = self.to_pixels(index)(np.array(x), np.array(y)), self._sheets[index].box[2:]
            if 0 <= place[0] <= width and 0 <= place[1] <= height:
                col, row = min(int(place[0]), width - 1), min(int(place[1]), height - 1)
                mapped = self._sheets[index].mapped((row, col, row + 1, col + 1))
                if mapped[0, 0] != NO_CLASS:
                    return index, int(self.corrected(Frame(index, row, col, side=1), mapped)[0, 0])
        raise MapTriageError("nothing_there", path=self.queue, x=x, y=y)

    def to_pixels(self, sheet: int) -> Transform:
        """Return the function that converts x and y in the queue's CRS to a sheet's columns and rows."""
        return self._mosaic.pixel_transform(self._mosaic.sheets[sheet])

    def to_map(self, sheet: int, shape: shapely.Geometry) -> shapely.Geometry:
        """Convert a geometry from a sheet's pixel coordinates to the queue's CRS."""
        return self._mosaic.geometries_to_map(self._mosaic.sheets[sheet], np.array([shape]))[0]

    def sheet_box(self, sheet: int) -> Box:
        """Return all pixels of a sheet."""
        return (0, 0, *self._mosaic.sheets[sheet].grid.shape)

    def first_step(self, sheet: int) -> int:
        """Return the step of the frames that answer a click on a sheet."""
        grid = self._mosaic.sheets[sheet].grid
        metres = min(pixel_size(grid)) if grid.crs else _FINEST_PIXEL
        return next((step for step in (1, 2) if not step * metres < _FINEST_PIXEL), _MAX_FIRST_STEP)

    def stamps(self, frame: Frame) -> Hashable:
        """Return a value that changes when one of the rasters under a frame is written again."""
        files = [(x.sheet.classes, x.sheet.uncertainty, self._photo_of(x.index)) for x in self._under(frame)]
        return tuple(file_stamp(path) for paths in files for path in paths if path)

    def mapped(self, frame: Frame) -> np.ndarray:
        """Return the class indices of the original map. Where sheets overlap, the first one with a class counts."""
        classes = np.full((frame.side, frame.side), NO_CLASS, np.uint8)
        for sheet, resampler, strip in self._strips(frame):
            resampler.paste(sheet.mapped(strip), strip, classes, partial(np.equal, NO_CLASS))
        return classes

    def corrected(self, frame: Frame, mapped: np.ndarray) -> np.ndarray:
        """Return the result of ``mapped`` with all reviewers' corrections."""
        bounds, to_pixels = self._extent(frame).bounds, self.to_pixels(frame.sheet)
        with self._journals:
            fixes = list(self._review.fixes.near(bounds, frame.sheet, lambda x, y: frame.from_sheet(*to_pixels(x, y))))
        return correct(mapped, (0, 0, frame.side, frame.side), fixes)[0] if fixes else mapped

    def doubts(self, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        """Return the model's risk and its runner-up class index. They are NaN and ``NO_CLASS`` where unknown."""
        risk = np.full((frame.side, frame.side), np.nan, np.float32)
        runner_up = np.full(risk.shape, NO_CLASS, np.uint8)
        for sheet, resampler, strip in self._strips(frame):
            risks, others = sheet.doubts(strip)
            resampler.paste(risks, strip, risk, np.isnan)
            resampler.paste(others, strip, runner_up, partial(np.equal, NO_CLASS))
        return risk, runner_up

    def photo(self, frame: Frame) -> np.ndarray:
        """Return red, green and blue in 0–1 as (band, row, column), with NaN where no sheet has a photo.

        Raises:
            MapTriageError: The frame's own sheet has no photo that can be read. A neighbour's is left out instead.
        """
        rgb = np.full((3, frame.side, frame.side), np.nan, np.float32)
        home, own = self._sheets[frame.sheet].sheet, None
        if not self._photo_of(frame.sheet):
            raise MapTriageError("outlines_need_photo", path=home.classes)
        for index in dict.fromkeys([frame.sheet, *(sheet.index for sheet in self._under(frame))]):
            if not ((path := self._photo_of(index)) and np.isnan(rgb[0]).any()):
                continue
            try:
                photo = _photo_at(path, file_stamp(path))
                own = own or photo
                # A photo without georeferencing covers the same ground as its sheet.
                if photo.grid.transform is None or home.grid.transform is None:
                    to_photo = _scaled(self._between(frame.sheet, index), self._sheets[index].sheet.grid, photo.grid)
                else:
                    to_photo = _placed(home, photo)
                resampler = Resampler(frame, to_photo, photo.grid.shape)
                if resampler.box:
                    resampler.paste(photo.read(resampler.box, resampler.step, own), resampler.box, rgb, np.isnan)
            except MapTriageError:
                if index == frame.sheet:
                    raise
        return rgb

    def _photo_of(self, sheet: int) -> Path | None:
        return self._photos[sheet] if self._photos else self._sheets[sheet].sheet.photo

    def _recorded(self, index: int) -> Sheet:
        """Return a sheet's grid from the queue's record, so that a queue of many sheets opens without reading them."""
        source = self.info.sources[index]
        if source.reading is None:
            return self._sheets[index].sheet
        (height, width), crs = source.reading.shape, source.reading.crs
        transform = Affine.from_gdal(*source.transform) if self.info.georeferenced else None
        grid = Grid((height, width), transform, _crs_of(crs) if crs else None)
        return Sheet(self.queue.parent / source.classes, grid, self.info.legend, None)

    def _extent(self, frame: Frame) -> shapely.Geometry:
        return self.to_map(frame.sheet, frame.outline().segmentize(frame.side * frame.step / 4))

    def _under(self, frame: Frame) -> Iterator[ReviewSheet]:
        """Yield the sheets under a frame in their order. A neighbour that cannot be opened is left out."""
        near = self._footprints.query(self._extent(frame)).tolist() if self.info.georeferenced else []
        for index in sorted({frame.sheet, *near}):
            try:
                yield self._sheets[index]
            except MapTriageError:
                if index == frame.sheet:
                    raise

    def _between(self, source: int, target: int) -> Transform:
        """Return the function that converts the columns and rows of one sheet to those of another."""
        if source == target:
            return lambda cols, rows: (cols, rows)
        return lambda cols, rows: self.to_pixels(target)(*self._mosaic.to_map(self._mosaic.sheets[source], cols, rows))

    def _strips(self, frame: Frame) -> Iterator[tuple[ReviewSheet, Resampler, Box]]:
        """Yield the parts of the sheets under a frame, in strips of a limited size."""
        for sheet in self._under(frame):
            resampler = Resampler(frame, self._between(frame.sheet, sheet.index), sheet.sheet.grid.shape)
            if resampler.box:
                top, left, bottom, right = resampler.box
                rows = max(1, _STRIP_PIXELS // (right - left))
                for start in range(top, bottom, rows):
                    yield sheet, resampler, (start, left, min(start + rows, bottom), right)


@lru_cache(maxsize=16)
def _crs_of(wkt: str) -> CRS:
    return CRS.from_wkt(wkt)


@lru_cache(maxsize=256)
def _photo_at(path: Path, stamp: Hashable) -> RgbPhoto:
    return RgbPhoto.of(path)


def _scaled(to_sheet: Transform, sheet: Grid, photo: Grid) -> Transform:
    down, across = np.divide(photo.shape, sheet.shape)

    def convert(cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cols, rows = to_sheet(cols, rows)
        return cols * across, rows * down

    return convert


def _placed(sheet: Sheet, photo: RgbPhoto) -> Transform:
    transformer = None
    if sheet.grid.crs and photo.grid.crs and sheet.grid.crs != photo.grid.crs:
        transformer = crs_transformer(sheet.grid.crs.to_wkt(), photo.grid.crs.to_wkt(), sheet.classes, photo.path)

    def convert(cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = sheet.grid.to_map(cols, rows)
        return photo.grid.to_pixels(*(transformer.transform(*points) if transformer else points))

    return convert
