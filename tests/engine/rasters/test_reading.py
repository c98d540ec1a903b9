import hashlib

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio.env import get_gdal_config
from samples import Recorder, write

from maptriage.engine.progress import Progress
from maptriage.engine.rasters.reading import gdal_settings, one_pass, pixel_digest

PIXELS = np.random.default_rng(0).integers(0, 9, (2, 700, 4000), np.uint16)
TILED = {"tiled": True, "blockxsize": 256, "blockysize": 256}


def test_one_pass_shrinks_the_block_cache_and_restores_it(tmp_path):
    with gdal_settings(), rasterio.open(write(tmp_path / "map.tif", PIXELS, compress="deflate", **TILED)) as dataset:
        with one_pass(dataset, 100):
            assert get_gdal_config("GDAL_CACHEMAX") == (100 + 2 * 256) * 4000 * 4
        assert get_gdal_config("GDAL_CACHEMAX") == 2**28
        with one_pass(dataset, 10**6):
            assert get_gdal_config("GDAL_CACHEMAX") == 2**28


def test_a_virtual_raster_keeps_the_whole_cache(tmp_path):
    rasterio.shutil.copy(
        write(tmp_path / "map.tif", PIXELS, compress="deflate", **TILED), tmp_path / "map.vrt", driver="VRT"
    )
    with rasterio.open(tmp_path / "map.vrt") as dataset, one_pass(dataset, 100):
        assert get_gdal_config("GDAL_CACHEMAX") == 2**28


@pytest.mark.parametrize("layout", [TILED, {"blockysize": 1}, {"blockysize": 700, "interleave": "band"}])
def test_the_digest_is_that_of_the_pixels_in_any_layout(tmp_path, layout):
    rows = 2**21 // 4000
    wanted = hashlib.sha256(b"((700, 4000), None)" + PIXELS[:, :rows].tobytes() + PIXELS[:, rows:].tobytes())
    with rasterio.open(write(tmp_path / "map.tif", PIXELS, compress="deflate", **layout)) as dataset:
        assert pixel_digest(dataset, Progress(Recorder())) == wanted.hexdigest()
