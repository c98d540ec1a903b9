"""One reviewer's journal: an append-only SQLite file that is on the disk after every decision.

It has no spatial table and no write-ahead log, so plain sqlite3 can write it, on a network share too. It is open
only during a read or a write.
"""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path

from ..errors import MapTriageError
from .queue_info import connect_sqlite

FORMAT_VERSION = 1
SUFFIX = ".decisions.sqlite"
PATTERN = "*.decisions*.sqlite"
"""It takes in the names that browsers and file managers give to copies."""
CORRECTIONS = ("unit", "object", "shape")


@dataclass(frozen=True)
class Decision:
    """One row. ``kind`` is verdict, answer, one of ``CORRECTIONS``, undo or redo. Classes are legend codes.

    A correction with a ``point_id`` was prompted by that audit point. ``target`` is the row undone or redone.
    ``changed_pixels``, ``out_of_turn`` and ``map_seen`` are as ``Review`` takes them.
    """

    decision_id: str
    reviewer: str
    time: str
    kind: str
    verdict: str | None = None
    unit_id: int | None = None
    object_id: int | None = None
    point_id: int | None = None
    sheet: int | None = None
    old_class: int | None = None
    new_class: int | None = None
    from_class: int | None = None
    geometry: bytes | None = None
    seconds: float | None = None
    note: str | None = None
    target: str | None = None
    changed_pixels: int | None = None
    out_of_turn: bool | None = None
    map_seen: bool | None = None


_COLUMNS = len(fields(Decision))
_SCHEMA = (
    "CREATE TABLE journal (format_version INTEGER NOT NULL, queue_id TEXT NOT NULL, reviewer TEXT NOT NULL)",
    """CREATE TABLE decisions (
        number INTEGER PRIMARY KEY, decision_id TEXT NOT NULL, reviewer TEXT NOT NULL, time TEXT NOT NULL,
        kind TEXT NOT NULL, verdict TEXT, unit_id INTEGER, object_id INTEGER, point_id INTEGER, sheet INTEGER,
        old_class INTEGER, new_class INTEGER, from_class INTEGER, geometry BLOB, seconds REAL, note TEXT, target TEXT,
        changed_pixels INTEGER, out_of_turn INTEGER, map_seen INTEGER
    )""",
    "CREATE TRIGGER no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'append-only'); END",
    "CREATE TRIGGER no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'append-only'); END",
)
_INSERT = "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


def journal_path(queue: Path, reviewer: str) -> Path:
    """Characters that a file's name cannot have, and the dot, are written as their code."""
    name = re.sub(r"[^\w -]", lambda match: f"%{ord(match[0]):02X}", reviewer)
    return queue.with_name(f"{queue.stem}.{name}{SUFFIX}")


def queue_stem(journal: Path) -> str:
    """A reviewer's part of the name has no dot, so ``queue.v2.ana…`` is not named for ``queue.gpkg``."""
    return journal.name.rpartition(".decisions")[0].rpartition(".")[0]


def is_named_for(journal: Path, queue: Path) -> bool:
    return queue_stem(journal) == queue.stem


class Journal:
    """``queue_id`` and ``reviewer`` are None until the file has been read and found to have its first decision."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.queue_id: str | None = None
        self.reviewer: str | None = None
        self.rows: list[Decision] = []
        self.unit_ids: set[int | None] = set()

    def refresh(self) -> None:
        """Read the rows added since the last time."""
        try:
            # Not read-only, since SQLite must be able to roll back what a killed writer left half done.
            with closing(connect_sqlite(self.path, "rw")) as connection:
                connection.execute("BEGIN")
                self._read(connection)
        except (sqlite3.Error, TypeError, ValueError) as error:
            raise MapTriageError("bad_journal", path=self.path, cause=error) from error

    def append(self, queue_id: str, reviewer: str, make: Callable[[], Sequence[Decision]]) -> None:
        """Add all of the rows or none. ``make`` is called under the lock, once ``rows`` is up to date."""
        try:
            with closing(connect_sqlite(self.path, "rwc")) as connection:
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("PRAGMA fullfsync = ON")
                connection.execute("BEGIN IMMEDIATE")
                if not self._read(connection):
                    for statement in _SCHEMA:
                        connection.execute(statement)
                    connection.execute("INSERT INTO journal VALUES (?, ?, ?)", (FORMAT_VERSION, queue_id, reviewer))
                    # If the file was deleted while in use, this is the last copy of its rows.
                    connection.executemany(_INSERT, (tuple(vars(row).values()) for row in self.rows))
                elif self.queue_id != queue_id:
                    raise MapTriageError("foreign_journal", path=self.path)
                rows = make()
                connection.executemany(_INSERT, (tuple(vars(row).values()) for row in rows))
                connection.execute("COMMIT")
        except sqlite3.Error as error:
            raise MapTriageError("not_saved", path=self.path, cause=error) from error
        self.queue_id, self.reviewer = queue_id, self.reviewer or reviewer
        self._take(rows)

    def _take(self, rows: Sequence[Decision]) -> None:
        self.rows.extend(rows)
        self.unit_ids.update(row.unit_id for row in rows)

    def _read(self, connection: sqlite3.Connection) -> bool:
        """False for an empty file, which is what remains if the first decision was never acknowledged."""
        if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return False
        (version,) = connection.execute("SELECT format_version FROM journal").fetchone()
        if version > FORMAT_VERSION:
            raise MapTriageError("newer_format", path=self.path, found=version, known=FORMAT_VERSION)
        self.queue_id, self.reviewer = connection.execute("SELECT queue_id, reviewer FROM journal").fetchone()
        last = connection.execute("SELECT decision_id FROM decisions WHERE number = ?", (len(self.rows),)).fetchone()
        if self.rows and last != (self.rows[-1].decision_id,):
            self.rows.clear()  # The file was swapped for another copy.
            self.unit_ids.clear()
        new = connection.execute("SELECT * FROM decisions WHERE number > ? ORDER BY number", (len(self.rows),))
        self._take([Decision(*row[1 : _COLUMNS + 1]) for row in new])
        return True
