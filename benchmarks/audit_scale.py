"""``python -m benchmarks.audit_scale``: the time of ``queue``, ``audit`` and ``report`` on a team's many sheets."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin

from maptriage.engine import Review, audit, queue, report

from .markdown import table

REVIEWERS = [f"reviewer {number}" for number in range(1, 11)]
CLASSES = 5
SIDE = 512


def write_sheets(folder: Path, count: int) -> list[Path]:
    """Write sheets of random squares with random risk, twenty in a row, and a legend. Return the class rasters."""
    rng, paths = np.random.default_rng(0), []
    (folder / "legend.csv").write_text("code,name\n" + "".join(f"{code},class {code}\n" for code in range(CLASSES)))
    for number in range(count):
        row, col = divmod(number, 20)
        place = {"crs": "EPSG:32640", "transform": from_origin(300_000 + col * SIDE, 2_800_000 - row * SIDE, 1, 1)}
        codes, risk = rng.integers(0, CLASSES, (16, 16), np.uint8), rng.random((16, 16), np.float32) ** 4 / 2
        for kind, squares in (("uncertainty", risk), ("classes", codes)):
            path = folder / f"sheet{number:03}_{kind}.tif"
            with rasterio.open(path, "w", "GTiff", SIDE, SIDE, 1, dtype=squares.dtype, compress="lzw", **place) as out:
                out.write(squares.repeat(SIDE // 16, 0).repeat(SIDE // 16, 1), 1)
                out.set_band_description(1, "risk" if kind == "uncertainty" else "class")
        paths.append(path)
    return paths


def review_all(path: Path) -> None:
    """Let simulated reviewers decide their open units and answer their open points. A tenth of each is wrong."""
    rng = np.random.default_rng(0)
    for name in REVIEWERS:
        review = Review(path, name)
        decided, answered = review.verdicts(), review.answers()
        with review.batch():
            for unit in (unit for unit in review.units() if unit.unit_id not in decided):
                if rng.random() < 0.1:
                    review.relabel(unit.unit_id, (unit.mapped + 1) % CLASSES, only=unit.mapped, seconds=30)
                else:
                    review.decide(unit.unit_id, "correct", seconds=10)
            for point in (point for point in review.points() if point.point_id not in answered):
                review.answer(point.point_id, (point.stratum + (rng.random() < 0.1)) % CLASSES, seconds=4)


def timed(name: str, job: Callable[[], object]) -> list[str]:
    """Run a job, and return a table's row with its seconds on the clock and on the CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    job()
    return [name, f"{time.perf_counter() - wall:.1f}", f"{time.process_time() - cpu:.1f}"]


def main() -> None:
    """Print a Markdown table of the times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=int, default=200)
    with tempfile.TemporaryDirectory() as name:
        folder, sheets = Path(name), parser.parse_args().sheets
        rasters, path, legend = write_sheets(folder, sheets), folder / "queue.gpkg", folder / "legend.csv"
        options = {"audit_per_sheet": 50, "reviewers": REVIEWERS, "assign": "sheet"}
        rows = [timed("queue", lambda: queue(rasters, path, legend=legend, **options))]
        review_all(path)
        rows.append(timed("audit", lambda: audit(path, add=50 * sheets, undecided=True)))
        review_all(path)
        rows.append(timed("report", lambda: report(path, folder / "out")))
    print("\n".join(table(["Job", "Seconds", "CPU seconds"], *rows)))


if __name__ == "__main__":
    main()
