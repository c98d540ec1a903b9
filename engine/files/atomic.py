"""Atomic writes: an output is written in a hidden staging folder, and moved into place only when it is complete."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shutil
import sys
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from .review_guard import protect_reviews

# What GDAL and SQLite keep beside a file. Left next to its replacement, these would be read as part of it.
_STALE_SUFFIXES = (".aux.xml", ".ovr", ".msk", "-wal", "-shm", "-journal")
_LONGEST_NAME = 255 - len(".aux.xml")
_PREFIX = ".maptriage-"
_open_staging_dirs: set[Path] = set()
_outer_staging_dir: ContextVar[Path | None] = ContextVar("outer_staging_dir", default=None)
_names_at_start: ContextVar[tuple[tuple[Path, set[str]], ...]] = ContextVar("names_at_start", default=())
"""For each open ``folder_for_outputs``, outermost first, the names that it had then or that this job has written."""


def signature(*parts: Any) -> str:
    """Return the SHA-256 of JSON values that determine an output. An output that has it need not be made again."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def check_targets(targets: Sequence[Path], inputs: Iterable[Path], suffixes: Sequence[str]) -> None:
    """Refuse outputs that would replace an input or each other, have too long a name, or lack one of ``suffixes``."""
    sources = {os.path.realpath(path) for path in inputs}
    seen = set()
    for target in targets:
        real = os.path.realpath(target)
        if real in sources:
            raise MapTriageError("output_is_input", path=target)
        if len(os.fsencode(target.name)) > _LONGEST_NAME:
            raise MapTriageError("unwritable", path=target, cause="its name is too long")
        if real in seen:
            raise MapTriageError("output_twice", path=target)
        if target.suffix.lower() not in suffixes:
            raise MapTriageError("output_suffix", path=target, suffix=suffixes[0])
        seen.add(real)


def unused_folder(place: Path, name: str) -> Path:
    """Return the first of ``name_1``, ``name_2`` and so on that does not exist in the folder ``place``."""
    return next(path for number in count(1) if not (path := place / f"{name}_{number}").exists())


def require_room(target: Path, size: float) -> None:
    """Refuse to start on a file of about ``size`` bytes that its disk cannot hold."""
    with writing(target):
        free = shutil.disk_usage(next(folder for folder in target.parents if folder.exists())).free
    if size > free:
        raise MapTriageError("no_room", path=target, size=f"{size / 1e9:.3g}", free=f"{free / 1e9:.3g}")


@contextmanager
def writing(path: Path, *also: type[Exception]) -> Iterator[None]:
    """Report an ``OSError``, or one of ``also``, as a failure to write ``path``."""
    failures: tuple[type[Exception], ...] = (OSError, *also)
    try:
        yield
    except failures as error:
        cause = getattr(error, "strerror", None) or error.__cause__ or error
        raise MapTriageError("unwritable", path=path, cause=cause) from error


@contextmanager
def folder_for_outputs(folder: Path) -> Iterator[None]:
    """Create ``folder``, check that it is writable, and clear abandoned staging folders from it.

    Folders that were created here are removed at the end of the block if they are empty. A file that another job puts
    into ``folder`` during the block is never replaced.
    """
    with _created_folder(folder):
        clear_abandoned(folder)
        with writing(folder):
            names = set(map(_comparable, os.listdir(folder)))  # noqa: PTH208 (Making thousands of paths is slow.)
        token = _names_at_start.set((*_names_at_start.get(), (folder, names)))
        try:
            yield
        finally:
            _names_at_start.reset(token)


def _comparable(name: str) -> str:
    """Return a file name in a form that is equal for all spellings that some file system takes for the same file."""
    return unicodedata.normalize("NFC", name).casefold()


def file_identity(path: Path) -> int | None:
    """Return a number that changes when a job replaces the file, or None if there is no file."""
    try:
        return path.stat().st_ino
    except OSError:
        return None


