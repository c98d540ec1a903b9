"""A journal's tables, the checksums that show damage to them, and the migration from format version 1.

A row's checksum has two halves. The first is made from the row alone, so that an intact row can be saved from a damaged
file. The second links it to the checksum before it, in a chain that starts with the queue's id and the reviewer's name.
The table ``journal`` records the number of rows and the last checksum, so that rows missing at the end are noticed too.
Version 1 has no checksums, so its rows are only checked for being well formed.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, fields, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..geometry.polygons import Shape
from .decision import CORRECTIONS, VERDICTS, Decision

FORMAT_VERSION = 2
_DIGITS = 16


class JournalDamageError(ValueError):
    """The content of a journal is not what was written. The text says what is wrong."""


READ_ERRORS = (sqlite3.Error, ValueError, TypeError, MemoryError)
"""What reading a damaged file can raise. A damaged length makes SQLite ask for more memory than it allows itself."""

# The fields of Decision are in the order of the table's columns, and rows are read and written by position.
_PYTHON_TYPES: dict[str, type] = {"str": str, "int": int, "bool": int, "float": float, "bytes": bytes}
_TYPES = [_PYTHON_TYPES[str(item.type).split()[0]] for item in fields(Decision)]
_VERSION_1_COLUMNS = 19
_VERSION_1_TABLES = (
    "CREATE TABLE journal (format_version INTEGER NOT NULL, queue_id TEXT NOT NULL, reviewer TEXT NOT NULL)",
    """CREATE TABLE decisions (
        number INTEGER PRIMARY KEY, decision_id TEXT NOT NULL, reviewer TEXT NOT NULL, time TEXT NOT NULL,
        kind TEXT NOT NULL, verdict TEXT, unit_id INTEGER, object_id INTEGER, point_id INTEGER, sheet INTEGER,
        old_class INTEGER, new_class INTEGER, from_class INTEGER, geometry BLOB, seconds REAL, note TEXT, target TEXT,
        changed_pixels INTEGER, out_of_turn INTEGER, map_seen INTEGER
    )""",
)
_VERSION_2_CHANGES = (
    "DROP TRIGGER IF EXISTS no_update",
    "DROP TRIGGER IF EXISTS no_delete",
    "ALTER TABLE journal ADD COLUMN first_checksum TEXT",
    "ALTER TABLE journal ADD COLUMN row_count INTEGER",
    "ALTER TABLE journal ADD COLUMN last_checksum TEXT",
    "ALTER TABLE decisions ADD COLUMN group_id TEXT",
    "ALTER TABLE decisions ADD COLUMN origin TEXT",
    "ALTER TABLE decisions ADD COLUMN extra TEXT",
    "ALTER TABLE decisions ADD COLUMN checksum TEXT",
)
_TRIGGERS = (
    "CREATE TRIGGER no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'append-only'); END",
    "CREATE TRIGGER no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'append-only'); END",
)
_INSERT = "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


@dataclass(frozen=True)
class Header:
    """The one row of the table ``journal``. In version 1, the checksums are empty and the rows are counted."""

    version: int
    queue_id: str
    reviewer: str
    first_checksum: str
    row_count: int
    last_checksum: str


def checksum(*values: Any) -> str:
    """Return a 64-bit digest of values as SQLite returns them, in hexadecimal digits."""
    text = json.dumps(values, default=lambda blob: [hashlib.sha256(blob).hexdigest()])
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


def _linked(own: str, previous: str) -> str:
    """Return a row's whole checksum, from the digest of its own values and the checksum before it."""
    return own + checksum(previous, own)


def check_size(connection: sqlite3.Connection, file: Path) -> None:
    """Raise ``JournalDamageError`` for an empty or cut file. SQLite itself reads a cut last page as zeros."""
    (pages,), (page_size,) = (connection.execute(f"PRAGMA {name}").fetchone() for name in ("page_count", "page_size"))
    if not (size := file.stat().st_size):
        raise JournalDamageError("it is empty")
    if size < pages * page_size:
        raise JournalDamageError("it is cut short")


def read_header(connection: sqlite3.Connection, path: Path) -> Header:
    """Read and check the table ``journal``. A later format version raises ``MapTriageError``, which names ``path``."""
    stored = connection.execute("SELECT * FROM journal LIMIT 2").fetchall()
    header: Sequence[Any] = stored[0] if len(stored) == 1 else [None]
    version, *values = header
    if version == 1 and [type(value) for value in values] == [str, str]:
        (count,) = connection.execute("SELECT ifnull(max(number), 0) FROM decisions").fetchone()
        return Header(1, values[0], values[1], "", count, "")
    if len(values) == 5 and values[2] == checksum(FORMAT_VERSION, *values[:2]):
        if version == FORMAT_VERSION and isinstance(values[3], int):
            return Header(version, *values)
    elif isinstance(version, int) and version > FORMAT_VERSION:
        raise MapTriageError("newer_format", path=path, found=version, known=FORMAT_VERSION)
    raise JournalDamageError("its header has been changed")


def continues(connection: sqlite3.Connection, header: Header, known: Header, rows: Sequence[Decision]) -> bool:
    """Return whether the file still starts with ``rows``, which were read when its header was ``known``."""
    if not rows or astuple(header)[:3] != astuple(known)[:3]:
        return False
    if header.version == 1:
        statement, expected = "SELECT decision_id FROM decisions WHERE number = ?", rows[-1].decision_id
    else:
        statement, expected = "SELECT checksum FROM decisions WHERE number = ?", known.last_checksum
    return connection.execute(statement, (len(rows),)).fetchall() == [(expected,)]


