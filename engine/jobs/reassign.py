"""The ``reassign`` job, which moves a review's open items to other people."""

from __future__ import annotations

from typing import Any

from ..files.paths import AnyPath
from ..options.team import ReassignOptions
from ..progress import Feedback, Progress
from ..team.changes import LeadChange
from ..team.lead import Team
from .signatures import takes_options


@takes_options(ReassignOptions)
def reassign(queue: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> LeadChange:
    """Move open units and audit points to other people: someone's whole share, some sheets, or a part of either.

    The change is a row in the lead's journal, and open docks follow it. Decided items stay whose they are.

    Args:
        queue: The queue file. It is not changed.
        feedback: Receives progress, and can cancel the job.

    Returns:
        The change that was made. With ``undo``, it is the one that was taken back, and its ``taken_back`` is true.

    Raises:
        MapTriageError: A name or a sheet is unknown, no item matches, or a journal cannot be read or written.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, progress = ReassignOptions(**options), Progress.of(feedback)
    team = Team(queue, settings.lead)
    progress.report(0.5)
    if settings.undo:
        change = team.take_back_latest("assignment", settings.reviewer, settings.note)
    else:
        change = team.reassign(**settings.without("lead", "undo"))
    progress.finish()
    return change
