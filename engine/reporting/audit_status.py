"""The audit's part of the report: its answered points, its verdict, and how complete and independent it is."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from rasterio.windows import Window

from ..auditing.acceptance import Acceptance, ClassVerdict
from ..auditing.accuracy import Accuracy
from ..auditing.advice import SANE_POINTS, Advice, points_for_margin
from ..auditing.alpha_spending import FALSE_PASS_RATE
from ..auditing.answers import AuditRow, answered_rows
from ..export.corrected_map import CorrectedMap, Corrector
from ..options import ReportOptions
from ..store.audit_plan import AuditPlan
from ..store.history import events_in
from ..store.queue_items import AuditPoint
from ..store.shares import Shares
from .map_state import MapState, state_of_map

FEW_POINTS = 10


@dataclass(frozen=True)
class AuditStatus:
    """The audit's verdict, its completeness and its independence.

    Attributes:
        scope: ``map`` or ``background``.
        planned: The number of audit points, including the added ones.
        answered: The number of points whose answers count.
        target: The overall accuracy that the map must reach.
        verdict: ``pass``, ``fail`` or ``undecided``, against all targets. It is None until the audit is complete, and
            for an audit of the background.
        margin: The wanted half-width of the confidence interval.
        points_for_margin: About how many more points that margin needs.
        points_for_verdict: About how many more points would settle an undecided verdict on the whole map. It is None
            for any other verdict and if the map is too near its target, and 0 if the unsure answers decide it.
        thin_classes: By class name, the further points that a class needs for a usable user's accuracy.
        auditors: The reviewers who answered points.
        auditors_who_edited: Those of them who also corrected the map.
        prompted_corrections: The number of corrections that audit points prompted.
        waiting: The number of points that were answered out of turn and do not count yet.
        not_blind: The number of points that were answered by someone who had already worked on that place.
        advice: The one next step for the whole audit.
        design: ``risk`` if the strata divide the classes by risk, and otherwise ``class``.
        per_sheet: Whether every sheet has strata of its own.
        strata: The number of strata.
        added: The number of points that were added after the queue was built.
        look: The number of the planned look that the verdict rests on, from 1, or None.
        confidence: The level of the two-sided interval that had to clear the target at that look, or None.
        false_pass_rate: The greatest chance that a map or a sheet under its target passes, however points are added.
        class_targets: The results against the targets of single classes.
        map_state: The state of the map that was judged.
        for_sheets_only: The number of answers that count for their sheets, and not in the whole map's figures.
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
    waiting: int
    not_blind: int
    advice: Advice = field(default_factory=lambda: Advice("none"))
    design: str = "class"
    per_sheet: bool = False
    strata: int = 0
    added: int = 0
    look: int | None = None
    confidence: float | None = None
    false_pass_rate: float = FALSE_PASS_RATE
    class_targets: list[ClassVerdict] = field(default_factory=list)
    map_state: MapState | None = None
    for_sheets_only: int = 0


def audit_rows(corrected_map: CorrectedMap, plan: AuditPlan) -> list[AuditRow]:
    """Return the audit points whose answers count, each with its class before and after correction."""
    info, shares = corrected_map.info, Shares(corrected_map.info.settings, events_in(corrected_map.rows, "assignment"))

    @cache
    def corrector(sheet: int) -> Corrector:
        return corrected_map.corrector(sheet, lambda row: row.point_id is None)

    def class_after(point: AuditPoint) -> int:
        before = np.full((1, 1), info.legend.codes.index(point.stratum), np.uint8)
        return int(corrector(point.sheet)(Window(point.col, point.row, 1, 1), before)[0][0, 0])

    points = [replace(point, reviewer=shares.point_owner(point.point_id, point.reviewer)) for point in plan.points]
    return answered_rows(info, plan, points, corrected_map.decisions, class_after)


def audit_status(
    corrected_map: CorrectedMap, plan: AuditPlan, acceptance: Acceptance, after: Accuracy, options: ReportOptions
) -> AuditStatus:
    """Summarise the audit, given its verdicts and the accuracy ``after`` correction."""
    info, whole, advice = corrected_map.info, acceptance.whole_map, acceptance.advice
    scope = info.settings["audit_scope"]
    headline = after.overall_accuracy if scope == "map" else after.background_omission
    for_margin = points_for_margin(headline, after.answers - after.unsure, options.margin)
    if (
        advice.code == "none"
        and headline
        and whole.answered == after.answers
        and 0 < for_margin <= max(SANE_POINTS, after.answers)
    ):
        advice = Advice("add_for_margin", for_margin)
    answers = [row for row in corrected_map.decisions if row.kind == "answer"]
    auditors = {row.reviewer for row in answers}
    mapped = [info.legend.name_of(stratum.code) for stratum in info.strata if scope == "map"]
    lacking = {name: FEW_POINTS - after.classes[name].points for name in mapped}
    return AuditStatus(
        scope=scope,
        planned=whole.planned,
        answered=whole.answered,
        target=options.target,
        verdict=whole.verdict,
        margin=options.margin,
        points_for_margin=for_margin,
        points_for_verdict=whole.advice.points if whole.advice.code in ("add_points", "settle_unsure") else None,
        thin_classes={name: count for name, count in lacking.items() if count > 0},
        auditors=sorted(auditors),
        auditors_who_edited=sorted(auditors & {row.reviewer for row in corrected_map.corrections}),
        prompted_corrections=sum(row.point_id is not None for row in corrected_map.corrections),
        waiting=len({row.point_id for row in answers}) - whole.answered,
        not_blind=len({row.point_id for row in answers if row.map_seen}),
        advice=advice,
        design=plan.design.method,
        per_sheet=all(stratum.sheet is not None for stratum in plan.design.strata),
        strata=len(plan.design.strata),
        added=whole.planned - sum(stratum.points for stratum in info.strata),
        look=whole.look,
        confidence=whole.confidence,
        class_targets=whole.class_targets,
        map_state=state_of_map(corrected_map),
        for_sheets_only=whole.answered - after.answers,
    )
