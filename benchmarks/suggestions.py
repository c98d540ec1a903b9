"""``make benchmark-suggestions``: how many of the suggestions that are shown improve the map, and by how much."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely

from maptriage.engine.progress import Progress
from maptriage.engine.review.decision_rules import PendingInput
from maptriage.engine.simulation.action_curves import PaidTrial
from maptriage.engine.simulation.previews import SUGGESTIONS

from .markdown import table
from .scenes import require_data
from .trials import PARTITIONS, paid_trial, starter_map

REVIEWS = {"first": "No decisions: each unit's first", "keys": "Only Enter and Esc", "fixes": "With fixes by hand"}
MOST_PER_UNIT = 8
"""The reviewer moves on after so many suggestions."""
_HAND_FIXES = 2
"""How many of a unit's largest errors the reviewer fixes exactly, between its suggestions and calling it correct."""


def shown(trial: PaidTrial, kind: str) -> Iterator[tuple[int, int]]:
    """Review every unit, and yield each suggestion's net gain in pixels at that moment, and its number of vertices.

    Except in the review ``first``, each one that improves the map is accepted, and each other one is rejected.
    """
    with trial.reviewer([SUGGESTIONS], sys.maxsize, Progress.of(None)) as reviewer:
        review, answers = reviewer.review, reviewer.suggestions
        assert answers
        for unit in trial.units:
            review.session.go_to(unit.unit_id)
            review.compared.turn_to(unit.sheet)
            for _ in range(MOST_PER_UNIT):
                if not (suggestion := answers.shown(unit.unit_id)):
                    break
                gain = int(np.subtract(*answers.effect(suggestion)))
                yield gain, int(shapely.get_num_coordinates(shapely.from_wkb(suggestion.wkb)))
                if kind == "first":
                    break
                answers.press(suggestion, gain > 0)
            if kind == "fixes":
                errors = sorted(trial.comparison.unit_truths[unit.unit_id].fixes, key=lambda fix: -fix[2])
                for wkb, code, _ in errors[:_HAND_FIXES]:
                    review.rules.press_class(code, PendingInput(wkb))
                review.rules.press_verdict("correct", PendingInput())


def row(trial: PaidTrial, kind: str) -> list[str]:
    """Return the cells of one review's row in the table."""
    gains, vertices = np.reshape(list(shown(trial, kind)) or [(0, 0)], (-1, 2)).T
    shares = np.mean(gains > 0), gains[gains > 0].sum() / trial.comparison.wrong, gains.sum() / trial.comparison.wrong
    return [REVIEWS[kind], str(len(gains)), *(f"{share:.1%}" for share in shares), f"{np.median(vertices):.0f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", choices=PARTITIONS, default="scene2", help="tune on scene2 only")
    parser.add_argument("--review", choices=REVIEWS, action="append", help="default: keys and first")
    parser.add_argument("--maps", type=Path, help="a folder that keeps the starter's maps between runs")
    arguments = parser.parse_args()
    require_data(parser)
    header = ["Review", "Shown", "Improve the map", "Errors that those remove", "Net of the others", "Median vertices"]
    with tempfile.TemporaryDirectory() as folder:
        scene = paid_trial(starter_map(arguments.scene, arguments.maps or Path(folder)), Path(folder))
        print("\n".join(table(header, *(row(scene, name) for name in arguments.review or ("keys", "first")))))
