"""Copies a review out of a temporary folder."""

from __future__ import annotations

import html
import json
import os
import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ..errors import MapTriageError
from ..files.atomic import commit_files, staging_dir, writing
from ..files.paths import absolute, read_text, relative, unique_names
from ..files.sqlite_files import connect_sqlite
from ..progress import Progress
from ..rasters.tags import sibling
from .history import History
from .journal_files import copy_journal
from .queue_info import QueueInfo, read_info

_FILES = ("classes", "uncertainty", "photo")
_VRT_SOURCE = re.compile(r"<(SourceFilename|SourceDataset)([^<>]*)>([^<]*)<")


def files_of(queue: Path, info: QueueInfo) -> list[Path]:
    """Return the path of a queue and those of the class rasters, uncertainty rasters and photos that it refers to."""
    names = (getattr(source, key) for source in info.sources for key in _FILES)
    return [queue, *(absolute(queue.parent / name) for name in names if name)]


def copy_review(queue: Path, folder: Path, is_temporary: Callable[[Path], bool], progress: Progress) -> Path:
    """Copy a queue, its journals and those of its rasters that are temporary into ``folder``. Nothing is deleted.

    Returns:
        The path of the new queue, which refers to the copied rasters and to the others where they are.

    Raises:
        MapTriageError: Two of the files have the same name, ``folder`` already has one of them, or writing fails.
    """
    info = read_info(queue)
    journals = History(queue, info.queue_id).journals
    # These are the files to copy. A VRT has its rewritten text as its value.
    files: dict[Path, str | None] = dict.fromkeys(journals)

    def new_reference(stored: str | None, base: Path = queue.parent) -> str | None:
        """Return the path of a raster as seen from ``folder``, and add it to ``files`` if it is temporary."""
        if stored is None:
            return None
        path = absolute(base / stored)
        if not (is_temporary(path) and path.is_file()):
            return relative(path, folder)
        if path not in files:
            files.update(dict.fromkeys(filter(Path.is_file, [path, *_sidecars(path)])))
            if path.suffix.lower() == ".vrt":
                files[path] = _VRT_SOURCE.sub(
                    lambda found: relink_vrt_source(found, path.parent), read_text(path, limit_mb=200)
                )
        return path.name

    def relink_vrt_source(found: re.Match[str], base: Path) -> str:
        if not (base / (stored := html.unescape(found[3]))).is_file():
            return found[0]
        attributes = re.sub(r'relativeToVRT="\d"', "", found[2], flags=re.IGNORECASE)
        return f'<{found[1]} relativeToVRT="1"{attributes}>{html.escape(str(new_reference(stored, base)))}<'

    sources = [
        {**source.to_json(), **{key: new_reference(getattr(source, key)) for key in _FILES}} for source in info.sources
    ]
    # The queue comes last, so that it is never there without the rest.
    paths = [*files, queue]
    unique_names((path.name, path) for path in paths)
    for path in paths:
        if os.path.lexists(folder / path.name):
            raise MapTriageError("move_clash", path=folder / path.name)
    with staging_dir(folder) as stage:
        with writing(folder, sqlite3.Error):
            for path in progress.over(paths):
                if text := files.get(path):
                    (stage / path.name).write_text(text, encoding="utf-8")
                elif path in journals:
                    copy_journal(path, stage / path.name)
                else:
                    shutil.copyfile(path, stage / path.name)
            with closing(connect_sqlite(stage / queue.name, "rw")) as connection:
                text = json.dumps(sources, ensure_ascii=False)
                connection.execute("UPDATE maptriage SET value = ? WHERE key = 'sources'", (text,))
        progress.report(1)
        paths.sort(key=lambda path: (path == queue, len(path.name)))
        commit_files({stage / path.name: folder / path.name for path in paths})
    return folder / queue.name


def _sidecars(raster: Path) -> list[Path]:
    """Return the possible paths of a run's runner-up raster and of the sidecar files that GDAL reads."""
    ending = raster.suffix
    replaced_suffixes = (
        (f"{ending[:2]}{ending[-1:]}w", f"{ending}w", ".wld", ".prj", ".hdr", ".ige", ".rrd") if ending else ()
    )
    beside = [raster.with_name(raster.name + suffix) for suffix in (".aux.xml", ".ovr", ".msk")]
    return [sibling(raster, "runner_up"), *beside, *map(raster.with_suffix, replaced_suffixes)]
