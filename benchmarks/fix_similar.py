"""The keys and clicks that a simulated reviewer needs to remove a map's errors, with and without Fix similar."""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from maptriage.engine import queue, segment
from maptriage.engine.rasters.grid import Grid
from maptriage.engine.rasters.reading import open_raster
from maptriage.engine.review.session import ReviewSession
from maptriage.engine.similar.finder import SimilarFinder

from .hand_fixes import Scene
from .markdown import table
from .paying_reviewer import STYLES, PayingReviewer
from .scenes import DATA, require_data
from .scoring import band

SCENES = {"val": ("val", "scene2"), "scene6": ("test", "scene6")}
TARGET, SHARES = 0.7, (0.3, 0.5, 0.7)
PATIENCES = (1 / 100, 1 / 300, 1 / 1000)
"""The shares of all errors that an action must remove in the first pass. Each reviewer is given their best."""
EARLY_ACTIONS = 100
REVIEWER = "simulated"


@dataclass(frozen=True)
class Run:
    """One simulated review, with the ``curve`` and the ``proposals`` of its ``PayingReviewer``."""

    curve: list[tuple[int, float]]
    proposals: list[int]

    def actions(self, share: float) -> int | None:
        """Return the keys and clicks after which this share of the errors was gone, or None if it never was."""
        return next((actions for actions, removed in self.curve if removed >= share), None)


class Trial:
    """A map with its photo and labels, whose queue can be reviewed any number of times in ``folder``."""

    def __init__(self, classes: Path, photo: Path, labels: Path, folder: Path) -> None:
        self._folder, self._mapped, self.truth = folder, band(classes), band(labels)
        self._queue = queue(classes, folder / "first" / "queue.gpkg", image=photo, audit=0).queue
        with open_raster(classes) as dataset:
            self._grid = Grid.of(dataset)

    def run(
        self, style: str, patience: float, most_actions: int, finder: Callable[[Path, str], SimilarFinder] | None
    ) -> Run:
        """Review a copy of the queue. ``finder`` makes the finder of a reviewer with Fix similar."""
        copy = Path(shutil.copy(self._queue, tempfile.mkdtemp(dir=self._folder)))
        scene, session = Scene(self._mapped.copy(), self.truth), ReviewSession(copy, REVIEWER, copy.parent)
        pixels = patience * int(scene.errors().sum())
        reviewer = PayingReviewer(session, scene, self._grid, pixels, finder(copy, REVIEWER) if finder else None)
        reviewer.review(style, TARGET, most_actions)
        return Run(reviewer.curve, reviewer.proposals)


def measure(
    trial: Trial, most_actions: int, styles: Sequence[str], patiences: Sequence[float]
) -> Iterator[tuple[str, bool, list[Run]]]:
    """Yield the runs of each style without and with Fix similar. A run stops once it cannot beat an earlier one."""
    for style, with_tool in product(styles, (False, True)):
        runs: list[Run] = []
        for patience in patiences:
            most = min([most_actions, *filter(None, (run.actions(TARGET) for run in runs))])
            runs.append(trial.run(style, patience, most, SimilarFinder if with_tool else None))
            print(style, with_tool, patience, runs[-1].curve[-1], file=sys.stderr, flush=True)
        yield style, with_tool, runs


def report(results: Iterator[tuple[str, bool, list[Run]]], most_actions: int) -> Iterator[str]:
    """Markdown, as the docs show it."""
    rows, gains = [], []
    for style, with_tool, runs in results:
        fewest = (min(filter(None, (run.actions(share) for run in runs)), default=None) for share in SHARES)
        cells = [str(actions) if actions else f"over {most_actions}" for actions in fewest]
        early = max(removed for run in runs for actions, removed in run.curve if actions <= EARLY_ACTIONS)
        rows.append([style, "with" if with_tool else "without", *cells, f"{early:.0%}"])
        gains += [gain for run in runs for gain in run.proposals]
    header = [*(f"{share:.0%} of errors" for share in SHARES), f"Gone after {EARLY_ACTIONS}"]
    yield from table(["Style", "Fix similar", *header], *rows)
    if gains:
        harmful = np.mean(np.less(gains, 0))
        yield f"Of {len(gains)} previews, {harmful:.0%} would have made the map worse if accepted as they came."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=SCENES, help="tune on val only")
    parser.add_argument("--classes", type=Path, help="the starter's class raster of the scene, to save mapping it")
    parser.add_argument("--most-actions", type=int, default=600)
    parser.add_argument("--style", choices=STYLES, action="append", help="default: both")
    arguments = parser.parse_args()
    require_data(parser)
    partition, name = SCENES[arguments.scene]
    photo, labels = ((DATA / "dubai" / partition / kind / f"{name}.tif").resolve() for kind in ("image", "label"))
    with tempfile.TemporaryDirectory() as folder:
        classes = arguments.classes or segment(photo, folder).sheets[0].classes
        trial = Trial(classes, photo, labels, Path(folder))
        results = measure(trial, arguments.most_actions, arguments.style or STYLES, PATIENCES)
        print("\n".join(report(results, arguments.most_actions)))
