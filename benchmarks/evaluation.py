"""``make benchmark-evaluation``: time and memory of ``evaluate`` on generated predictions of the paper's size."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin
from scipy import ndimage
from scipy.special import softmax

from maptriage.engine.files.csv_tables import write_table
from maptriage.engine.legend import find_legend

from .markdown import table

SIDE, SHEETS = 512, 52
TILE_COUNTS = (211, 422, 1689)
"""The numbers of tiles to evaluate. The last is the size of the paper's test set."""
DISTINCT = 16
"""The number of different tiles. The others are hard links to save disk space, but each is still read and scored."""


def generate(folder: Path) -> None:
    """Write synthetic label and probability rasters into ``folder``."""
    codes, rng = np.array(find_legend("aihub").codes, np.uint8), np.random.default_rng(0)
    place = {"crs": "EPSG:5186", "transform": from_origin(200_000, 500_000, 0.25, 0.25), "tiled": True}
    for name in ("distinct", "label", "predictions"):
        (folder / name).mkdir()
    for number in range(DISTINCT):
        truth, noise = (
            ndimage.gaussian_filter(rng.normal(size=(len(codes), SIDE, SIDE)), (0, blur, blur)) for blur in (20, 4)
        )
        probabilities = softmax(400 * truth + 20 * noise, axis=0).astype(np.float32)
        for kind, values in (("label", codes[truth.argmax(axis=0)][None]), ("predictions", probabilities)):
            path = folder / "distinct" / f"{kind}{number}.tif"
            with rasterio.open(path, "w", "GTiff", SIDE, SIDE, len(values), dtype=values.dtype, **place) as raster:
                raster.write(values)
    for number in range(max(TILE_COUNTS)):
        for kind in ("label", "predictions"):
            os.link(folder / "distinct" / f"{kind}{number % DISTINCT}.tif", folder / kind / f"{number}.tif")


def measure(folder: Path, tiles: int) -> list[str]:
    """Run ``evaluate`` on the first ``tiles`` tiles in a separate process, and return a row of the table."""
    manifest, out = folder / f"{tiles}.csv", folder / f"out{tiles}"
    rows = [["", f"label/{x}.tif", x % SHEETS, "ABC"[x % SHEETS % 3], "test"] for x in range(tiles)]
    write_table(manifest, ("image", "label", "sheet", "region", "partition"), rows)
    flags = ["--predictions", folder / "predictions", "--legend", "aihub", "--out", out]
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("maptriage"), "evaluate", manifest, *flags]
    _, status, usage = os.wait4(subprocess.Popen(list(map(str, command)), stdout=sys.stderr).pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit("evaluate failed")
    metrics = json.loads((out / "metrics.json").read_text(encoding="utf-8"))
    size, resampled = metrics["models"][0]["pixels"] / 1e6, metrics["bootstrap"]
    return [
        f"{size:.0f}",
        f"{resampled['replicates']:,} × {resampled['units']} {resampled['unit']}",
        f"{seconds:.0f}",
        f"{usage.ru_utime + usage.ru_stime:.0f}",
        f"{usage.ru_maxrss * 1024 / 1e9:.2f}",
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch))
        found = [measure(Path(scratch), count) for count in TILE_COUNTS]
    print("\n".join(table(["Mpx", "Bootstrap", "Seconds", "CPU seconds", "Peak GB"], *found)))
