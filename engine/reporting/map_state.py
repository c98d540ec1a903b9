"""The state of a corrected map or sheet, by which a verdict names what it judged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ..export.corrected_map import CorrectedMap
from ..files.atomic import signature
from ..store.decision import Decision


@dataclass(frozen=True)
class MapState:
    """An original map or sheet together with the corrections that are in effect on it.

    Attributes:
        id: A digest of both, which changes with every correction and changes back when that is undone.
        corrections: The number of those corrections.
        last_correction: When the latest was made, in UTC and ISO 8601, or None.
    """

    id: str
    corrections: int
    last_correction: str | None


def state_of_map(corrected_map: CorrectedMap) -> MapState:
    """Return the state of the whole map."""
    return _state([source.digest for source in corrected_map.info.sources], corrected_map.corrections)


def states_of_sheets(corrected_map: CorrectedMap) -> list[MapState]:
    """Return the state of each sheet. A correction that only touches a sheet's edge does not count for it."""
    info, mosaic, rows = corrected_map.info, corrected_map.mosaic, corrected_map.corrections
    boxes = shapely.box(*np.array([shape.bounds() for shape in corrected_map.shapes]).reshape(-1, 4).T)
    tree, states = shapely.STRtree(boxes), []
    for index, (sheet, source) in enumerate(zip(mosaic.sheets, info.sources)):
        footprint = mosaic.footprint(sheet)
        # No pixel's centre lies in this margin, so a correction that only reaches into it changes nothing.
        inner = footprint.buffer(-0.1 * (footprint.area / np.prod(sheet.grid.shape)) ** 0.5)
        near = [rows[number] for number in sorted(tree.query(inner, predicate="intersects"))]
        states.append(_state([source.digest], [x for x in near if info.georeferenced or x.sheet in (None, index)]))
    return states


def _state(digests: Sequence[str], corrections: Sequence[Decision]) -> MapState:
    digest = signature(digests, [row.decision_id for row in corrections])
    return MapState(digest[:12], len(corrections), corrections[-1].time if corrections else None)
