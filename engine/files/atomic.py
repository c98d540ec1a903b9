"""Writing outputs whole or not at all."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import MapTriageError

# What GDAL and SQLite keep beside a file. Left next to its replacement, these would be read as part of it.
_STALE_SUFFIXES = (".aux.xml", ".ovr", ".msk", "-wal", "-shm", "-journal")
_LONGEST_NAME = 255 - len(".aux.xml")
_PREFIX = ".maptriage-"
_unfinished: set[Path] = set()
_outer_stage: ContextVar[Path | None] = ContextVar("outer_stage", default=None)


def signature(*parts: Any) -> str:
    """A digest of everything that decides an output. An output that carries it need not be made again."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def check_targets(targets: Sequence[Path], inputs: Iterable[Path], suffixes: Sequence[str]) -> None:
    """Refuse outputs that would land on an input or on each other, or whose name promises another format."""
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
    """The first of ``name_1``, ``name_2`` and so on that is not in ``place``."""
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
    """Make ``folder`` and prove that it takes files. Folders made here go again if they stay empty."""
    with _made(folder):
        clear_abandoned(folder)
        yield


@contextmanager
def _made(folder: Path) -> Iterator[None]:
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
    """A hidden folder for drafts, on the disk where they will end up. It vanishes with all that is left in it."""
    with folder_for_outputs(folder), _stage(folder) as stage:
        yield stage


@contextmanager
def _stage(folder: Path) -> Iterator[Path]:
    with ExitStack() as held:
        with writing(folder):
            stage = Path(tempfile.mkdtemp(prefix=_PREFIX, suffix=".partial", dir=_outer_stage.get() or folder))
        try:
            # It takes this machine's mark only once it is locked, so a marked stage with no lock has been abandoned.
            with suppress(OSError):
                held.enter_context(_locked(stage))
                stage = stage.rename(stage.with_name(stage.name.replace(_PREFIX, _machine_prefix(), 1)))
            _unfinished.add(stage)
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            _unfinished.discard(stage)


@contextmanager
def staging_inside(stage: Path | None) -> Iterator[None]:
    """Keep this thread's drafts in another process's ``stage``, which takes them along if this one is killed."""
    token = _outer_stage.set(stage)
    try:
        yield
    finally:
        _outer_stage.reset(token)


def clear_abandoned(folder: Path) -> None:
    """Remove the stages of killed processes. Only this machine's, since a share may hide another's locks."""
    with suppress(OSError):
        for stage in folder.glob(f"{_machine_prefix()}*.partial"):
            with suppress(OSError), _locked(stage):
                shutil.rmtree(stage)


def _machine_prefix() -> str:
    return f"{_PREFIX}{signature(platform.node())[:8]}-"


@contextmanager
def _locked(stage: Path) -> Iterator[None]:
    """A lock that ends with the process. ``OSError`` if it is taken, or if folders cannot be locked here."""
    if sys.platform == "win32":
        raise OSError
    import fcntl

    handle = os.open(stage, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


def commit_file(draft: Path, target: Path) -> None:
    with writing(target):
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        for suffix in _STALE_SUFFIXES:
            target.with_name(target.name + suffix).unlink(missing_ok=True)
        draft.replace(target)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path to write in place of ``target``. It becomes the target if the block ends well, and else vanishes."""
    with _made(target.parent), _stage(target.parent) as stage:
        with writing(target):
            if target.is_dir():
                raise IsADirectoryError(0, "it is a folder")
        yield stage / target.name
        commit_file(stage / target.name, target)


def discard_unfinished() -> None:
    """Remove everything staged. For a process that must exit without unwinding."""
    for stage in list(_unfinished):
        shutil.rmtree(stage, ignore_errors=True)
