"""The audit answers that form a valid sample, their accuracy and their verdict, for both the dock and the report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..store.history import audit_answers
from ..store.journal import Decision
from ..store.queue_info import QueueInfo
from ..store.queue_items import AuditPoint
from .accuracy import Accuracy, acceptance_verdict, assess_accuracy
from .estimators import Estimate, StratifiedSample


@dataclass(frozen=True)
class AuditRow:
    """An answered audit point, with three class indices.

    Attributes:
        point: The audit point.
        before: The original map's class.
        after: The corrected map's class, without the corrections that audit points prompted.
        reference: The class that the auditor saw, or ``UNSURE``.
    """

    point: AuditPoint
    before: int
    after: int
    reference: int


def counted_answers(points: Sequence[AuditPoint], decisions: Sequence[Decision]) -> dict[int, int | None]:
    """Return the answers that count, as the class code seen (None for unsure) by point id.

    An answer given out of turn counts only once its reviewer's share of ``points``, which are in the audit's order, has
    reached it. Such a point was chosen by its place, for example through a filter, so it may be more or less
    often wrong than a random one. Answers that were not blind count like the others.
    """
    answers = audit_answers(decisions)
    in_turn = {row.point_id for row in decisions if row.kind == "answer" and not row.out_of_turn}
    points_by_reviewer: dict[str | None, list[int]] = defaultdict(list)
    for point in points:
        points_by_reviewer[point.reviewer].append(point.point_id)
    counted: set[int] = set()
    for share in points_by_reviewer.values():
        reached = max((place + 1 for place, point_id in enumerate(share) if point_id in in_turn), default=0)
        while reached < len(share) and share[reached] in answers:
            reached += 1
        counted.update(share[:reached])
    return {point_id: seen for point_id, seen in answers.items() if point_id in counted}


def assess_audit(info: QueueInfo, rows: Sequence[AuditRow], by_class: bool = True) -> tuple[Accuracy, Accuracy]:
    """Return the accuracy before and after correction. An audit of the background alone gives only its omission.

    Without ``by_class``, the figures of single classes are left out.
    """
    legend = info.legend
    areas, pixels = np.zeros((2, len(legend)))
    for stratum in info.strata:
        index = legend.codes.index(stratum.code)
        areas[index], pixels[index] = stratum.area, stratum.pixels
    before, after, reference = np.array([(row.before, row.after, row.reference) for row in rows], int).reshape(-1, 3).T
    sample = StratifiedSample(before, areas, pixels)
    results = [
        assess_accuracy(sample, mapped, reference, legend.names, legend.background, by_class)
        for mapped in (before, after)
    ]
    if info.settings["audit_scope"] == "background":
        results = [
            replace(x, overall_accuracy=None, overall_bounds=None, classes={}, unsampled_share=0) for x in results
        ]
    return results[0], results[1]


def audit_verdict(info: QueueInfo, after: Accuracy, planned: int, target: float) -> tuple[Estimate | None, str | None]:
    """Return an audit's headline figure and its verdict, as both the dock and the report state them.

    Args:
        info: The queue's record, which gives the audit's scope.
        after: The accuracy after correction, from ``assess_audit``.
        planned: The number of points in the audit.
        target: The overall accuracy that the map must reach, from 0 to 1.

    Returns:
        The overall accuracy, and ``pass``, ``fail`` or ``undecided``. The verdict is None until the answers to all
        planned points count. An audit of the background alone gives the omission instead, and never a verdict.
    """
    if info.settings["audit_scope"] != "map":
        return after.background_omission, None
    complete = 0 < planned == after.answers
    return after.overall_accuracy, acceptance_verdict(after, target) if complete else None
