"""Writing the queue file, which is a GeoPackage of the ranked units, the audit points and their metadata."""

from __future__ import annotations

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from ..files.atomic import writing
from ..files.sqlite_files import connect_sqlite
from ..store.queue_info import AUDIT_LAYER, LAYER, QueueInfo, read_info
from ..vectors.writing import Columns, write_geopackage

UNIT_FEATURE_PREFIX = "trait:"
"""Marks the columns that are features for active learning. Each is stored as one array in the table ``unit_traits``."""


def write_queue(
    temporary: Path, target: Path, units: Columns, points: Columns, crs: str | None, info: QueueInfo
) -> None:
    """Write a queue file, and check that its metadata can be read back.

    Args:
        temporary: The file to write. The caller moves it to ``target``.
        target: The final path, which error messages name.
        units: The result of ``unit_columns``.
        points: The result of ``audit_columns``.
        crs: The CRS of the geometries as WKT, or None.
        info: The metadata to store.
    """
    fields = {name: values for name, values in units.items() if not name.startswith(UNIT_FEATURE_PREFIX)}
    by_id = np.argsort(units["unit_id"])
    features = (
        (name.removeprefix(UNIT_FEATURE_PREFIX), units[name][by_id].tobytes()) for name in units if name not in fields
    )
    write_geopackage(temporary, target, {LAYER: ("Polygon", fields), AUDIT_LAYER: ("Point", points)}, crs, info.rows())
    with writing(target, sqlite3.Error), closing(connect_sqlite(temporary, "rw")) as connection:
        connection.execute("CREATE UNIQUE INDEX queue_unit_id ON queue (unit_id)")
        connection.execute("CREATE INDEX queue_object_id ON queue (object_id)")
        # This index covers all that the dock reads on opening, so that it need not page through the geometries.
        covered = 'rank, unit_id, "class", sheet, pixels, reviewer, area, expected_errors'
        connection.execute(f"CREATE INDEX queue_walk ON queue ({covered})")
        connection.execute("BEGIN")
        connection.execute("CREATE TABLE unit_traits (name TEXT PRIMARY KEY, data BLOB NOT NULL)")
        connection.executemany("INSERT INTO unit_traits VALUES (?, ?)", features)
        connection.execute("COMMIT")
    read_info(temporary)


def copy_queue(source: Path, temporary: Path, target: Path, info: QueueInfo) -> None:
    """Copy the queue file ``source`` to ``temporary``, and replace its metadata and sheet paths with ``info``'s.

    ``target`` is the final path, which error messages name.
    """
    shutil.copyfile(source, temporary)
    with writing(target, sqlite3.Error), closing(connect_sqlite(temporary, "rw")) as connection:
        # The spatial index's triggers name these functions, and never call them while geometries stay as they are.
        for name in ("ST_IsEmpty", "ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY"):
            connection.create_function(name, 1, lambda _: None)
        connection.create_function("path_of", 1, lambda sheet: info.sources[sheet].classes)
        connection.execute("BEGIN")
        connection.execute("UPDATE queue SET source = path_of(sheet)")
        connection.execute("UPDATE audit SET source = path_of(sheet)")
        rows = [(value, key) for key, value in info.rows().items()]
        connection.executemany("UPDATE maptriage SET value = ? WHERE key = ?", rows)
        connection.execute("COMMIT")
