"""What runs on a worker. It keeps each job's kit between tasks, and tells the client how a task is going."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
_NEWS_SECONDS = 0.5
Notice = tuple[str, dict[str, Any]]
"""A warning's code and parameters."""


@dataclass(frozen=True)
class TaskResult:
    """``value`` is the result or a ``MapTriageError``. A task has no answer if its worker is shutting down."""

    value: Any
    notices: list[Notice]


@dataclass
class _JobState:
    kit: Any
    worker: Any
    task: Callable[[Any, Any, Progress], Any] | None = None
    busy: threading.Lock = field(default_factory=threading.Lock)


_stations: dict[str, _JobState] = {}
"""By the key of the task that made each. Dask knows that key for as long as the client is there."""


class _WorkerFeedback(Feedback):
    """The feedback of the task that is running in this thread."""

    def __init__(self) -> None:
        self.worker: Any = distributed.get_worker()
        self.key = str(self.worker.get_current_task())
        self.notices: list[Notice] = []
        self._told = -_NEWS_SECONDS

    def progress(self, fraction: float, message: str) -> None:
        if time.monotonic() - self._told >= _NEWS_SECONDS:
            self._told = time.monotonic()
            self.worker.log_event(TOPIC, [self.key, float(fraction), message, list(self.notices)])

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self.notices.append((code, params))

    def cancelled(self) -> bool:
        return self.worker.status.name in ("closing", "closed", "failed") or not self.is_wanted(self.key)

    def is_wanted(self, key: str) -> bool:
        """Dask cannot stop a thread. It only marks the task, when the client lets go of it or dies."""
        known = self.worker.state.tasks.get(key)
        return known is not None and known.state not in ("cancelled", "released")

    def answer(self, subject: object, function: Callable[..., Any], *arguments: Any) -> TaskResult | None:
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
            # Without its causes, which may not travel.
            value = MapTriageError(value.code, **value.params)
        return TaskResult(value, self.notices)


@contextmanager
def _relay() -> Iterator[_WorkerFeedback]:
    """Around every task. The kits of clients that have gone are freed."""
    relay = _WorkerFeedback()

    def tidy() -> None:
        for key, station in list(_stations.items()):
            if station.worker is relay.worker and not relay.is_wanted(key):
                _stations.pop(key, None)

    tidy()
    try:
        yield relay
    finally:
        tidy()


def setup_worker(
    build: Callable[[Progress], Any], identify: Callable[[Any], str], shared: Sequence[Path]
) -> TaskResult | None:
    """Build a job's kit, and answer with its identity."""
    with _relay() as relay:

        def equip(progress: Progress) -> str:
            for path in shared:
                if not os.access(path, os.R_OK):
                    raise MapTriageError("not_shared", address=relay.worker.address, path=path)
            _stations[relay.key] = station = _JobState(build(progress), relay.worker)
            return identify(station.kit)

        return relay.answer(relay.worker.address, equip)


def run_task(key: str, task: Callable[[Any, Any, Progress], Any] | None, item: Any) -> TaskResult | None:
    """Do one item at the station ``key``. Without a ``task``, it is the last one again."""
    with _relay() as relay:
        station = _stations.get(key)
        # A worker that was started again under the same address has lost these.
        if station is None or not (task := task or station.task):
            return None
        with station.busy:
            station.task = task
            return relay.answer(item, task, station.kit, item)


def teardown_worker(key: str) -> None:
    """Free the station ``key``, once its task has stopped."""
    if station := _stations.get(key):
        with station.busy:
            _stations.pop(key, None)
