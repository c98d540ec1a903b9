"""Keeping the files of an earlier review, byte for byte, when a new queue takes their place."""

from __future__ import annotations

import glob
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ...files.atomic import writing

_SQLITE_SIDECARS = ("", "-journal", "-wal")


def unused_place(target: Path, beside: bool) -> Path:
    """Return a free path for the queue that ``target`` replaces.

    With ``beside`` it is ``<name>_old_1.gpkg``, from where the paths of its rasters still hold. Otherwise it is in the
    folder ``<name>_old_1``, so that damaged files are out of the way of the new review.
    """
    stems = (f"{target.stem}_old_{number}" for number in count(1))
    stem = next(x for x in stems if not any(target.parent.glob(f"{glob.escape(x)}*")))
    return target.with_stem(stem) if beside else target.parent / stem / target.name


@contextmanager
def set_aside(files: Sequence[Path], target: Path, place: Path) -> Iterator[None]:
    """Copy ``files``, whose names start with the stem of ``target``, to ``place``, so that the block may replace them.

    If the block fails, they are put back.
    """
    copies: dict[Path, Path] = {}
    try:
        with writing(place):
            for path in (file.with_name(file.name + suffix) for file in files for suffix in _SQLITE_SIDECARS):
                if path.exists():
                    place.parent.mkdir(exist_ok=True)
                    copy = place.with_name(place.stem + path.name.removeprefix(target.stem))
                    _link_or_copy(path, copy)
                    copies[path] = copy
        yield
    except BaseException:
        for path, copy in copies.items():
            with suppress(OSError):
                copy.replace(path)
                copy.unlink(missing_ok=True)  # Renaming a hard link onto the same file leaves both names.
        if place.parent != target.parent:
            with suppress(OSError):
                place.parent.rmdir()
        raise


def _link_or_copy(path: Path, copy: Path) -> None:
    try:
        os.link(path, copy)
    except OSError:
        try:
            shutil.copy2(path, copy)
        except OSError:
            copy.unlink(missing_ok=True)
            raise
