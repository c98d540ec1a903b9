"""Choosing a job's crew."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import MapTriageError
from ..progress import Progress
from .executor import Executor, LocalExecutor, WorkerSetup, WorkerState, cause_of


@contextmanager
def open_executor(
    scheduler: str, outfit: WorkerSetup[WorkerState], progress: Progress
) -> Iterator[Executor[WorkerState]]:
    """The workers of ``scheduler``, or without one this process. When the block ends, no task is left running."""
    if not scheduler:
        yield LocalExecutor(outfit.build(progress))
        return
    try:
        from .connect import connect_to_scheduler
        from .dask_executor import DaskExecutor
        from .worker_pool import WorkerPool
    except ImportError as error:
        raise MapTriageError("no_dask", path=sys.executable, cause=cause_of(error)) from error
    loading = progress.part(0, 0, "Loading the model")
    loading.report(0)
    with connect_to_scheduler(scheduler, loading) as connection:
        roster = WorkerPool(connection, outfit, progress)
        try:
            while not roster.ready():
                loading.report(0)
                roster.update()
            yield DaskExecutor(roster)
        finally:
            roster.dismiss()
