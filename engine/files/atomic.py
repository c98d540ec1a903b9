"""Atomic writes: an output is written in a hidden staging folder, and moved into place only when it is complete."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from .drafts import clear_abandoned as clear_abandoned
from .drafts import created_folders, draft_name, open_draft
from .drafts import discard_unfinished as discard_unfinished
from .path_limits import require_short_path
from .replacement import moved_aside, rename, require_closed
from .review_guard import protect_reviews

# What GDAL and SQLite keep beside a file. Left next to its replacement, these would be read as part of it.
_STALE_SUFFIXES = (".aux.xml", ".ovr", ".msk", "-wal", "-shm", "-journal")
_outer_staging_dir: ContextVar[Path | None] = ContextVar("outer_staging_dir", default=None)
_names_at_start: ContextVar[tuple[tuple[Path, set[str]], ...]] = ContextVar("names_at_start", default=())
"""For each open ``folder_for_outputs``, outermost first, the names that it had then or that this job has written."""


@dataclass
class _Group:
    """The finished files of the ``staged`` blocks in a ``together`` block, which wait for its end."""

    stages: ExitStack
    moves: dict[Path, Path] = field(default_factory=dict)


_group: ContextVar[_Group | None] = ContextVar("group", default=None)


def signature(*parts: Any) -> str:
    """Return the SHA-256 of JSON values that determine an output. An output that has it need not be made again."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def check_targets(targets: Sequence[Path], inputs: Iterable[Path], suffixes: Sequence[str]) -> None:
    """Refuse outputs that would replace an input or each other, have too long a name, or lack one of ``suffixes``."""
    sources = set(map(_real_path, inputs))
    seen = set()
    for target in targets:
        real = _real_path(target)
        if real in sources:
            raise MapTriageError("output_is_input", path=target)
        require_short_path(target)
        if real in seen:
            raise MapTriageError("output_twice", path=target)
        if target.suffix.lower() not in suffixes:
            raise MapTriageError("output_suffix", path=target, suffix=suffixes[0])
        seen.add(real)


def _real_path(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def unused_folder(place: Path, name: str) -> Path:
    """Return the first of ``name_1``, ``name_2`` and so on that does not exist in the folder ``place``.

    One that holds nothing but the drafts of a killed job is removed, and so used again.
    """
    for path in (place / f"{name}_{number}" for number in count(1)):
        if clear_abandoned(path):
            with suppress(OSError):
                path.rmdir()
        if not os.path.lexists(path):
            break
    return path


def require_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written to or, if it is missing, cannot be created. Nothing is left behind.

    It tries, because on Windows and on network shares no permission bits can tell.
    """
    with writing(folder):
        probe = next((path for path in (folder, *folder.parents) if path.exists()), folder) / draft_name()
        probe.mkdir()
    with suppress(OSError):
        probe.rmdir()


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
    with created_folder(folder):
        require_writable(folder)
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
def created_folder(folder: Path) -> Iterator[None]:
    """Create ``folder`` and its parents. Those that were missing are removed afterwards if they are empty."""
    with writing(folder):
        made = [path for path in (folder, *folder.parents) if not path.exists()]
    created_folders.extend(reversed(made))
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for path in made:
            created_folders.remove(path)
            with suppress(OSError):
                path.rmdir()


@contextmanager
def staging_dir(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder for temporary files, on the same disk as ``folder``. It is deleted afterwards."""
    with folder_for_outputs(folder), _draft(folder, _outer_staging_dir.get()) as stage:
        yield stage


@contextmanager
def _draft(folder: Path, inside: Path | None = None) -> Iterator[Path]:
    with ExitStack() as stack:
        with writing(folder):
            draft = stack.enter_context(open_draft(inside or folder))
        yield draft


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
        _flush(temporary)
        with _moved_aside(target.parent, _sidecars(target), {}):
            rename(temporary, target, target)
    for folder, names in _names_at_start.get():
        if folder in target.parents:
            names.add(_comparable(target.relative_to(folder).parts[0]))


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _sidecars(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in _STALE_SUFFIXES]


@contextmanager
def _moved_aside(folder: Path, old: Iterable[Path], moves: Mapping[Path, Path]) -> Iterator[None]:
    """Take the files ``old`` out of ``folder`` for good, unless the block fails, which also undoes its ``moves``."""
    if present := list(filter(os.path.lexists, old)):
        with _draft(folder) as draft, ExitStack() as stack:
            with writing(folder):
                stack.enter_context(moved_aside(present, moves, draft))
            yield
        return
    try:
        yield
    except BaseException:
        for temporary, target in moves.items():
            with suppress(OSError):
                if not temporary.exists():
                    target.unlink()
        raise


@contextmanager
def replacing(moves: Mapping[Path, Path], removed: Iterable[Path] = (), root: Path | None = None) -> Iterator[None]:
    """Make a block that renames temporary files to their targets replace all of those or none.

    The old targets and the files ``removed`` are out of the way during the block, and come back if it fails.

    Args:
        moves: The target of each temporary file.
        removed: Other files that go when the new ones come.
        root: A folder that holds all these files, if they are in its subfolders and on its disk.

    Raises:
        MapTriageError: An old file is open in another program, or a file cannot be moved.
    """
    old = [*(path for target in moves.values() for path in (target, *_sidecars(target))), *removed]
    for temporary, target in moves.items():
        with writing(target):
            _flush(temporary)
    require_closed(old)
    with ExitStack() as stack:
        for folder in dict.fromkeys(root or path.parent for path in old):
            arriving = {source: target for source, target in moves.items() if root or target.parent == folder}
            stack.enter_context(_moved_aside(folder, [x for x in old if root or x.parent == folder], arriving))
        yield


def commit_files(moves: Mapping[Path, Path], removed: Iterable[Path] = ()) -> None:
    """Do ``commit_file`` for each temporary file and its target in ``moves``, and delete ``removed``: all or none."""
    protect_reviews(moves.values())
    protect_fresh_outputs(moves.values())
    with replacing(moves, removed):
        for temporary, target in moves.items():
            commit_file(temporary, target)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. It replaces ``target`` if the block succeeds, and is deleted otherwise."""
    folder, group, outer = target.parent, _group.get(), _outer_staging_dir.get()
    require_short_path(target)
    with ExitStack() as own:
        stages = group.stages if group else own
        stages.enter_context(created_folder(folder))
        if not outer and all(folder != cleared for cleared, _ in _names_at_start.get()):
            clear_abandoned(folder)
        temporary = stages.enter_context(_draft(folder, outer)) / target.name
        with writing(target):
            if target.is_dir():
                raise IsADirectoryError(0, "it is a folder")
        protect_reviews([target])
        protect_fresh_outputs([target])
        require_closed([target])
        before = file_identity(target)
        yield temporary
        if file_identity(target) not in (before, None):
            raise MapTriageError("output_appeared", path=target)
        if group:
            group.moves[temporary] = target
        else:
            commit_file(temporary, target)


@contextmanager
def together(replaced: Iterable[Path] = (), removed: Sequence[Path] = ()) -> Iterator[None]:
    """Let the files of all ``staged`` blocks inside this one appear at its end, all or none.

    Args:
        replaced: The targets, if they are known. Those that are open are then named in one error, before any work.
        removed: Files to delete when the new ones appear.
    """
    require_closed([*replaced, *removed])
    with ExitStack() as stages:
        token = _group.set(group := _Group(stages))
        try:
            yield
        finally:
            _group.reset(token)
        commit_files(group.moves, removed)
