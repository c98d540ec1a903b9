"""Opening SQLite files, which queues, journals and GeoPackages all are."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote


def connect_sqlite(path: Path, mode: str) -> sqlite3.Connection:
    """Open a connection in autocommit mode. ``mode`` is ``ro``, ``rw``, or ``rwc`` to create the file."""
    address = "file:///" + quote(os.fsencode(path.absolute().as_posix().removeprefix("/")), safe="/:")
    return sqlite3.connect(f"{address}?mode={mode}", uri=True, isolation_level=None, timeout=10)


def select_rows(path: Path, statement: str, mode: str = "ro") -> list[Any]:
    """Return the rows of a query, or none if the file cannot answer it."""
    with suppress(sqlite3.Error, ValueError, MemoryError), closing(connect_sqlite(path, mode)) as connection:
        return connection.execute(statement).fetchall()
    return []


def is_intact(path: Path) -> bool:
    """Return whether SQLite finds every page of a file in order. An empty file is not intact."""
    return select_rows(path, "PRAGMA quick_check(1)") == [("ok",)] and path.stat().st_size > 0
