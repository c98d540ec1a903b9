"""The code that runs on a Dask worker: it keeps each job's state between tasks and reports progress to the client."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import distributed

from ..errors import Cancelled, MapTriageError
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from .executor import attempt

VERSION: str = import_module("...", __package__).__version__
"""The client asks for it by name, which also shows that this module loads."""
TOPIC = "maptriage"
"""The topic of the Dask events that carry a task's progress."""
KEY_PREFIX = "maptriage-"
"""The start of the Dask key of every MapTriage task."""
_PLUGIN_NAME = "maptriage"
_PROGRESS_SECONDS = 0.5
Notice = tuple[str, dict[str, Any]]
"""A warning's code and parameters."""


@dataclass(frozen=True)
class TaskResult:
    """What a task sends back: its result or a ``MapTriageError`` as ``value``, and its warnings as ``notices``.

    A task returns None instead if it was cancelled, or if its worker is shutting down or has been restarted.
    """

    value: Any
    notices: list[Notice]


@dataclass
class _JobState:
    """One job's ``WorkerSetup.build`` result, its latest task function, and a lock that is held while a task runs."""

    state: Any
    task: Callable[[Any, Any, Progress], Any] | None = None
    busy: threading.Lock = field(default_factory=threading.Lock)


class _JobsPlugin(distributed.WorkerPlugin):
    """A Dask worker plugin that holds the jobs' states and tracks which tasks a client still wants.

    Dask cannot stop a thread. It only releases a task when the client drops its future or dies, so running tasks poll
    ``wanted``. ``jobs`` is indexed by the key of each job's setup task, and releasing that task frees the job's state.
    """

    def __init__(self) -> None:
        self.wanted: set[Any] = set()
        self.jobs: dict[Any, _JobState] = {}

    def transition(self, key: Any, start: str, finish: str, **kwargs: Any) -> None:
        """Follow a task's change of state. Dask calls this on the worker's event loop."""
        if finish in ("released", "cancelled", "forgotten"):
            self.wanted.discard(key)
            self.jobs.pop(key, None)
        elif finish in ("waiting", "executing") and str(key).startswith(KEY_PREFIX):
            self.wanted.add(key)

    def keep(self, key: str, job: _JobState) -> None:
        """Store a job's state, unless its setup task has been released."""
        # Storing before checking is safe against a ``transition`` at any moment, so no lock is needed.
        self.jobs[key] = job
        if key not in self.wanted:
            self.jobs.pop(key, None)


def _plugin() -> _JobsPlugin:
    """Return this worker's plugin. A worker that has restarted or is closing gets an empty one, which wants no task."""
    worker: Any = distributed.get_worker()
    return worker.plugins.get(_PLUGIN_NAME) or _JobsPlugin()


class _WorkerFeedback(Feedback):
    """The feedback of the task that is running in this thread. Progress goes to the client as Dask events."""

    def __init__(self) -> None:
        self.worker: Any = distributed.get_worker()
        self.key = str(self.worker.get_current_task())
        self.plugin = _plugin()
        self.notices: list[Notice] = []
        self._last_sent = -_PROGRESS_SECONDS

    def progress(self, fraction: float, message: str) -> None:
        if time.monotonic() - self._last_sent >= _PROGRESS_SECONDS:
            self._last_sent = time.monotonic()
            self.worker.log_event(TOPIC, [self.key, float(fraction), message, list(self.notices)])

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self.notices.append((code, params))

    def cancelled(self) -> bool:
        return self.worker.status.name in ("closing", "closed", "failed") or self.key not in self.plugin.wanted

    def run(self, subject: object, function: Callable[..., Any], *arguments: Any) -> TaskResult | None:
        """Call ``function(*arguments, progress)``. An unexpected error's message names ``subject``."""
        progress = Progress.of(self)
        try:
            progress.report(0)
            with gdal_settings():
                value = attempt(subject, function, *arguments, progress)
        except Cancelled:
            return None
        if isinstance(value, MapTriageError):
            if value.code == "unexpected":
                logging.getLogger("distributed.worker").error("%s", value, exc_info=value.__cause__)
            # The copy has no chained exceptions, which may not be picklable.
            value = MapTriageError(value.code, **value.params)
        return TaskResult(value, self.notices)


async def install_plugin() -> TaskResult:
    """Add the plugin to this worker, unless an earlier job has. As a coroutine, it runs on the worker's event loop.

    This is a task of its own because the plugin must be there before the setup task arrives, to see its transitions.
    """
    # ``Client.register_plugin`` would send it to every worker, and the scheduler would keep it after the client has
    # died. A worker without MapTriage would then fail to start, even for other users, where it should be left out.
    worker: Any = distributed.get_worker()
    if _PLUGIN_NAME not in worker.plugins:
        await worker.plugin_add(_JobsPlugin(), name=_PLUGIN_NAME)
    return TaskResult(None, [])


def setup_worker(
    build: Callable[[Progress], Any], identify: Callable[[Any], str], shared: Sequence[Path]
) -> TaskResult | None:
    """Check that the ``shared`` paths are readable, build a job's state, and return what ``identify`` gives for it."""
    # This is a task, because ``WorkerPlugin.setup`` runs on the event loop. Loading a model there would stop the
    # worker's heartbeats, and could not be cancelled.
    feedback = _WorkerFeedback()

    def set_up(progress: Progress) -> str:
        for path in shared:
            if not os.access(path, os.R_OK):
                raise MapTriageError("not_shared", address=feedback.worker.address, path=path)
        job = _JobState(build(progress))
        feedback.plugin.keep(feedback.key, job)
        return identify(job.state)

    return feedback.run(feedback.worker.address, set_up)


def run_task(setup_key: str, task: Callable[[Any, Any, Progress], Any] | None, item: Any) -> TaskResult | None:
    """Run ``task`` on one item, with the state that the task ``setup_key`` built. None repeats the previous task."""
    feedback = _WorkerFeedback()
    job = feedback.plugin.jobs.get(setup_key)
    # A worker that was started again under the same address has lost both.
    if job is None or not (task := task or job.task):
        return None
    with job.busy:
        job.task = task
        return feedback.run(item, task, job.state, item)


def teardown_worker(setup_key: str) -> None:
    """Wait until the job's running task has stopped, then free the state that the task ``setup_key`` built."""
    jobs = _plugin().jobs
    if job := jobs.get(setup_key):
        with job.busy:
            jobs.pop(setup_key, None)
