"""Running one request in an engine server process of its own and waiting for it, as a background task can."""

from __future__ import annotations

import queue
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..errors import Cancelled, MapTriageError
from ..progress import Feedback, Progress
from .server_process import ServerProcess

_POLL_SECONDS, _STOP_SECONDS = 0.1, 10.0
_CALL, _RELEASE = 0, 1


def call_server(
    python: str, name: str, arguments: Mapping[str, Any], feedback: Feedback, proxy: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Return the result of the handler ``name``. Unlike a job's, it may hold arrays.

    Raises:
        MapTriageError: The handler has failed, or the process could not start or has died.
        Cancelled: ``feedback`` has cancelled the call. The handler has then had some seconds to close its files.
    """
    events: queue.Queue[dict[str, Any] | MapTriageError] = queue.Queue()
    process, deadline, has_started = ServerProcess(python, events.put, events.put, proxy), None, False
    process.request(_CALL, name, arguments)
    try:
        while deadline is None or time.monotonic() < deadline:
            if deadline is None and feedback.cancelled():
                deadline = time.monotonic() + (_STOP_SECONDS if has_started else 0)
                process.cancel(_CALL)
                process.request(_RELEASE, "status.release", {})
            with suppress(queue.Empty):
                event, has_started = events.get(timeout=_POLL_SECONDS), True
                if deadline is not None:
                    if isinstance(event, MapTriageError) or event["id"] == _RELEASE:
                        break
                elif (result := _handle(event, feedback)) is not None:
                    return result
        raise Cancelled
    finally:
        process.close()


def _handle(event: dict[str, Any] | MapTriageError, feedback: Feedback) -> dict[str, Any] | None:
    """Pass on progress and warnings, raise an error, or return the result."""
    if isinstance(event, MapTriageError):
        raise event
    if event["event"] == "progress":
        feedback.progress(event["fraction"], event["message"])
    elif event["event"] == "warning":
        Progress.of(feedback).warn(MapTriageError(event["code"], **event["params"]))
    elif event["event"] == "error":
        raise MapTriageError(event["code"], **event["params"])
    return event.get("result")
