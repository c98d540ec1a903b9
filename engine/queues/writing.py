"""Writing a queue as a GeoPackage."""

from __future__ import annotations

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from ..files.atomic import writing
from ..store.queue_info import AUDIT_LAYER, LAYER, QueueInfo, connect_sqlite, read_info
from ..vectors.writing import Columns, write_geopackage

TRAIT = "trait:"
"""Columns of the units that start with this go to the table ``unit_traits``, as one array each."""


def write_queue(draft: Path, target: Path, units: Columns, points: Columns, crs: str | None, info: QueueInfo) -> None:
    fields = {name: values for name, values in units.items() if not name.startswith(TRAIT)}
    by_id = np.argsort(units["unit_id"])
    traits = ((name.removeprefix(TRAIT), units[name][by_id].tobytes()) for name in units if name not in fields)
    write_geopackage(draft, target, {LAYER: ("Polygon", fields), AUDIT_LAYER: ("Point", points)}, crs, info.rows())
    with writing(target, sqlite3.Error), closing(connect_sqlite(draft, "rw")) as connection:
        connection.execute("CREATE UNIQUE INDEX queue_unit_id ON queue (unit_id)")
        connection.execute("CREATE INDEX queue_object_id ON queue (object_id)")
        # It has all that the dock reads on opening, which then need not page through the geometries.
        walked = 'rank, unit_id, "class", sheet, pixels, reviewer, area, expected_errors'
        connection.execute(f"CREATE INDEX queue_walk ON queue ({walked})")
        connection.execute("BEGIN")
        connection.execute("CREATE TABLE unit_traits (name TEXT PRIMARY KEY, data BLOB NOT NULL)")
        connection.executemany("INSERT INTO unit_traits VALUES (?, ?)", traits)
        connection.execute("COMMIT")
    read_info(draft)


def copy_queue(source: Path, draft: Path, target: Path, info: QueueInfo) -> None:
    """The units and points of ``source`` under another record, with the paths that it gives the sheets."""
    shutil.copyfile(source, draft)
    with writing(target, sqlite3.Error), closing(connect_sqlite(draft, "rw")) as connection:
        # The spatial index's triggers name these functions, and never call them while geometries stay as they are.
        for name in ("ST_IsEmpty", "ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY"):
            connection.create_function(name, 1, lambda _: None)
        connection.create_function("path_of", 1, lambda sheet: info.sources[sheet].classes)
        connection.execute("BEGIN")
        connection.execute("UPDATE queue SET source = path_of(sheet)")
        connection.execute("UPDATE audit SET source = path_of(sheet)")
        connection.executemany("UPDATE maptriage SET value = ? WHERE key = ?", [x[::-1] for x in info.rows().items()])
        connection.execute("COMMIT")
