"""Choosing a job's crew."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import MapTriageError
from ..progress import Progress
from .executor import Crew, Kit, LocalCrew, Outfit, cause_of


@contextmanager
def hire(scheduler: str, outfit: Outfit[Kit], progress: Progress) -> Iterator[Crew[Kit]]:
    """The workers of ``scheduler``, or without one this process. When the block ends, no task is left running."""
    if not scheduler:
        yield LocalCrew(outfit.build(progress))
        return
    try:
        from .connect import connect
        from .dask_executor import ClusterCrew
        from .worker_pool import Roster
    except ImportError as error:
        raise MapTriageError("no_dask", path=sys.executable, cause=cause_of(error)) from error
    loading = progress.part(0, 0, "Loading the model")
    loading.report(0)
    with connect(scheduler, loading) as connection:
        roster = Roster(connection, outfit, progress)
        try:
            while not roster.ready():
                loading.report(0)
                roster.update()
            yield ClusterCrew(roster)
        finally:
            roster.dismiss()
