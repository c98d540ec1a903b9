"""Reads the rows that can be trusted from a journal, damaged or not, without changing the file."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.sqlite_files import connect_sqlite
from . import journal_files
from .decision import KINDS, Decision
from .journal_format import (
    FORMAT_VERSION,
    READ_ERRORS,
    check_size,
    checked_row,
    checksum,
    create_tables,
    read_header,
    read_rows,
)

_SMALLEST_ROW = 64
"""A lower bound on the bytes of a row, which limits the search when the recorded number of rows is damaged."""
_SQLITE_MAGIC = b"SQLite format 3\0"


@dataclass(frozen=True)
class Salvaged:
    """What can be trusted of a journal.

    Attributes:
        queue_id: The id of its queue, or None if that cannot be read or has been changed.
        reviewer: The name of its reviewer, or None if neither the header nor a row gives it.
        rows: The intact rows in the order of writing, including undo and redo. Intact rows after a damaged one are
            included. In format version 1, which has no checksums, a row counts as intact if it is well formed.
        problem: What is wrong with the file, such as "it is cut short", or None if ``rows`` is all of it.
    """

    queue_id: str | None
    reviewer: str | None
    rows: list[Decision]
    problem: str | None


def salvage(path: Path) -> Salvaged:
    """Return every row of a journal that can be trusted. A file that cannot be read gives no rows and a problem."""
    if journal_files.is_unfinished(path):
        return Salvaged(None, None, [], None)
    try:
        with journal_files.private_copy(path) as copy:
            found = _salvage_copy(copy, path)
    except OSError as error:
        return Salvaged(None, None, [], str(error.strerror or error))
    if unknown := [row.kind for row in found.rows if row.kind not in KINDS]:
        problem = found.problem or f"it has rows of the kind '{unknown[0]}', which need a later release"
        return Salvaged(found.queue_id, found.reviewer, [row for row in found.rows if row.kind in KINDS], problem)
    return found


def _salvage_copy(copy: Path, path: Path) -> Salvaged:
    try:
        with closing(connect_sqlite(copy, "ro")) as connection:
            check_size(connection, copy)
            header = read_header(connection, path)
            return Salvaged(header.queue_id, header.reviewer, read_rows(connection, header, None), None)
    except MapTriageError as error:
        return Salvaged(None, None, [], f"it has format version {error.params['found']}, which needs a later release")
    except READ_ERRORS as error:
        problem = " ".join(str(error).split())[:100] or "its pages are damaged"
    size, (page_size, pages) = copy.stat().st_size, _recorded_size(copy)
    if size < page_size * pages:
        problem = "it is cut short"
    found = _intact_rows(copy, page_size, problem)
    if not found.rows:
        _renew_first_page(copy)
        found = max(found, _intact_rows(copy, 0, problem), key=lambda item: len(item.rows))
    return found


def _intact_rows(copy: Path, page_size: int, problem: str) -> Salvaged:
    """Look each row up by its number, so that a damaged page costs only its own rows."""
    with closing(_connect_leniently(copy)) as connection:
        header = _select(connection, "SELECT * FROM journal")
    version, size = 1 if len(header) == 3 else FORMAT_VERSION, copy.stat().st_size
    if version == 1 and page_size:
        # Without checksums, a row that lost its end to a cut could pass for a whole one.
        os.truncate(copy, size - size % page_size)
    with closing(_connect_leniently(copy)) as connection:
        numbers = range(1, size // _SMALLEST_ROW + 1)
        stored = (_select(connection, "SELECT * FROM decisions WHERE rowid = ?", number) for number in numbers)
        rows = [row for values in stored if values and (row := checked_row(values, version))]
    _, queue_id, reviewer, first_checksum, *_ = (*header, None, None, None, None)
    header_is_intact = version == 1 or first_checksum == checksum(FORMAT_VERSION, queue_id, reviewer)
    if header_is_intact and isinstance(queue_id, str) and isinstance(reviewer, str):
        return Salvaged(queue_id, reviewer, rows, problem)
    return Salvaged(None, rows[0].reviewer if rows else None, rows, problem)


def _renew_first_page(copy: Path) -> None:
    """Give a copy the first page of a new journal. That page only describes the tables, and is the same in all."""
    with closing(connect_sqlite(blank := copy.with_name("blank.sqlite"), "rwc")) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        create_tables(connection, "", "")
    page = bytearray(blank.read_bytes()[: _recorded_size(blank)[0]])
    page[28:32] = bytes(4)  # SQLite then takes the number of pages from the file's size.
    with copy.open("rb+") as file:
        file.write(page)


def _recorded_size(file: Path) -> tuple[int, int]:
    """Return the page size and the number of pages that an SQLite file's header states, or zeros for another file."""
    with file.open("rb") as stream:
        start = stream.read(32).ljust(32, b"\1")
    if not start.startswith(_SQLITE_MAGIC):
        return 0, 0
    return int.from_bytes(start[16:18], "big"), int.from_bytes(start[28:32], "big")


def _connect_leniently(file: Path) -> sqlite3.Connection:
    """Open a file so that SQLite reads it even if it is shorter than its header says or a trigger is damaged."""
    connection = connect_sqlite(file, "ro&immutable=1")
    with suppress(*READ_ERRORS):
        connection.execute("PRAGMA writable_schema = ON")
    return connection


def _select(connection: sqlite3.Connection, statement: str, *values: int) -> tuple[Any, ...]:
    """Return the first row of a query, or an empty tuple if there is none or it cannot be read."""
    try:
        return tuple(connection.execute(statement, values).fetchone() or ())
    except READ_ERRORS:
        return ()
