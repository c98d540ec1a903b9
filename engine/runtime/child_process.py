"""Starting and stopping the engine's Python, and its pipes. A job and the engine server share all of this."""

from __future__ import annotations

import os
import subprocess  # nosec B404
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from ..errors import MapTriageError
from .interpreter import child_environment

GRACE_SECONDS = 1.0
"""How long a cancelled job may take to reach its next step before the process exits anyway."""
_CHILD = Path(__file__).with_name("child.py")
_STDERR_TAIL_BYTES = 1500


def start_child(
    python: str, log: IO[bytes], proxy: Mapping[str, str] | None = None, *flags: str
) -> subprocess.Popen[bytes]:
    """Start ``child.py`` without QGIS's paths, with pipes to and from it and its errors in ``log``.

    ``proxy`` holds more environment variables. If the process cannot start, this raises ``engine_start``.
    """
    try:
        # The arguments are a list, and no shell interprets them.
        return subprocess.Popen(  # nosec B603
            [python, "-I", "-u", "-X", "utf8", str(_CHILD), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**child_environment(os.environ), **(proxy or {})},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise MapTriageError("engine_start", path=python, cause=error.strerror) from error


def stop_child(child: subprocess.Popen[bytes]) -> None:
    """Close the child's standard input, which makes it clean up and exit. Kill it if it does not exit in time."""
    with suppress(OSError):
        if child.stdin:
            child.stdin.close()
    try:
        child.wait(GRACE_SECONDS + 0.5)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def last_output(log: IO[bytes]) -> str:
    """Return the end of a child's log, or "none"."""
    log.seek(max(0, log.seek(0, os.SEEK_END) - _STDERR_TAIL_BYTES))
    return log.read().decode(errors="replace").strip() or "none"


def private_pipes() -> tuple[int, int]:
    """In the child, move standard input and output to private descriptors, and return those.

    A library's prints then cannot corrupt the events, and on Windows loading a DLL does not wait for the thread that is
    reading standard input.
    """
    requests, events = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, events
