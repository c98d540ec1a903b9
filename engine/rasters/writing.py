"""Writing tiled, compressed GeoTIFFs with overviews, block by block."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.enums import Resampling
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader, DatasetWriter
from rasterio.windows import Window

from ..files.atomic import writing
from ..legend import Legend
from . import overviews
from .grid import Grid
from .mantissa import round_mantissa

_GDAL_ERRORS = (RasterioError, CPLE_BaseError)
_SMALLEST_OVERVIEW = 256
_LEAST_CACHE_BYTES = 24 * 2**20


@dataclass(frozen=True)
class Bands:
    """The description of an output raster's bands.

    Attributes:
        names: The description of each band.
        dtype: The pixel type.
        nodata: The value that is written at invalid pixels, or None if the raster has no nodata value.
        mantissa_bits: How many of a float's 23 mantissa bits are kept. Fewer bits compress better.
        colors: The first band's colour table, as RGBA by pixel value.
        tags: The first band's metadata items.
        categorical: Whether the values are class codes even though they are floats.
    """

    names: Sequence[str]
    dtype: str = "float32"
    nodata: float | None = float("nan")
    mantissa_bits: int = 23
    colors: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    categorical: bool = False

    @classmethod
    def of_classes(cls, name: str, legend: Legend) -> Bands:
        """Describe one band of class codes, with the legend's colours and class names."""
        return cls(
            [name],
            "uint8" if legend.nodata == 255 else "uint16",
            legend.nodata,
            colors={item.code: (*item.rgb, 255) for item in legend.classes},
            tags={f"CLASS_{item.code}": item.name for item in legend.classes},
        )


class RasterWriter:
    """A writer of windows into the GeoTIFF that ``new_raster`` has opened."""

    def __init__(
        self, dataset: DatasetWriter, bands: Bands, target: Path, overview: overviews.FirstOverview | None
    ) -> None:
        self._overview = overview
        self._dataset = dataset
        self._bands = bands
        self._target = target

    def write(self, window: Window, values: np.ndarray | None, valid: np.ndarray) -> None:
        """Write ``values``, bands first, where ``valid`` is True, and nodata elsewhere. None writes only nodata."""
        bands = self._bands
        block = np.empty((len(bands.names), *valid.shape), bands.dtype)
        if values is not None:
            block[:] = round_mantissa(values, bands.mantissa_bits) if bands.dtype == "float32" else values
        if values is None or not valid.all():
            np.copyto(block, np.array(bands.nodata, bands.dtype), where=values is None or ~valid)
        with writing(self._target, *_GDAL_ERRORS):
            self._dataset.write(block, window=window)
            if self._overview:
                self._overview.add(window, block)

    def write_stored(self, window: Window, values: np.ndarray, shown: np.ndarray | None) -> None:
        """Write one band of class codes as they are. ``shown`` goes into a mask inside the file, unless it is None."""
        with writing(self._target, *_GDAL_ERRORS), rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True):
            self._dataset.write(values, 1, window=window)
            if shown is not None:
                self._dataset.write_mask(shown, window=window)


