"""The engine server's waiting requests, by priority."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import Any

QUICK = frozenset({"outlines.at"})
"""The requests that have a thread of their own, so that they never wait for another kind."""


@dataclass
class Request:
    """A call of a handler. A lower ``priority`` is more urgent, and ``id`` grows with each request."""

    id: int
    name: str
    arguments: dict[str, Any]
    priority: int
    cancelled: bool = False

    @property
    def is_quick(self) -> bool:
        """Whether it is one of ``QUICK``."""
        return self.name in QUICK


class RequestQueue:
    """Hands the most urgent request to each of two worker threads, while another thread adds and cancels requests."""

    def __init__(self) -> None:
        self._requests: dict[int, Request] = {}
        self._changed = threading.Condition()

    def add(self, request: Request) -> None:
        """Add a request. It stays until it is removed, also while it runs."""
        with self._changed:
            self._requests[request.id] = request
            self._changed.notify_all()

    def remove(self, number: int) -> None:
        """Remove a request that has ended or is cancelled. If it is still running, it should stop."""
        with self._changed:
            if request := self._requests.pop(number, None):
                request.cancelled = True
                self._changed.notify_all()

    def most_urgent(self, quick: bool) -> Request:
        """Wait until there is a quick request, or one of the others, and return the one to run."""
        with self._changed:
            waiting = self._changed.wait_for(lambda: self._of_kind(quick))
            return min(waiting, key=lambda request: (request.priority, request.id))

    def should_stop(self, running: Request) -> bool:
        """Return whether a request is cancelled, or must give way to a more urgent one.

        While there is a quick request, any other waits here. That leaves it the processor, and loses no work.
        """
        with self._changed:
            self._changed.wait_for(lambda: running.is_quick or not self._of_kind(quick=True))
            others = self._of_kind(running.is_quick)
            return running.cancelled or any(other.priority < running.priority for other in others)

    def _of_kind(self, quick: bool) -> list[Request]:
        return [request for request in self._requests.values() if request.is_quick == quick]
