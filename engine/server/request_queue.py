"""The engine server's waiting requests, by priority."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import Any


@dataclass
class Request:
    """A call of a handler. A lower ``priority`` is more urgent, and ``id`` grows with each request."""

    id: int
    name: str
    arguments: dict[str, Any]
    priority: int
    cancelled: bool = False


class RequestQueue:
    """Hands the most urgent request to the worker thread, while another thread adds and cancels requests."""

    def __init__(self) -> None:
        self._requests: dict[int, Request] = {}
        self._changed = threading.Condition()

    def add(self, request: Request) -> None:
        """Add a request. It stays until it is removed, also while it runs."""
        with self._changed:
            self._requests[request.id] = request
            self._changed.notify()

    def remove(self, number: int) -> None:
        """Remove a request that has ended or is cancelled. If it is still running, it should stop."""
        with self._changed:
            if request := self._requests.pop(number, None):
                request.cancelled = True

    def most_urgent(self) -> Request:
        """Wait until there is a request, and return the one to run."""
        with self._changed:
            self._changed.wait_for(lambda: self._requests)
            return min(self._requests.values(), key=lambda request: (request.priority, request.id))

    def should_stop(self, running: Request) -> bool:
        """Return whether a request is cancelled, or must give way to a more urgent one."""
        with self._changed:
            return running.cancelled or any(other.priority < running.priority for other in self._requests.values())
