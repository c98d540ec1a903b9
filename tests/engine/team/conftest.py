"""Two small sheets whose tiles are all likely to be wrong, and their queues."""

import shutil

import numpy as np
import pytest
import rasterio
import samples

from maptriage.engine import queue


@pytest.fixture(scope="session")
def sheets(tmp_path_factory):
    """The sheets west and 동쪽 lie side by side. Each has 8 by 8 tiles of 16 pixels, and the first is the riskier."""
    folder = tmp_path_factory.mktemp("sheets")
    (folder / "legend.csv").write_text(samples.LEGEND_CSV, encoding="utf-8")
    for number, name in enumerate(("west", "동쪽")):
        place = {"transform": samples.PLACE["transform"] * rasterio.Affine.translation(128 * number, 0)}
        risk = np.random.default_rng(number).uniform(0.15, 0.4 - 0.1 * number, (8, 8)).repeat(16, 0).repeat(16, 1)
        samples.write(folder / f"{name}_classes.tif", np.full((128, 128), samples.CODES[0], np.uint8), **place)
        samples.write(folder / f"{name}_uncertainty.tif", risk.astype(np.float32), ("risk",), **place)
    return folder


@pytest.fixture(scope="session")
def built(sheets):
    """Each kind of queue is built once."""
    paths = {}

    def build(feedback=None, **options):
        if (key := repr(options)) not in paths:
            maps = [sheets / f"{name}_classes.tif" for name in ("west", "동쪽")]
            settings = {"legend": sheets / "legend.csv", "tile_size": 16, "audit": 24, **options}
            paths[key] = queue(maps, sheets / f"{len(paths)}.gpkg", feedback=feedback, **settings).queue
        return paths[key]

    return build


@pytest.fixture
def queue_of(built, sheets, tmp_path):
    """Return a fresh copy of a queue with its rasters. By default it is shared in turn among ana, bo and cho."""

    def copy(**options):
        for path in sheets.glob("*.tif"):
            shutil.copy(path, tmp_path)
        return shutil.copy(built(**{"reviewers": "ana,bo,cho", **options}), tmp_path / "queue.gpkg")

    return copy
