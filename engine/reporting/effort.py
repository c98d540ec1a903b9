"""How far a review has come, what it found and what it took."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..export.changes import Change
from ..export.corrected_map import CorrectedMap
from ..review.api import VERDICTS
from ..store.history import unit_verdicts
from ..store.queue_items import read_units

_CURVE_POINTS = 200


@dataclass(frozen=True)
class ReviewerEffort:
    """The review of one sheet, or of all. ``verdicts`` counts units."""

    name: str
    units: int
    reviewed: int
    verdicts: dict[str, int]
    area: float
    reviewed_area: float
    corrected_area: float
    seconds: float


@dataclass(frozen=True)
class Effort:
    """``curve`` has running totals in order of review: ``effort`` as a share of the whole queue's cost, and finds."""

    total: ReviewerEffort
    sheets: list[ReviewerEffort]
    seconds_by_reviewer: dict[str, float]
    curve: dict[str, list[float]]


def measure_effort(corrected_map: CorrectedMap, changes: Sequence[Change]) -> Effort:
    """Time counts undone decisions too, since it was spent."""
    units, verdicts = (
        {unit.unit_id: unit for unit in read_units(corrected_map.queue)},
        unit_verdicts(corrected_map.decisions),
    )
    sums: list[Counter[str]] = [Counter() for _ in corrected_map.info.sources]
    for unit in units.values():
        sums[unit.sheet].update({"units": 1, "area": unit.area})
        if unit.unit_id in verdicts:
            sums[unit.sheet].update({"reviewed": 1, "reviewed_area": unit.area, verdicts[unit.unit_id]: 1})
    fixed: Counter[int | None] = Counter()
    for change in changes:
        sums[change.sheet].update({"corrected_area": change.area})
        if (fix := corrected_map.fixes[change.fix]).point_id is None:
            fixed.update({fix.unit_id: change.area})
    by_reviewer: Counter[str] = Counter()
    for row in corrected_map.rows:
        by_reviewer.update({row.reviewer: row.seconds or 0.0})
        if row.sheet is not None:
            sums[row.sheet].update({"seconds": row.seconds or 0.0})
    total: Counter[str] = sum(sums, Counter())
    total["seconds"] = sum(by_reviewer.values())

    unit_cost = corrected_map.info.settings["unit_cost"]
    whole = sum(unit.pixels + unit_cost for unit in units.values())
    steps = [
        ((units[key].pixels + unit_cost) / whole, verdict in ("corrected", "wrong"), fixed[key])
        for key, verdict in verdicts.items()
    ]
    running = np.cumsum([(0, 0, 0), *steps], axis=0, dtype=float)
    shown = running[np.unique(np.linspace(0, len(steps), _CURVE_POINTS).round().astype(int))]
    return Effort(
        total=_effort_from_sums("All sheets", total),
        sheets=[
            _effort_from_sums(Path(source.classes).stem.removesuffix("_classes"), part)
            for source, part in zip(corrected_map.info.sources, sums)
        ],
        seconds_by_reviewer=dict(sorted(by_reviewer.items())),
        curve=dict(zip(("effort", "wrong_units", "corrected_area"), shown.T.tolist())),
    )


def _effort_from_sums(name: str, sums: Counter[str]) -> ReviewerEffort:
    amounts = (float(sums[key]) for key in ("area", "reviewed_area", "corrected_area", "seconds"))
    return ReviewerEffort(
        name, sums["units"], sums["reviewed"], {verdict: sums[verdict] for verdict in VERDICTS}, *amounts
    )
