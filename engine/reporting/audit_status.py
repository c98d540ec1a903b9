"""The audit's part of the report: its answered points, its verdict, and how complete and independent it is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from rasterio.windows import Window

from ..auditing.accuracy import UNSURE, Accuracy, points_for_margin, points_to_decide
from ..auditing.answers import AuditRow, audit_verdict, counted_answers
from ..export.corrected_map import CorrectedMap
from ..store.queue_items import read_points

FEW_POINTS = 10


@dataclass(frozen=True)
class AuditStatus:
    """The audit's verdict, its completeness and its independence.

    Attributes:
        scope: ``map`` or ``background``.
        planned: The number of audit points.
        answered: The number of points whose answers count.
        target: The overall accuracy that the map must reach.
        verdict: ``pass``, ``fail`` or ``undecided``. It is None until the audit is complete, and for an audit of the
            background.
        margin: The wanted half-width of the confidence interval.
        points_for_margin: About how many more points that margin needs.
        points_for_verdict: About how many more points would settle an undecided verdict. It is None for any other
            verdict, and if the estimate is missing or on the target.
        thin_classes: By class name, the further points that a class needs for a usable user's accuracy.
        auditors: The reviewers who answered points.
        auditors_who_edited: Those of them who also corrected the map.
        prompted_corrections: The number of corrections that audit points prompted.
        waiting: The number of points that were answered out of turn and do not count yet.
        not_blind: The number of points that were answered by someone who had already worked on that place.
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


def audit_rows(corrected_map: CorrectedMap) -> list[AuditRow]:
    """Return the audit points whose answers count, each with its class before and after correction.

    The class after correction leaves out the corrections that audit points prompted. Otherwise the sample would measure
    its own repairs.
    """
    planned, codes = read_points(corrected_map.queue), corrected_map.legend.codes
    answers = counted_answers(planned, corrected_map.decisions)
    points = [point for point in planned if point.point_id in answers]
    correctors = {
        sheet: corrected_map.corrector(sheet, lambda row: row.point_id is None) for sheet in {x.sheet for x in points}
    }
    rows = []
    for point in points:
        before, seen = codes.index(point.stratum), answers[point.point_id]
        after, _ = correctors[point.sheet](Window(point.col, point.row, 1, 1), np.full((1, 1), before, np.uint8))
        rows.append(AuditRow(point, before, int(after[0, 0]), UNSURE if seen is None else codes.index(seen)))
    return rows


def audit_status(corrected_map: CorrectedMap, after: Accuracy, target: float, margin: float) -> AuditStatus:
    """Summarise the audit, given the accuracy ``after`` correction. See ``AuditStatus`` for the other arguments."""
    planned = sum(stratum.points for stratum in corrected_map.info.strata)
    scope = corrected_map.info.settings["audit_scope"]
    headline, verdict = audit_verdict(corrected_map.info, after, planned, target)
    sure = after.answers - after.unsure
    answers = [row for row in corrected_map.decisions if row.kind == "answer"]
    auditors = {row.reviewer for row in answers}
    mapped = [corrected_map.legend.name_of(stratum.code) for stratum in corrected_map.info.strata if scope == "map"]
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
        auditors_who_edited=sorted(auditors & {row.reviewer for row in corrected_map.corrections}),
        prompted_corrections=sum(row.point_id is not None for row in corrected_map.corrections),
        waiting=len({row.point_id for row in answers}) - after.answers,
        not_blind=len({row.point_id for row in answers if row.map_seen}),
    )
