"""The simulated reviewer: its decision on each unit, and the active-learning order that those decisions lead to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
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
"""The ranker runs after each of the first units, and from then on whenever the review has grown by this share."""
_ROW = Decision("", REVIEWER, "", "verdict")

Rows = list[Decision]
"""The decisions on one unit."""


def simulate_decisions(
    units: Sequence[Unit], truths: Mapping[int, UnitTruth], info: QueueInfo, mistakes: float
) -> list[Rows]:
    """Return the decisions on each of ``units``, given what the reference labels say by unit id.

    Each unit is misjudged with the probability ``mistakes``. A misjudged unit with errors that are large enough to fix
    is called correct, and any other is relabelled as a random other class. A unit without labels is called unsure.
    """
    rng, decided = np.random.default_rng(info.settings["seed"]), []
    # The draws are indexed by id, so that queues of one map in different orders get the same mistakes.
    draws = rng.random((max(unit.unit_id for unit in units) + 1, 2))
    for unit in units:
        truth, (chance, pick) = truths[unit.unit_id], draws[unit.unit_id]
        others = [code for code in info.legend.codes if code != unit.mapped]
        if chance >= mistakes and truth.fixes:
            rows = [
                replace(_ROW, kind="shape", geometry=wkb, new_class=code, changed_pixels=pixels)
                for wkb, code, pixels in truth.fixes
            ]
        elif chance < mistakes and truth.labelled and others and not truth.fixes:
            rows = [replace(_ROW, kind="unit", new_class=others[int(pick * len(others))], changed_pixels=unit.pixels)]
        else:
            rows = [replace(_ROW, verdict="correct" if truth.labelled else "unsure")]
        decided.append(rows)
    return decided


def learning_order(queue: Path, info: QueueInfo, decided: Sequence[Rows], progress: Progress) -> np.ndarray:
    """Return the units' positions in the order in which the dock would show them. ``decided`` is in order of rank."""
    ranker = GPRanker(read_unit_features(queue, info, read_unit_table(queue, (), REVIEWER)))
    return np.array(list(follow_ranker(ranker, decided, progress)))


def follow_ranker(ranker: GPRanker, decided: Sequence[Rows], progress: Progress) -> Iterator[int]:
    """Yield the position of each unit as ``ranker`` chooses it. The ranker learns a unit's rows only at that point."""
    is_open, done = np.ones(len(decided), bool), 0
    while done < len(decided):
        progress.report(done / len(decided))
        batch_size = 1 if done < _ONE_BY_ONE else int(_GROWTH * done)
        for unit in ranker.rank(is_open).order[:batch_size].tolist():
            ranker.learn(unit, decided[unit])
            is_open[unit] = False
            done += 1
            yield unit


def record_decisions(review: Review, unit: Unit, rows: Rows) -> None:
    """Write the simulated decisions on one unit to the journal of ``review``."""
    for row in rows:
        if row.new_class is None:
            review.decide(unit.unit_id, str(row.verdict))
        elif row.geometry:
            review.draw(row.geometry, row.new_class, unit_id=unit.unit_id, changed_pixels=row.changed_pixels)
        else:
            review.relabel(unit.unit_id, row.new_class, changed_pixels=row.changed_pixels)
