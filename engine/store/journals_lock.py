"""The lock that lets one person at a time append rows that depend on what all journals of a queue hold.

It is SQLite's own lock on an empty hidden file, so it works wherever journals do, and ends with its process.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ..errors import MapTriageError
from ..files.sqlite_files import connect_sqlite

LOCK_FILE = ".maptriage.lock"
WAIT_SECONDS = 60


@contextmanager
def journals_lock(queue: Path) -> Iterator[None]:
    """Hold the lock of a queue's folder for a ``with`` block.

    Raises:
        MapTriageError: Someone else holds it for ``WAIT_SECONDS``, or its file cannot be written.
    """
    path = queue.with_name(LOCK_FILE)
    with ExitStack() as stack:
        try:
            connection = stack.enter_context(closing(connect_sqlite(path, "rwc")))
            with suppress(OSError):  # Colleagues on other accounts must be able to lock the empty file too.
                path.chmod(0o666)
            connection.execute(f"PRAGMA busy_timeout = {1000 * WAIT_SECONDS}")
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if "locked" in str(error):
                raise MapTriageError("journals_busy", path=queue) from error
            raise MapTriageError("not_saved", path=path, cause=error) from error
        yield
