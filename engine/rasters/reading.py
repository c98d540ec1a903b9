"""Opening and reading rasters, with GDAL's failures turned into messages."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import NodataShadowWarning, NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..files.paths import require_size, unreadable
from ..geometry.boxes import Box
from ..progress import Progress
from .class_codes import PREVIEW_SIZE
from .tags import Tags

_SCAN_PIXELS = 2**21
_CACHE_BYTES = 256 * 2**20

# Both describe ordinary photos, which are handled here.
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)
warnings.filterwarnings("ignore", category=NodataShadowWarning)


def gdal_settings() -> rasterio.Env:
    """The context that jobs run in.

    The block cache is capped, or it would grow to 5% of the machine's memory. GDAL's shortcut for reading a whole
    PNG is off, because it does not report a file that is cut short.
    """
    return rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES, GDAL_PNG_WHOLE_IMAGE_OPTIM="NO")


def one_pass(dataset: DatasetReader, rows: int) -> rasterio.Env:
    """The context for reading a raster once, from the top, ``rows`` at a time. The cache holds little but those.

    A full cache would come on top of one that another thread has filled and freed, as threads keep their memory.
    """
    pixels = (rows + 2 * dataset.block_shapes[0][0]) * dataset.width
    needed = pixels * sum(np.dtype(dtype).itemsize for dtype in dataset.dtypes)
    # A virtual raster does not show the blocks of its sources.
    return rasterio.Env(GDAL_CACHEMAX=min(needed, _CACHE_BYTES) if dataset.driver == "GTiff" else _CACHE_BYTES)


@contextmanager
def open_raster(path: Path) -> Iterator[DatasetReader]:
    try:
        if not path.is_dir():
            path.open("rb").close()
    except OSError as error:
        raise unreadable(path, error) from error
    try:
        dataset = rasterio.open(path)
    except RasterioError as error:
        raise MapTriageError("not_a_raster", path=path) from error
    with dataset:
        if dataset.count == 0 and dataset.subdatasets:
            raise MapTriageError("several_rasters", path=path, count=len(dataset.subdatasets))
        if dataset.count == 0:
            raise MapTriageError("not_a_raster", path=path)
        require_size(path, dataset.shape)
        yield dataset


def read_tags(path: Path) -> Tags | None:
    with open_raster(path) as dataset:
        return Tags.decode(dataset.tags(), path)


@contextmanager
def _reading(dataset: DatasetReader) -> Iterator[None]:
    try:
        yield
    except RasterioError as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise MapTriageError("damaged_raster", path=dataset.name, cause=str(cause).strip()) from error


def read(dataset: DatasetReader, bands: int | list[int], window: Window | None = None, **options: Any) -> np.ndarray:
    if isinstance(bands, list) and len({dataset.dtypes[band - 1] for band in bands}) > 1:
        raise MapTriageError("mixed_types", path=dataset.name)
    with _reading(dataset):
        return np.asarray(dataset.read(bands, window=window, **options))


def read_decimated(dataset: DatasetReader, bands: int | list[int], masks: bool = False) -> np.ndarray:
    """Evenly spread pixels of the whole raster, or of its masks."""
    shape = (*np.shape(bands), *np.minimum(dataset.shape, PREVIEW_SIZE).tolist())
    with _reading(dataset):
        return np.asarray((dataset.read_masks if masks else dataset.read)(bands, out_shape=shape))


def read_valid(dataset: DatasetReader, bands: list[int], window: Window) -> np.ndarray:
    """True where GDAL finds any of ``bands`` valid: a dark pixel that equals nodata in one band still counts."""
    with _reading(dataset):
        return np.asarray(dataset.read_masks(bands, window=window).any(axis=0))


def blocks(shape: tuple[int, int], height: int, width: int) -> list[Window]:
    """Windows that cover a raster once, row by row. Those at the far edges are smaller."""
    return [
        Window(col, row, min(width, shape[1] - col), min(height, shape[0] - row))
        for row in range(0, shape[0], height)
        for col in range(0, shape[1], width)
    ]


def strips(shape: tuple[int, int]) -> list[Window]:
    """Full-width windows of bounded size, for reading a whole raster in an order that no file layout affects."""
    return blocks(shape, max(1, _SCAN_PIXELS // shape[1]), shape[1])


def pixel_digest(dataset: DatasetReader, progress: Progress) -> str:
    """A digest of all pixel values. Unlike one of the file's bytes, it survives new pyramids, styles and tags."""
    digest = hashlib.sha256(repr((dataset.shape, dataset.nodata)).encode())
    windows = strips(dataset.shape)
    with one_pass(dataset, windows[0].height):
        for window in progress.over(windows):
            for band in dataset.indexes:
                digest.update(read(dataset, band, window).tobytes())
    return digest.hexdigest()


def box_of(window: Window) -> Box:
    """Top, left, bottom and right."""
    return window.row_off, window.col_off, window.row_off + window.height, window.col_off + window.width


def window_of(box: Sequence[int]) -> Window:
    top, left, bottom, right = map(int, box)
    return Window(left, top, right - left, bottom - top)
