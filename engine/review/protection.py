"""Keeping the files that review decisions depend on from being replaced."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import MapTriageError
from .queue_file import read_info


def journals(queue: Path) -> list[Path]:
    """The reviewers' journals beside a queue: ``<queue>.<reviewer>.decisions.sqlite``."""
    return sorted(queue.parent.glob(f"{glob.escape(queue.stem)}.*.decisions.sqlite"))


def protect_queue(queue: Path) -> None:
    """Refuse to go on if ``queue`` has decisions."""
    for journal in journals(queue):
        raise MapTriageError("has_decisions", path=queue, journal=journal)


def protect_rasters(rasters: Iterable[Path]) -> None:
    """Refuse to go on if a queue with decisions, in a raster's folder or the one above, was built on the raster."""
    for raster in rasters:
        for queue in (*raster.parent.glob("*.gpkg"), *raster.parent.parent.glob("*.gpkg")):
            for journal in journals(queue)[:1]:
                if os.path.realpath(raster) in _sources(queue):
                    raise MapTriageError("has_decisions", path=raster, journal=journal)


def _sources(queue: Path) -> set[str]:
    with suppress(MapTriageError):
        files = [file for source in read_info(queue).sources for file in (source.classes, source.uncertainty)]
        return {os.path.realpath(queue.parent / file) for file in files if file}
    return set()
