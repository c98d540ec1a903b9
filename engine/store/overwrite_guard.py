"""Early checks that refuse a job before its slow work, if it would replace what review decisions depend on.

``files.atomic`` checks again when it commits a file, so a job that omits these checks loses nothing but time.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ..errors import MapTriageError
from ..files.review_guard import journals, protect_reviews

__all__ = ["journals", "protect_queue", "protect_rasters"]


def protect_queue(queue: Path) -> None:
    """Raise ``MapTriageError`` if ``queue`` has a journal, even if the queue file itself is gone."""
    for journal in journals(queue):
        raise MapTriageError("has_decisions", path=queue, journal=journal)


def protect_rasters(rasters: Iterable[Path]) -> None:
    """Raise ``MapTriageError`` if a nearby queue that has a journal was built on one of the rasters."""
    protect_reviews(rasters)
