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
from ...store.journal import is_named_for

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
    """Copy the queue ``target`` or its journals, as ``files`` lists them, to ``place``, so that they may be replaced.

    If the block fails, they are put back.
    """
    copies: dict[Path, Path] = {}
    try:
        with writing(place):
            for path in (file.with_name(file.name + suffix) for file in files for suffix in _SQLITE_SIDECARS):
                if path.exists():
                    place.parent.mkdir(exist_ok=True)
                    copy = place.with_name(place.stem + _ending(path, target))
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


def _ending(path: Path, target: Path) -> str:
    """Return what follows the queue's stem in a file's new name. A journal with an earlier stem keeps that apart."""
    if ".decisions" not in path.name.removeprefix(target.stem) or is_named_for(path, target):
        return path.name.removeprefix(target.stem)
    start, middle, end = path.name.rpartition(".decisions")
    return f".{start.replace('.', '-')}{middle}{end}"


def _link_or_copy(path: Path, copy: Path) -> None:
    try:
        os.link(path, copy)
    except OSError:
        try:
            shutil.copy2(path, copy)
        except OSError:
            copy.unlink(missing_ok=True)
            raise
