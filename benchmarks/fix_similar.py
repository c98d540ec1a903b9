"""The keys and clicks that a simulated reviewer needs to remove a map's errors, with and without Fix similar."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from maptriage.engine.geometry.boxes import Box
from maptriage.engine.geometry.polygons import Shape
from maptriage.engine.progress import Progress
from maptriage.engine.similar.finder import SimilarFinder
from maptriage.engine.simulation.action_curves import RELEASED_TOOLS, PaidTrial
from maptriage.engine.simulation.paying_reviewer import ITEM_VIEW, MOVING, PayingReviewer
from maptriage.engine.simulation.previews import SimilarAnswers
from maptriage.engine.simulation.reviewer import REVIEWER

from .markdown import table
from .scenes import require_data
from .trials import paid_trial, starter_map

SCENES = {"val": "scene2", "scene6": "scene6"}
STYLES = ("by item", "zoomed out")
TARGET, SHARES = 0.7, (0.3, 0.5, 0.7)
PATIENCES = (1 / 100, 1 / 300, 1 / 1000)
"""The shares of all errors that an action must remove in the first pass. Each reviewer is given their best."""
EARLY_ACTIONS = 100


@dataclass(frozen=True)
class Run:
    """One simulated review, with the share of errors gone after each correction, and each first preview's gain."""

    curve: list[tuple[int, float]]
    proposals: list[int]

    def actions(self, share: float) -> int | None:
        """Return the keys and clicks after which this share of the errors was gone, or None if it never was."""
        return next((actions for actions, removed in self.curve if removed >= share), None)


class ZoomedOutReviewer(PayingReviewer):
    """A reviewer of one sheet who turns the wheel once, and drags a view of twice the size across the sheet."""

    def _views(self, order: Sequence[int] | None) -> Iterator[tuple[Box, Shape | None]]:
        review, (height, width) = self.review, (2 * side for side in ITEM_VIEW)
        review.pay(MOVING, int(not review.spent))
        for row, top in enumerate(range(0, review.compared.shape[0], height)):
            for left in range(0, review.compared.shape[1], width)[:: -1 if row % 2 else 1]:
                review.pay(MOVING, 1)
                review.compared.turn_to(0)
                yield self._view(top, left, height, width), None


def run(
    trial: PaidTrial, style: str, patience: float, most: int, finder: Callable[[Path, str], SimilarFinder] | None
) -> Run:
    """Review with the tools of release 0.2.0, and with Fix similar if there is a function that makes its ``finder``."""
    with trial.reviewer(RELEASED_TOOLS, most, Progress.of(None)) as plain:
        review, wrong = plain.review, trial.comparison.wrong
        review.patience, review.target = patience * wrong, TARGET * wrong
        similar = SimilarAnswers(review, finder(review.session.review.queue, REVIEWER)) if finder else None
        (PayingReviewer if style == STYLES[0] else ZoomedOutReviewer)(review, similar=similar).work()
    return Run([(actions, pixels / wrong) for actions, pixels in review.curve], similar.gains if similar else [])


def measure(
    trial: PaidTrial, most_actions: int, styles: Sequence[str], patiences: Sequence[float]
) -> Iterator[tuple[str, bool, list[Run]]]:
    """Yield the runs of each style without and with Fix similar. A run stops once it cannot beat an earlier one."""
    for style, with_tool in product(styles, (False, True)):
        runs: list[Run] = []
        for patience in patiences:
            most = min([most_actions, *filter(None, (each.actions(TARGET) for each in runs))])
            runs.append(run(trial, style, patience, most, SimilarFinder if with_tool else None))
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
    parser.add_argument("--maps", type=Path, help="a folder that keeps the starter's maps between runs")
    parser.add_argument("--most-actions", type=int, default=600)
    parser.add_argument("--style", choices=STYLES, action="append", help="default: both")
    arguments = parser.parse_args()
    require_data(parser)
    with tempfile.TemporaryDirectory() as folder:
        trial = paid_trial(starter_map(SCENES[arguments.scene], arguments.maps or Path(folder)), Path(folder))
        results = measure(trial, arguments.most_actions, arguments.style or STYLES, PATIENCES)
        print("\n".join(report(results, arguments.most_actions)))
