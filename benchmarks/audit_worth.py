"""``make benchmark-audit``: what an audit point is worth in the design by class and risk.

Each queue is a default one, of tiles, on a single Dubai scene. A simulated review corrects every error in its first
tiles, up to a fifth of the effort. An unlabelled pixel is taken to be as often wrong as the others in its cell.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from maptriage.engine.auditing.alpha_spending import critical_value, look_multiple
from maptriage.engine.auditing.risk_cells import measure_cells, read_audit_blocks
from maptriage.engine.auditing.score_interval import Z
from maptriage.engine.auditing.stratification import CellSizes
from maptriage.engine.legend import NO_CLASS, Legend
from maptriage.engine.mosaic.mosaic import Mosaic
from maptriage.engine.mosaic.sheets import gather_sheets
from maptriage.engine.progress import Progress
from maptriage.engine.store.queue_info import read_info
from maptriage.engine.store.queue_items import reading

from . import scoring
from .audit_scenes import default_queue, labels_of, parse_scenes
from .audit_simulation import design_for, intervals
from .audit_verdicts import deciding_looks
from .markdown import table

AUDITS = 2000
POINTS = 200
REVIEWED = 0.2
TARGET = 0.85
POWER = 0.8
START = 100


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
    truth = scoring.band(labels_of(name))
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


def with_accuracy(scene: Scene, accuracy: float) -> np.ndarray:
    """Return the scene's error rates, scaled in their odds so that the map has this overall accuracy."""
    odds, low, high = scene.before / (1 - scene.before).clip(min=1e-9), -10.0, 10.0
    for _ in range(50):
        middle = (low + high) / 2
        errors = 1 - 1 / (1 + odds * np.exp(middle))
        low, high = (middle, high) if np.average(1 - errors, weights=scene.sizes.areas) > accuracy else (low, middle)
    return np.asarray(errors)


def points_to_decide(scene: Scene, errors: np.ndarray, method: str, z: float) -> int:
    """Return the size of a single sample that decides the map rightly in ``POWER`` of the audits."""
    rng, low, high = np.random.default_rng(0), 20, 1000
    while high - low > 0.03 * high:
        middle = round((low * high) ** 0.5)
        design = design_for(scene.sizes, errors, scene.legend, method, middle)
        points = design.allocation.points
        ends = intervals(rng.binomial(points, design.accuracies, (AUDITS // 2, len(points))), points, design, z)
        decided = np.mean(ends[0] >= TARGET if design.truth > TARGET else ends[1] < TARGET)
        low, high = (low, middle) if decided >= POWER else (max(middle, low + 1), high)
    return high


def points_when_adding(scene: Scene, errors: np.ndarray) -> float:
    """Return the mean number of points of an audit that starts small, and adds a look at a time until it is decided."""
    design = design_for(scene.sizes, errors, scene.legend, "risk", START)
    decided = deciding_looks(design, TARGET, np.random.default_rng(0), AUDITS // 4, 10) != 0
    decided[:, -1] = True
    return float(np.mean([START * look_multiple(look + 1) for look in decided.argmax(axis=1)]))


def report(queues: list[Path]) -> Iterator[str]:
    """Yield Markdown tables of the worth on each scene, and of the points that a verdict needs on average."""
    maps = [read_scene(queue) for queue in queues]
    found = {x.name: [worth(x.sizes, errors, x.legend) for errors in (x.before, x.after)] for x in maps}
    found["Mean"] = np.mean(list(found.values()), axis=0).tolist()
    rows = [[name, *(f"{x[0]:.2f}" for x in row), *(f"{x[1]:.1%}" for x in row)] for name, row in found.items()]
    yield from table(["Scene", "Worth before", "Worth after", "Coverage before", "Coverage after"], *rows)
    rows = []
    for accuracy in (TARGET - 0.1, TARGET - 0.05, TARGET + 0.05, TARGET + 0.1):
        costs = [
            (
                points_to_decide(scene, errors, "class", Z),
                points_to_decide(scene, errors, "class", critical_value(1)),
                points_to_decide(scene, errors, "risk", critical_value(1)),
                points_when_adding(scene, errors),
            )
            for scene, errors in ((scene, with_accuracy(scene, accuracy)) for scene in maps)
        ]
        rows.append([f"{accuracy:.0%}", *(f"{cost:.0f}" for cost in np.mean(costs, axis=0))])
    yield from table(["Accuracy", "By class, no looks", "By class", "By risk", f"Adding from {START}"], *rows)


if __name__ == "__main__":
    arguments = parse_scenes(argparse.ArgumentParser(description=__doc__))
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        print("\n".join(report([default_queue(folder, name) for name in arguments.scenes])))
