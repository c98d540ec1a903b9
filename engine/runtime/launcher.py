"""The parent's side of a job: start the engine's Python, relay its events and stop it on request."""

from __future__ import annotations

import json
import os
import queue
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..errors import Cancelled, MapTriageError
from ..progress import Feedback
from .interpreter import child_environment
from .job_server import GRACE_SECONDS

_CHILD = Path(__file__).with_name("child.py")
_POLL_SECONDS = 0.1
_OUTPUT_TAIL = 1500


def launch(
    python: str, job: str, arguments: Mapping[str, Any], feedback: Feedback, proxy: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Run ``job`` in a child process and return its result's fields. Errors are raised as if it ran here."""
    request = json.dumps({"job": job, "arguments": arguments}, default=str).encode() + b"\n"
    with tempfile.TemporaryFile() as log:
        try:
            child = subprocess.Popen(
                [python, "-I", "-u", "-X", "utf8", str(_CHILD)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**child_environment(os.environ), **(proxy or {})},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise MapTriageError("engine_start", path=python, cause=error.strerror) from error
        lines: queue.Queue[bytes | None] = queue.Queue()
        threading.Thread(target=_converse, args=(child.stdin, child.stdout, request, lines), daemon=True).start()
        try:
            result = _relay(lines, feedback)
        finally:
            _stop(child)
        if result is None:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _OUTPUT_TAIL))
            output = log.read().decode(errors="replace").strip()
            raise MapTriageError("engine_died", path=python, status=child.returncode, output=output or "none")
    return result


def _converse(stdin: IO[bytes], stdout: IO[bytes], request: bytes, lines: queue.Queue[bytes | None]) -> None:
    with suppress(OSError, ValueError):
        stdin.write(request)
        stdin.flush()
    with stdout:
        for line in stdout:
            lines.put(line)
    lines.put(None)


def _relay(lines: queue.Queue[bytes | None], feedback: Feedback) -> dict[str, Any] | None:
    """The result, or None if the child's output ends without one."""
    while not feedback.cancelled():
        try:
            line = lines.get(timeout=_POLL_SECONDS)
            if line is None:
                return None
            event = json.loads(line)
            kind = event.pop("event")
        except (queue.Empty, ValueError, KeyError, TypeError, AttributeError):
            continue  # A wrapper script may print lines of its own.
        if kind == "progress":
            feedback.progress(event["fraction"], event["message"])
        elif kind == "warning":
            feedback.warning(event["code"], event["params"], event["message"])
        elif kind == "error":
            raise MapTriageError(event["code"], **event["params"])
        elif kind == "result":
            return dict(event)
    raise Cancelled


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Closing the pipe makes the child clean up and exit. One that hangs is killed."""
    with suppress(OSError):
        if child.stdin:
            child.stdin.close()
    try:
        child.wait(GRACE_SECONDS + 0.5)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
