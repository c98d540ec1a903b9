"""The figures of the dock's Progress tab: the errors found, the errors expected and the audit's accuracy so far."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..auditing.acceptance import Acceptance
from ..auditing.advice import Advice
from ..auditing.answers import AuditRow, answered_rows, assess_audit
from ..auditing.estimators import Estimate
from ..options.reporting import AcceptanceOptions
from ..store.corrections import Correction, correct
from ..store.decision import Decision
from ..store.queue_items import AuditPoint, UnitTable
from .state import ReviewState

RECENT = 20
_CURVE_POINTS = 200


@dataclass(frozen=True)
class ReviewYield:
    """What the review of units has found so far. The curves start at 0 and follow the order of review.

    Attributes:
        reviewed: The number of units that have a verdict.
        effort: The cumulative share of the whole queue's cost, at up to 200 steps.
        corrected: The cumulative net change at those steps, in the queue's area unit.
        expected: The cumulative area that the model expected to be wrong, or None without an uncertainty raster.
        expected_left: The same expectation for the units not yet reviewed, or None.
        recent: For each of the last ``RECENT`` units, whether it had an error.
        pace: This reviewer's recent items per hour, or None if no time was recorded.
        doubted: The number of reviewed units that are left out of all this, because they are under a concern.
    """

    reviewed: int
    effort: np.ndarray
    corrected: np.ndarray
    expected: np.ndarray | None
    expected_left: float | None
    recent: list[bool]
    pace: float | None
    doubted: int = 0


@dataclass(frozen=True)
class AuditProgress:
    """The state of the audit during a review.

    Attributes:
        planned: The number of audit points.
        answered: The number of points that have an answer.
        counted: The number of those that count so far. See ``counted_answers``.
        not_blind: The number of answered points whose auditor had already worked on that place.
        figure: The overall accuracy after correction, or the omission if only the background is audited.
        verdict: ``pass``, ``fail``, ``undecided`` or None, as the report gives it for the whole map.
        advice: What the audit of the whole map needs next.
    """

    planned: int
    answered: int
    counted: int
    not_blind: int
    figure: Estimate | None
    verdict: str | None
    advice: Advice


def review_yield(review: ReviewState, units: UnitTable, doubted: Collection[int] = ()) -> ReviewYield:
    """Compute the yield of all reviewers' decisions. ``units`` must hold every unit of the queue.

    The units in ``doubted`` count as not reviewed, so that work under a concern is no sign that it is time to stop.
    """
    verdicts = {key: verdict for key, verdict in review.unit_verdicts.items() if key not in doubted}
    done = units.find(list(verdicts))
    costs, pixel_areas = units.pixels + review.info.settings["unit_cost"], units.areas / units.pixels.clip(min=1)
    corrected_areas = _corrected_areas(review, units, done, pixel_areas)
    expected = units.expected_errors * pixel_areas
    shown = np.unique(np.linspace(0, len(done), _CURVE_POINTS).round().astype(int))
    effort, corrected, expected_so_far = (
        np.append(0, np.cumsum(steps))[shown] for steps in (costs[done] / costs.sum(), corrected_areas, expected[done])
    )
    modelled = bool(expected.min() >= 0)
    timed = [row for row in review.own_rows[-3 * RECENT :] if row.seconds]
    seconds = sum(row.seconds or 0 for row in timed)
    return ReviewYield(
        reviewed=len(done),
        effort=effort,
        corrected=corrected,
        expected=expected_so_far if modelled else None,
        expected_left=max(0.0, float(expected.sum() - expected_so_far[-1])) if modelled else None,
        recent=[verdict in ("corrected", "wrong") for verdict in list(verdicts.values())[-RECENT:]],
        pace=3600 * len({(row.unit_id, row.point_id) for row in timed}) / seconds if seconds else None,
        doubted=len(review.unit_verdicts) - len(verdicts),
    )


def _corrected_areas(review: ReviewState, units: UnitTable, done: np.ndarray, pixel_areas: np.ndarray) -> np.ndarray:
    """Return the net area that was corrected at each of the units at the positions ``done``.

    A changed pixel counts for the unit that its last correction names, and else for the unit that it lies in. Until a
    unit is measured, the counts in its journal rows stand in.
    """
    net = review.net_changes
    net.measure()
    unmeasured, areas = net.unmeasured(), np.zeros(len(done))
    sheet_areas, sheet_pixels = (
        np.bincount(units.sheets, x, len(review.info.sources)) for x in (units.areas, units.pixels)
    )
    for step, (key, position) in enumerate(zip(units.ids[done].tolist(), done.tolist())):
        if key in unmeasured:
            areas[step] = pixel_areas[position] * sum(row.changed_pixels or 0 for row in review.on_unit[key])
        elif change := net.units.get(key):
            areas[step] = pixel_areas[position] * change.unnamed
            for sheet, pixels in change.named.items():
                is_other = sheet != units.sheets[position] and sheet_pixels[sheet]
                areas[step] += pixels * (
                    sheet_areas[sheet] / sheet_pixels[sheet] if is_other else pixel_areas[position]
                )
    return areas


def audit_progress(review: ReviewState, target: float) -> AuditProgress:
    """Assess the audit from the answers so far, against the overall accuracy ``target``."""
    info, plan, points = review.info, review.audit_plan, review.points(everyone=True)
    rows = _counted_rows(review)
    judgement = Acceptance(info, plan, rows, AcceptanceOptions(target=target)).whole_map
    figure = judgement.overall_accuracy
    if points and info.settings["audit_scope"] != "map":
        figure = assess_audit(info, plan, rows, by_class=False)[1].background_omission
    known = {point.point_id for point in points}
    return AuditProgress(
        planned=len(points),
        answered=len(known & {row.point_id for row in review.answer_rows}),
        counted=len(rows),
        not_blind=len(known & {row.point_id for row in review.answer_rows if row.map_seen}),
        figure=figure,
        verdict=judgement.verdict,
        advice=judgement.advice,
    )


def audit_acceptance(review: ReviewState, target: float, class_targets: Sequence[str] = ()) -> Acceptance:
    """Return the verdicts on the map and its sheets from the answers so far, against the accuracy targets."""
    options = AcceptanceOptions(target=target, class_targets=tuple(class_targets))
    return Acceptance(review.info, review.audit_plan, _counted_rows(review), options)


def _counted_rows(review: ReviewState) -> list[AuditRow]:
    points, after = review.points(everyone=True), partial(class_at, review, prompted=False)
    return answered_rows(review.info, review.audit_plan, points, review.answer_rows, after)


def class_at(review: ReviewState, point: AuditPoint, prompted: bool) -> int:
    """Return the corrected map's class index at an audit point.

    With ``prompted``, the corrections that audit points prompted are applied too.
    """
    fixes = list(fixes_at(review, point, lambda row: prompted or row.point_id is None))
    mapped = review.info.legend.codes.index(point.stratum)
    return int(correct(np.full((1, 1), mapped, np.uint8), (0, 0, 1, 1), fixes)[0][0, 0]) if fixes else mapped


def fixes_at(review: ReviewState, point: AuditPoint, wanted: Callable[[Decision], bool]) -> Iterator[Correction]:
    """Yield the ``wanted`` corrections near an audit point, on a grid whose first pixel is centred on the point."""
    return review.fixes.near((point.x, point.y, point.x, point.y), point.sheet, partial(_around, point), wanted)


def _around(point: AuditPoint, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Convert the queue's coordinates to a pixel grid whose first pixel is centred on the point."""
    return xs - point.x + 0.5, point.y - ys + 0.5
