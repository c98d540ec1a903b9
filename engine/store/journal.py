"""One reviewer's journal: an append-only SQLite file that is on the disk after every decision.

It has no spatial table and no write-ahead log, so plain sqlite3 can write it, on a network share too. It is open
only during a read or a write, and reading never changes it. ``journal_format`` has its tables and checksums.
"""

from __future__ import annotations

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from ..errors import MapTriageError
from ..files.review_guard import JOURNAL_PATTERN as PATTERN
from ..files.review_guard import named_queue
from ..files.sqlite_files import connect_sqlite
from . import journal_files, journal_format
from .decision import CORRECTIONS, EVENTS, KINDS, Decision
from .journal_format import READ_ERRORS, Header
from .journal_salvage import salvage

__all__ = ["CORRECTIONS", "PATTERN", "SUFFIX", "Decision", "Journal", "is_named_for", "journal_path"]

SUFFIX = ".decisions.sqlite"
_ACCESS_ERRORS = ("locked", "unable to open", "readonly", "disk I/O", "is full", "permission")
"""Parts of the SQLite messages that are about reaching a file, and say nothing against its content."""


def journal_path(queue: Path, reviewer: str) -> Path:
    """Return the path of a reviewer's journal. The name's dots and other punctuation are percent-encoded."""
    name = re.sub(r"[^\w -]", lambda match: f"%{ord(match[0]):02X}", reviewer)
    return queue.with_name(f"{queue.stem}.{name}{SUFFIX}")


def is_named_for(journal: Path, queue: Path) -> bool:
    """Return whether a journal's file name says that it belongs to ``queue``."""
    return named_queue(journal).stem == queue.stem