def read_rows(connection: sqlite3.Connection, header: Header, known: Header | None) -> list[Decision]:
    """Read and check the rows that were added since the header was ``known``, or all rows and the file's structure."""
    if known:
        count, previous = known.row_count, known.last_checksum
        cursor = connection.execute("SELECT * FROM decisions WHERE number > ? ORDER BY number", (count,))
    else:
        if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            raise JournalDamageError("its pages are damaged")
        if _columns(connection) != _expected_columns(header.version):
            raise JournalDamageError("its columns have been changed")
        count, previous = 0, header.first_checksum
        cursor = connection.execute("SELECT * FROM decisions ORDER BY number")
    rows = []
    for stored in cursor.fetchall():
        count += 1
        if stored[0] != count:
            raise JournalDamageError(f"row {count} is missing")
        row = checked_row(stored, header.version)
        if row is None or (header.version > 1 and stored[-1] != _linked(stored[-1][:_DIGITS], previous)):
            raise JournalDamageError(f"row {count} has been changed")
        rows.append(row)
        previous = "" if header.version == 1 else stored[-1]
    if count < header.row_count:
        raise JournalDamageError(f"it has {count} of its {header.row_count} rows")
    if (count, previous) != (header.row_count, header.last_checksum):
        raise JournalDamageError("its header does not match its rows")
    if header.version == 1 and not known:
        ids = {row.decision_id for row in rows}
        if len(ids) < len(rows) or any(row.target and row.target not in ids for row in rows):
            raise JournalDamageError("the id of a row has been changed")
    return rows


def _columns(connection: sqlite3.Connection) -> list[tuple[Any, ...]]:
    return [row for table in ("journal", "decisions") for row in connection.execute(f"PRAGMA table_info({table})")]


@cache
def _expected_columns(version: int) -> list[tuple[Any, ...]]:
    with closing(sqlite3.connect(":memory:")) as connection:
        for statement in (*_VERSION_1_TABLES, *(_VERSION_2_CHANGES if version > 1 else ())):
            connection.execute(statement)
        return _columns(connection)


def checked_row(stored: Sequence[Any], version: int) -> Decision | None:
    """Return a stored row as a decision, or None if its own values are damaged."""
    if version == 1:
        values = stored[1:]
        typed = all(value is None or type(value) is kind for value, kind in zip(values, _TYPES))
        if len(values) == _VERSION_1_COLUMNS and typed and _is_well_formed(row := _decision(values)):
            return row
    elif len(stored) == len(_TYPES) + 2 and str(stored[-1])[:_DIGITS] == checksum(*stored[:-1]):
        return _decision(stored[1:-1])
    return None


def _decision(values: Sequence[Any]) -> Decision:
    out_of_turn, map_seen = (None if flag is None else bool(flag) for flag in values[17:19])
    converted: list[Any] = [*values[:17], out_of_turn, map_seen, *values[19:]]
    return Decision(*converted)


def _is_well_formed(row: Decision) -> bool:
    """Return whether a row of version 1 has the values that its kind needs."""
    try:
        uuid.UUID(row.decision_id)
        if datetime.fromisoformat(row.time).tzinfo is None or not row.reviewer:
            return False
        if row.kind in CORRECTIONS:
            Shape.from_wkb(row.geometry or b"")
    except (ValueError, TypeError, MapTriageError):
        return False
    if row.kind in ("undo", "redo"):
        return row.target is not None
    needed = {"verdict": row.unit_id, "answer": row.point_id, **dict.fromkeys(CORRECTIONS, row.new_class)}
    return needed.get(row.kind) is not None and row.verdict in VERDICTS and row.target is None


def create_tables(connection: sqlite3.Connection, queue_id: str, reviewer: str) -> Header:
    """Create the tables of an empty journal, and return its header."""
    for statement in _VERSION_1_TABLES:
        connection.execute(statement)
    connection.execute("INSERT INTO journal VALUES (1, ?, ?)", (queue_id, reviewer))
    return migrate(connection, Header(1, queue_id, reviewer, "", 0, ""), [])


def migrate(connection: sqlite3.Connection, header: Header, rows: Sequence[Decision]) -> Header:
    """Bring a journal of version 1, whose rows are ``rows``, to the current version in the caller's transaction."""
    for statement in _VERSION_2_CHANGES:
        connection.execute(statement)
    connection.execute("DELETE FROM decisions")
    for statement in _TRIGGERS:
        connection.execute(statement)
    first = checksum(FORMAT_VERSION, header.queue_id, header.reviewer)
    connection.execute("UPDATE journal SET format_version = ?, first_checksum = ?", (FORMAT_VERSION, first))
    return insert_rows(connection, Header(FORMAT_VERSION, header.queue_id, header.reviewer, first, 0, first), rows)


def insert_rows(connection: sqlite3.Connection, header: Header, rows: Sequence[Decision]) -> Header:
    """Append rows with their checksums in the caller's transaction, and return the new header."""
    count, last = header.row_count, header.last_checksum
    for row in rows:
        count += 1
        values = [_as_stored(value, kind) for value, kind in zip(vars(row).values(), _TYPES)]
        last = _linked(checksum(count, *values), last)
        connection.execute(_INSERT, (count, *values, last))
    connection.execute("UPDATE journal SET row_count = ?, last_checksum = ?", (count, last))
    return replace(header, row_count=count, last_checksum=last)


def _as_stored(value: Any, kind: type) -> Any:
    """Return a value as SQLite will return it, which is without NaN, a negative zero or a numpy type."""
    if value is None or value != value:
        return None
    return float(value) + 0.0 if kind is float else kind(value)
