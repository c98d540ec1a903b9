"""File operations on journals that stay safe when a writer is killed: creating, reading and copying.

A writer that dies during a commit leaves SQLite's rollback file, ``<journal>-journal``. The journal is whole only
together with that file, until its next writer rolls the commit back. Readers may lack the right to do that, so they
roll back a private copy.
"""

from __future__ import annotations

import os
import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ..files.drafts import scratch_dir
from ..files.sqlite_files import connect_sqlite

_COPY_ATTEMPTS = 5
_ROLLBACK_MAGIC = bytes.fromhex("d9d505f920a163d7")


def rollback_file(journal: Path) -> Path:
    """Return the path of the file in which SQLite keeps a journal's old pages during a commit."""
    return journal.with_name(journal.name + "-journal")


def file_stamp(path: Path) -> tuple[int, ...] | None:
    """Return a value that changes when a file is written or replaced, or None if the file cannot be found."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_unfinished(journal: Path) -> bool:
    """Return whether a file is what remains of a first commit in format version 1, so that it never held a decision.

    Such journals were created in place. The rollback file then says that the journal had no pages before.
    """
    try:
        with rollback_file(journal).open("rb") as file:
            start = file.read(20)
        return not any(start[16:]) and (start[:8] == _ROLLBACK_MAGIC or not journal.stat().st_size)
    except OSError:
        return False


@contextmanager
def committed_state(journal: Path) -> Iterator[tuple[sqlite3.Connection, Path]]:
    """Yield a read transaction on a journal's committed rows, and the file that it reads. Nothing is changed."""
    with ExitStack() as stack:
        file, connection = journal, stack.enter_context(closing(connect_sqlite(journal, "ro")))
        connection.execute("BEGIN")
        try:
            connection.execute("PRAGMA schema_version").fetchall()
        except sqlite3.OperationalError as error:
            if "locked" in str(error):
                raise
            file = stack.enter_context(private_copy(journal))
            connection = stack.enter_context(closing(connect_sqlite(file, "ro")))
        yield connection, file


@contextmanager
def private_copy(journal: Path) -> Iterator[Path]:
    """Yield a temporary copy of a journal, made as ``copy_journal`` does."""
    with scratch_dir() as folder:
        copy_journal(journal, copy := folder / "journal.sqlite")
        yield copy


def copy_journal(journal: Path, target: Path) -> None:
    """Copy a journal's committed state to ``target``. An unfinished commit is rolled back in the copy only.

    Raises:
        OSError: A file cannot be read or written, or the journal changed during every attempt.
    """
    sources = journal, rollback_file(journal)
    for _ in range(_COPY_ATTEMPTS):
        before = [file_stamp(path) for path in sources]
        rollback_file(target).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(rollback_file(journal), rollback_file(target))
        shutil.copyfile(journal, target)
        if before == [file_stamp(path) for path in sources]:
            break
    else:
        raise OSError(f"{journal.name} is being written")
    # The first read rolls back. A file that is damaged as well is left for its reader to report.
    with suppress(sqlite3.Error), closing(connect_sqlite(target, "rw")) as connection:
        connection.execute("PRAGMA schema_version").fetchall()
    rollback_file(target).unlink(missing_ok=True)


@contextmanager
def temporary_beside(journal: Path) -> Iterator[Path]:
    """Yield an unused hidden path in a journal's folder, where a new file inherits that folder's permissions."""
    temporary = journal.with_name(f".maptriage-{uuid.uuid4().hex}.partial")
    try:
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


def publish(temporary: Path, journal: Path) -> bool:
    """Give a finished file a journal's name. Return False if a journal with content has that name already."""
    if journal.exists():
        if journal.stat().st_size and not is_unfinished(journal):
            return False
        journal.unlink()
    # SQLite would apply the rollback file of a deleted journal to the new one.
    rollback_file(journal).unlink(missing_ok=True)
    try:
        os.link(temporary, journal)  # Unlike a rename, this never replaces a file.
    except OSError:
        if journal.exists():
            return False
        temporary.rename(journal)  # This file system has no hard links.
    with suppress(OSError):  # Windows cannot open a folder.
        handle = os.open(journal.parent, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
    return True