class Journal:
    """One journal file, with the rows that have been read from it or written to it.

    The first read checks every row. Later reads and writes check only what is new, so their time does not grow.

    Attributes:
        path: The file, which is created with the first decision.
        queue_id: The id of its queue, or None until the file has been written or read.
        reviewer: The name of its reviewer, or None likewise.
        rows: All rows in the order of writing, including events and reversals.
        unit_ids: The ``unit_id`` of every row but the reversals, whether or not it was undone.
        last_point_id: The largest ``point_id`` of any row that it has had, or 0.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.queue_id: str | None = None
        self.reviewer: str | None = None
        self.rows: list[Decision] = []
        self.unit_ids: set[int | None] = set()
        self.last_point_id = 0
        self._header: Header | None = None
        self._index: dict[tuple[str, object], list[Decision]] = defaultdict(list)

    def refresh(self) -> None:
        """Read the rows that were added since the last read.

        Raises:
            MapTriageError: The file cannot be reached, is damaged, or was written by a later release.
        """
        try:
            if not journal_files.is_unfinished(self.path):
                with journal_files.committed_state(self.path) as (connection, file):
                    self._read(connection, file)
        except (OSError, *READ_ERRORS) as error:
            if _is_access_error(error):
                raise MapTriageError("journal_unavailable", path=self.path, cause=_cause(error)) from error
            raise self._damage(error) from error

    def append(self, queue_id: str, reviewer: str, make_rows: Callable[[], Sequence[Decision]]) -> None:
        """Write rows in one transaction, which also creates the file or migrates it from format version 1.

        ``make_rows`` is called once ``rows`` is up to date, and returns the rows to add. It is called again if
        another process creates the file at the same moment.

        Raises:
            MapTriageError: The rows could not be saved, or the file is damaged, belongs to another queue or was
                written by a later release.
        """
        try:
            if not (self._needs_creating() and self._create(queue_id, self.reviewer or reviewer, make_rows)):
                self._extend(queue_id, make_rows)
        except (OSError, sqlite3.Error, UnicodeEncodeError, OverflowError) as error:
            raise MapTriageError("not_saved", path=self.path, cause=_cause(error)) from error

    @property
    def has_checksums(self) -> bool:
        """Whether the file was last seen in a format version that shows any change to a row."""
        return self._header is not None and self._header.version > 1

    def relabellings(self, unit_id: int, object_id: int | None) -> list[Decision]:
        """Return the rows that relabel this whole unit or its object."""
        return [*self._index.get(("unit", unit_id), ()), *self._index.get(("object", object_id), ())]

    def events(self, kind: str) -> Sequence[Decision]:
        """Return the rows of one kind of event, whether or not they are in effect."""
        return self._index.get(("event", kind), ())

    def reversals_of(self, decision_id: str) -> Sequence[Decision]:
        """Return the rows whose target is this row, which may be in another journal."""
        return self._index.get(("target", decision_id), ())

    def _needs_creating(self) -> bool:
        """Return whether there is no file yet, or it was emptied while ``rows`` still has its content."""
        if not self.path.exists():
            return True
        return journal_files.is_unfinished(self.path) or bool(self.rows and not self.path.stat().st_size)

    def _create(self, queue_id: str, reviewer: str, make_rows: Callable[[], Sequence[Decision]]) -> bool:
        """Create the file whole, with its first rows. Return False if another process has just created it."""
        rows = make_rows()
        with journal_files.temporary_beside(self.path) as temporary:
            with closing(connect_sqlite(temporary, "rwc")) as connection:
                connection.execute("PRAGMA journal_mode = MEMORY")
                _begin_writing(connection)
                header = journal_format.create_tables(connection, queue_id, reviewer)
                # If the file was deleted while in use, self.rows is the last copy of its rows.
                header = journal_format.insert_rows(connection, header, [*self.rows, *rows])
                connection.execute("COMMIT")
            if not (self._needs_creating() and journal_files.publish(temporary, self.path)):
                return False
        self._remember(header, rows)
        return True

    def _extend(self, queue_id: str, make_rows: Callable[[], Sequence[Decision]]) -> None:
        with closing(connect_sqlite(self.path, "rw")) as connection:
            try:
                _begin_writing(connection)
                header = self._read(connection, self.path)
            except READ_ERRORS as error:
                if _is_access_error(error):
                    raise
                raise self._damage(error) from error
            if header.queue_id != queue_id:
                raise MapTriageError("foreign_journal", path=self.path)
            if rows := make_rows():
                if header.version == 1:
                    header = journal_format.migrate(connection, header, self.rows)
                header = journal_format.insert_rows(connection, header, rows)
                connection.execute("COMMIT")
        self._remember(header, rows)

    def _read(self, connection: sqlite3.Connection, file: Path) -> Header:
        """Check and remember the new rows. ``file`` is the file that ``connection`` has open."""
        journal_format.check_size(connection, file)
        header = journal_format.read_header(connection, self.path)
        known = self._header
        if known is None or not journal_format.continues(connection, header, known, self.rows):
            known = None  # This is the first read, or the file was migrated or swapped for another copy.
        new = journal_format.read_rows(connection, header, known)
        for row in new:
            if row.kind not in KINDS:
                raise MapTriageError("unknown_row_kind", path=self.path, kind=row.kind)
        if known is None:
            for collection in (self.rows, self.unit_ids, self._index):
                collection.clear()
        self._remember(header, new)
        return header

    def _remember(self, header: Header, rows: Sequence[Decision]) -> None:
        self._header, self.queue_id, self.reviewer = header, header.queue_id, header.reviewer
        self.rows.extend(rows)
        self.unit_ids.update(row.unit_id for row in rows if not row.target)
        self.last_point_id = max([self.last_point_id, *(row.point_id for row in rows if row.point_id)])
        for row in rows:
            if row.target:
                self._index["target", row.target].append(row)
            elif row.kind in ("unit", "object"):
                self._index[row.kind, row.unit_id if row.kind == "unit" else row.object_id].append(row)
            elif row.kind in EVENTS:
                self._index["event", row.kind].append(row)

    def _damage(self, error: Exception) -> MapTriageError:
        """Return the error that names the damage and what can still be read, and keep the queue's id if it is known."""
        found = salvage(self.path)
        self.queue_id = self.queue_id or found.queue_id
        cause = f"{found.problem or error}; {len(found.rows)} saved row(s) can still be read"
        return MapTriageError("bad_journal", path=self.path, cause=cause)


def _begin_writing(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = EXTRA")
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("BEGIN IMMEDIATE")


def _is_access_error(error: Exception) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return any(words in str(error) for words in _ACCESS_ERRORS)
    return isinstance(error, OSError)


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error
