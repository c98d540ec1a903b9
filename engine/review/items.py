"""The units and audit points of a queue file."""

from __future__ import annotations

import sqlite3
import struct
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from .queue_file import connect

_UNITS = (
    'SELECT unit_id, rank, "class", runner_up, pixels, area, expected_errors, object_id, feature_id, reviewer, sheet '
    "FROM queue"
)
_POINTS = 'SELECT point_id, stratum, inclusion_probability, unit_id, reviewer, sheet, "row", col, geom FROM audit'
_ENVELOPE_BYTES = (0, 32, 48, 48, 64)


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


def _select(queue: Path, statement: str, *values: Any) -> list[tuple[Any, ...]]:
    try:
        with closing(connect(queue, "ro")) as connection:
            return connection.execute(statement, values).fetchall()
    except sqlite3.Error as error:
        if not queue.exists():
            raise MapTriageError("missing_file", path=queue) from error
        raise MapTriageError("not_a_queue", path=queue) from error


def _wkb(blob: bytes) -> bytes:
    """A GeoPackage geometry without its header."""
    return blob[8 + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :]


def _point(row: tuple[Any, ...]) -> AuditPoint:
    wkb = _wkb(row[-1])
    return AuditPoint(*row[:-1], *struct.unpack_from("><"[wkb[0]] + "2d", wkb, 5))


def read_units(queue: Path) -> list[Unit]:
    return [Unit(*row) for row in _select(queue, _UNITS + " ORDER BY rank")]


def read_points(queue: Path) -> list[AuditPoint]:
    return [_point(row) for row in _select(queue, _POINTS + ' ORDER BY "order"')]


def read_unit(queue: Path, unit_id: int) -> Unit:
    for row in _select(queue, _UNITS + " WHERE unit_id = ?", int(unit_id)):
        return Unit(*row)
    raise MapTriageError("unknown_unit", path=queue, value=unit_id)


def unit_geometries(queue: Path) -> dict[int, bytes]:
    return {unit_id: _wkb(blob) for unit_id, blob in _select(queue, "SELECT unit_id, geom FROM queue")}


def unit_geometry(queue: Path, unit: Unit) -> bytes:
    return _wkb(_select(queue, "SELECT geom FROM queue WHERE unit_id = ?", unit.unit_id)[0][0])


def object_geometry(queue: Path, object_id: int) -> bytes:
    """The pieces of an object as one multipolygon."""
    polygons = [_wkb(blob) for (blob,) in _select(queue, "SELECT geom FROM queue WHERE object_id = ?", object_id)]
    return struct.pack("<BII", 1, 6, len(polygons)) + b"".join(polygons)
