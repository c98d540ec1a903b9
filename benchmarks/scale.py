"""``make benchmark-scale``: time, peak memory and disk of each command on one sheet, small and large."""

from __future__ import annotations

import argparse
import math
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from maptriage.engine import Review
from maptriage.engine.options import MEASURES

from . import scenes
from .markdown import table
from .processes import Run, run

COLUMNS = ("Megapixels", "`run`", "Tile queue", "Polygon queue", "`apply`", "Bytes per pixel and measure")
_COMMAND = Path(sys.executable).with_name("maptriage")
_CORRECTIONS = 1000


def measure(megapixels: float, folder: Path, run_only: bool) -> tuple[list[Run], float]:
    """Run the commands of ``COLUMNS``, or only the first, on one photo with the starter and the default options.

    Return their measurements, and the size of the uncertainty raster in bytes per pixel and measure.
    """
    side = round(math.sqrt(megapixels * 1e6))
    photo = scenes.write(folder / "photo.tif", scenes.real(), (side, side))
    classes, polygons = folder / "photo_classes.tif", folder / "polygons.gpkg"
    runs = [run(_COMMAND, "run", photo, "--out", folder)]
    stored = (folder / "photo_uncertainty.tif").stat().st_size / side**2 / len(MEASURES)
    if run_only:
        return runs, stored
    runs += [
        run(_COMMAND, "queue", classes, "--out", folder / "tiles.gpkg"),
        run(_COMMAND, "queue", classes, "--out", polygons, "--unit", "polygon"),
    ]
    review = Review(polygons, "simulated")
    with review.batch():
        for unit in review.units()[:_CORRECTIONS]:
            review.relabel(unit.unit_id, unit.runner_up or unit.mapped)
    runs.append(run(_COMMAND, "apply", polygons, "--out", folder / "delivery"))
    return runs, stored


def report(sizes: list[float], run_only: bool) -> Iterator[str]:
    """Measure a photo of each size in megapixels, and yield the results as lines of Markdown."""
    yield f"--help takes {statistics.median(run(_COMMAND, '--help').seconds for _ in range(9)):.2f} s.\n"
    yield from list(table([*COLUMNS[:2], COLUMNS[-1]] if run_only else COLUMNS))[:2]
    for megapixels in sizes:
        with tempfile.TemporaryDirectory() as folder:
            runs, stored = measure(megapixels, Path(folder), run_only)
        cells = [f"{each.seconds:.1f} s, {each.gigabytes:.2f} GB" for each in runs]
        yield next(table([f"{megapixels:g}", *cells, f"{stored:.2f}"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megapixels", nargs="+", type=float, default=[9, 94])
    parser.add_argument("--run-only", action="store_true", help="leave out the separate queues and apply")
    arguments = parser.parse_args()
    scenes.require_data(parser)
    for line in report(arguments.megapixels, arguments.run_only):
        print(line, flush=True)
