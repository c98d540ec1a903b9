"""Photos of any size for timing: a real scene mirrored out, or generated ground."""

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
"""Town all over, which costs the most to store and to cut into polygons."""
_TILE = 512


def require_data(parser: argparse.ArgumentParser) -> None:
    if not (DATA / "dubai").is_dir():
        parser.error(f"{DATA / 'dubai'} does not exist. Set MAPTRIAGE_DATA to the folder that holds it.")


def real(path: Path = DENSE) -> np.ndarray:
    with rasterio.open(path) as dataset:
        return np.asarray(dataset.read())


def generated(side: int = 1024) -> np.ndarray:
    """Plots and roofs of several sizes, with grain."""
    random = np.random.default_rng(0)
    layers = [random.random((3, side // step, side // step)).repeat(step, 1).repeat(step, 2) for step in (64, 16, 1)]
    return np.asarray(150 * layers[0] + 75 * layers[1] + 30 * layers[2], np.uint8)


def write(path: Path, pixels: np.ndarray, shape: tuple[int, int], nodata: int | None = None) -> Path:
    """``pixels``, cut or mirrored out to ``shape``, as a tiled and compressed GeoTIFF at 25 cm."""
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
