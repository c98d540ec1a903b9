"""Generated maps with their queues, and ways to look at them."""

import numpy as np
import pyogrio
import samples
import shapely
from rasterio import features

from maptriage.engine import queue

TRANSFORM = samples.PLACE["transform"]


def noisy(height=60, width=80, seed=0, specks=0.05, holes=0.02):
    """Patches with specks and nodata in them."""
    rng = np.random.default_rng(seed)
    codes = samples.scene(height, width, seed)[1]
    codes = np.where(rng.random(codes.shape) < specks, rng.choice(samples.CODES, codes.shape), codes)
    return np.where(rng.random(codes.shape) < holes, np.uint8(255), codes)


def build(folder, codes, legend_text=samples.LEGEND_CSV, risk=None, place=None, **options):
    """``folder/queue.gpkg`` over ``folder/map.tif``."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "legend.csv").write_text(legend_text, encoding="utf-8")
    classes = samples.write(folder / "map.tif", codes, nodata=255, **(place or {}))
    risk = np.random.default_rng(0).random(codes.shape) if risk is None else risk
    samples.write(folder / "map_uncertainty.tif", risk.astype(np.float32), ("risk",), **(place or {}))
    return queue(classes, folder / "queue.gpkg", legend=folder / "legend.csv", **{"tile_size": 16, **options}).queue


def table(path, layer="queue"):
    return pyogrio.read_dataframe(path, layer=layer)


def box(left, top, right, bottom):
    """Pixels as a polygon on the ground."""
    return shapely.box(*(TRANSFORM * (left, top)), *(TRANSFORM * (right, bottom)))


def burn(geometries, shape, values=None):
    """GDAL's reading of polygons. Without values, how many cover each pixel."""
    pairs = zip(geometries, [1] * len(geometries) if values is None else values)
    merge = features.MergeAlg.add if values is None else features.MergeAlg.replace
    return features.rasterize(pairs, shape, transform=TRANSFORM, merge_alg=merge, dtype="int32")
