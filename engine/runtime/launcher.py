"""The parent process's side of a job: start the engine's Python, forward its events and stop it on request.

A process that has finished a job waits a little for the next, so that the rows of a batch share one start-up.
"""

from __future__ import annotations

import json
import os
import tempfile
import threading
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, cast

from ..errors import MapTriageError
from ..progress import Feedback
from .child_process import last_output, start_child, stop_child
from .subprocesses import read_lines  # nosec B404

IDLE_SECONDS = 15.0
"""How long a process waits for another job. Then it ends, which frees its memory."""
_SHARING_JOBS = ("segment", "run", "queue", "check", "teach", "apply", "report", "estimate", "calibrate", "evaluate")
"""The jobs that may share a process. They leave nothing behind in it that would change the next one's result."""


class _EngineProcess(Feedback):
    """A child process that runs one job at a time. As a ``Feedback``, it stands for that of the running job.

    Attributes:
        setting: The Python, the environment variables and the working folder that it was started with.
    """

    def __init__(self, python: str, proxy: Mapping[str, str] | None) -> None:
        self.setting, self._python, self._feedback = _setting(python, proxy), python, Feedback()
        with ExitStack() as files:
            self._log = files.enter_context(tempfile.TemporaryFile())
            self.child = start_child(python, self._log, proxy)
            self._files = files.pop_all()
        self._lines = read_lines(cast("IO[bytes]", self.child.stdout), self)

    def cancelled(self) -> bool:
        return self._feedback.cancelled()

    def run(self, request: Mapping[str, Any], feedback: Feedback) -> dict[str, Any]:
        """Send a request, pass its events to ``feedback``, and return its result."""
        line, self._feedback = json.dumps(request, default=str).encode() + b"\n", feedback
        # In a thread, because a large request would block if the child never reads it.
        threading.Thread(target=_send_request, args=(self.child.stdin, line), daemon=True).start()
        result, self._feedback = _forward_events(self._lines, feedback), Feedback()
        if result is None:
            stop_child(self.child)
            raise MapTriageError(
                "engine_died", path=self._python, status=self.child.returncode, output=last_output(self._log)
            )
        return result

    def stop(self) -> None:
        """End the process, and wait for that."""
        with self._files:
            stop_child(self.child)


class _IdleProcess:
    """The one process that waits for another job, and the timer that ends it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: tuple[_EngineProcess, threading.Timer] | None = None

    def take(self, setting: object) -> _EngineProcess | None:
        """Return the waiting process if it is alive and has this ``setting``. Any other is stopped."""
        with self._lock:
            if not self._waiting:
                return None
            (process, timer), self._waiting = self._waiting, None
            timer.cancel()
            if process.setting == setting and process.child.poll() is None:
                return process
            process.stop()
            return None

    def keep(self, process: _EngineProcess) -> None:
        """Let ``process`` wait, or stop it if another waits already."""
        with self._lock:
            if self._waiting:
                process.stop()
                return
            timer = threading.Timer(IDLE_SECONDS, stop_idle_engine)
            self._waiting, timer.daemon = (process, timer), True
            timer.start()


_idle = _IdleProcess()


def stop_idle_engine() -> None:
    """End the process that waits for another job, if there is one. On Windows it locks the engine's files."""
    _idle.take(None)


def _setting(python: str, proxy: Mapping[str, str] | None) -> object:
    with suppress(FileNotFoundError):
        return python, {**os.environ, **(proxy or {})}, Path.cwd()
    return object()  # The working folder has been deleted.


def launch(
    python: str, job: str, arguments: Mapping[str, Any], feedback: Feedback, proxy: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Run a job in a child process, and return the fields of its result.

    A process whose job fails or is cancelled is never used again.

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
    sharing = job in _SHARING_JOBS
    process = _idle.take(_setting(python, proxy) if sharing else None) or _EngineProcess(python, proxy)
    try:
        result = process.run({"job": job, "arguments": arguments, "stay": sharing}, feedback)
    except BaseException:
        process.stop()
        raise
    if sharing:
        _idle.keep(process)
    else:
        process.stop()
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
