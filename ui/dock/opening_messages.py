"""The messages that the dock shows when a review opens."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsProcessingUtils

from ...engine.review.session import ReviewSession
from ...engine.store.relocate import files_of
from ..i18n import tr
from ..widgets.message_bar import MessageBar
from .queue_lock import QueueLock


def is_temporary(path: Path) -> bool:
    """Return whether a path is in Processing's or the system's temporary folder."""
    folders = QgsProcessingUtils.tempFolder(), tempfile.gettempdir()
    return any(path.resolve().is_relative_to(Path(folder).resolve()) for folder in folders)


def post_opening_messages(
    messages: MessageBar, session: ReviewSession, lock: QueueLock, move: Callable[[], None]
) -> None:
    """Say what is unusual about a queue. ``move`` is offered if it is in a temporary folder."""
    queue, assigned = session.review.queue, session.review.shares.names
    if assigned and session.review.reviewer.casefold() not in [name.casefold() for name in assigned]:
        text = tr("This queue is shared among {names}. You are none of them, so you see all of it.")
        messages.post("opening", text.format(names=", ".join(assigned)))
    elif lock.shared(queue) and not assigned:
        text = tr("Another reviewer has this queue open too. You each have a journal, and see the other's decisions.")
        messages.post("opening", text, warning=False)
    if any(is_temporary(folder) for folder in {path.parent for path in files_of(queue, session.info)}):
        text = tr("This queue or its map is in a temporary folder. When that is emptied, the review is lost.")
        messages.post("temporary", text, (tr("Move it…"), move))
    if not any(source.photo for source in session.info.sources):
        messages.post("imagery", tr("This queue names no photo. Add your imagery to the project."), warning=False)
    if not lock.held and not lock.taken:
        text = tr("{folder} is read-only or full. You can look, but decisions cannot be saved until that is fixed.")
        messages.post("saving", text.format(folder=queue.parent))
