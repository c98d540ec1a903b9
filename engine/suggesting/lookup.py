"""The public ``suggestion_for``, which gives Python the correction that the dock would suggest at a unit."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from threading import Lock

from ..files.paths import AnyPath, absolute
from ..progress import Feedback, Progress
from ..review.suggestions import Suggestion
from ..similar.finder import SimilarFinder
from ..store.queue_info import read_info
from .suggester import Suggester

_IN_USE = Lock()


def suggestion_for(
    queue: AnyPath, unit_id: int, reviewer: str, *, feedback: Feedback | None = None
) -> Suggestion | None:
    """Return a part of a unit that is probably wrong, with the class that it should have, or None.

    It comes from the model's doubts, the photo and the reviewer's earlier decisions. In a queue with a second opinion
    it is that model's outline of the disputed place, and in a queue from ``check`` it is the unit itself. It changes no
    pixel that anyone has decided on. After it is accepted or rejected, another call may give the next one.

    The first call on a queue takes some seconds. The photos and their features then stay open for later calls on it.

    Args:
        queue: The queue file.
        unit_id: The unit's id.
        reviewer: The name of the reviewer whose corrections and rejections it learns from.
        feedback: Receives progress, and can cancel the call.

    Returns:
        The suggestion, or None if none is likely to be right. Accept it with ``Review.draw(s.wkb, s.new_class,
        only=s.only, unit_id=s.unit_id, origin="suggested")``, or reject it with ``Review.reject_suggestion``.

    Raises:
        MapTriageError: The name or the unit is unknown, or the queue, a journal or the class raster cannot be read.
        Cancelled: ``feedback`` cancelled the call.
    """
    path = absolute(queue)
    with _IN_USE:
        return _suggester(path, read_info(path).queue_id, reviewer).suggest(unit_id, Progress.of(feedback))


@lru_cache(maxsize=1)
def _suggester(queue: Path, queue_id: str, reviewer: str) -> Suggester:
    """Return the suggester of a review. ``queue_id`` only tells a replaced queue from the one before."""
    return Suggester(SimilarFinder(queue, reviewer))
