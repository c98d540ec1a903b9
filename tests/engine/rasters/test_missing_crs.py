"""A raster's CRS comes from its .prj file, and from no other program's PROJ data."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import rasterio
import samples

from maptriage.engine.rasters.grid import Grid
from maptriage.engine.rasters.missing_crs import no_crs_notice
from maptriage.engine.rasters.reading import open_raster

ESRI = rasterio.CRS.from_epsg(5186).to_wkt(version="WKT1_ESRI")


def with_world_file(path, world, driver="GTiff"):
    with rasterio.open(path, "w", driver, 8, 8, 1, dtype="uint8") as raster:
        raster.write(np.ones((1, 8, 8), np.uint8))
    path.with_suffix(world).write_text("0.25\n0\n0\n-0.25\n200000.125\n549999.875\n")
    return path


def grid_of(path):
    with open_raster(path) as raster:
        return Grid.of(raster)


@pytest.mark.parametrize(
    ("name", "world", "driver", "prj", "text"),
    [
        ("a.tif", ".tfw", "GTiff", "a.prj", ESRI),
        ("A.JPG", ".JGW", "JPEG", "A.PRJ", f"\ufeff{ESRI}\r\n"),
        ("a.b.png", ".pgw", "PNG", "a.b.png.prj", rasterio.CRS.from_epsg(5186).to_wkt(version="WKT2_2019")),
    ],
    ids=["tiff", "jpeg", "png"],
)
def test_the_prj_is_used_and_nothing_is_written(name, world, driver, prj, text, tmp_path):
    path = with_world_file(tmp_path / name, world, driver)
    (tmp_path / prj).write_text(text, encoding="utf-8")
    before, grid = samples.listing(tmp_path), grid_of(path)
    assert (grid.crs.to_string(), grid.transform.c) == ("EPSG:5186", 200000)
    assert samples.listing(tmp_path) == before


def test_a_rasters_own_crs_wins(tmp_path):
    path = samples.write(tmp_path / "a.tif", np.ones((1, 8, 8), np.uint8), crs="EPSG:32633")
    path.with_suffix(".prj").write_text(ESRI)
    assert grid_of(path).crs.to_epsg() == 32633


@pytest.mark.parametrize("text", [None, "", "Projection UTM", rasterio.CRS.from_epsg(4326).wkt], ids=range(4))
def test_a_missing_or_unusable_prj_is_named(text, tmp_path):
    path = with_world_file(tmp_path / "a.tif", ".tfw")
    if text is not None:
        path.with_suffix(".prj").write_text(text)
    assert grid_of(path).crs is None
    assert no_crs_notice(path).code == ("no_crs" if text is None else "unusable_prj")


def test_another_programs_proj_data_is_not_used_even_after_rasterio_has_tried_it(tmp_path):
    path = samples.write(tmp_path / "a.tif", np.ones((1, 8, 8), np.uint8), crs="EPSG:5186")
    with closing(sqlite3.connect(tmp_path / "proj.db")) as old:
        old.execute("CREATE TABLE metadata (key TEXT, value TEXT)")
    program = (
        "import pathlib, sys, rasterio\n"
        "rasterio.open(sys.argv[1]).close()\n"
        "from maptriage.engine.rasters.reading import open_raster\n"
        "with open_raster(pathlib.Path(sys.argv[1])) as raster: print(raster.crs.to_epsg())"
    )
    foreign = dict.fromkeys(("PROJ_LIB", "PROJ_DATA", "GDAL_DATA"), str(tmp_path))
    command = [sys.executable, "-c", program, path]
    assert subprocess.check_output(command, env={**os.environ, **foreign}, text=True).strip() == "5186"