def protect_fresh_outputs(targets: Iterable[Path]) -> None:
    """Refuse targets that exist now, but whose place was empty when the job entered ``folder_for_outputs``."""
    for target in targets:
        for folder, names in _names_at_start.get():
            if folder in target.parents:
                name = _comparable(target.relative_to(folder).parts[0])
                if name not in names and os.path.lexists(target):
                    raise MapTriageError("output_appeared", path=target)


@contextmanager
def _created_folder(folder: Path) -> Iterator[None]:
    with writing(folder):
        made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        yield
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def staging_dir(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder for temporary files, on the same disk as ``folder``. It is deleted afterwards."""
    with folder_for_outputs(folder), _locked_staging_dir(folder) as stage:
        yield stage


@contextmanager
def _locked_staging_dir(folder: Path) -> Iterator[Path]:
    with ExitStack() as stack:
        with writing(folder):
            stage = Path(tempfile.mkdtemp(prefix=_PREFIX, suffix=".partial", dir=_outer_staging_dir.get() or folder))
        try:
            # The folder gets this machine's prefix only once it is locked, so one with the prefix and no lock has been
            # abandoned.
            with suppress(OSError):
                stack.enter_context(_locked(stage))
                stage = stage.rename(stage.with_name(stage.name.replace(_PREFIX, _machine_prefix(), 1)))
            _open_staging_dirs.add(stage)
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            _open_staging_dirs.discard(stage)


@contextmanager
def staging_inside(stage: Path | None) -> Iterator[None]:
    """Put this thread's staging folders inside ``stage``, which belongs to another process.

    If this process is killed, the other one still deletes its temporary files. None keeps the usual place.
    """
    token = _outer_staging_dir.set(stage)
    try:
        yield
    finally:
        _outer_staging_dir.reset(token)


def clear_abandoned(folder: Path) -> None:
    """Remove the staging folders that killed processes left in ``folder``.

    Only those of this machine are removed, since a network share may hide another machine's locks.
    """
    with suppress(OSError):
        for stage in folder.glob(f"{_machine_prefix()}*.partial"):
            with suppress(OSError), _locked(stage):
                shutil.rmtree(stage)


def _machine_prefix() -> str:
    return f"{_PREFIX}{signature(platform.node())[:8]}-"


@contextmanager
def _locked(stage: Path) -> Iterator[None]:
    """Lock a folder until the block or the process ends. Raise ``OSError`` if it is taken or cannot be locked here."""
    if sys.platform == "win32":
        raise OSError
    import fcntl

    handle = os.open(stage, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


def commit_file(temporary: Path, target: Path) -> None:
    """Rename ``temporary`` to ``target``, unless review decisions depend on that or another job has just written it."""
    protect_reviews([target])
    protect_fresh_outputs([target])
    move_into_place(temporary, target)


def move_into_place(temporary: Path, target: Path) -> None:
    """Flush ``temporary`` to disk and rename it to ``target``, deleting the old target's sidecar files.

    This is ``commit_file`` without its guards, for a caller that has applied them to a whole set of files.
    """
    with writing(target):
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        for suffix in _STALE_SUFFIXES:
            target.with_name(target.name + suffix).unlink(missing_ok=True)
        temporary.replace(target)
    for folder, names in _names_at_start.get():
        if folder in target.parents:
            names.add(_comparable(target.relative_to(folder).parts[0]))


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. It replaces ``target`` if the block succeeds, and is deleted otherwise."""
    with _created_folder(target.parent), _locked_staging_dir(target.parent) as stage:
        with writing(target):
            if target.is_dir():
                raise IsADirectoryError(0, "it is a folder")
        protect_reviews([target])
        protect_fresh_outputs([target])
        before = file_identity(target)
        yield stage / target.name
        if file_identity(target) not in (before, None):
            raise MapTriageError("output_appeared", path=target)
        commit_file(stage / target.name, target)


def discard_unfinished() -> None:
    """Remove all of this process's staging folders, for when it must exit without unwinding the stack."""
    for stage in list(_open_staging_dirs):
        shutil.rmtree(stage, ignore_errors=True)
