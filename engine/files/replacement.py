"""Taking old outputs out of the way of new ones, so that they can be put back.

All old files are moved into a draft before the first new one gets its name. Windows refuses to move a file that is
open, so that refusal comes while everything can still be undone, and old and new files never lie side by side.
"""

from __future__ import annotations

import errno
import json
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import MapTriageError
from .file_stamps import file_stamp

_OLD_FILES = "old"
_RECORD = "incoming.json"
# Virus scanners and the search indexer open every new file for a moment.
_RETRY_SECONDS = (0.02, 0.1, 0.3, 0.6) if sys.platform == "win32" else ()


def _is_refusal(error: OSError) -> bool:
    """Return whether an error of renaming can mean that a file is open. A mounted Windows share reports EBUSY."""
    return isinstance(error, PermissionError) or error.errno == errno.EBUSY


def _in_use(paths: list[Path]) -> MapTriageError:
    return MapTriageError("output_in_use", path=paths[0], paths="\n".join(map(str, paths)))


def rename(source: Path, target: Path, old: Path) -> None:
    """Rename ``source`` to ``target``, replacing it. If that is refused and ``old`` exists, ``old`` is in use."""
    for pause in (*_RETRY_SECONDS, None):
        try:
            source.replace(target)
            return
        except OSError as error:
            if _is_refusal(error) and pause:
                time.sleep(pause)
            elif _is_refusal(error) and os.path.lexists(old):
                raise _in_use([old]) from error
            else:
                raise


def _is_open(path: Path) -> bool:
    """Return whether a file cannot be renamed now. Giving it its own name asks that and changes nothing."""
    try:
        path.rename(path)
    except OSError as error:
        return _is_refusal(error)
    return False


def require_closed(paths: Iterable[Path]) -> None:
    """Raise ``output_in_use`` if files could not be replaced now. Its parameter ``paths`` has one of them a line."""
    found = [path for path in paths if path.is_file() and _is_open(path)]
    for pause in _RETRY_SECONDS:
        if found:
            time.sleep(pause)
            found = list(filter(_is_open, found))
    if found:
        raise _in_use(found)


@contextmanager
def moved_aside(old: Iterable[Path], moves: Mapping[Path, Path], draft: Path) -> Iterator[None]:
    """Keep the files ``old`` in ``draft`` during the block, which renames each key of ``moves`` to its value.

    If the block fails, the renamed files are deleted and the old ones come back. All places are in or under the folder
    that holds ``draft``.
    """
    folder = draft.parent
    record = {target.relative_to(folder).as_posix(): file_stamp(source) for source, target in moves.items()}
    (draft / _RECORD).write_text(json.dumps(record), encoding="utf-8")
    begun: Mapping[Path, Path] = {}
    try:
        for path in filter(os.path.lexists, old):
            kept = draft / _OLD_FILES / path.relative_to(folder)
            kept.parent.mkdir(parents=True, exist_ok=True)
            rename(path, kept, path)
        begun = moves
        yield
    except BaseException:
        with suppress(OSError):  # The record stays then, for ``recover``.
            _roll_back([target for source, target in begun.items() if not source.exists()], draft)
        raise
    (draft / _RECORD).unlink()


def recover(draft: Path) -> None:
    """Undo a replacement that was cut off, unless all new files had arrived or others have been written since.

    Raises:
        OSError: The old files cannot be put back, so ``draft`` must be kept.
    """
    try:
        record = json.loads((draft / _RECORD).read_bytes())
        incoming = {draft.parent / name: tuple(stamp) for name, stamp in record.items()}
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, AttributeError):
        return
    if not all(draft.parent in path.parents and ".." not in path.relative_to(draft.parent).parts for path in incoming):
        return
    arrived = {path for path, stamp in incoming.items() if file_stamp(path) == stamp}
    places = {*_kept_files(draft).values(), *(incoming if arrived else ())}
    if len(arrived) < len(incoming) and not any(map(os.path.lexists, places - arrived)):
        _roll_back(arrived, draft)


def _kept_files(draft: Path) -> dict[Path, Path]:
    """Return the place that each old file in ``draft`` came from."""
    kept = draft / _OLD_FILES
    files = () if kept.is_symlink() else kept.rglob("*")
    return {path: draft.parent / path.relative_to(kept) for path in files if path.is_symlink() or path.is_file()}


def _roll_back(arrived: Iterable[Path], draft: Path) -> None:
    for path in arrived:
        path.unlink(missing_ok=True)
    for kept, place in _kept_files(draft).items():
        shutil.move(kept, place)
    (draft / _RECORD).unlink()
