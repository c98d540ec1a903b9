"""The audit answers that form a valid sample, and their accuracy, for both the dock and the report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from ..store.audit_plan import AuditPlan
from ..store.history import audit_answers
from ..store.journal import Decision
from ..store.queue_info import QueueInfo
from ..store.queue_items import AuditPoint
from .accuracy import UNSURE, Accuracy, assess_accuracy
from .estimators import StratifiedSample
from .looks import groups_of, whole_map_sample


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


def counted_answers(
    points: Sequence[AuditPoint], decisions: Sequence[Decision], groups: Sequence[int] | None = None
) -> dict[int, int | None]:
    """Return the answers that count, as the class code seen (None for unsure) by point id.

    An answer given out of turn counts only once its reviewer's share of ``points``, which are in the audit's order, has
    reached it. Such a point was chosen by its place, for example through a filter, so it may be more or less
    often wrong than a random one. Answers that were not blind count like the others.

    ``groups`` tells apart the points of separate samples, such as those of sheets. Each sample has its own order.
    """
    answers = audit_answers(decisions)
    in_turn = {row.point_id for row in decisions if row.kind == "answer" and not row.out_of_turn}
    shares: dict[tuple[str, int], list[int]] = defaultdict(list)
    for point, group in zip(points, groups or repeat(0)):
        shares[(point.reviewer or "").casefold(), group].append(point.point_id)
    counted: set[int] = set()
    for share in shares.values():
        reached = max((place + 1 for place, point_id in enumerate(share) if point_id in in_turn), default=0)
        while reached < len(share) and share[reached] in answers:
            reached += 1
        counted.update(share[:reached])
    return {point_id: seen for point_id, seen in answers.items() if point_id in counted}


def answered_rows(
    info: QueueInfo,
    plan: AuditPlan,
    points: Sequence[AuditPoint],
    decisions: Sequence[Decision],
    class_after: Callable[[AuditPoint], int],
) -> list[AuditRow]:
    """Return a row for each point whose answer counts, in the audit's order.

    Args:
        info: The queue's record.
        plan: The audit.
        points: The plan's points, each with the reviewer whose it is now.
        decisions: The decisions in effect.
        class_after: Gives the corrected map's class index at a point, without the fixes that audit points prompted.
            Otherwise the sample would measure its own repairs.
    """
    answers = counted_answers(points, decisions, groups_of(plan.design.strata)[plan.point_strata].tolist())
    index_of: dict[int | None, int] = {code: index for index, code in enumerate(info.legend.codes)}
    index_of[None] = UNSURE
    rows = []
    for point in points:
        if point.point_id in answers:
            seen = None if point.point_id in plan.disputed else answers[point.point_id]
            rows.append(AuditRow(point, index_of[point.stratum], class_after(point), index_of[seen]))
    return rows


def as_columns(rows: Sequence[AuditRow]) -> np.ndarray:
    """Return four arrays: the rows' positions in the plan, and their classes before, after and on the ground."""
    values = [(row.point.point_id - 1, row.before, row.after, row.reference) for row in rows]
    return np.array(values, int).reshape(-1, 4).T


def assess_audit(
    info: QueueInfo, plan: AuditPlan, rows: Sequence[AuditRow], by_class: bool = True
) -> tuple[Accuracy, Accuracy]:
    """Return the accuracy before and after correction. An audit of the background alone gives only its omission.

    The points are those of ``whole_map_sample``. Without ``by_class``, the figures of single classes are left out.
    """
    legend, columns, (used, audit_round) = info.legend, as_columns(rows), whole_map_sample(plan)
    positions, before, after, reference = columns[:, np.isin(columns[0], used)]
    areas, pixels = np.array([(stratum.area, stratum.pixels) for stratum in audit_round.strata]).T
    sample = StratifiedSample(plan.strata_in(audit_round)[positions], areas, pixels)
    results = [
        assess_accuracy(sample, mapped, reference, legend.names, legend.background, by_class)
        for mapped in (before, after)
    ]
    if info.settings["audit_scope"] == "background":
        results = [
            replace(x, overall_accuracy=None, overall_bounds=None, classes={}, unsampled_share=0) for x in results
        ]
    return results[0], results[1]
