"""``make benchmark-dock``: times opening a long queue in the dock and its keys, before and after many decisions."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rasterio

from maptriage.engine import Review, queue

from .markdown import table

TILE, TILES_ACROSS = 16, 448
DECIDED = 0, 5000
"""The numbers of earlier decisions to measure. Active learning is slowest in the first few hundred."""
NAMES = ("Land", "Building", "Road", "Vegetation", "Water")


def _write(path: Path, bands: np.ndarray, name: str = "") -> Path:
    count, height, width = bands.shape
    place = {"crs": "EPSG:2154", "transform": rasterio.Affine(0.2, 0, 650_000, 0, -0.2, 6_860_000)}
    layout = {"tiled": True, "compress": "deflate", "zlevel": 1}
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=bands.dtype, **place, **layout) as raster:
        raster.write(bands)
        raster.set_band_description(1, name)
    return path


def prepare(folder: Path, decided: int) -> None:
    """Write a generated map, its queue and ``decided`` earlier decisions, of which every fifth is a correction."""
    rng = np.random.default_rng(0)
    coarse = rng.random((2, 1, 2 * TILES_ACROSS, 2 * TILES_ACROSS), np.float32)
    noise, risk = coarse.repeat(TILE // 2, 2).repeat(TILE // 2, 3)
    codes = (noise * len(NAMES)).astype(np.uint8)
    legend = folder / "legend.csv"
    legend.write_text("\n".join(["code,name", *(f"{code},{name}" for code, name in enumerate(NAMES))]))
    _write(folder / "map_uncertainty.tif", risk, "risk")
    photo, classes = _write(folder / "map.tif", 50 * codes.repeat(3, 0)), _write(folder / "map_classes.tif", codes)
    review = Review(queue([classes], folder / "queue.gpkg", image=[photo], legend=legend, tile_size=TILE).queue, "ana")
    with review.batch():
        for unit in review.units()[:decided]:
            if unit.rank % 5:
                review.decide(unit.unit_id, "correct", seconds=3)
            else:
                review.relabel(unit.unit_id, "Road", seconds=3, changed_pixels=100)


def measure(decided: int) -> Iterator[str]:
    """Time the dock in the QGIS desktop after ``decided`` decisions, and yield the results as lines of Markdown."""
    with tempfile.TemporaryDirectory() as name:
        prepare(Path(name), decided)
        script = Path(__file__).with_name("dock_desktop.py").resolve()
        subprocess.run(["scripts/qgis-python", "-m", "scripts.desktop", script, name], check=True)
        report = json.loads(Path(name, "report.json").read_text())
    yield f"\nQGIS {report['version']}, {report['units']:,} units, {decided:,} of them decided before.\n"
    rows = [
        [step, str(len(times)), *(f"{1000 * x:.0f} ms" for x in np.percentile(times, [50, 95, 100]))]
        for step, times in report["seconds"].items()
    ]
    yield from table(["Step", "Times", "Median", "95th percentile", "Longest"], *rows)


if __name__ == "__main__":
    for count in DECIDED:
        print("\n".join(measure(count)), flush=True)
