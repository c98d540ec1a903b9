"""The ``reopen`` job, which opens one reviewer's decided items again."""

from __future__ import annotations

from typing import Any

from ..files.paths import AnyPath
from ..options.team import ReopenOptions
from ..progress import Feedback, Progress
from ..team.changes import LeadChange
from ..team.lead import Team
from .signatures import takes_options


@takes_options(ReopenOptions)
def reopen(queue: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> LeadChange:
    """Open one reviewer's decided items again, so that they are reviewed once more. Nothing is deleted.

    The change is a row in the lead's journal. The reviewer's verdicts are then no longer in effect, and their
    corrections stay on the map unless ``corrections`` is ``withdraw``.

    Args:
        queue: The queue file. It is not changed.
        feedback: Receives progress, and can cancel the job.

    Returns:
        The change that was made. With ``undo``, it is the one that was taken back, and its ``taken_back`` is true.

    Raises:
        MapTriageError: A name or a sheet is unknown, no item matches, or a journal cannot be read or written.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, progress = ReopenOptions(**options), Progress.of(feedback)
    team = Team(queue, settings.lead)
    progress.report(0.5)
    if settings.undo:
        change = team.take_back_latest("reopening", settings.reviewer, settings.note)
    else:
        change = team.reopen(**settings.without("lead", "undo"))
    progress.finish()
    return change
