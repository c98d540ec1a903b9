"""Choosing between the local executor and the Dask executor. Dask is imported only when a scheduler is given."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import MapTriageError
from ..progress import Progress
from .executor import Executor, LocalExecutor, WorkerSetup, WorkerState, cause_of


@contextmanager
def open_executor(
    scheduler: str, setup: WorkerSetup[WorkerState], progress: Progress
) -> Iterator[Executor[WorkerState]]:
    """Yield an executor on the workers of ``scheduler``, or in this process if ``scheduler`` is empty.

    The block starts once at least one worker has built its state. When it ends, running tasks are stopped and the
    workers free their state.
    """
    if not scheduler:
        yield LocalExecutor(setup.build(progress))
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
        pool = WorkerPool(connection, setup, progress)
        try:
            while not pool.ready():
                loading.report(0)
                pool.update()
            yield DaskExecutor(pool)
        finally:
            pool.shutdown()
