"""Drawing further audit points for an existing queue, and placing each in its unit and with its reviewer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ..auditing.adding import RoundPlanner
from ..auditing.risk_cells import has_risk, measure_cells, measure_sheets
from ..auditing.sampling import draw_pixels, pixel_centres
from ..auditing.stratification import CellSizes, stratify
from ..errors import MapTriageError
from ..files.atomic import signature
from ..files.paths import absolute
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet
from ..progress import Progress
from ..store.audit_design import AuditDesign
from ..store.audit_plan import AddedPoint, Addition, AuditPlan
from ..store.queue_info import QueueInfo
from ..store.queue_items import units_around

_LEAST_DESIGN_SIZE = 50
"""An audit that begins with fewer points gets the strata of this many, since more are likely to follow."""


class AuditDraw:
    """The drawing of further points for one queue.

    Args:
        queue: The queue file.
        info: Its record.
        mosaic: Its class rasters.
        weights: The sheets that get the points, each with its share. It is empty for the whole map.
        targeted: The indices of the classes that have a target of their own.
    """

    def __init__(
        self, queue: Path, info: QueueInfo, mosaic: Mosaic, weights: Mapping[int, float], targeted: Sequence[int | None]
    ) -> None:
        self._queue, self._info, self._weights = queue, info, weights
        self._targeted = [index for index in targeted if index is not None]
        self._sheets = sorted(weights) or list(range(len(info.sources)))
        self._mosaic = Mosaic([self._with_uncertainty(*pair) for pair in enumerate(mosaic.sheets)])

    def _with_uncertainty(self, index: int, sheet: Sheet) -> Sheet:
        """Find a sheet's uncertainty raster where the queue recorded it, or else beside its class raster."""
        stored = self._info.sources[index].uncertainty
        places = [absolute(self._queue.parent / stored), sheet.classes.with_name(Path(stored).name)] if stored else []
        return replace(sheet, uncertainty=next((path for path in places if path.is_file()), None))

    def add(self, plan: AuditPlan, count: int, reviewers: Sequence[str], progress: Progress) -> Addition:
        """Draw ``count`` points that continue ``plan``, and deal them among ``reviewers``.

        Raises:
            MapTriageError: Too few pixels are left, or a risk raster that the strata rest on is missing or changed.
        """
        if plan.points:
            sizes = self._measure(plan.design, progress.part(0, 0.5))
        else:
            sizes, design = self._first_design(count, progress.part(0, 0.5))
            plan = replace(plan, design=design, parents=np.arange(len(design.strata)))
        planner = RoundPlanner(self._info, plan, self._targeted, self._queue)
        planned = planner.for_sheets(count, self._weights, sizes) if self._weights else planner.for_whole_map(count)
        places = np.array([(point.sheet, point.row, point.col) for point in plan.points], int).reshape(-1, 3)
        taken = {sheet: places[places[:, 0] == sheet, 1:] for sheet in self._sheets}
        # The signature keeps these keys apart from those of another queue, whose points may have prompted corrections.
        seed = [self._info.settings["seed"], 3, len(places), int(signature(self._info.signature)[:8], 16)]
        design = replace(plan.design, strata=planned.strata)
        chosen = draw_pixels(self._mosaic, self._sheets, design, planned.order, seed, progress.part(0.5, 1), taken)
        turns = len(places) + np.argsort(np.argsort(planned.order, kind="stable"))
        owners = np.array([*reviewers] or np.full(1, None), object).take(turns, mode="wrap")
        centres = pixel_centres(self._mosaic, chosen)
        points = [
            AddedPoint(stratum, sheet, row, col, centre.x, centre.y, area, unit_id, owner)
            for (_, stratum, sheet, row, col, area), centre, unit_id, owner in zip(
                chosen.tolist(), centres, self._unit_ids(centres, chosen["sheet"]), owners
            )
        ]
        return Addition(plan.last_event, len(places) + 1, None if plan.points else plan.design, planned.splits, points)

    def _first_design(self, count: int, progress: Progress) -> tuple[CellSizes, AuditDesign]:
        """Choose the strata for a queue that was built without an audit."""
        info, settings = self._info, self._info.settings
        by_risk = settings.get("audit_design") != "class" and all(map(has_risk, self._mosaic.sheets))
        sizes, _ = measure_cells(self._mosaic, by_risk, progress)
        size = max(_LEAST_DESIGN_SIZE, count // (len(self._weights) or 1))
        only_background = settings["audit_scope"] == "background"
        return sizes, stratify(sizes, info.legend, info.sheet_names, size, bool(self._weights), only_background)

    def _measure(self, design: AuditDesign, progress: Progress) -> CellSizes:
        """Return the sizes of the cells in the sheets that get points, and check that they have not changed."""
        for sheet in self._sheets if design.risk_edges else ():
            if not has_risk(self._mosaic.sheets[sheet]):
                raise self._risk_changed(sheet)
        sizes = measure_sheets(self._mosaic, self._sheets, design, progress)
        for sheet in self._sheets if design.risk_edges else ():
            if sizes.digest(sheet) != design.cell_digests[sheet]:
                raise self._risk_changed(sheet)
        return sizes

    def _risk_changed(self, sheet: int) -> MapTriageError:
        stored = absolute(self._queue.parent / (self._info.sources[sheet].uncertainty or ""))
        return MapTriageError("audit_risk_changed", queue=self._queue, path=stored)

    def _unit_ids(self, centres: np.ndarray, sheets: np.ndarray) -> list[int | None]:
        """Return the id of the unit that each point lies in, or None."""
        near = units_around(self._queue, zip(*shapely.get_coordinates(centres).T.tolist(), sheets.tolist()))
        return [
            next((unit_id for unit_id, wkb in units if shapely.from_wkb(wkb).intersects(centre)), None)
            for units, centre in zip(near, centres, strict=True)
        ]
