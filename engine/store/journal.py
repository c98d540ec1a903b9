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
"""A glob for journals. It also matches the names that browsers and file managers give to copies."""
CORRECTIONS = ("unit", "object", "shape")
"""The kinds of row that change the map: a relabelled unit, a relabelled object, and a drawn or selected polygon."""


@dataclass(frozen=True)
class Decision:
    """One row of a reviewer's journal: a verdict, a correction, an audit answer, an undo or a redo.

    Classes are legend codes. A field that does not apply to the kind of row is None.

    Attributes:
        decision_id: A UUID that identifies the row in all copies of the journal.
        reviewer: The name of the reviewer.
        time: When the row was saved, in UTC and ISO 8601. Corrections apply in this order.
        kind: ``verdict``, ``answer``, ``undo``, ``redo``, or one of the corrections ``unit``, ``object`` and ``shape``.
        verdict: ``correct``, ``corrected``, ``wrong`` or ``unsure``. For an answer, it is about the mapped class.
        unit_id: The unit that was reviewed.
        object_id: The object that an ``object`` correction relabels.
        point_id: The audit point that was answered, or that prompted a correction.
        sheet: The position in the queue of the class raster that holds the unit or the point.
        old_class: The mapped class, for a verdict or an answer. For a correction it is ``from_class`` if that is set,
            and otherwise the class that the relabelled unit had until then.
        new_class: The class that a correction assigns, or that the auditor saw.
        from_class: The only class that a correction changes, or None if it changes every class.
        geometry: The outline of a correction, as WKB in the queue's CRS.
        seconds: The time that the reviewer spent on the decision.
        note: The reviewer's note.
        target: The ``decision_id`` of the row that is undone or redone.
        changed_pixels: The number of pixels that a correction changed, if the caller gave it.
        out_of_turn: True (read back as 1) if an answer was given ahead of the audit's order. It counts once the order
            reaches it.
        map_seen: True (read back as 1) if an answer was not blind, because the reviewer had seen the map there.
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


# The fields of Decision are in the order of the table's columns, and rows are read and written by position.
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
    """Return the path of a reviewer's journal. The name's dots and other punctuation are percent-encoded."""
    name = re.sub(r"[^\w -]", lambda match: f"%{ord(match[0]):02X}", reviewer)
    return queue.with_name(f"{queue.stem}.{name}{SUFFIX}")


def queue_stem(journal: Path) -> str:
    """Return the stem of the queue that a journal is named for.

    The reviewer's part of the name has no dot, so ``queue.v2.ana.decisions.sqlite`` gives ``queue.v2``.
    """
    return journal.name.rpartition(".decisions")[0].rpartition(".")[0]


def is_named_for(journal: Path, queue: Path) -> bool:
    """Return whether a journal's file name says that it belongs to ``queue``."""
    return queue_stem(journal) == queue.stem


class Journal:
    """One journal file, with the rows that have been read from it or written to it.

    Attributes:
        path: The file, which is created with the first decision.
        queue_id: The id of its queue, or None until the file has been written or read with a decision in it.
        reviewer: The name of its reviewer, or None likewise.
        rows: All rows in the order of writing, including undo and redo.
        unit_ids: The ``unit_id`` of every row, whether or not it was undone.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.queue_id: str | None = None
        self.reviewer: str | None = None
        self.rows: list[Decision] = []
        self.unit_ids: set[int | None] = set()

    def refresh(self) -> None:
        """Read the rows that were added since the last read. An unreadable file raises ``MapTriageError``."""
        try:
            # Not read-only, since SQLite must be able to roll back what a killed writer left half done.
            with closing(connect_sqlite(self.path, "rw")) as connection:
                connection.execute("BEGIN")
                self._read(connection)
        except (sqlite3.Error, TypeError, ValueError) as error:
            raise MapTriageError("bad_journal", path=self.path, cause=error) from error

    def append(self, queue_id: str, reviewer: str, make_rows: Callable[[], Sequence[Decision]]) -> None:
        """Write rows in one transaction, and create the file if necessary.

        ``make_rows`` is called under the write lock, once ``rows`` is up to date, and returns the rows to add.

        Raises:
            MapTriageError: The rows could not be saved, or the file belongs to another queue or has a newer format.
        """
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
                rows = make_rows()
                connection.executemany(_INSERT, (tuple(vars(row).values()) for row in rows))
                connection.execute("COMMIT")
        except sqlite3.Error as error:
            raise MapTriageError("not_saved", path=self.path, cause=error) from error
        self.queue_id, self.reviewer = queue_id, self.reviewer or reviewer
        self._remember(rows)

    def _remember(self, rows: Sequence[Decision]) -> None:
        self.rows.extend(rows)
        self.unit_ids.update(row.unit_id for row in rows)

    def _read(self, connection: sqlite3.Connection) -> bool:
        """Read the new rows. Return False for an empty file, which remains if the first write never finished."""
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
        self._remember([Decision(*row[1 : _COLUMNS + 1]) for row in new])
        return True
