"""What a queue's audit says about the map, before and after correction."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from rasterio.windows import Window

from ..review.accuracy import UNSURE, Accuracy, assess, judge, points_for_margin, points_to_decide
from ..review.estimators import Sample
from ..review.history import audit_answers
from ..review.items import AuditPoint, read_points
from .reviewed import Reviewed

FEW_POINTS = 10


@dataclass(frozen=True)
class AuditRow:
    """An answered point. Classes are indices, and ``reference`` may be ``UNSURE``."""

    point: AuditPoint
    before: int
    after: int
    reference: int


@dataclass(frozen=True)
class AuditStatus:
    """``verdict`` is pass, fail or undecided, and None until every planned point of a whole-map audit is answered.

    The ``points_for_…`` are approximate, and come on top of those answered. ``thin_classes`` has, by name, the points
    that a class lacks for a usable user's accuracy.
    """

    scope: str
    planned: int
    answered: int
    target: float
    verdict: str | None
    margin: float
    points_for_margin: int
    points_for_verdict: int | None
    thin_classes: dict[str, int]
    auditors: list[str]
    auditors_who_edited: list[str]
    prompted_corrections: int


def audit_rows(reviewed: Reviewed) -> list[AuditRow]:
    """The class after correction leaves out what audit points prompted, or the sample would grade its own repairs."""
    answers, codes = audit_answers(reviewed.decisions), reviewed.legend.codes
    points = [point for point in read_points(reviewed.queue) if point.point_id in answers]
    correctors = {
        sheet: reviewed.corrector(sheet, lambda row: row.point_id is None) for sheet in {x.sheet for x in points}
    }
    rows = []
    for point in points:
        before, seen = codes.index(point.stratum), answers[point.point_id]
        after, _ = correctors[point.sheet](Window(point.col, point.row, 1, 1), np.full((1, 1), before, np.uint8))
        rows.append(AuditRow(point, before, int(after[0, 0]), UNSURE if seen is None else codes.index(seen)))
    return rows


def assess_audit(reviewed: Reviewed, rows: list[AuditRow]) -> tuple[Accuracy, Accuracy]:
    """Before and after. An audit of the background alone says nothing but its omission."""
    legend, info = reviewed.legend, reviewed.info
    areas, pixels = np.zeros((2, len(legend)))
    for stratum in info.strata:
        index = legend.codes.index(stratum.code)
        areas[index], pixels[index] = stratum.area, stratum.pixels
    before, after, reference = np.array([(row.before, row.after, row.reference) for row in rows], int).reshape(-1, 3).T
    sample = Sample(before, areas, pixels)
    results = [assess(sample, mapped, reference, legend.names, legend.background) for mapped in (before, after)]
    if info.settings["audit_scope"] == "background":
        results = [
            replace(x, overall_accuracy=None, overall_bounds=None, classes={}, unsampled_share=0) for x in results
        ]
    return results[0], results[1]


def audit_status(reviewed: Reviewed, after: Accuracy, target: float, margin: float) -> AuditStatus:
    planned, scope = sum(stratum.points for stratum in reviewed.info.strata), reviewed.info.settings["audit_scope"]
    verdict = judge(after, target) if scope == "map" and 0 < planned == after.answers else None
    headline, sure = (
        after.overall_accuracy if scope == "map" else after.background_omission,
        after.answers - after.unsure,
    )
    auditors = {row.reviewer for row in reviewed.decisions if row.kind == "answer"}
    mapped = [reviewed.legend.name_of(stratum.code) for stratum in reviewed.info.strata if scope == "map"]
    lacking = {name: FEW_POINTS - after.classes[name].points for name in mapped}
    return AuditStatus(
        scope=scope,
        planned=planned,
        answered=after.answers,
        target=target,
        verdict=verdict,
        margin=margin,
        points_for_margin=points_for_margin(headline, sure, margin),
        points_for_verdict=points_to_decide(headline, sure, target) if verdict == "undecided" and headline else None,
        thin_classes={name: count for name, count in lacking.items() if count > 0},
        auditors=sorted(auditors),
        auditors_who_edited=sorted(auditors & {row.reviewer for row in reviewed.fixes}),
        prompted_corrections=sum(row.point_id is not None for row in reviewed.fixes),
    )
