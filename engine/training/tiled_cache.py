"""Temporary tiled GeoTIFF copies of large rasters, for fast random crops.

Formats such as PNG and JPEG can only be decoded from their start, so each crop could cost a whole scene.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import rasterio.shutil

from ..datasets.labels import holds_polygons
from ..files.atomic import writing
from ..files.drafts import scratch_dir
from ..progress import Progress
from ..rasters.reading import open_raster
from .scenes import Scene

_SMALL_SIDE = 1024
_WIDEST_STRIP = 4096


@contextmanager
def tiled(scenes: Sequence[Scene], progress: Progress) -> Iterator[list[Scene]]:
    """Yield the scenes with their slow files replaced by tiled copies, which are deleted on exit."""
    with scratch_dir() as folder:
        found = []
        for number, scene in enumerate(progress.over(scenes)):
            tile = scene.tile
            if scene.shape[0] * scene.shape[1] > _SMALL_SIDE**2:
                tile = replace(tile, image=_tiled(tile.path, folder / f"image{number}.tif"))
                if tile.label and not holds_polygons(tile.label):
                    tile = replace(tile, label=_tiled(tile.label, folder / f"label{number}.tif"))
            found.append(replace(scene, tile=tile))
        yield found


def _tiled(path: Path, copy: Path) -> Path:
    """Return ``path`` if it is quick to crop from. Otherwise write a tiled copy to ``copy`` and return that."""
    with open_raster(path) as raster:
        in_rows = raster.block_shapes[0][1] == raster.width
        if raster.driver not in ("PNG", "JPEG", "WEBP") and not (in_rows and raster.width > _WIDEST_STRIP):
            return path
        with writing(copy):
            rasterio.shutil.copy(raster, copy, driver="GTiff", tiled=True, compress="zstd", bigtiff="if_safer")
    return copy
