"""Photos of any size for timing, made by mirroring a real scene or a synthetic one."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin
from rasterio.windows import Window

DATA = Path(os.environ.get("MAPTRIAGE_DATA", "../shared/data"))
DENSE = DATA / "dubai" / "val" / "image" / "scene2.tif"
"""A scene that is entirely urban, which is the most costly kind to store and to polygonize."""
LEGEND = [{"code": code, "name": f"Class {code}"} for code in range(1, 12)]
"""Eleven classes, as in the paper."""
_TILE = 512


def require_data(parser: argparse.ArgumentParser) -> None:
    """Exit with a usage error if the Dubai data is missing."""
    if not (DATA / "dubai").is_dir():
        parser.error(f"{DATA / 'dubai'} does not exist. Set MAPTRIAGE_DATA to the folder that holds it.")


def real(path: Path = DENSE) -> np.ndarray:
    """Return the pixels of a photo, in the shape (band, row, column)."""
    with rasterio.open(path) as dataset:
        return np.asarray(dataset.read())


def generated(side: int = 1024) -> np.ndarray:
    """Return a synthetic RGB photo of squares in two sizes, which imitate plots and roofs, with added noise."""
    random = np.random.default_rng(0)
    layers = [random.random((3, side // step, side // step)).repeat(step, 1).repeat(step, 2) for step in (64, 16, 1)]
    return np.asarray(150 * layers[0] + 75 * layers[1] + 30 * layers[2], np.uint8)


def write(path: Path, pixels: np.ndarray, shape: tuple[int, int], nodata: int | None = None) -> Path:
    """Crop or mirror ``pixels`` to ``shape``, and write them as a tiled, compressed GeoTIFF with 25 cm pixels."""
    rows, cols = (
        np.pad(np.arange(have), (0, max(wanted - have, 0)), mode="symmetric")[:wanted]
        for have, wanted in zip(pixels.shape[1:], shape)
    )
    place = {"crs": "EPSG:32640", "transform": from_origin(300_000, 2_800_000, 0.25, 0.25)}
    size = {"height": shape[0], "width": shape[1], "count": len(pixels), "dtype": pixels.dtype, "nodata": nodata}
    layout = {"tiled": True, "blockxsize": _TILE, "blockysize": _TILE, "compress": "deflate", "zlevel": 1}
    with rasterio.Env(GDAL_CACHEMAX=2**26), rasterio.open(path, "w", "GTiff", **place, **size, **layout) as dataset:
        for top in range(0, shape[0], _TILE):
            strip = pixels[:, rows[top : top + _TILE]][:, :, cols]
            dataset.write(strip, window=Window(0, top, shape[1], strip.shape[1]))
    return path
