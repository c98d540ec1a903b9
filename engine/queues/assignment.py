"""Divides a new queue's units among its reviewers: in turn, by whole sheets, or in one block each."""

from __future__ import annotations

import numpy as np
import shapely

from ..errors import MapTriageError
from ..options import QueueOptions
from ..progress import Progress
from ..vectors.writing import Columns

_RISK_WEIGHT = 0.15
"""The part of a sheet's effort that follows its expected errors. The rest follows its size."""
_ANGLES = np.radians(np.arange(0, 360, 7.5))
_SLANT_PENALTY = 0.04
"""A slanting cut is chosen only if it shares the expected errors better than a straight one by this much."""
_TRIAL_UNITS = 20_000


def assign_units(units: Columns, options: QueueOptions, georeferenced: bool, progress: Progress) -> np.ndarray:
    """Return the name of each unit's reviewer, which is None if the queue is not shared.

    Args:
        units: The columns ``pixels``, ``expected_errors``, ``sheet`` and ``geometry``, in order of rank.
        options: The reviewers, the way to assign, and the fixed cost of a unit.
        georeferenced: Whether the sheets share one plane.
        progress: Receives a warning if someone gets no sheet.
    """
    names = np.array(options.reviewers or [None], object)
    if options.assign == "turn":
        return names.take(np.arange(len(units["pixels"])), mode="wrap")
    costs = np.asarray(units["pixels"], float) + options.unit_cost
    errors = np.nan_to_num(np.asarray(units["expected_errors"], float))
    errors = errors if errors.sum() > 0 else costs
    if options.assign == "block":
        return names.take(_blocks(_centres(units, georeferenced), costs, errors, len(names)))
    efforts = (1 - _RISK_WEIGHT) * costs / costs.sum() + _RISK_WEIGHT * errors / errors.sum()
    owners = _whole_sheets(np.bincount(units["sheet"], efforts), len(names))[units["sheet"]]
    if idle := [name for number, name in enumerate(options.reviewers) if number not in owners]:
        progress.warn(MapTriageError("fewer_sheets_than_reviewers", names=", ".join(idle)))
    return names.take(owners)


def _whole_sheets(efforts: np.ndarray, people: int) -> np.ndarray:
    """Return each sheet's person. The largest sheet goes first, each to whoever has the least so far."""
    owners, loads = np.zeros(len(efforts), int), np.zeros(people)
    for sheet in np.argsort(-efforts, kind="stable"):
        owners[sheet] = loads.argmin()
        loads[owners[sheet]] += efforts[sheet]
    return owners


def _centres(units: Columns, georeferenced: bool) -> np.ndarray:
    """Return the x and y of each unit's centre. Sheets without georeferencing are laid side by side."""
    bounds = shapely.bounds(units["geometry"])
    centres = (bounds[:, :2] + bounds[:, 2:]) / 2 - bounds[:, :2].min(axis=0)
    if not georeferenced:
        centres[:, 0] += units["sheet"] * (bounds[:, 2].max() - bounds[:, 0].min())
    return np.asarray(centres)


def _blocks(centres: np.ndarray, costs: np.ndarray, errors: np.ndarray, people: int) -> np.ndarray:
    """Return each unit's person, by recursive bisection into blocks of equal cost."""
    owners = np.zeros(len(costs), int)
    if people > 1 and len(costs) > 1:
        first = people // 2
        trial = slice(None, None, -(-len(costs) // _TRIAL_UNITS))
        angle = _best_angle(centres[trial], costs[trial], errors[trial], first / people)
        before, after = _cut(centres, costs, angle, first / people)
        owners[before] = _blocks(centres[before], costs[before], errors[before], first)
        owners[after] = first + _blocks(centres[after], costs[after], errors[after], people - first)
    return owners


def _best_angle(centres: np.ndarray, costs: np.ndarray, errors: np.ndarray, share: float) -> float:
    """Return the direction of the cut that also gives about ``share`` of the expected errors to its first part.

    A review goes by rank and stops early, so a block with most of the errors would be most of the work. Among cuts that
    are about as fair, one that is straight and across the longer side is preferred.
    """
    along = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
    spreads = (centres @ along).std(axis=0)
    parts = np.array([errors[_cut(centres, costs, angle, share)[0]].sum() for angle in _ANGLES])
    unfairness = np.abs(parts / max(errors.sum(), 1e-12) - share)
    slants = np.abs(along).min(axis=0) > 1e-9
    narrowness = 1 - spreads / max(spreads.max(), 1e-12)
    return float(_ANGLES[(unfairness + _SLANT_PENALTY * (slants + 2 * narrowness)).argmin()])


def _cut(centres: np.ndarray, costs: np.ndarray, angle: float, share: float) -> list[np.ndarray]:
    """Split the units along a direction, so that the first part has ``share`` of the cost and neither is empty."""
    # The slight turn keeps the units of a row that is cut in order along that row.
    order = np.argsort(centres @ [np.cos(angle + 1e-6), np.sin(angle + 1e-6)], kind="stable")
    count = np.searchsorted(np.cumsum(costs[order]) - costs[order] / 2, share * costs.sum())
    return np.split(order, [int(np.clip(count, 1, max(1, len(order) - 1)))])
