"""Drafts: the hidden folders that hold a job's unfinished files, and the removal of those that killed jobs left.

A job locks each of its drafts, and the system lifts that lock when the process ends. A draft's name tells which machine
locked it. A network share may hide another machine's locks, so such a draft is judged by its age instead, and a running
job keeps its drafts young.
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import secrets
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from .replacement import recover

LOCK_FILE = ".lock"
"""The file that a job keeps open in each draft on Windows, where a folder cannot be locked."""
ABANDONED_SECONDS = 7 * 24 * 3600
"""The age from which another machine's draft is removed. It allows for wrong clocks and for a laptop that sleeps."""
_TOUCH_SECONDS = 3600.0
_PREFIX, _SUFFIX = ".maptriage-", ".partial"
_open_drafts: dict[Path, ExitStack] = {}
"""This process's drafts, each with its lock."""
created_folders: list[Path] = []
"""The folders that this process's running jobs have created, outermost first. They are removed if they stay empty."""


@cache
def _machine_prefix() -> str:
    return f"{_PREFIX}{hashlib.sha256(json.dumps([platform.node()]).encode()).hexdigest()[:8]}-"


def draft_name() -> str:
    """Return a new name for a draft of this machine."""
    return f"{_machine_prefix()}{secrets.token_hex(4)}{_SUFFIX}"


if sys.platform == "win32":

    def _create_locked(draft: Path, mode: int, locks: ExitStack) -> Path:
        """Create a draft, lock it until ``locks`` closes, and return its path."""
        draft.mkdir(mode)
        locks.enter_context((draft / LOCK_FILE).open("xb"))
        return draft

    def _is_locked(draft: Path) -> bool | None:
        """Return whether a process holds the draft's lock, or None if that cannot be told."""
        try:
            (draft / LOCK_FILE).rename(draft / LOCK_FILE)  # An open file cannot be renamed.
        except OSError as error:
            return isinstance(error, PermissionError) or None
        return False

else:
    import fcntl

    def _lock(draft: Path, locks: ExitStack) -> None:
        handle = os.open(draft, os.O_RDONLY | os.O_DIRECTORY)
        locks.callback(os.close, handle)
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _create_locked(draft: Path, mode: int, locks: ExitStack) -> Path:
        """Create a draft, lock it until ``locks`` closes, and return its path.

        It gets this machine's prefix only once it is locked, and never on a file system without locks.
        """
        unlocked = draft.with_name(draft.name.replace(_machine_prefix(), _PREFIX))
        unlocked.mkdir(mode)
        with suppress(OSError):
            _lock(unlocked, locks)
            return unlocked.rename(draft)
        return unlocked

    def _is_locked(draft: Path) -> bool | None:
        """Return whether a process holds the draft's lock, or None if that cannot be told."""
        try:
            with ExitStack() as locks:
                _lock(draft, locks)
        except OSError as error:
            return isinstance(error, BlockingIOError) or None
        return False


@contextmanager
def open_draft(folder: Path, mode: int = 0o777) -> Iterator[Path]:
    """Yield a new draft in ``folder``, and delete it afterwards.

    It inherits the permissions of ``folder``, and so do its files, which keep them when they are moved out. A folder
    from ``tempfile`` would be its owner's alone, and on Windows ``tempfile`` never gives up on a read-only place.
    """
    with ExitStack() as locks:
        draft = _create_locked(folder / draft_name(), mode, locks)
        _open_drafts[draft] = locks
        try:
            with _kept_young(draft):
                yield draft
        finally:
            _discard(draft)


@contextmanager
def _kept_young(draft: Path) -> Iterator[None]:
    """Renew the draft's time now and then, for jobs on other machines to see."""
    over = threading.Event()

    def touch() -> None:
        while not over.wait(_TOUCH_SECONDS):
            with suppress(OSError):
                os.utime(draft)

    thread = threading.Thread(target=touch, name="maptriage-draft", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


@contextmanager
def scratch_dir() -> Iterator[Path]:
    """Yield a private folder in the system's temporary folder, and delete it afterwards.

    Unlike a ``TemporaryDirectory``, it is cleared by a later job if this one is killed, and a file that a virus scanner
    still holds does not fail the job.
    """
    with open_draft(_cleared_once(Path(tempfile.gettempdir())), 0o700) as draft:
        (scratch := draft / "files").mkdir()
        yield scratch


@cache
def _cleared_once(folder: Path) -> Path:
    clear_abandoned(folder)
    return folder


def clear_abandoned(folder: Path) -> bool:
    """Remove the drafts that killed processes left in ``folder``, and return whether there were any."""
    found = False
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 (Making thousands of paths is slow.)
            if name.startswith(_PREFIX) and name.endswith(_SUFFIX) and _is_abandoned(folder / name):
                _remove(folder / name)
                found = True
    return found


def _is_abandoned(draft: Path) -> bool:
    if draft in _open_drafts or draft.is_symlink() or (locked := _is_locked(draft)):
        return False
    if locked is False and draft.name.startswith(_machine_prefix()):
        return True
    try:
        return all(time.time() - path.lstat().st_mtime > ABANDONED_SECONDS for path in (draft, *draft.rglob("*")))
    except OSError:
        return False


def _remove(draft: Path) -> None:
    """Delete a draft, after giving back any old outputs that it holds. The draft of a new journal is a single file."""
    with suppress(OSError):
        if draft.is_file():
            draft.unlink()
            return
        recover(draft)
        shutil.rmtree(draft, ignore_errors=True)
        if sys.platform == "win32" and draft.exists():
            (draft / LOCK_FILE).touch()  # Some file is still open. With this, the next job knows that it may try again.


def discard_unfinished() -> None:
    """Remove this process's drafts and empty new folders, for when it must exit without unwinding the stack."""
    for draft in list(_open_drafts):
        _discard(draft)
    for folder in created_folders[::-1]:
        with suppress(OSError):
            folder.rmdir()


def _discard(draft: Path) -> None:
    if locks := _open_drafts.pop(draft, None):
        locks.close()  # Windows cannot delete the lock file while it is open.
        _remove(draft)
