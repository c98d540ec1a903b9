"""Reads the units and the audit points of a queue file."""

from __future__ import annotations

import sqlite3
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..files.paths import unreadable
from ..files.sqlite_files import connect_sqlite
from ..geometry.gpkg_blob import blob_wkb
from ..geometry.polygons import Shape

_UNITS = (
    'SELECT unit_id, rank, "class", runner_up, pixels, area, expected_errors, object_id, feature_id, reviewer, sheet, '
    "score, boundary_risk, interior_risk FROM queue"
)
_POINTS = 'SELECT point_id, stratum, inclusion_probability, unit_id, reviewer, sheet, "row", col, geom, '


@dataclass(frozen=True)
class Unit:
    """One area of the map that is reviewed as a whole: a tile, a polygon or one of your own features.

    Attributes:
        unit_id: The id by which decisions refer to the unit.
        rank: Its place in the stored order, from 1.
        mapped: The legend code of its commonest class on the map.
        runner_up: The legend code of the commonest second choice besides ``mapped``, or None if there is none.
        pixels: The number of its valid pixels.
        area: Their ground area in m², or in pixels if the map has no CRS.
        expected_errors: The number of wrong pixels that the model expects, or None if the queue has no risk.
        object_id: The object that a polygon unit is a piece of, or None.
        feature_id: The id of the feature of your own layer that the unit comes from, or None.
        reviewer: The reviewer that it is assigned to, or None if the queue is not shared.
        sheet: The position of its class raster in the queue, from 0.
        score: The value that the policy ranked it by.
        boundary_risk: The mean risk of its pixels that touch another class, or None if that is unknown.
        interior_risk: The mean risk of its other pixels, or None if that is unknown.
    """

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
    """The main columns of many units as arrays, in order of rank.

    ``codes`` has the mapped classes, and ``mine`` is a mask of one reviewer's share. ``expected_errors`` is -1 if the
    queue has no risk.
    """

    ids: np.ndarray
    ranks: np.ndarray
    codes: np.ndarray
    sheets: np.ndarray
    pixels: np.ndarray
    mine: np.ndarray
    areas: np.ndarray
    expected_errors: np.ndarray

    def where(self, chosen: np.ndarray) -> UnitTable:
        """Return the units that are true in the mask ``chosen``."""
        return self if chosen.all() else UnitTable(*(getattr(self, item.name)[chosen] for item in fields(self)))

    @cached_property
    def _by_id(self) -> np.ndarray:
        return np.argsort(self.ids)

    def find(self, ids: Sequence[int]) -> np.ndarray:
        """Return the position of each unit id, or -1 for an id that is not in the table."""
        if not len(self.ids):
            return np.full(len(ids), -1)
        found = self._by_id[np.searchsorted(self.ids, ids, sorter=self._by_id).clip(max=len(self.ids) - 1)]
        return np.where(self.ids[found] == ids, found, -1)


@dataclass(frozen=True)
class AuditPoint:
    """One randomly sampled pixel whose true class an auditor gives, so that the map's accuracy can be estimated.

    Attributes:
        point_id: The id by which answers refer to the point.
        stratum: The legend code of the mapped class, which an auditor must not see before answering.
        inclusion_probability: The probability that this pixel is in the sample. It grows when points are added.
        unit_id: The unit that contains the point, or None.
        reviewer: The reviewer that it is assigned to, or None if the queue is not shared.
        sheet: The position of its class raster in the queue, from 0.
        row: The pixel's row in that raster.
        col: The pixel's column in that raster.
        x: The point's x coordinate in the queue's CRS.
        y: The point's y coordinate in the queue's CRS.
        design_stratum: The name of the stratum that it was drawn in, which is its mapped class or a part of that class.
            An auditor must not see this either.
    """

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
    design_stratum: str = ""


@contextmanager
def reading(queue: Path) -> Iterator[sqlite3.Connection]:
    """Open a queue read-only. SQLite errors in the block become ``MapTriageError``."""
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
    *values, blob, design_stratum = row
    wkb = blob_wkb(blob)
    return AuditPoint(*(*values, *struct.unpack_from("><"[wkb[0]] + "2d", wkb, 5), design_stratum))


def read_units(queue: Path) -> list[Unit]:
    """Read all units, in order of rank."""
    return [Unit(*row) for row in _select(queue, _UNITS + " ORDER BY rank")]


