"""Advice on what an audit needs next: how many more points, or why more would not help."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from .alpha_spending import critical_value
from .estimators import Estimate
from .looks import MIN_POINTS, MapLooks, SheetLooks
from .score_interval import Z
from .targets import Finding

SANE_POINTS = 3000
"""A region is too near its target if a verdict needs more further points than this, and more than it has."""
TRIAL_POINTS = 100
"""With fewer points than this, an estimate is too rough to say that it is too near, or to plan a large sample on."""
_ROUGH_WIDTH = 0.2
"""So is one whose interval is wider than this, as that of a class with few points is."""
_TRIAL_GROWTH = 4
"""Such a sample is advised to grow at most to this many times its size, or else to ``TRIAL_POINTS``."""
_FIRST_SIZE = 3
"""A region without a look is advised to begin with as many points as this look has after the smallest start."""
_LOOKS_AHEAD = 14


@dataclass(frozen=True)
class Advice:
    """The next step of an audit.

    Attributes:
        code: ``none``; ``no_audit``; ``answer_points``; ``add_points``, to the whole map or to the sheet that it is
            about; ``add_to_sheets``, which are the undecided ones; ``add_for_margin``; ``settle_unsure``; or
            ``too_near``, if the accuracy is too near the target to be decided at a sane cost.
        points: How many points to answer or to add, or 0.
        sheets: The names of the sheets that it is about, in advice on the whole audit.
    """

    code: str
    points: int = 0
    sheets: list[str] = field(default_factory=list)


def points_for_margin(found: Estimate | None, points: int, margin: float) -> int:
    """Estimate how many more points would narrow an interval from ``points`` answers to ± ``margin``.

    Without an estimate, the worst case of a 50% proportion is assumed.
    """
    if found is None:
        return math.ceil((Z / 2 / margin) ** 2)
    return max(0, math.ceil(points * ((found.high - found.low) / 2 / margin) ** 2) - points)


def advise(
    undecided: Sequence[tuple[Finding, Finding]], points: int, looks: MapLooks | SheetLooks, room: int
) -> Advice:
    """Return the advice for a region that is undecided, if its estimates stayed as they are.

    Args:
        undecided: For each undecided target, its finding from all points, and that from the latest look.
        points: The number of points at that look.
        looks: The region's looks.
        room: The number of its pixels that are not yet in the sample.
    """
    if room and not looks.reached:
        return Advice("add_points", min(max(looks.lacking(_FIRST_SIZE), MIN_POINTS), room))
    ahead = range(len(looks.reached) + 1, len(looks.reached) + 1 + _LOOKS_AHEAD)
    costs = {look: cost for look in ahead if 0 < (cost := min(looks.lacking(look), room)) <= max(SANE_POINTS, points)}
    is_wide = any(now.accuracy is None or _width(now.accuracy) > _ROUGH_WIDTH for now, _ in undecided)
    if is_rough := points < TRIAL_POINTS or (is_wide and points < SANE_POINTS):
        first = next((look for look in costs if looks.size(look) >= max(TRIAL_POINTS, 2 * points)), ahead[-1])
        costs = {look: x for look, x in costs.items() if look <= first or looks.size(look) <= _TRIAL_GROWTH * points}
    # One target that fails decides the region, but a pass needs them all.
    below = [(now, last) for now, last in undecided if now.accuracy and now.accuracy.estimate < now.target.value]
    for look, cost in costs.items():
        decided = [_would_decide(*pair, looks.size(look) / points, look) for pair in below or undecided]
        if any(decided) if below else all(decided):
            blocked = any(now.depends_on_unsure for now, _ in below or undecided)
            return Advice("settle_unsure") if blocked else Advice("add_points", cost)
    if any(now.best - now.worst > (_width(now.accuracy) / 2 if now.accuracy else 0) for now, _ in undecided):
        return Advice("settle_unsure")
    if is_rough:
        for look, cost in costs.items():
            if look == first or cost == room:
                return Advice("add_points", cost)
    return Advice("too_near")


def _width(accuracy: Estimate) -> float:
    return accuracy.high - accuracy.low


def _would_decide(now: Finding, last: Finding, growth: float, look: int) -> bool:
    """Return whether the interval would clear the target at a look with ``growth`` times the points of ``last``."""
    if now.accuracy is None:
        return False
    gap, basis = now.accuracy.estimate - now.target.value, last.accuracy or now.accuracy
    half_width = basis.estimate - basis.low if gap > 0 else basis.high - basis.estimate
    return half_width / Z * critical_value(look) < abs(gap) * math.sqrt(growth)
