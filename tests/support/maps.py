"""Test helpers that generate class rasters, build their queues and read the results."""

import numpy as np
import pyogrio
import samples
import shapely
from rasterio import features

from maptriage.engine import queue

TRANSFORM = samples.PLACE["transform"]


def noisy(height=60, width=80, seed=0, specks=0.05, holes=0.02):
    """Return class codes in patches. The shares ``specks`` and ``holes`` of the pixels are random and nodata."""
    rng = np.random.default_rng(seed)
    codes = samples.scene(height, width, seed)[1]
    codes = np.where(rng.random(codes.shape) < specks, rng.choice(samples.CODES, codes.shape), codes)
    return np.where(rng.random(codes.shape) < holes, np.uint8(255), codes)


def build(folder, codes, legend_text=samples.LEGEND_CSV, risk=None, place=None, **options):
    """Write ``codes`` to ``folder/map.tif``, build ``folder/queue.gpkg`` from it, and return the queue's path.

    ``risk`` is random by default. ``place`` overrides the rasters' CRS or transform, and ``options`` go to ``queue``.
    """
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "legend.csv").write_text(legend_text, encoding="utf-8")
    classes = samples.write(folder / "map.tif", codes, nodata=255, **(place or {}))
    risk = np.random.default_rng(0).random(codes.shape) if risk is None else risk
    samples.write(folder / "map_uncertainty.tif", risk.astype(np.float32), ("risk",), **(place or {}))
    return queue(classes, folder / "queue.gpkg", legend=folder / "legend.csv", **{"tile_size": 16, **options}).queue


def table(path, layer="queue"):
    """Read a layer of a GeoPackage as a GeoDataFrame."""
    return pyogrio.read_dataframe(path, layer=layer)


def box(left, top, right, bottom):
    """Return a rectangle of pixels as a polygon in map coordinates."""
    return shapely.box(*(TRANSFORM * (left, top)), *(TRANSFORM * (right, bottom)))


def burn(geometries, shape, values=None):
    """Rasterize polygons with GDAL. Without ``values``, count the polygons that cover each pixel."""
    pairs = zip(geometries, [1] * len(geometries) if values is None else values)
    merge = features.MergeAlg.add if values is None else features.MergeAlg.replace
    return features.rasterize(pairs, shape, transform=TRANSFORM, merge_alg=merge, dtype="int32")
