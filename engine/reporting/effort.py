"""The report's review statistics: the units and area reviewed, the errors found and the time spent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from ..export.changes import Change
from ..export.corrected_map import CorrectedMap
from ..mosaic.original_map import MosaicMap
from ..review.correction_index import CorrectionIndex
from ..review.net_change import NetChanges
from ..store.decision import DECISIONS, VERDICTS
from ..store.history import unit_verdicts
from ..store.queue_items import read_units

_CURVE_POINTS = 200


@dataclass(frozen=True)
class ReviewerEffort:
    """The review work done on one sheet, or on all sheets. Areas are in the queue's area unit.

    Attributes:
        name: The sheet's name, or "All sheets".
        units: The number of units.
        reviewed: The number of units that have a verdict.
        verdicts: The number of units with each verdict.
        area: The area of all units.
        reviewed_area: The area of the reviewed units.
        corrected_area: The area whose class has changed.
        seconds: The recorded time, including that of undone decisions.
    """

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
    """The review work done on a queue.

    Attributes:
        total: The sums over all sheets.
        sheets: The sums for each sheet.
        seconds_by_reviewer: Each reviewer's recorded time.
        curve: Running totals in order of review, under the keys ``effort`` (a share of the whole queue's cost),
            ``wrong_units`` and ``corrected_area``. The last is the net change against the original map. A pixel
            counts for the unit that its last correction names, and else for the unit that it lies in.
        doubted_units: The number of reviewed units that the curve leaves out, because they are under a concern.
    """

    total: ReviewerEffort
    sheets: list[ReviewerEffort]
    seconds_by_reviewer: dict[str, float]
    curve: dict[str, list[float]]
    doubted_units: int = 0


def measure_effort(corrected_map: CorrectedMap, changes: Sequence[Change], doubted: Collection[int] = ()) -> Effort:
    """Add up the review work by sheet and by reviewer. Time includes undone decisions, since it was spent.

    The curve leaves out the units in ``doubted``, so that work under a concern is no sign that it is time to stop.
    """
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
        if (fix := corrected_map.corrections[change.correction]).point_id is None:
            fixed.update({fix.unit_id: change.area})
    for key, pixels in _changed_without_unit(corrected_map).items():
        fixed.update({key: pixels * units[key].area / max(1, units[key].pixels)})
    by_reviewer: Counter[str] = Counter()
    for row in (row for row in corrected_map.rows if row.kind in DECISIONS or row.seconds):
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
        if key not in doubted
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
        doubted_units=len(verdicts) - len(steps),
    )


def _changed_without_unit(corrected_map: CorrectedMap) -> dict[int, int]:
    """Return how many pixels of each unit were last changed by a correction that names no unit, such as a suggestion.

    Such corrections from release 0.2.0, which have no origin, count for no unit, as they did in its reports.
    """
    rows, boxes = (
        corrected_map.corrections,
        shapely.box(*np.reshape([x.bounds() for x in corrected_map.shapes], (-1, 4)).T),
    )
    unnamed = [number for number, row in enumerate(rows) if row.origin and not (row.unit_id or row.point_id)]
    if not unnamed:
        return {}
    fixes = CorrectionIndex(corrected_map.info)
    fixes.rows += (rows[number] for number in np.unique(shapely.STRtree(boxes).query(boxes[unnamed])[1]).tolist())
    net = NetChanges(corrected_map.queue, corrected_map.info, fixes, MosaicMap(lambda: corrected_map.mosaic))
    net.measure()
    return {key: change.unnamed for key, change in net.units.items() if change.unnamed}


def _effort_from_sums(name: str, sums: Counter[str]) -> ReviewerEffort:
    amounts = (float(sums[key]) for key in ("area", "reviewed_area", "corrected_area", "seconds"))
    return ReviewerEffort(
        name, sums["units"], sums["reviewed"], {verdict: sums[verdict] for verdict in VERDICTS}, *amounts
    )