@contextmanager
def new_raster(
    temp_path: Path, target: Path, grid: Grid, bands: Bands, tags: Mapping[str, str], stride: int, threads: int = 1
) -> Iterator[RasterWriter]:
    """Create a GeoTIFF and yield its writer. On exit, build the overviews and check that the file is complete.

    The overviews of floats start at a factor of 4, because one at a factor of 2 would add a quarter to the file.

    Args:
        temp_path: The temporary file to write. The caller moves it to ``target``.
        target: The final path, which error messages name.
        grid: The raster's size and georeferencing.
        bands: The raster's bands.
        tags: The raster's metadata items.
        stride: The caller's windows start at multiples of this, which must be a multiple of 16. The file's tile size
            divides it, so that no tile is compressed twice.
        threads: The number of compression threads. With several, the caller goes on while they compress.
    """
    floats = bands.dtype == "float32" and not bands.categorical
    tile = max(side for side in range(16, 513, 16) if stride % side == 0)
    height, width = grid.shape
    first, *levels = range(2 if floats else 1, 20)
    factors = [2**first, *(2**level for level in levels if max(grid.shape) >> level >= _SMALLEST_OVERVIEW)]
    with writing(target, *_GDAL_ERRORS):
        dataset = rasterio.open(
            temp_path,
            "w",
            driver="GTiff",
            width=width,
            height=height,
            count=len(bands.names),
            dtype=bands.dtype,
            nodata=bands.nodata,
            crs=grid.crs,
            transform=grid.transform,
            tiled=True,
            blockxsize=tile,
            blockysize=tile,
            interleave="band",
            compress="deflate",
            predictor=3 if floats else 1,
            zlevel=1 if floats else 4,
            num_threads=threads,
            bigtiff="if_safer",
        )
    with ExitStack() as stack:
        overview = None
        with dataset:
            dataset.descriptions = tuple(bands.names)
            dataset.update_tags(**tags)
            dataset.update_tags(1, **bands.tags)
            if bands.colors:
                dataset.write_colormap(1, bands.colors)
            if floats:
                with writing(target, *_GDAL_ERRORS):
                    overviews.reserve(dataset, factors)
                    scratch = stack.enter_context(_scratch_file(temp_path.parent))
                overview = overviews.FirstOverview((len(bands.names), height, width), factors[0], scratch)
            yield RasterWriter(dataset, bands, target, overview)
        # GDAL crashes if it builds overviews on a file whose last tiles could not be written.
        _require_whole(temp_path, target, levels=0)
        # GDAL builds overviews in strips of the full width, so its cache must hold a few rows of tiles.
        cache = max(_LEAST_CACHE_BYTES, 3 * tile * width * np.dtype(bands.dtype).itemsize)
        with writing(target, *_GDAL_ERRORS), rasterio.Env(GDAL_CACHEMAX=cache):
            if overview:
                overview.write(temp_path, threads)
                for level in range(1, len(factors)):
                    overviews.fill(temp_path, level)
            else:
                with rasterio.open(temp_path, "r+", num_threads=threads) as dataset:
                    dataset.build_overviews(factors, Resampling.mode)
    _require_whole(temp_path, target)


@contextmanager
def _scratch_file(folder: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file. Closing it on a full disk raises nothing, as that would hide the error that names it."""
    file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
    try:
        yield file
    finally:
        with suppress(OSError):
            file.close()


def _require_whole(temp_path: Path, target: Path, levels: int | None = None) -> None:
    with writing(target):
        if not is_whole(temp_path, levels):
            raise OSError(0, "part of it did not reach the disk")


def is_whole(path: Path, levels: int | None = None) -> bool:
    """Return whether every tile of a GeoTIFF from ``new_raster`` is in the file.

    The first ``levels`` overviews are checked too, or all of them if it is None. The check is needed because GDAL only
    logs a failure to flush its cache, and later reads a tile that it never wrote as nodata.
    """
    try:
        with rasterio.open(path) as dataset:
            count = len(dataset.overviews(1)[:levels])
        for level in [{}, *({"overview_level": level} for level in range(count))]:
            with rasterio.open(path, **level) as dataset:
                if not _has_tiles(dataset, path.stat().st_size):
                    return False
    except _GDAL_ERRORS:
        return False
    return True


def _has_tiles(dataset: DatasetReader, file_size: int) -> bool:
    for band in dataset.indexes:
        for (row, col), _ in dataset.block_windows(band):
            offset_and_size = [
                dataset.get_tag_item(f"BLOCK_{item}_{col}_{row}", "TIFF", band) for item in ("OFFSET", "SIZE")
            ]
            if None in offset_and_size or sum(map(int, offset_and_size)) > file_size:
                return False
    return True
