"""The parent process's side of a job: start the engine's Python, forward its events and stop it on request."""

from __future__ import annotations

import json
import tempfile
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import IO, Any, cast

from ..errors import MapTriageError
from ..progress import Feedback
from .child_process import last_output, start_child, stop_child
from .subprocesses import read_lines


def launch(
    python: str, job: str, arguments: Mapping[str, Any], feedback: Feedback, proxy: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Run a job in a child process, and return the fields of its result.

    Args:
        python: The path of the engine's Python.
        job: The name of a public job, such as "queue". "segment" runs ``segment_to``.
        arguments: The job's keyword arguments. They are sent as JSON, with paths as text.
        feedback: Receives the child's progress and warnings, and can cancel it.
        proxy: More environment variables for the child.

    Raises:
        MapTriageError: The job's own error, or ``engine_start`` or ``engine_died`` if the process fails.
        Cancelled: If ``feedback`` asks to stop.
    """
    request = json.dumps({"job": job, "arguments": arguments}, default=str).encode() + b"\n"
    with tempfile.TemporaryFile() as log:
        child = start_child(python, log, proxy)
        # In a thread, because a large request would block if the child never reads it.
        threading.Thread(target=_send_request, args=(child.stdin, request), daemon=True).start()
        try:
            result = _forward_events(read_lines(cast("IO[bytes]", child.stdout), feedback), feedback)
        finally:
            stop_child(child)
        if result is None:
            raise MapTriageError("engine_died", path=python, status=child.returncode, output=last_output(log))
    return result


def _send_request(stdin: IO[bytes], request: bytes) -> None:
    with suppress(OSError, ValueError):
        stdin.write(request)
        stdin.flush()


def _forward_events(lines: Iterable[bytes], feedback: Feedback) -> dict[str, Any] | None:
    """Pass the child's events to ``feedback``. Return the result, or None if the output ends without one."""
    for line in lines:
        try:
            event = json.loads(line)
            kind = event.pop("event")
        except (ValueError, KeyError, TypeError, AttributeError):
            continue  # A wrapper script may print lines of its own.
        if kind == "progress":
            feedback.progress(event["fraction"], event["message"])
        elif kind == "warning":
            feedback.warning(event["code"], event["params"], event["message"])
        elif kind == "error":
            raise MapTriageError(event["code"], **event["params"])
        elif kind == "result":
            return dict(event)
    return None
