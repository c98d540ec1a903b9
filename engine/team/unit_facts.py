"""What the team's figures need to know of a queue's units. It is kept once read, since a queue never changes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..geometry.boxes import Bounds
from ..geometry.gpkg_blob import blob_bounds
from ..store.queue_items import reading

_IDS_PER_QUERY = 500
_HEADER_BYTES = 40


class UnitFact(NamedTuple):
    """One unit's place in the queue and on the ground.

    Attributes:
        rank: Its place in the stored order, from 1.
        sheet: The position of its sheet in the queue.
        reviewer: The reviewer that the queue stores for it, or None.
        risk: The share of its pixels that the model expects to be wrong, or None if the queue has no risk.
        is_tile: Whether it is a tile, and not a polygon.
        bounds: Its bounding box in the queue's CRS.
    """

    rank: int
    sheet: int
    reviewer: str | None
    risk: float | None
    is_tile: bool
    bounds: Bounds


class UnitFacts:
    """A cache of one queue's units. Only those that are asked for are read, so a long queue opens quickly."""

    def __init__(self, queue: Path) -> None:
        self._queue = queue
        self._known: dict[int, UnitFact] = {}

    @cached_property
    def counts(self) -> dict[tuple[int, str | None], int]:
        """The number of units for each sheet and stored reviewer."""
        with reading(self._queue) as connection:
            rows = connection.execute("SELECT sheet, reviewer, count(*) FROM queue GROUP BY sheet, reviewer")
            return {(sheet, reviewer): count for sheet, reviewer, count in rows}

    def read(self, unit_ids: Iterable[int]) -> dict[int, UnitFact]:
        """Return the facts by unit id. They include those of ``unit_ids`` that the queue has, and perhaps others."""
        if missing := sorted(set(unit_ids) - self._known.keys()):
            with reading(self._queue) as connection:
                for start in range(0, len(missing), _IDS_PER_QUERY):
                    part = missing[start : start + _IDS_PER_QUERY]
                    statement = _SELECT.replace("(?)", f"({','.join('?' * len(part))})")
                    for key, rank, sheet, name, risk, tile, blob in connection.execute(
                        statement, [_HEADER_BYTES, *part]
                    ):
                        self._known[key] = UnitFact(rank, sheet, name, risk, bool(tile), blob_bounds(blob))
        return self._known


_SELECT = (
    "SELECT unit_id, rank, sheet, reviewer, 1.0 * expected_errors / max(pixels, 1), "
    "object_id IS NULL AND feature_id IS NULL, substr(geom, 1, ?) FROM queue WHERE unit_id IN (?)"
)


@lru_cache(maxsize=1)
def unit_facts(queue: Path, stamp: tuple[int, ...] | None) -> UnitFacts:
    """Return the cache of a queue's units. ``stamp`` is its ``file_stamp``, so a replaced queue gets a new one."""
    return UnitFacts(queue)
