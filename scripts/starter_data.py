"""Assembles the starter model's dataset from the Dubai scenes and the FLAIR tiles."""

from __future__ import annotations

import shutil
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling

LAND, BUILDING, ROAD, VEGETATION, WATER, UNLABELLED = 0, 1, 2, 3, 4, 255
FLAIR_TO_DUBAI = {
    1: BUILDING,
    2: LAND,  # pervious surface
    3: ROAD,  # impervious surface
    4: LAND,  # bare soil
    5: WATER,
    6: VEGETATION,  # coniferous
    7: VEGETATION,  # deciduous
    8: VEGETATION,  # brushwood
    9: VEGETATION,  # vineyard
    10: VEGETATION,  # herbaceous
    11: VEGETATION,  # agricultural land
    12: LAND,  # ploughed land
    13: WATER,  # swimming pool
    16: VEGETATION,  # mixed
    17: VEGETATION,  # ligneous
    18: BUILDING,  # greenhouse
}
"""Snow, clear cut and "other" match no Dubai class and stay unlabelled."""

FLAIR_SIDE = 768
"""The 512-pixel tiles are enlarged to 13 cm, so that scale jitter covers 10 cm as well as their own 20 cm."""


def assemble(data: Path, out: Path) -> None:
    """Write ``out/train`` and ``out/val``. The Dubai test scenes are not touched."""
    for partition in ("train", "val"):
        shutil.copytree(data / "dubai" / partition, out / partition, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for folder in (out, *out.rglob("*/")):
        folder.chmod(0o755)  # copytree carries over a read-only source's permissions
    codes = np.full(256, UNLABELLED, np.uint8)
    codes[list(FLAIR_TO_DUBAI)] = list(FLAIR_TO_DUBAI.values())
    shape = (FLAIR_SIDE, FLAIR_SIDE)
    for path in sorted((data / "flair" / "image").glob("*.tif")):
        with rasterio.open(path) as image, rasterio.open(data / "flair" / "label" / path.name) as label:
            layers = {
                "image": image.read([1, 2, 3], out_shape=shape, resampling=Resampling.cubic),
                "label": codes[label.read([1], out_shape=shape, resampling=Resampling.nearest)],
            }
            transform = rasterio.transform.from_bounds(*image.bounds, *shape)
            for kind, values in layers.items():
                with rasterio.open(
                    out / "train" / kind / path.name, "w", "GTiff", *shape, len(values), image.crs, transform, "uint8"
                ) as target:
                    target.write(values)
