"""The client's line to a Dask scheduler. Only helper threads wait on it, so a job can always be cancelled."""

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
"""Made of the standard library alone, so that it runs where MapTriage is lacking."""


@dataclass
class RemoteTask:
    """A task on one worker. ``done`` with neither a ``value`` nor an ``error`` means that the worker went away."""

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
    """``workers`` has each worker's address, and whether it takes tasks."""

    def __init__(self, client: Any, address: str) -> None:
        self.address, self._client = address, client
        self.workers: dict[str, bool] = {}
        self._calls: dict[str, RemoteTask] = {}
        self._news, self.closed = threading.Event(), threading.Event()
        self._heard = time.monotonic()
        self._refusal: MapTriageError | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, address: str, function: Callable[[], Any]) -> RemoteTask:
        key = f"maptriage-{uuid.uuid4().hex}"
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
        """Let go of its result, or stop it."""
        if self._calls.pop(call.key, None):
            call.future.release()

    def wait(self) -> None:
        """A moment, or less if something happens."""
        self._news.wait(0.1)
        self._news.clear()
        if self._refusal:
            raise self._refusal
        if self._client.status != "running" or time.monotonic() - self._heard > SILENT_SECONDS:
            raise self._lost()

    def _lost(self) -> MapTriageError:
        return MapTriageError("scheduler_lost", address=self.address)

    def _await(self, call: RemoteTask) -> None:
        try:
            call.value = call.future.result()
        except CancelledError:
            if call.key in self._calls:
                self._refusal = self._lost()
        except distributed.KilledWorker:
            pass
        except Exception as error:
            call.error = error
        call.done = True
        self._news.set()

    def _on_news(self, event: tuple[float, Any]) -> None:
        key, *news = event[1]
        if call := self._calls.get(key):
            call.started, (call.fraction, call.message, call.notices) = True, news

    def _watch(self) -> None:
        # The scheduler unpacks every task, so it needs MapTriage too.
        try:
            self._client.subscribe_topic(worker.TOPIC, self._on_news)
            self._refusal = version_error(self.address, self._client.run_on_scheduler(VERSION_PROBE))
        except OSError:
            self._refusal = self._lost()
        except Exception as error:
            self._refusal = version_error(self.address, error)
        while not (self._refusal or self.closed.is_set()):
            with suppress(Exception):
                # Unlike the second, the first fails when there is no answer.
                addresses, details = self._client.nthreads(), self._client.scheduler_info(n_workers=-1)["workers"]
                self.workers = {key: details.get(key, {}).get("status", "running") == "running" for key in addresses}
                self._heard = time.monotonic()
            self.closed.wait(_POLL_SECONDS)


def version_error(address: str, found: object) -> MapTriageError | None:
    """What is wrong with a process that gave ``found`` for the version probe."""
    if isinstance(found, Exception):
        return MapTriageError("node_incomplete", address=address, version=worker.VERSION, cause=cause_of(found))
    if found != worker.VERSION:
        return MapTriageError("node_version", address=address, found=found, version=worker.VERSION)
    return None
