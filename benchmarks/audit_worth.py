"""``python -m benchmarks.audit_worth QUEUE...``: what an audit point is worth in the design by class and risk.

Each queue is a default one, of tiles, on a single Dubai scene. A simulated review corrects every error in its first
tiles, up to a fifth of the effort. An unlabelled pixel is taken to be as often wrong as the others in its cell.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from maptriage.engine.auditing.risk_cells import measure_cells, read_audit_blocks
from maptriage.engine.auditing.stratification import CellSizes
from maptriage.engine.legend import NO_CLASS, Legend
from maptriage.engine.mosaic.mosaic import Mosaic
from maptriage.engine.mosaic.sheets import gather_sheets
from maptriage.engine.progress import Progress
from maptriage.engine.store.queue_info import read_info
from maptriage.engine.store.queue_items import reading

from . import scenes, scoring
from .audit_simulation import design_for, intervals
from .markdown import table

AUDITS = 2000
POINTS = 200
REVIEWED = 0.2


@dataclass(frozen=True)
class Scene:
    """A real map's cells, with their true error rates before and after the review."""

    name: str
    legend: Legend
    sizes: CellSizes
    before: np.ndarray
    after: np.ndarray


def read_scene(queue: Path) -> Scene:
    """Compare the map of a queue with the labels of its scene."""
    info, quiet = read_info(queue), Progress.of(None)
    name, mosaic = info.sheet_names[0], Mosaic(gather_sheets([queue.parent / info.sources[0].classes], [], [], None))
    truth = scoring.band(next((scenes.DATA / "dubai").glob(f"*/label/{name}.tif")))
    with reading(queue) as connection:
        statement = "SELECT row_off, col_off, height, width, pixels FROM queue ORDER BY rank"
        units = np.array(connection.execute(statement).fetchall())
    effort, reviewed = np.cumsum(units[:, 4] + info.settings["unit_cost"]), np.zeros(truth.shape, bool)
    for top, left, height, width, _ in units[effort <= REVIEWED * effort[-1]]:
        reviewed[top : top + height, left : left + width] = True
    sizes, _ = measure_cells(mosaic, True, quiet)
    counts = np.zeros((3, sizes.pixels.size))
    for block in read_audit_blocks(mosaic, 0, True, quiet):
        labels, fixed = (values[block.window.toslices()].ravel() for values in (truth, reviewed))
        known, wrong = (labels != scoring.UNLABELLED) & (block.indices != NO_CLASS), labels != block.indices
        keys = block.indices.astype(int) * sizes.pixels.shape[2] + block.cells(sizes.risk_edges, sizes.head_level)
        counts += [
            np.bincount(keys[known & chosen], minlength=counts.shape[1]) for chosen in (True, wrong, wrong & ~fixed)
        ]
    before, after = (counts[1:] / counts[0].clip(min=1)).reshape(2, *sizes.pixels.shape)
    return Scene(name, info.legend, sizes, before, after)


def worth(sizes: CellSizes, errors: np.ndarray, legend: Legend, audits: int = AUDITS) -> tuple[float, float]:
    """Return the ratio of the two designs' mean squared interval widths, and the coverage of the design by risk."""
    rng, squares = np.random.default_rng(0), []
    for method in ("class", "risk"):
        design = design_for(sizes, errors, legend, method, POINTS)
        points = design.allocation.points
        low, high = intervals(rng.binomial(points, design.accuracies, (audits, len(points))), points, design)
        squares.append(np.mean((high - low) ** 2))
    return float(squares[0] / squares[1]), float(np.mean((low <= design.truth) & (design.truth <= high)))


def report(queues: list[Path]) -> Iterator[str]:
    """Yield a Markdown table of the worth and the coverage on each scene."""
    found = {}
    for scene in map(read_scene, queues):
        found[scene.name] = [worth(scene.sizes, errors, scene.legend) for errors in (scene.before, scene.after)]
    found["Mean"] = np.mean(list(found.values()), axis=0).tolist()
    rows = [[name, *(f"{x[0]:.2f}" for x in row), *(f"{x[1]:.1%}" for x in row)] for name, row in found.items()]
    yield from table(["Scene", "Worth before", "Worth after", "Coverage before", "Coverage after"], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queues", nargs="+", type=Path, help="The queue.gpkg of `maptriage run` on each scene.")
    scenes.require_data(parser)
    print("\n".join(report(parser.parse_args().queues)))
