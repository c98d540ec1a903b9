"""Checks that stop a job from replacing a queue or a raster that review decisions depend on."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import MapTriageError
from .history import History
from .journal import PATTERN, is_named_for
from .queue_info import read_info


def journals(queue: Path) -> list[Path]:
    """Return the journals beside a queue that are named for it or, if it was renamed, carry its id."""
    found = {path for path in queue.parent.glob(PATTERN) if is_named_for(path, queue)}
    with suppress(MapTriageError):
        found.update(History(queue, read_info(queue).queue_id).journals)
    return sorted(found)


def protect_queue(queue: Path) -> None:
    """Raise ``MapTriageError`` if ``queue`` has a journal."""
    for journal in journals(queue):
        raise MapTriageError("has_decisions", path=queue, journal=journal)


def protect_rasters(rasters: Iterable[Path]) -> None:
    """Raise ``MapTriageError`` if a queue that has a journal was built on one of the rasters.

    Only queues in a raster's folder and in the folder above it are found.
    """
    for raster in rasters:
        with_journals = [folder for folder in (raster.parent, raster.parent.parent) if any(folder.glob(PATTERN))]
        for queue in (queue for folder in with_journals for queue in folder.glob("*.gpkg")):
            for journal in journals(queue)[:1]:
                if os.path.realpath(raster) in _rasters_of(queue):
                    raise MapTriageError("has_decisions", path=raster, journal=journal)


def _rasters_of(queue: Path) -> set[str]:
    """Return the real paths of a queue's class and uncertainty rasters, or none if it cannot be read."""
    with suppress(MapTriageError):
        files = [file for source in read_info(queue).sources for file in (source.classes, source.uncertainty)]
        return {os.path.realpath(queue.parent / file) for file in files if file}
    return set()
