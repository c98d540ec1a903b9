"""``make benchmark-check-scale``: the time and peak memory of ``check`` and ``apply`` on one sheet with many features.

The photo is the val scene, mirrored to size. The map is a coverage of small rectangles and the one feature between
them, which has a hole for each. The rectangles are painted into the photo, and one in twenty has a wrong class or is
missing from the map. A simulated reviewer accepts the first suggestions before ``apply``.
"""

from __future__ import annotations

import argparse
import math
import os
import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rasterio
import shapely
from rasterio import features

from maptriage.engine import Review
from maptriage.engine.vectors.writing import write_geopackage

from . import scenes
from .markdown import table
from .processes import run

_COMMAND = Path(sys.executable).with_name("maptriage")
_COLOURS = np.array([(0, 0, 0), (200, 70, 60), (30, 80, 40), (40, 70, 170)], np.uint8)
_ACCEPTED_SHARE = 0.02
_DELIVERY = "--dissolve", "--id-field", "id", "--area-field", "area", "--min-area", "1"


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
    columns = {
        "class": np.append(codes, 0),
        "id": np.arange(len(shapes)),
        "area": shapely.area(shapes),
        "geometry": shapes,
    }
    write_geopackage(folder / "map.gpkg", folder / "map.gpkg", {"map": ("Polygon", columns)}, crs, {})
    return folder / "map.gpkg", photo


def measured(*command: object) -> str:
    """Run a command, and return its wall-clock time, CPU time and peak memory as a table's cell."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result, after = run(*command), resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{result.seconds:.1f} s ({cpu:.1f} s of CPU), {result.gigabytes:.2f} GB"


def report(sizes: list[list[float]], release: Path | None) -> Iterator[str]:
    """Measure each size, given as megapixels and features, and yield the results as lines of Markdown."""
    yield from list(table(["Megapixels", "Features", "Suspected", "`check`", "`apply`", "`segment` of 0.2.0"]))[:2]
    for megapixels, count in sizes:
        with tempfile.TemporaryDirectory() as work:
            layer, photo = write_inputs(megapixels, int(count), Path(work))
            cells = [measured(_COMMAND, "check", layer, "--image", photo, "--out", Path(work, "job"))]
            review = Review(Path(work, "job", "queue.gpkg"), "simulated")
            units = [unit for unit in review.units() if unit.runner_up is not None]
            with review.batch():
                for unit in units[: round(_ACCEPTED_SHARE * count)]:
                    review.relabel(unit.unit_id, unit.runner_up or 0)
            cells.append(measured(_COMMAND, "apply", review.queue, "--out", Path(work, "delivery"), *_DELIVERY))
            segment = "env", f"PYTHONPATH={release}", _COMMAND, "segment", photo, "--out", Path(work, "segmented")
            cells.append(measured(*segment) if release else "")
        yield next(table([f"{megapixels:g}", f"{count:,.0f}", f"{len(units):,}", *cells]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs=2, type=float, action="append", metavar=("MEGAPIXELS", "FEATURES"))
    parser.add_argument("--release", type=os.path.abspath, help="a folder with the package maptriage of release 0.2.0")
    given = parser.parse_args()
    scenes.require_data(parser)
    for line in report(given.size or [[10, 10_000], [100, 100_000]], given.release):
        print(line, flush=True)
