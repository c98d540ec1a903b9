"""The chance that a careful reviewer finds an error in a unit, judged by the model, the audit and colleagues' work.

Three estimates refine each other: the model's risk, what colleagues found on any sheet, and what they found on the same
sheet. A unit is compared only with units that the model thinks no riskier, so nobody is held to the yield of the
queue's head while working on its tail. docs/explanation/team.md gives the reasons and the measurements.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

_HARMLESS_RISK = 0.03
"""A unit with less risk than this is not expected to have any error that is worth a fix."""
_TILE_SLOPE, _POLYGON_SLOPE = 6.0, 1.5
"""How fast the chance grows with risk. A tile's errors are spread over it, but a polygon is often wrong as a whole."""
_MAX_MODEL_CHANCE = 0.9
_COMPARED_UNITS = 12
_PRIOR_UNITS = 4.0
"""An estimate counts as this many of the colleagues' units, when those refine it."""
_MAX_RAISE = 2.5
"""What colleagues found on other sheets can raise the model's chance by at most this factor."""
_TOLERANCE, _MARGIN = 0.75, 0.03
"""A careful reviewer is taken to find at least this share of the expected chance, less the margin."""
_MAX_UNCONFIRMED = 0.21
"""The most that is demanded without colleagues on the same sheet, since the model may be far too worried there."""
_EASY_RISKS = (0.06, 0.1)
"""Without such colleagues, nothing is demanded up to the first of these risks, and all only from the second."""
_MAX_FROM_ELSEWHERE = 0.35
"""The most that colleagues' finds on other sheets or blocks can demand. A unit of low risk has a lower limit."""


@dataclass(frozen=True)
class JudgedUnits:
    """The team's sure verdicts on units, as arrays in the order in which they were given.

    Attributes:
        people: The number of the person who gave each.
        found: Whether they found an error.
        risks: The share of the unit that the model expects to be wrong, or NaN.
        ranks: The unit's rank.
        is_tile: Whether the unit is a tile.
        sheets: The number of its sheet.
        areas: The number of the area in which colleagues' units are alike. It is the sheet, unless people have blocks.
    """

    people: np.ndarray
    found: np.ndarray
    risks: np.ndarray
    ranks: np.ndarray
    is_tile: np.ndarray
    sheets: np.ndarray
    areas: np.ndarray

    def where(self, chosen: np.ndarray) -> JudgedUnits:
        """Return the verdicts that are true in the mask ``chosen``."""
        return JudgedUnits(*(getattr(self, item.name)[chosen] for item in fields(self)))

    @cached_property
    def by_risk(self) -> np.ndarray:
        """The positions from the riskiest unit to the safest. Without risk, the queue's order stands for it."""
        return np.lexsort((self.ranks, -np.nan_to_num(self.risks)))

    @cached_property
    def by_area(self) -> np.ndarray:
        """The positions by area, and within each as in ``by_risk``."""
        return np.asarray(self.by_risk[np.argsort(self.areas[self.by_risk], kind="stable")])


def find_chances(units: JudgedUnits, person: int, audit_factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return two chances that an error is found, for each unit that ``person`` judged.

    Args:
        units: The whole team's verdicts.
        person: The number of the person.
        audit_factors: For each sheet, the factor by which the audit says that the model's risk must be lowered.

    Returns:
        The best estimate, which is NaN if there is neither a risk nor a colleague, and the least chance that a careful
        reviewer is taken to have. The latter uses none of that person's later verdicts, as a sequential test needs.
    """
    own, found = units.people == person, units.found
    slopes = np.where(units.is_tile, _TILE_SLOPE, _POLYGON_SLOPE)
    risks = np.nan_to_num(units.risks) * audit_factors[units.sheets]
    model = (slopes * (risks - _HARMLESS_RISK)).clip(0, _MAX_MODEL_CHANCE)
    calibration = (found[~own].sum() + _PRIOR_UNITS) / (model[~own].sum() + _PRIOR_UNITS)
    rate, weight = _colleagues_rate(units.by_risk, np.zeros(len(own), int), own, found)
    ceiling = _MAX_RAISE * model[own] * audit_factors[units.sheets[own]]
    anywhere = weight * np.minimum(rate, ceiling) + (1 - weight) * min(1, calibration) * model[own]
    # A unit of low risk is taken to be easy, unless colleagues find more errors than the model expects.
    is_hard = np.interp(risks[own] * min(_MAX_RAISE, calibration), _EASY_RISKS, (0, 1))
    elsewhere = is_hard * audit_factors[units.sheets[own]] ** 2 * weight * rate
    rate, weight = _colleagues_rate(units.by_area, units.areas, own, found)
    best = weight * rate + (1 - weight) * anywhere
    habit = _own_strictness(found[own], best)
    confirmed = _lowered(rate * habit.clip(min=0.5))
    unconfirmed = _lowered(anywhere * habit).clip(max=_MAX_UNCONFIRMED) * np.interp(risks[own], _EASY_RISKS, (0, 1))
    most = np.minimum(_MAX_FROM_ELSEWHERE, _MAX_RAISE * risks[own])
    unconfirmed = np.maximum(unconfirmed, np.minimum(_lowered(elsewhere * habit), most))
    least = weight * confirmed + (1 - weight) * unconfirmed
    without_risk = weight * rate + (1 - weight) * (np.nan if own.all() else found[~own].mean())
    return np.where(np.isnan(units.risks[own]), without_risk, best), least


def _colleagues_rate(
    order: np.ndarray, groups: np.ndarray, own: np.ndarray, found: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each own unit, the colleagues' rate of errors in the next units of its group, and that rate's weight.

    ``order`` sorts the units by group, and then from the riskiest to the safest.
    """
    others = order[~own[order]]
    starts = np.empty(len(order), int)
    starts[order] = np.cumsum(~own[order])
    starts = starts[own]
    ends = np.minimum(starts + _COMPARED_UNITS, np.searchsorted(groups[others], groups[own], side="right"))
    totals, counts = np.append(0, np.cumsum(found[others])), ends - starts
    return (totals[ends] - totals[starts]) / counts.clip(min=1), counts / (counts + _PRIOR_UNITS)


def _own_strictness(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return, for each unit, the share of the expected errors that the person had found by their latest earlier find.

    Someone who keeps finding errors, only fewer than expected, is thereby held to their own rate.
    """
    ratios = np.append(1, (np.cumsum(found) + 1) / (np.cumsum(expected) + 1))
    latest = np.maximum.accumulate(np.where(found, np.arange(1, len(found) + 1), 0))
    return np.asarray(ratios[np.append(0, latest)[:-1]].clip(max=1))


def _lowered(chances: np.ndarray) -> np.ndarray:
    return np.asarray((_TOLERANCE * chances - _MARGIN).clip(min=0))
