"""Reading a queue's rasters with QGIS's own GDAL, with the corrections so far applied."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from osgeo import gdal, ogr, osr

from ...engine.errors import MapTriageError
from ...engine.files.paths import absolute
from ...engine.geometry.boxes import Bounds, Box, overlap
from ...engine.geometry.polygons import Shape, Transform
from ...engine.legend import NO_CLASS
from ...engine.rasters.class_codes import PREVIEW_SIZE, UNKNOWN, ClassCodes
from ...engine.rasters.tags import Tags
from ...engine.review.state import ReviewState
from ...engine.store.corrections import correct
from ...engine.store.queue_info import LAYER
from .sheet_checks import crs_of, has_recorded_pixels, is_in_place

_STRIP = 1024


class MissingRasterError(Exception):
    """A raster is missing, unreadable or not the one that the queue was built on.

    ``stored`` is the path that the queue stores for it, and ``path`` is where it was looked for.
    """

    def __init__(self, stored: str, path: Path) -> None:
        super().__init__(stored)
        self.stored, self.path = stored, path


class SheetReaders:
    """The ``SheetReader`` of each sheet by index, opened on first use, and the locations of the queue's files.

    ``moved`` is the bookmark's table of moved files, which ``relink`` updates. ``crs`` is the queue's CRS, or None.
    """

    def __init__(self, review: ReviewState, moved: dict[str, str]) -> None:
        self.review, self._moved = review, moved
        self._opened: dict[int, SheetReader] = {}
        self.crs = None
        if review.info.area_unit != "pixels":
            try:
                dataset = ogr.Open(str(review.queue))
                self.crs = dataset.GetLayerByName(LAYER).GetSpatialRef().Clone()
            except (RuntimeError, AttributeError) as error:
                raise MapTriageError("not_a_queue", path=review.queue) from error

    def __getitem__(self, index: int) -> SheetReader:
        if index not in self._opened:
            self._opened[index] = SheetReader(self, index)
        return self._opened[index]

    def locate(self, stored: str) -> Path:
        """Return the current path of a file, given the path that the queue stores for it.

        A missing file is also looked for beside the files that were relinked.
        """
        usual = absolute(self.review.queue.parent / stored)
        places = [Path(self._moved.get(stored, usual)), usual]
        places += [Path(path).with_name(PurePosixPath(stored).name) for path in self._moved.values()]
        return next((path for path in places if path.exists()), usual)

    def relink(self, stored: str, path: Path) -> None:
        """Record that the file which the queue knows as ``stored`` is now at ``path``."""
        self._moved[stored] = str(path)
        self._opened.clear()

    def moved_classes(self) -> list[Path]:
        """Return the current paths of the class rasters that have moved, to pass to ``apply`` and ``report``."""
        names = [source.classes for source in self.review.info.sources]
        return [path for name in names if (path := self.locate(name)) != absolute(self.review.queue.parent / name)]

    @contextmanager
    def reading(self, stored: str) -> Iterator[Any]:
        """Open a raster, and turn failures inside the block into ``MissingRasterError``.

        GDAL either raises an exception or returns None, depending on a global setting that any plugin can change.
        """
        path = self.locate(stored)
        try:
            yield gdal.Open(str(path))
        except (RuntimeError, AttributeError, TypeError, MapTriageError) as error:
            raise MissingRasterError(stored, path) from error


class SheetReader:
    """Reads one sheet's class and uncertainty rasters. Map coordinates are in the queue's CRS."""

    def __init__(self, sheets: SheetReaders, index: int) -> None:
        self._sheets, self.index = sheets, index
        self.source = source = sheets.review.info.sources[index]
        self.path = sheets.locate(source.classes)
        self._inverse = gdal.InvGeoTransform(source.transform)
        self._to_sheet_crs = self._to_queue_crs = None
        with sheets.reading(source.classes) as dataset:
            self.box = (0, 0, dataset.RasterYSize, dataset.RasterXSize)
            bands = [dataset.GetRasterBand(number + 1) for number in range(dataset.RasterCount)]
            self._bands = [band.GetBand() for band in bands if band.GetColorInterpretation() != gdal.GCI_AlphaBand]
            self._bands = [source.coding.band] if source.coding.band else self._bands
            first = dataset.GetRasterBand(self._bands[0])
            flags = first.GetMaskFlags()
            self._masked = bool(
                flags & gdal.GMF_PER_DATASET and (source.coding.alpha_masks or not flags & gdal.GMF_ALPHA)
            )
            table, preview = first.GetColorTable(), None
            if len(self._bands) == 3:
                size = np.minimum(self.box[2:], PREVIEW_SIZE).tolist()
                preview = np.stack([_read(dataset.GetRasterBand(band), self.box, size) for band in self._bands])
            palette = [table.GetColorEntry(entry) for entry in range(table.GetCount())] if table else []
            self._codes = ClassCodes(sheets.review.info.legend, palette, preview, source.coding)
            # A queue without readings was built on the raster's own CRS, and not on that of its .prj file.
            own = crs_of(dataset, sheets.locate(source.classes) if source.reading else None)
            self._require_original(dataset, first, own)
            if index and own and sheets.crs and not own.IsSame(sheets.crs):
                self._to_sheet_crs, self._to_queue_crs = (
                    osr.CoordinateTransformation(*x) for x in ((sheets.crs, own), (own, sheets.crs))
                )

    def _require_original(self, dataset: Any, band: Any, crs: Any) -> None:
        """Refuse a raster that is not the one the queue was built on, or that now means something else."""
        path, source = self._sheets.locate(self.source.classes), self.source
        tags = Tags.decode(dataset.GetMetadata(), path)
        is_original = (
            not (tags and (tags.kind != "classes" or source.run_id not in (None, tags.run_id)))
            and is_in_place(dataset, crs, self._sheets.review.info, self.index, self._sheets.crs)
            and has_recorded_pixels(dataset, band, source, self._masked)
            and (source.reading is None or source.reading.palette == self._codes.palette_digest)
        )
        if not is_original:
            raise MissingRasterError(source.classes, path)

    def to_pixels(self, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert map coordinates to fractional columns and rows."""
        return _affine(self._inverse, *_reproject(self._to_sheet_crs, xs, ys))

    def to_map(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert fractional columns and rows to map coordinates."""
        return _reproject(self._to_queue_crs, *_affine(self.source.transform, cols, rows))

    def corners(self, box: Box) -> np.ndarray:
        """Return a box's corners in map coordinates, clockwise from the top left, as an array of shape (4, 2)."""
        top, left, bottom, right = box
        return np.column_stack(self.to_map(np.array([left, right, right, left]), np.array([top, top, bottom, bottom])))

    def bounds_of(self, box: Box) -> Bounds:
        """Return a box's extent in map coordinates."""
        corners = self.corners(box)
        return (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    def box_of(self, bounds: Bounds) -> Box | None:
        """Return the box of the sheet's pixels that intersect ``bounds``, or None if there are none."""
        left, bottom, right, top = bounds
        corners = np.array(self.to_pixels(np.array([left, right, right, left]), np.array([top, top, bottom, bottom])))
        if not np.isfinite(corners).all():
            return self.box
        (left, top), (right, bottom) = np.floor(corners.min(axis=1)), np.ceil(corners.max(axis=1))
        return overlap((int(top), int(left), int(bottom), int(right)), self.box)

    def to_window(self, box: Box, size: tuple[int, int]) -> Transform:
        """Return the conversion of map coordinates to the columns and rows of ``box``, when it is read at ``size``."""
        top, left, bottom, right = box

        def convert(xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            cols, rows = self.to_pixels(xs, ys)
            return (cols - left) * (size[1] / (right - left)), (rows - top) * (size[0] / (bottom - top))

        return convert

    def original(self, box: Box, size: tuple[int, int] | None = None) -> np.ndarray:
        """Return the class indices in ``box`` without the corrections, at the height and width ``size`` if given."""
        size = size or (box[2] - box[0], box[3] - box[1])
        with self._sheets.reading(self.source.classes) as dataset:
            bands = [dataset.GetRasterBand(band) for band in self._bands]
            indices = self._codes.decode(np.stack([_read(band, box, size) for band in bands]))
            if self._masked:
                indices[_read(bands[0].GetMaskBand(), box, size) == 0] = NO_CLASS
        indices[indices == UNKNOWN] = NO_CLASS
        return indices.astype(np.uint8)

    def corrected(self, box: Box, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Return the corrected map's class indices in ``box`` at ``size``, and a mask of those that were changed."""
        fixes = self._sheets.review.fixes.near(self.bounds_of(box), self.index, self.to_window(box, size))
        indices, changed_by = correct(self.original(box, size), (0, 0, *size), fixes)
        return indices, changed_by >= 0

    def classes(self, box: Box, size: tuple[int, int] | None = None) -> np.ndarray:
        """Return the corrected map's class indices in ``box``, decimated to the height and width ``size`` if given."""
        return self.corrected(box, size or (box[2] - box[0], box[3] - box[1]))[0]

    def risk(self, box: Box, size: tuple[int, int]) -> np.ndarray | None:
        """Return the risk in ``box`` at the height and width ``size``, or None without an uncertainty raster."""
        if self.source.uncertainty is None:
            return None
        with self._sheets.reading(self.source.uncertainty) as dataset:
            bands = [dataset.GetRasterBand(number + 1) for number in range(dataset.RasterCount)]
            return _read(next((band for band in bands if band.GetDescription() == "risk"), bands[0]), box, size)

    def class_counts(self, wkb: bytes) -> np.ndarray:
        """Count the corrected map's pixels in a polygon, by class index."""
        shape = Shape.from_wkb(wkb).transformed(self.to_pixels)
        top, left, bottom, right = overlap(shape.box(), self.box) or (0, 0, 0, 0)
        counts = np.zeros(NO_CLASS + 1, np.int64)
        for row in range(top, bottom, _STRIP):
            strip = (row, left, min(row + _STRIP, bottom), right)
            counts += np.bincount(self.classes(strip)[shape.cover(strip)], minlength=len(counts))
        return counts[:NO_CLASS]


def _read(band: Any, box: Box, size: Any) -> np.ndarray:
    top, left, bottom, right = box
    kind, dtype = (gdal.GDT_Byte, "u1") if band.DataType == gdal.GDT_Byte else (gdal.GDT_Float32, "f4")
    values = band.ReadRaster(left, top, right - left, bottom - top, size[1], size[0], kind)
    return np.frombuffer(values, dtype).reshape(size)


def _affine(matrix: Any, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return matrix[1] * xs + matrix[2] * ys + matrix[0], matrix[4] * xs + matrix[5] * ys + matrix[3]


def _reproject(transformation: Any, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if transformation is None:
        return xs, ys
    points = np.array(transformation.TransformPoints(np.column_stack([xs, ys]).tolist()))
    return points[:, 0], points[:, 1]
