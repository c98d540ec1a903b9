"""``make benchmark-team``: times the Team tab and the report on a review of 200 sheets by 10 simulated reviewers."""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import rasterio
import shapely

from maptriage.engine import Review, audit, queue, report

from .markdown import table

SHEETS, ACROSS, TILE = 200, 16, 16
PEOPLE = [f"reviewer {number}" for number in range(1, 11)]
UNITS_EACH, POINTS_PER_SHEET = 1000, 30
NAMES = ("Land", "Building", "Road")


def write_sheets(folder: Path) -> list[Path]:
    """Write the sheets in rows of 20, with a legend, and return their class rasters."""
    rng, side, paths = np.random.default_rng(0), ACROSS * TILE, []
    (folder / "legend.csv").write_text("\n".join(["code,name", *(f"{n},{name}" for n, name in enumerate(NAMES))]))
    for number in range(SHEETS):
        transform = rasterio.Affine(1, 0, 500_000 + number % 20 * side, 0, -1, 4_000_000 - number // 20 * side)
        codes = rng.integers(0, len(NAMES), (ACROSS, ACROSS), np.uint8)
        risk = rng.gamma(3, rng.uniform(0.02, 0.06), (ACROSS, ACROSS)).clip(max=0.6).astype(np.float32)
        for name, values in (("uncertainty", risk), ("classes", codes)):
            path = folder / f"sheet{number + 1:03}_{name}.tif"
            with rasterio.open(path, "w", "GTiff", side, side, 1, "EPSG:32652", transform, values.dtype) as raster:
                raster.write(values.repeat(TILE, 0).repeat(TILE, 1), 1)
                raster.set_band_description(1, "risk" if name == "uncertainty" else "")
        paths.append(path)
    return paths


def review_all(path: Path) -> None:
    """Let everyone decide their first units and answer their points. The last person passes everything."""
    rng = np.random.default_rng(1)
    for name in PEOPLE:
        review, careful = Review(path, name), name != PEOPLE[-1]
        with review.batch():
            for unit in review.units()[:UNITS_EACH]:
                seconds, chance = (12 if careful else 0.6) * rng.lognormal(0, 0.3), rng.random() if careful else 1
                if chance < 0.01:
                    review.decide(unit.unit_id, "unsure", seconds=seconds, note="In shadow")
                elif chance < 2 * (unit.expected_errors or 0) / unit.pixels:
                    # One shape in twenty reaches into the neighbouring tiles.
                    shape = shapely.from_wkb(review.geometry(unit.unit_id)).centroid.buffer(rng.uniform(2, 8.3))
                    review.draw(shape, (unit.mapped + 1) % len(NAMES), unit_id=unit.unit_id, seconds=seconds)
                else:
                    review.decide(unit.unit_id, "correct", seconds=seconds)
            for point in review.points():
                is_wrong = rng.random() < (0.02, 0.12, 0.45)[point.sheet % 7 // 3]
                review.answer(point.point_id, (point.stratum + 2 * is_wrong) % len(NAMES), seconds=5)


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Run a job, and return its seconds on the clock and on the CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - wall, time.process_time() - cpu


def measure(folder: Path) -> Iterator[str]:
    """Make the review in ``folder`` unless it is there, time the tab and the report, and yield lines of Markdown."""
    if not (path := folder / "queue.gpkg").exists():
        folder.mkdir(parents=True, exist_ok=True)
        sheets, legend = write_sheets(folder), folder / "legend.csv"
        queue(sheets, path, legend=legend, tile_size=TILE, reviewers=PEOPLE, audit_per_sheet=POINTS_PER_SHEET)
        review_all(path)
    with tempfile.TemporaryDirectory() as name:
        Path(name, "queue.txt").write_text(str(path.resolve()))
        script = Path(__file__).with_name("team_tab_desktop.py").resolve()
        subprocess.run(["scripts/qgis-python", "-m", "scripts.desktop", script, name], check=True)
        times = json.loads(Path(name, "report.json").read_text())
        times["Writing the report"] = timed(lambda: report(path, Path(name, "report")))
        copy = shutil.copytree(folder, Path(name, "copy")) / path.name
        times["Adding 6,000 points to the undecided sheets"] = timed(lambda: audit(copy, add=6000, undecided=True))
    decided, answers = len(PEOPLE) * UNITS_EACH, SHEETS * POINTS_PER_SHEET
    yield f"{SHEETS * ACROSS**2:,} units, {decided:,} of them decided, and {answers:,} audit answers.\n"
    yield from table(["Step", "Seconds", "CPU seconds"], *([x, f"{a:.2f}", f"{b:.2f}"] for x, (a, b) in times.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="where the review is kept between calls")
    with tempfile.TemporaryDirectory() as temporary:
        print("\n".join(measure(parser.parse_args().folder or Path(temporary))))
