"""The features of each sheet's photo on the sheet's own pixel grid, in one feature space for all sheets."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np
from rasterio.transform import Affine
from rasterio.windows import Window

from ..errors import MapTriageError
from ..inference.devices import Device
from ..inference.output_grid import OutputGrid, ResampledPhoto
from ..options import SegmentOptions
from ..progress import Progress
from ..rasters.grid import Grid
from ..teaching.feature_cache import FeatureCache
from ..teaching.photos import TeachingPhoto, open_photos
from ..teaching.session import TeachingSession
from ..vectors.reading import crs_transformer
from .sheets import ReviewSheet, ReviewSheets

_SPACING, _PER_ROW = 2**17, 64
"""Sheets without georeferencing are laid out this many pixels apart, so that none counts as near another."""


@dataclass(frozen=True)
class SheetPhoto:
    """A sheet's photo, as its position among the photos of a ``FeatureCache``."""

    features: FeatureCache
    position: int


class SheetPhotos:
    """Opens the photos of a review as they are needed. Those with the same bands share their features' projection."""

    def __init__(self, sheets: ReviewSheets) -> None:
        self._sheets, self._files = sheets, ExitStack()
        self._by_bands: dict[int, FeatureCache] = {}
        self._opened: dict[int, SheetPhoto] = {}

    def __len__(self) -> int:
        return len(self._opened)

    def close(self) -> None:
        """Close the photos and forget their features. They are opened again when they are next needed."""
        self._by_bands.clear()
        self._opened.clear()
        self._files.close()

    def of(self, sheet: ReviewSheet, progress: Progress) -> SheetPhoto:
        """Return a sheet's photo. Opening it reads all its pixels once.

        Raises:
            MapTriageError: The queue names no photo for the sheet, or it cannot be read.
        """
        if sheet.index not in self._opened:
            if sheet.sheet.photo is None:
                raise MapTriageError("similar_needs_photo", path=sheet.sheet.classes)
            options = SegmentOptions()
            with ExitStack() as files:
                photos = files.enter_context(open_photos([sheet.sheet.photo], None, options, progress.part(0, 0.5)))
                item = replace(
                    photos.items[0], reader=photo_on_grid(photos.items[0], sheet), to_places=self._places(sheet)
                )
                if features := self._by_bands.get(len(photos.bands)):
                    features.photos.items.append(item)
                else:
                    device, part = Device.choose(options, progress), progress.part(0.5, 1)
                    features = TeachingSession.of(replace(photos, items=[item]), None, device, part).features
                self._files.enter_context(files.pop_all())
            self._by_bands[len(photos.bands)] = features
            self._opened[sheet.index] = SheetPhoto(features, len(features.photos.items) - 1)
        return self._opened[sheet.index]

    def _places(self, sheet: ReviewSheet) -> Affine:
        """Return the transform from a sheet's pixels to places, which are about those of the first sheet."""
        if sheet.sheet.grid.transform is None:
            return Affine.translation(*(_SPACING * step for step in divmod(sheet.index, _PER_ROW)))
        return Affine.translation(*map(float, self._sheets[0].to_pixels(*sheet.to_map(np.array(0.0), np.array(0.0)))))


@dataclass(frozen=True)
class _WarpedPhoto(ResampledPhoto):
    """A photo whose pixels do not line up with the output grid. Each pixel is the nearest one of ``source``."""

    source: ResampledPhoto
    to_source: _PixelTransform

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        rows, cols = np.mgrid[window.toslices()] + 0.5
        at = np.floor(np.nan_to_num(self.to_source(cols, rows)[::-1], nan=-1)).clip(-1, 2**31).astype(np.int64)
        nearest = at.clip(0, np.reshape(self.source.shape, (2, 1, 1)) - 1)
        (top, left), (bottom, right) = nearest.min(axis=(1, 2)).tolist(), (nearest.max(axis=(1, 2)) + 1).tolist()
        pixels, valid = self.source.read(Window(left, top, right - left, bottom - top))
        rows, cols = nearest[0] - top, nearest[1] - left
        return pixels[:, rows, cols], valid[rows, cols] & (at == nearest).all(axis=0)


class _PixelTransform:
    """Converts columns and rows of a sheet to those of a grid of its photo."""

    def __init__(self, sheet: ReviewSheet, photo: TeachingPhoto, grid: Grid) -> None:
        self._grids = sheet.sheet.grid, grid
        source, target = (each.crs.to_wkt() if each.crs else None for each in self._grids)
        self._transformer = crs_transformer(source, target, sheet.sheet.classes, photo.path)

    def __call__(self, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
        points = self._grids[0].to_map(cols, rows)
        return np.array(
            self._grids[1].to_pixels(*(self._transformer.transform(*points) if self._transformer else points))
        )


def photo_on_grid(item: TeachingPhoto, sheet: ReviewSheet) -> ResampledPhoto:
    """Return a reader of the photo on the sheet's grid. If either lacks georeferencing, they cover the same ground."""
    photo, grid = item.reader.photo, sheet.sheet.grid
    own = Grid.of(photo.dataset)
    whole = Window(0, 0, *own.shape[::-1])
    if own.transform is None or grid.transform is None:
        return ResampledPhoto(photo, OutputGrid(whole, grid, None, None))
    if own.crs == grid.crs and (box := own.box_under(grid)):
        return ResampledPhoto(photo, OutputGrid(box, grid, None, None))
    corners = _PixelTransform(sheet, item, own)(np.array([0.0, 1.0]), np.array([0.0, 1.0]))
    step = max(1.0, float(np.nan_to_num(np.linalg.norm(np.diff(corners)) / np.sqrt(2), posinf=1)))
    height, width = (max(1, round(side / step)) for side in own.shape)
    source = ResampledPhoto(photo, OutputGrid(whole, own.over(whole, (height, width)), None, None))
    to_source = _PixelTransform(sheet, item, source.output_grid.grid)
    return _WarpedPhoto(photo, OutputGrid(whole, grid, None, None), source, to_source)
