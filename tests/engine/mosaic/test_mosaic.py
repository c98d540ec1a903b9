"""Queues of several sheets that overlap or differ in CRS."""

import maps
import numpy as np
import samples
from rasterio.transform import from_origin
from samples import refused, write

from maptriage.engine import queue

CODES = samples.scene(70, 100)[1]
CODES[:32, :32] = 10
CODES[32:64, 32:64] = 255
CODES[:10, 40:50] = 255


def test_overlapping_sheets_count_each_place_once(tmp_path, legend):
    full = np.full((40, 40), 20, np.uint8)
    holed = full.copy()
    holed[:10, 30:] = 255
    sheets = [
        write(tmp_path / "a.tif", holed),
        write(tmp_path / "b.tif", full, transform=from_origin(650010, 6860000, 0.5, 0.5)),
    ]
    table = maps.table(queue(sheets, tmp_path / "q.gpkg", legend=legend, policy="random", tile_size=16).queue)
    assert table.groupby("source")["pixels"].sum().to_dict() == {"a.tif": 1500, "b.tif": 900}


def test_the_queue_takes_the_first_crs(tmp_path, legend):
    options = {"legend": legend, "policy": "random"}
    first = write(tmp_path / "a.tif", CODES)
    utm = write(tmp_path / "b.tif", CODES, crs="EPSG:32631", transform=from_origin(452000, 5412000, 1, 1))
    table = maps.table(queue([first, utm], tmp_path / "q.gpkg", **options).queue)
    assert table.crs.to_epsg() == 2154
    bounds = table[table["source"] == "b.tif"].to_crs(32631).total_bounds
    np.testing.assert_allclose(bounds, [452000, 5411930, 452100, 5412000], atol=0.01)
    with refused("mixed_georeferencing"):
        queue([first, write(tmp_path / "c.tif", CODES, crs=None, transform=None)], tmp_path / "r.gpkg", **options)
