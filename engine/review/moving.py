"""Taking a review out of a temporary folder."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from ..errors import MapTriageError
from ..inputs import absolute, relative, unique_names
from ..outputs import put_in_place, stage_in, writing
from ..progress import Progress
from ..tags import sibling
from .history import History
from .queue_file import connect, read_info

_FILES = ("classes", "uncertainty", "photo")


def copy_review(queue: Path, folder: Path, is_temporary: Callable[[Path], bool], progress: Progress) -> Path:
    """Copy a queue, its journals and those of its rasters that are temporary into ``folder``. Nothing is deleted."""
    info = read_info(queue)
    files = dict.fromkeys(History(queue, info.queue_id).journals)

    def carried(stored: str | None) -> str | None:
        if stored is None:
            return None
        path = absolute(queue.parent / stored)
        if not (is_temporary(path) and path.is_file()):
            return relative(path, folder)
        files.update(dict.fromkeys(filter(Path.is_file, [path, *_companions(path)])))
        return path.name

    sources = [{**asdict(source), **{key: carried(getattr(source, key)) for key in _FILES}} for source in info.sources]
    # The queue comes last, so that it is never there without the rest.
    paths = [*files, queue]
    unique_names((path.name, path) for path in paths)
    for path in paths:
        if os.path.lexists(folder / path.name):
            raise MapTriageError("move_clash", path=folder / path.name)
    with stage_in(folder) as stage:
        with writing(folder, sqlite3.Error):
            for path in progress.over(paths):
                shutil.copyfile(path, stage / path.name)
            with closing(connect(stage / queue.name, "rw")) as connection:
                text = json.dumps(sources, ensure_ascii=False)
                connection.execute("UPDATE maptriage SET value = ? WHERE key = 'sources'", (text,))
        progress.report(1)
        for path in sorted(paths, key=lambda path: (path == queue, len(path.name))):
            put_in_place(stage / path.name, folder / path.name)
    return folder / queue.name


def _companions(raster: Path) -> list[Path]:
    """The run's runner-up raster, and what GDAL reads beside a file."""
    ending = raster.suffix
    worlds = (f"{ending[:2]}{ending[-1:]}w", f"{ending}w", ".wld", ".prj") if ending else ()
    beside = [raster.with_name(raster.name + suffix) for suffix in (".aux.xml", ".ovr", ".msk")]
    return [sibling(raster, "runner_up"), *beside, *map(raster.with_suffix, worlds)]
