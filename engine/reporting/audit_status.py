"""What a queue's audit says about the map, before and after correction."""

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
    """``verdict`` is pass, fail or undecided, and None until every planned point of a whole-map audit is answered.

    The ``points_for_…`` are approximate, and come on top of those answered. ``thin_classes`` has, by name, the points
    that a class lacks for a usable user's accuracy. ``waiting`` answers were given out of turn and do not count yet.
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
    """The class after correction leaves out what audit points prompted, or the sample would grade its own repairs."""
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
        auditors_who_edited=sorted(auditors & {row.reviewer for row in corrected_map.fixes}),
        prompted_corrections=sum(row.point_id is not None for row in corrected_map.fixes),
        waiting=len({row.point_id for row in answers}) - after.answers,
        not_blind=len({row.point_id for row in answers if row.map_seen}),
    )
