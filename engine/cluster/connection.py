"""The client's connection to a Dask scheduler. Only helper threads block on it, so a job can always be cancelled."""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

import distributed

from ..errors import MapTriageError
from . import worker
from .executor import cause_of

SILENT_SECONDS = 120
"""How long the scheduler may take to answer. It loads libraries when it first sees a job."""
_POLL_SECONDS = 0.5
VERSION_PROBE = partial(resolve_name, f"{worker.__name__}:VERSION")
"""A function that returns MapTriage's version. It uses only the standard library, so it runs without MapTriage too.

``Client.get_versions`` cannot replace it. That reads the installed package's metadata, which is missing or out of date
for a copied folder or an editable install, and it does not show that the worker's code can be imported.
"""


@dataclass
class RemoteTask:
    """The client's view of a task on one worker, updated by helper threads.

    ``done`` with neither a ``value`` nor an ``error`` means that the worker went away. ``started``, ``fraction``,
    ``message`` and ``notices`` come from the task's latest progress event.
    """

    key: str
    future: Any
    done: bool = False
    value: Any = None
    error: Exception | None = None
    started: bool = False
    fraction: float = 0.0
    message: str = ""
    notices: Sequence[worker.Notice] = ()


class Connection:
    """A non-blocking wrapper of a Dask client, which submits tasks to named workers and watches the scheduler.

    ``workers`` maps each worker's address to whether it takes tasks, which a paused or retiring worker does not.
    """

    def __init__(self, client: Any, address: str) -> None:
        self.address, self._client = address, client
        self.workers: dict[str, bool] = {}
        self._calls: dict[str, RemoteTask] = {}
        self._changed, self.closed = threading.Event(), threading.Event()
        self._last_reply = time.monotonic()
        self._failure: MapTriageError | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, address: str, function: Callable[[], Any]) -> RemoteTask:
        """Start ``function`` on the worker at ``address``, and return at once."""
        key = worker.KEY_PREFIX + uuid.uuid4().hex
        try:
            future = self._client.submit(function, key=key, workers=[address], pure=False)
        except Exception as error:
            if self._client.status == "running":
                raise
            raise self._lost() from error
        self._calls[key] = call = RemoteTask(key, future)
        threading.Thread(target=self._await, args=(call,), daemon=True).start()
        return call

    def release(self, call: RemoteTask) -> None:
        """Drop a task's result, or cancel the task if it has not ended."""
        if self._calls.pop(call.key, None):
            call.future.release()

    def wait(self) -> None:
        """Wait up to 0.1 s for a task to end. Raise if the scheduler is lost or lacks this version of MapTriage."""
        self._changed.wait(0.1)
        self._changed.clear()
        if self._failure:
            raise self._failure
        if self._client.status != "running" or time.monotonic() - self._last_reply > SILENT_SECONDS:
            raise self._lost()

    def _lost(self) -> MapTriageError:
        return MapTriageError("scheduler_lost", address=self.address)

    def _await(self, call: RemoteTask) -> None:
        """Block until the task ends, and store its outcome. Each task has a thread for this."""
        try:
            call.value = call.future.result()
        except CancelledError:
            if call.key in self._calls:
                self._failure = self._lost()
        except distributed.KilledWorker:
            pass
        except Exception as error:
            call.error = error
        call.done = True
        self._changed.set()

    def _on_progress(self, event: tuple[float, Any]) -> None:
        key, *report = event[1]
        if call := self._calls.get(key):
            call.started, (call.fraction, call.message, call.notices) = True, report

    def _watch(self) -> None:
        """Check the scheduler's version, then keep ``workers`` up to date until the connection closes."""
        # The scheduler unpacks every task, so it needs MapTriage too.
        try:
            self._client.subscribe_topic(worker.TOPIC, self._on_progress)
            self._failure = version_error(self.address, self._client.run_on_scheduler(VERSION_PROBE))
        except OSError:
            self._failure = self._lost()
        except Exception as error:
            self._failure = version_error(self.address, error)
        while not (self._failure or self.closed.is_set()):
            with suppress(Exception):
                # Unlike scheduler_info(), nthreads() fails when the scheduler does not answer.
                addresses = self._client.nthreads()
                details = self._client.scheduler_info(n_workers=-1)["workers"]
                self.workers = {key: details.get(key, {}).get("status", "running") == "running" for key in addresses}
                self._last_reply = time.monotonic()
            self.closed.wait(_POLL_SECONDS)


def version_error(address: str, found: object) -> MapTriageError | None:
    """Return the error for a process whose ``VERSION_PROBE`` returned or raised ``found``, or None if it matches."""
    if isinstance(found, Exception):
        return MapTriageError("node_incomplete", address=address, version=worker.VERSION, cause=cause_of(found))
    if found != worker.VERSION:
        return MapTriageError("node_version", address=address, found=found, version=worker.VERSION)
    return None
