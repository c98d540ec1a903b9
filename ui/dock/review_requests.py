"""What the tools of a review tell the engine server about it: where its files are, and which units come next."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...engine.review.session import ReviewSession
from ..canvas.sheet_reader import SheetReaders


def review_argument(session: ReviewSession, sheets: SheetReaders) -> dict[str, Any]:
    """Return the argument ``review`` of the server's handlers."""
    review = session.review
    return {
        "queue": review.queue,
        "queue_id": review.info.queue_id,
        "reviewer": review.reviewer,
        "moved": moved_files(session, sheets),
    }


def moved_files(session: ReviewSession, sheets: SheetReaders) -> dict[str, str]:
    """Return the current path of the queue's files by their stored paths, if any has moved."""
    sources = session.info.sources if session.bookmark.moved else []
    stored = (name for source in sources for name in (source.classes, source.uncertainty, source.photo) if name)
    return {name: str(sheets.locate(name)) for name in stored}


def upcoming_units(session: ReviewSession, count: int) -> list[int]:
    """Return the ids of up to ``count`` open units that follow the current item in the present order."""
    order, position = session.item_order, session.position or 0
    keys = order.keys
    waiting = order.shown[(order.states[order.shown] == 0) & (keys[order.shown] > 0) & (order.shown != position)]
    return list(keys[np.roll(waiting, -int(np.searchsorted(waiting, position)))[:count]].tolist())
