"""Opening and reading rasters by windows, with GDAL's failures turned into ``MapTriageError``."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Iterable, Iterator, Sequence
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
from .geodata_paths import use_bundled_data
from .missing_crs import adopt_prj
from .tags import Tags

_SCAN_PIXELS = 2**21
_LARGEST_TILE = 512**2
_CACHE_BYTES = 256 * 2**20
_SMALL_CACHE_BYTES = 24 * 2**20

# Ordinary photos trigger both warnings, and this package handles both cases.
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)
warnings.filterwarnings("ignore", category=NodataShadowWarning)
# Every job that uses rasterio imports this module before it opens a file.
use_bundled_data()


def gdal_settings() -> rasterio.Env:
    """Return the GDAL environment that jobs run in.

    The block cache is capped, or it would grow to 5% of the machine's memory. GDAL's shortcut for reading a whole PNG
    is off, because it does not report a truncated file.
    """
    return rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES, GDAL_PNG_WHOLE_IMAGE_OPTIM="NO")


def one_pass(dataset: DatasetReader, rows: int) -> rasterio.Env:
    """Return a GDAL environment for reading a raster once from the top, ``rows`` rows at a time.

    The block cache is made just large enough for those rows. Threads keep the memory that they free, so a full cache
    here would add to one that another thread has already filled and freed.
    """
    pixels = (rows + 2 * dataset.block_shapes[0][0]) * dataset.width
    needed = pixels * sum(np.dtype(dtype).itemsize for dtype in dataset.dtypes)
    # A virtual raster does not show the blocks of its sources.
    return rasterio.Env(GDAL_CACHEMAX=min(needed, _CACHE_BYTES) if dataset.driver == "GTiff" else _CACHE_BYTES)


def by_windows(datasets: Iterable[DatasetReader | None], rows: int) -> rasterio.Env:
    """Return a GDAL environment for going through rasters in windows, row by row, that are ``rows`` high.

    A tiled GeoTIFF needs only the tiles around a window, so the memory does not grow with its size. One in strips needs
    a whole row of windows, and any other format gets the full cache.
    """
    needed = _SMALL_CACHE_BYTES
    for dataset in filter(None, datasets):
        (height, width), depth = dataset.block_shapes[0], sum(np.dtype(dtype).itemsize for dtype in dataset.dtypes)
        if dataset.driver != "GTiff":
            needed += _CACHE_BYTES
        elif width >= dataset.width or height * width > _LARGEST_TILE:
            needed += (rows + 2 * height) * dataset.width * (depth + dataset.count)
    return rasterio.Env(GDAL_CACHEMAX=min(needed, _CACHE_BYTES), GDAL_PNG_WHOLE_IMAGE_OPTIM="NO")


@contextmanager
def open_raster(path: Path) -> Iterator[DatasetReader]:
    """Open a raster for reading. If it states no CRS, it gets that of a ``.prj`` file beside it.

    A file that is missing, unreadable, too large or not a single raster raises ``MapTriageError``.
    """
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
        adopt_prj(dataset, path)
        yield dataset


def read_tags(path: Path) -> Tags | None:
    """Return a raster's MapTriage tags, or None for a third-party raster."""
    with open_raster(path) as dataset:
        return Tags.decode(dataset.tags(), path)


@contextmanager
def _reading(dataset: DatasetReader) -> Iterator[None]:
    """Turn a failed read into a ``MapTriageError`` that quotes GDAL's root cause."""
    try:
        yield
    except RasterioError as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise MapTriageError("damaged_raster", path=dataset.name, cause=str(cause).strip()) from error


def read(dataset: DatasetReader, bands: int | list[int], window: Window | None = None, **options: Any) -> np.ndarray:
    """Read as ``dataset.read`` does, but raise ``MapTriageError`` for a damaged file or bands of mixed types."""
    if isinstance(bands, list) and len({dataset.dtypes[band - 1] for band in bands}) > 1:
        raise MapTriageError("mixed_types", path=dataset.name)
    with _reading(dataset):
        return np.asarray(dataset.read(bands, window=window, **options))


def read_decimated(
    dataset: DatasetReader, bands: int | list[int], masks: bool = False, size: int = PREVIEW_SIZE
) -> np.ndarray:
    """Read the whole raster, or its masks, reduced to at most ``size`` pixels a side."""
    shape = (*np.shape(bands), *np.minimum(dataset.shape, size).tolist())
    with _reading(dataset):
        return np.asarray((dataset.read_masks if masks else dataset.read)(bands, out_shape=shape))


def read_valid(dataset: DatasetReader, bands: list[int], window: Window) -> np.ndarray:
    """Return a mask that is True where GDAL finds any of ``bands`` valid.

    A dark pixel that equals the nodata value in only one band is therefore valid.
    """
    with _reading(dataset):
        return np.asarray(dataset.read_masks(bands, window=window).any(axis=0))


def blocks(shape: tuple[int, int], height: int, width: int) -> list[Window]:
    """Split a raster of ``shape`` into windows, row by row. Those at the right and bottom edges may be smaller."""
    return [
        Window(col, row, min(width, shape[1] - col), min(height, shape[0] - row))
        for row in range(0, shape[0], height)
        for col in range(0, shape[1], width)
    ]


def strips(shape: tuple[int, int]) -> list[Window]:
    """Split a raster into full-width windows of bounded size, which do not depend on the file's block layout."""
    return blocks(shape, max(1, _SCAN_PIXELS // shape[1]), shape[1])


def pixel_digest(dataset: DatasetReader, progress: Progress) -> str:
    """Return a SHA-256 of a raster's size, nodata value and pixel values.

    Unlike a digest of the file's bytes, it stays the same when overviews, styles or tags are added.
    """
    digest = hashlib.sha256(repr((dataset.shape, dataset.nodata)).encode())
    windows = strips(dataset.shape)
    with one_pass(dataset, windows[0].height):
        for window in progress.over(windows):
            for band in dataset.indexes:
                digest.update(read(dataset, band, window).tobytes())
    return digest.hexdigest()


def box_of(window: Window) -> Box:
    """Convert a rasterio window to a box of top, left, bottom and right."""
    return window.row_off, window.col_off, window.row_off + window.height, window.col_off + window.width


def window_of(box: Sequence[int]) -> Window:
    """Convert a box of top, left, bottom and right to a rasterio window."""
    top, left, bottom, right = map(int, box)
    return Window(left, top, right - left, bottom - top)
