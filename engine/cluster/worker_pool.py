"""The pool of Dask workers that a job can use. Each is checked and loads the model when it appears, even mid-job."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any

from ..errors import MapTriageError
from ..progress import Progress
from . import worker
from .connection import VERSION_PROBE, Connection, RemoteTask, version_error
from .executor import WorkerSetup, cause_of

EMPTY_SECONDS = 30
"""How long a job waits for a worker, when it has none."""
_STOP_SECONDS = 30
"""How long the end of a job waits for a running task to stop."""
_MIN_SETUP_DEATHS = 3
"""With no worker ready, a job fails after this many deaths during setup, or after two for each worker if more."""


class _Step(Enum):
    """The tasks that a worker runs, in this order, before it gets any items."""

    VERSION = auto()
    PLUGIN = auto()
    SETUP = auto()


@dataclass
class WorkerHandle:
    """The client's record of one worker.

    Attributes:
        address: The worker's Dask address.
        startup: The task of the current ``step``. The key of the last one names the job's state on the worker.
        step: How far the worker's preparation has come.
        ready: Whether it has built its state and can take items.
        problem: Why it is left out, if it is.
        task: The task function that it already has.
        call: The task that it is running, if any.
        index: The position of the item that ``call`` works on.
    """

    address: str
    startup: RemoteTask
    step: _Step = _Step.VERSION
    ready: bool = False
    problem: MapTriageError | None = None
    task: object = None
    call: RemoteTask | None = None
    index: int = 0


class WorkerPool:
    """Tracks a scheduler's workers, and prepares each one for the job.

    An unusable worker is left out with a warning. If none is usable, the job fails with the first one's problem.
    """

    def __init__(self, connection: Connection, setup: WorkerSetup[Any], progress: Progress) -> None:
        self.connection, self._progress = connection, progress.unrepeated()
        self._setup_task = partial(worker.setup_worker, setup.build, setup.identify, setup.paths_to_check())
        self._handles: dict[str, WorkerHandle] = {}
        self._identity: str | None = None
        self._setup_deaths = 0
        self._last_usable = time.monotonic()

    def ready(self) -> list[WorkerHandle]:
        """Return the workers that can take items, in the order in which they appeared."""
        return [handle for handle in self._handles.values() if handle.ready]

    def update(self) -> None:
        """Wait briefly, then drop workers that left, advance those that are starting, and add new ones."""
        self.connection.wait()
        present = self.connection.workers
        for handle in list(self._handles.values()):
            if handle.address not in present:
                self.drop(handle)
            elif handle.startup.done and not (handle.ready or handle.problem):
                self._advance(handle)
        for address, running in present.items():
            if running and address not in self._handles:
                self._handles[address] = WorkerHandle(address, self.connection.submit(address, VERSION_PROBE))
        self._require_workers()

    def drop(self, handle: WorkerHandle) -> None:
        """Forget a worker and release its tasks. If it is still there, the next ``update`` prepares it again."""
        self._setup_deaths += handle.step is _Step.SETUP and not (handle.ready or handle.problem)
        handle.ready = False
        for call in filter(None, (handle.call, handle.startup)):
            self.connection.release(call)
        del self._handles[handle.address]

    def forward_warnings(self, notices: Iterable[worker.Notice]) -> None:
        """Pass on each warning only once, because every worker gives the same ones about the model."""
        for code, params in notices:
            self._progress.warn(MapTriageError(code, **params))

    def outcome(self, call: RemoteTask, subject: object) -> Any:
        """Return a finished task's result or error, and forward its warnings. An unexpected error names ``subject``."""
        if call.error:
            return MapTriageError("unexpected", path=subject, cause=cause_of(call.error))
        self.forward_warnings(call.value.notices)
        return call.value.value

    def shutdown(self) -> None:
        """Stop the running tasks, wait until they have removed their temporary files, and free the workers' state."""
        handles, teardowns = list(self._handles.values()), []
        for handle in handles:
            if handle.call:
                self.connection.release(handle.call)
        with suppress(MapTriageError):
            for handle in handles:
                if handle.step is _Step.SETUP and self.connection.workers.get(handle.address):
                    teardown = partial(worker.teardown_worker, handle.startup.key)
                    call = self.connection.submit(handle.address, teardown)
                    if handle.ready or handle.problem:
                        teardowns.append((handle.address, call, handle.call is not None))
            start = time.monotonic()
            # An idle worker answers at once, unless it has started another client's task.
            while any(
                not call.done
                and address in self.connection.workers
                and time.monotonic() - start < (_STOP_SECONDS if busy else 1)
                for address, call, busy in teardowns
            ):
                self.connection.wait()

    def _advance(self, handle: WorkerHandle) -> None:
        """Take the outcome of a worker's startup task: begin its next step, mark it ready, or leave it out."""
        call = handle.startup
        if not (call.value or call.error):
            self.drop(handle)
        elif handle.step is _Step.VERSION:
            handle.problem = version_error(handle.address, call.error or call.value)
            self.connection.release(call)
            if not handle.problem:
                handle.step = _Step.PLUGIN
                handle.startup = self.connection.submit(handle.address, worker.install_plugin)
        elif isinstance(outcome := self.outcome(call, handle.address), MapTriageError):
            handle.problem = outcome
        elif handle.step is _Step.PLUGIN:
            self.connection.release(call)
            handle.step = _Step.SETUP
            handle.startup = self.connection.submit(handle.address, self._setup_task)
        elif self._identity and outcome != self._identity:
            handle.problem = MapTriageError("other_model", address=handle.address)
        else:
            handle.ready, self._identity, self._setup_deaths = True, outcome, 0

    def _require_workers(self) -> None:
        """Warn of workers that are left out, and raise if the job cannot expect a usable one."""
        handles, running = list(self._handles.values()), self.connection.workers
        problems = {handle.address: handle.problem for handle in handles if handle.problem}
        if self.ready():
            for address, problem in problems.items():
                self._progress.warn(MapTriageError("worker_left_out", address=address, cause=problem))
        elif self._setup_deaths >= max(_MIN_SETUP_DEATHS, 2 * len(handles)):
            raise MapTriageError("workers_die", address=self.connection.address)
        usable = [handle for handle in handles if not handle.problem]
        if any(running.get(handle.address) or (handle.call and handle.call.started) for handle in usable):
            self._last_usable = time.monotonic()
            return
        waited = time.monotonic() - self._last_usable > EMPTY_SECONDS
        # If a worker has been ready before, it may be restarting, so the job waits for it.
        if problems and (waited or not self._identity):
            raise next(iter(problems.values()))
        if waited:
            raise MapTriageError("no_workers", address=self.connection.address, seconds=EMPTY_SECONDS)
