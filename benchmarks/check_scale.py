"""``make benchmark-check-scale``: the time and peak memory of ``check`` on one sheet with many features.

The photo is the val scene, mirrored to size. The map is a coverage of small rectangles and the one feature between
them, which has a hole for each. The rectangles are painted into the photo, and one in twenty has a wrong class or is
missing from the map. With ``--release``, real scenes are also timed beside ``segment`` of release 0.2.0.
"""

from __future__ import annotations

import argparse
import math
import os
import resource
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyogrio
import rasterio
import shapely
from rasterio import features

from maptriage.engine.vectors.writing import write_geopackage

from . import scenes
from .changed_maps import Scene
from .markdown import table
from .processes import Run, run

_COMMAND = Path(sys.executable).with_name("maptriage")
_COLOURS = np.array([(0, 0, 0), (200, 70, 60), (30, 80, 40), (40, 70, 170)], np.uint8)


def write_inputs(megapixels: float, count: int, folder: Path) -> tuple[Path, Path]:
    """Write a photo and a map of about ``count`` features, and return their paths."""
    side, across, generator = round(math.sqrt(megapixels * 1e6)), round(math.sqrt(count)), np.random.default_rng(0)
    photo, step = scenes.write(folder / "photo.tif", scenes.real(), (side, side)), side / across
    corners = (np.indices((across, across)).reshape(2, -1) + generator.uniform(0.05, 0.2, (2, across**2))) * step
    ends = corners + generator.uniform(0.5, 0.75, corners.shape) * step
    codes, fate = generator.integers(1, len(_COLOURS), across**2), generator.random(across**2)
    with rasterio.open(photo, "r+") as dataset:
        boxes = shapely.box(*(dataset.transform * corners), *(dataset.transform * ends))
        crs, frame = dataset.crs.to_wkt(), shapely.box(*dataset.bounds)
        painted = features.rasterize(
            zip(boxes, codes.tolist()), dataset.shape, transform=dataset.transform, dtype="uint8"
        )
        for _, window in dataset.block_windows(1):
            own, pixels = painted[window.toslices()], dataset.read(window=window)
            dataset.write(np.where(own > 0, np.moveaxis(_COLOURS[own], 2, 0) + pixels // 6, pixels), window=window)
    boxes, codes = boxes[fate > 0.025], np.where(fate > 0.975, codes % 3 + 1, codes)[fate > 0.025]
    shapes = np.append(boxes, shapely.Polygon(frame.exterior, shapely.get_exterior_ring(boxes)))
    columns = {"class": np.append(codes, 0), "geometry": shapes}
    write_geopackage(folder / "map.gpkg", folder / "map.gpkg", {"map": ("Polygon", columns)}, crs, {})
    return folder / "map.gpkg", photo


def measured(*command: object) -> tuple[Run, str]:
    """Run a command, and return its result with its wall-clock time, CPU time and peak memory as a table's cell."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result, after = run(*command), resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return result, f"{result.seconds:.1f} s ({cpu:.1f} s of CPU), {result.gigabytes:.2f} GB"


def beside_release(names: Sequence[str], release: Path) -> Iterator[str]:
    """Time ``check`` on each scene's label map and ``segment`` of ``release`` on its photo, as lines of Markdown."""
    yield from list(table(["Scene", "Megapixels", "`check`", "`segment` of 0.2.0", "Ratio"]))[:2]
    for scene in map(Scene.load, names):
        (photo,), legend = scene.photos, scenes.DATA / "dubai" / "classes.csv"
        with tempfile.TemporaryDirectory() as work:
            given = photo.parents[1] / "label" / photo.name, "--image", photo, "--legend", legend
            ours, our_cell = measured(_COMMAND, "check", *given, "--out", Path(work, "job"))
            old, old_cell = measured("env", f"PYTHONPATH={release}", _COMMAND, "segment", photo, "--out", work)
        ratio = f"{ours.seconds / old.seconds:.2f}"
        yield next(table([scene.name, f"{scene.labels[0].size / 1e6:.1f}", our_cell, old_cell, ratio]))


def by_size(sizes: Sequence[Sequence[float]]) -> Iterator[str]:
    """Measure each size, given as megapixels and features, and yield the results as lines of Markdown."""
    yield from list(table(["Megapixels", "Features", "Suspected changes", "`check`"]))[:2]
    for megapixels, count in sizes:
        with tempfile.TemporaryDirectory() as work:
            layer, photo = write_inputs(megapixels, int(count), Path(work))
            _, cell = measured(_COMMAND, "check", layer, "--image", photo, "--out", Path(work, "job"))
            suspected = pyogrio.read_info(Path(work, "job", "queue.gpkg"), layer="queue")["features"]
        yield next(table([f"{megapixels:g}", f"{count:,.0f}", f"{suspected:,}", cell]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs=2, type=float, action="append", metavar=("MEGAPIXELS", "FEATURES"))
    parser.add_argument("--release", type=os.path.abspath, help="a folder with the package maptriage of release 0.2.0")
    parser.add_argument("--scenes", nargs="+", default=["scene2", "scene5"], help="the scenes for --release")
    given = parser.parse_args()
    scenes.require_data(parser)
    compared = beside_release(given.scenes, given.release) if given.release else ()
    for line in chain(compared, [""], by_size(given.size or [[10, 10_000], [100, 100_000]])):
        print(line, flush=True)
