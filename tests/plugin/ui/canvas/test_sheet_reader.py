"""The dock reads a class raster as its queue says, and refuses one whose meaning has changed."""

import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from osgeo import gdal, osr


@pytest.fixture
def open_sheet(module):
    def opened(queue):
        info, fixes = module("engine.store.queue_info").read_info(queue), SimpleNamespace(near=lambda *_: [])
        return module("ui.canvas.sheet_reader").SheetReaders(SimpleNamespace(queue=queue, info=info, fixes=fixes), {})[
            0
        ]

    return opened


def set_crs(dataset):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32631)
    dataset.SetSpatialRef(crs)


CHANGES = {
    "crs": set_crs,
    "nodata": lambda dataset: dataset.GetRasterBand(1).SetNoDataValue(0),
    "pixel": lambda dataset: dataset.WriteRaster(0, 0, 1, 1, bytes([20])),
    "mask": lambda dataset: dataset.CreateMaskBand(gdal.GMF_PER_DATASET),
}


@pytest.mark.parametrize(
    ("change", "released"), [*((name, False) for name in CHANGES), ("crs", True), ("nodata", True)]
)
def test_a_raster_that_means_something_else_is_refused(module, queue_of, open_sheet, change, released):
    queue = queue_of()
    if released:
        with closing(sqlite3.connect(queue, isolation_level=None)) as connection:
            connection.execute("DELETE FROM maptriage WHERE key = 'readings'")
    assert open_sheet(queue).classes((0, 0, 1, 1)) == 0
    dataset = gdal.Open(str(queue.with_name("s0_classes.tif")), gdal.GA_Update)
    CHANGES[change](dataset)
    del dataset
    with pytest.raises(module("ui.canvas.sheet_reader").MissingRasterError):
        open_sheet(queue)


def test_the_queues_fill_values_are_left_out(queue_of, open_sheet):
    queue = queue_of()
    with closing(sqlite3.connect(queue, isolation_level=None)) as connection:
        (readings,) = map(
            json.loads, connection.execute("SELECT value FROM maptriage WHERE key = 'readings'").fetchone()
        )
        readings[0]["coding"].update(nodata=["10"], band=1)
        connection.execute("UPDATE maptriage SET value = ? WHERE key = 'readings'", (json.dumps(readings),))
    assert np.unique(open_sheet(queue).classes((0, 0, 32, 32))).tolist() == [2, 255]
