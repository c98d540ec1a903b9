"""The units and audit points of a queue file."""

from __future__ import annotations

import sqlite3
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..files.paths import unreadable
from ..geometry.gpkg_blob import blob_wkb
from .queue_info import connect_sqlite

_UNITS = (
    'SELECT unit_id, rank, "class", runner_up, pixels, area, expected_errors, object_id, feature_id, reviewer, sheet, '
    "score, boundary_risk, interior_risk FROM queue"
)
_POINTS = 'SELECT point_id, stratum, inclusion_probability, unit_id, reviewer, sheet, "row", col, geom FROM audit'


@dataclass(frozen=True)
class Unit:
    """``mapped`` and ``runner_up`` are legend codes. ``sheet`` is the class raster's position in the queue."""

    unit_id: int
    rank: int
    mapped: int
    runner_up: int | None
    pixels: int
    area: float
    expected_errors: float | None
    object_id: int | None
    feature_id: int | None
    reviewer: str | None
    sheet: int
    score: float | None
    boundary_risk: float | None
    interior_risk: float | None


@dataclass(frozen=True)
class UnitTable:
    """Units by rank, as arrays. ``expected_errors`` is -1 without a model. ``mine`` marks one reviewer's share."""

    ids: np.ndarray
    ranks: np.ndarray
    codes: np.ndarray
    sheets: np.ndarray
    pixels: np.ndarray
    mine: np.ndarray
    areas: np.ndarray
    expected_errors: np.ndarray

    def where(self, chosen: np.ndarray) -> UnitTable:
        return self if chosen.all() else UnitTable(*(getattr(self, item.name)[chosen] for item in fields(self)))

    @cached_property
    def _by_id(self) -> np.ndarray:
        return np.argsort(self.ids)

    def find(self, ids: Sequence[int]) -> np.ndarray:
        """The position of each id, or -1."""
        if not len(self.ids):
            return np.full(len(ids), -1)
        found = self._by_id[np.searchsorted(self.ids, ids, sorter=self._by_id).clip(max=len(self.ids) - 1)]
        return np.where(self.ids[found] == ids, found, -1)


@dataclass(frozen=True)
class AuditPoint:
    """``stratum`` is the mapped class's code, which an auditor must not see before answering."""

    point_id: int
    stratum: int
    inclusion_probability: float
    unit_id: int | None
    reviewer: str | None
    sheet: int
    row: int
    col: int
    x: float
    y: float


@contextmanager
def reading(queue: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(connect_sqlite(queue, "ro")) as connection:
            yield connection
    except sqlite3.Error as error:
        if not queue.exists():
            raise MapTriageError("missing_file", path=queue) from error
        raise MapTriageError("not_a_queue", path=queue) from error


def _select(queue: Path, statement: str, *values: Any) -> list[tuple[Any, ...]]:
    with reading(queue) as connection:
        return connection.execute(statement, values).fetchall()


def _point(row: tuple[Any, ...]) -> AuditPoint:
    wkb = blob_wkb(row[-1])
    return AuditPoint(*row[:-1], *struct.unpack_from("><"[wkb[0]] + "2d", wkb, 5))


def read_units(queue: Path) -> list[Unit]:
    return [Unit(*row) for row in _select(queue, _UNITS + " ORDER BY rank")]


def read_unit_table(queue: Path, dealt: Sequence[str], reviewer: str) -> UnitTable:
    """All units are a reviewer's unless they are among those ``dealt`` a share."""
    share = next((name for name in dealt if name.casefold() == reviewer.casefold()), None)
    statement = (
        'SELECT unit_id, rank, "class", sheet, pixels, ? IS NULL OR reviewer IS ?, area, ifnull(expected_errors, -1) '
        "FROM queue ORDER BY rank"
    )
    with reading(queue) as connection:
        columns = (
            np.fromiter(chain.from_iterable(connection.execute(statement, (share, share))), float).reshape(-1, 8).T
        )
    ids, ranks, codes, sheets, pixels = columns[:5].astype(np.int64, order="C")
    return UnitTable(ids, ranks, codes, sheets, pixels, columns[5] > 0, columns[6].copy(), columns[7].copy())


def units_in(queue: Path, bounds: Sequence[float]) -> list[tuple[int, int, float, float]]:
    """The id, sheet and middle of each unit near a box: left, bottom, right and top in the queue's CRS."""
    statement = (
        "SELECT unit_id, sheet, (minx + maxx) / 2, (miny + maxy) / 2 FROM rtree_queue_geom CROSS JOIN queue "
        "ON fid = id WHERE maxx >= ? AND maxy >= ? AND minx <= ? AND miny <= ?"
    )
    return _select(queue, statement, *bounds)


def read_points(queue: Path) -> list[AuditPoint]:
    return [_point(row) for row in _select(queue, _POINTS + ' ORDER BY "order"')]


def read_unit(queue: Path, unit_id: int) -> Unit:
    return _unit_and_geometry(queue, _stamp(queue), int(unit_id))[0]


def _stamp(queue: Path) -> tuple[int, ...]:
    """It changes when the file is replaced."""
    try:
        status = queue.stat()
    except OSError as error:
        raise unreadable(queue, error) from error
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=4)
def _unit_and_geometry(queue: Path, stamp: tuple[int, ...], unit_id: int) -> tuple[Unit, bytes]:
    """One key asks for its unit several times, and each new connection has to read the whole schema."""
    with reading(queue) as connection:
        for row in connection.execute(_UNITS + " WHERE unit_id = ?", (unit_id,)).fetchall():
            (blob,) = connection.execute("SELECT geom FROM queue WHERE unit_id = ?", (unit_id,)).fetchone()
            return Unit(*row), blob_wkb(blob)
    raise MapTriageError("unknown_unit", path=queue, value=unit_id)


def unit_geometries(queue: Path) -> dict[int, bytes]:
    return {unit_id: blob_wkb(blob) for unit_id, blob in _select(queue, "SELECT unit_id, geom FROM queue")}


def geometries_of(queue: Path, unit_ids: Sequence[int]) -> list[bytes]:
    with reading(queue) as connection:
        rows = (connection.execute("SELECT geom FROM queue WHERE unit_id = ?", (key,)) for key in unit_ids)
        return [blob_wkb(row.fetchone()[0]) for row in rows]


def unit_geometry(queue: Path, unit: Unit) -> bytes:
    return _unit_and_geometry(queue, _stamp(queue), unit.unit_id)[1]


def object_geometry(queue: Path, object_id: int) -> bytes:
    """The pieces of an object as one multipolygon."""
    polygons = [blob_wkb(blob) for (blob,) in _select(queue, "SELECT geom FROM queue WHERE object_id = ?", object_id)]
    return struct.pack("<BII", 1, 6, len(polygons)) + b"".join(polygons)
