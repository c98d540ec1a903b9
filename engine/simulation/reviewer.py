"""The simulated reviewer: what it writes in the journal, and the order that the learner makes of that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..active_learning.ranker import GPRanker
from ..progress import Progress
from ..review.api import Review
from ..store.journal import Decision
from ..store.queue_info import QueueInfo
from ..store.queue_items import Unit, read_unit_table
from ..store.unit_features import read_unit_features
from .ground_truth import UnitTruth

REVIEWER = "simulated"
_ONE_BY_ONE, _GROWTH = 2000, 0.005
"""The learner ranks again after each of the first units, and then whenever the review has grown by this share."""
_ROW = Decision("", REVIEWER, "", "verdict")

Rows = list[Decision]


def simulate_decisions(
    units: Sequence[Unit], findings: Mapping[int, UnitTruth], info: QueueInfo, mistakes: float
) -> list[Rows]:
    """The decisions on each unit, of which the share ``mistakes`` is misjudged.

    A misjudged unit with errors is called correct, and one without is relabelled as another class at random.
    """
    rng, decided = np.random.default_rng(info.settings["seed"]), []
    # By id, so that queues of one map in different orders meet the same mistakes.
    draws = rng.random((max(unit.unit_id for unit in units) + 1, 2))
    for unit in units:
        finding, (chance, pick) = findings[unit.unit_id], draws[unit.unit_id]
        others = [code for code in info.legend.codes if code != unit.mapped]
        if chance >= mistakes and finding.fixes:
            rows = [
                replace(_ROW, kind="shape", geometry=x, new_class=to, changed_pixels=n) for x, to, n in finding.fixes
            ]
        elif chance < mistakes and finding.labelled and others and not finding.fixes:
            rows = [replace(_ROW, kind="unit", new_class=others[int(pick * len(others))], changed_pixels=unit.pixels)]
        else:
            rows = [replace(_ROW, verdict="correct" if finding.labelled else "unsure")]
        decided.append(rows)
    return decided


def learning_order(queue: Path, info: QueueInfo, decided: Sequence[Rows], progress: Progress) -> np.ndarray:
    """The units' positions by rank, as the dock would bring them up. A unit's rows are read once it has come up."""
    learner = GPRanker(read_unit_features(queue, info, read_unit_table(queue, (), REVIEWER)))
    waiting, order = np.ones(len(decided), bool), list[int]()
    while len(order) < len(decided):
        progress.report(len(order) / len(decided))
        for unit in (
            learner.rank(waiting).order[: 1 if len(order) < _ONE_BY_ONE else int(_GROWTH * len(order))].tolist()
        ):
            learner.learn(unit, decided[unit])
            waiting[unit] = False
            order.append(unit)
    return np.array(order)


def record_decisions(review: Review, unit: Unit, rows: Rows) -> None:
    for row in rows:
        if row.new_class is None:
            review.decide(unit.unit_id, str(row.verdict))
        elif row.geometry:
            review.draw(row.geometry, row.new_class, unit_id=unit.unit_id, changed_pixels=row.changed_pixels)
        else:
            review.relabel(unit.unit_id, row.new_class, changed_pixels=row.changed_pixels)