def read_unit_table(queue: Path, assigned: Sequence[str], reviewer: str) -> UnitTable:
    """Read all units as arrays, and mark the share of ``reviewer``.

    ``assigned`` names the reviewers that the queue is divided among. Anyone else's share is the whole queue.
    """
    share = next((name for name in assigned if name.casefold() == reviewer.casefold()), None)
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
    """Return the id, the sheet and the centre's x and y of each unit whose bounding box intersects ``bounds``.

    ``bounds`` are left, bottom, right and top in the queue's CRS.
    """
    statement = (
        "SELECT unit_id, sheet, (minx + maxx) / 2, (miny + maxy) / 2 FROM rtree_queue_geom CROSS JOIN queue "
        "ON fid = id WHERE maxx >= ? AND maxy >= ? AND minx <= ? AND miny <= ?"
    )
    return _select(queue, statement, *bounds)


def units_around(queue: Path, places: Iterable[tuple[float, float, int]]) -> Iterator[list[tuple[int, bytes]]]:
    """Yield, for each x, y and sheet, the id and the WKB of the units of that sheet whose bounding box holds it."""
    statement = (
        "SELECT unit_id, geom FROM rtree_queue_geom CROSS JOIN queue ON fid = id "
        "WHERE maxx >= ? AND maxy >= ? AND minx <= ? AND miny <= ? AND sheet = ?"
    )
    with reading(queue) as connection:
        for x, y, sheet in places:
            yield [(unit_id, blob_wkb(blob)) for unit_id, blob in connection.execute(statement, (x, y, x, y, sheet))]


def largest_ids(queue: Path) -> tuple[int, int]:
    """Return the largest unit id and the largest audit point id, or 0 where there is none."""
    statement = "SELECT (SELECT max(unit_id) FROM queue), (SELECT max(point_id) FROM audit)"
    ((unit_id, point_id),) = _select(queue, statement)
    return unit_id or 0, point_id or 0


def read_points(queue: Path) -> list[AuditPoint]:
    """Read the audit points that were drawn with the queue, in order. ``audit_plan`` gives the added ones too."""
    has_design = any(row[1] == "design_stratum" for row in _select(queue, "PRAGMA table_info(audit)"))
    statement = _POINTS + ("design_stratum" if has_design else "stratum_name") + ' FROM audit ORDER BY "order"'
    return [_point(row) for row in _select(queue, statement)]


def read_unit(queue: Path, unit_id: int) -> Unit:
    """Read one unit. ``MapTriageError`` is raised if the queue has no unit with that id."""
    return _unit_and_geometry(queue, _file_stamp(queue), int(unit_id))[0]


def _file_stamp(queue: Path) -> tuple[int, ...]:
    """Return a cache key that changes when the file is replaced."""
    try:
        status = queue.stat()
    except OSError as error:
        raise unreadable(queue, error) from error
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=4)
def _unit_and_geometry(queue: Path, stamp: tuple[int, ...], unit_id: int) -> tuple[Unit, bytes]:
    """Read a unit and its WKB.

    This is cached because one key press needs its unit several times, and each new connection reads the whole schema.
    """
    with reading(queue) as connection:
        for row in connection.execute(_UNITS + " WHERE unit_id = ?", (unit_id,)).fetchall():
            (blob,) = connection.execute("SELECT geom FROM queue WHERE unit_id = ?", (unit_id,)).fetchone()
            return Unit(*row), blob_wkb(blob)
    raise MapTriageError("unknown_unit", path=queue, value=unit_id)


def unit_geometries(queue: Path) -> dict[int, bytes]:
    """Return the WKB of every unit, by id."""
    return {unit_id: blob_wkb(blob) for unit_id, blob in _select(queue, "SELECT unit_id, geom FROM queue")}


def geometries_of(queue: Path, unit_ids: Sequence[int]) -> list[bytes]:
    """Return the WKB of the given units, in the same order."""
    with reading(queue) as connection:
        rows = (connection.execute("SELECT geom FROM queue WHERE unit_id = ?", (key,)) for key in unit_ids)
        return [blob_wkb(row.fetchone()[0]) for row in rows]


def unit_geometry(queue: Path, unit: Unit) -> bytes:
    """Return the WKB of one unit."""
    return _unit_and_geometry(queue, _file_stamp(queue), unit.unit_id)[1]


def object_geometry(queue: Path, object_id: int) -> bytes:
    """Return all pieces of an object as the WKB of one multipolygon."""
    pieces = _select(queue, "SELECT geom FROM queue WHERE object_id = ?", object_id)
    return Shape([polygon for (blob,) in pieces for polygon in Shape.from_wkb(blob_wkb(blob)).polygons]).to_wkb()
