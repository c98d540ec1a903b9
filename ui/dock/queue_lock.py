"""A lock file that detects a second QGIS on the same queue.

The journals are safe without it. It only keeps people from reviewing an item twice.
"""

from __future__ import annotations

from pathlib import Path

from qgis.PyQt.QtCore import QLockFile

from ...engine.store.journal import SUFFIX, is_named_for

_ENDING = ".open"


class QueueLock:
    """A lock file beside a reviewer's journal. A lock left by a crashed QGIS on this machine is taken over.

    Attributes:
        held: Whether this QGIS has the lock.
        taken: Whether another QGIS has it. If neither is true, the lock file could not be written.
    """

    def __init__(self, journal: Path) -> None:
        self._path = journal.with_name(journal.name + _ENDING)
        self._lock = QLockFile(str(self._path))
        self._lock.setStaleLockTime(0)
        self.held = bool(self._lock.tryLock(0))
        self.taken = not self.held and self._lock.error() == QLockFile.LockError.LockFailedError

    def machine(self) -> str:
        """Return the host name of the QGIS that has the lock."""
        return str(self._lock.getLockInfo()[2])

    def shared(self, queue: Path) -> bool:
        """Return whether another reviewer has the queue open."""
        others = (path for path in queue.parent.glob(f"*{SUFFIX}{_ENDING}") if path != self._path)
        return any(is_named_for(path, queue) for path in others)

    def release(self) -> None:
        self._lock.unlock()
