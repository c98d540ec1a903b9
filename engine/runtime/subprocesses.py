"""Running pip and uv: line by line, without a console window, and stopped on request."""

from __future__ import annotations

import os
import queue
import shutil
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from ..errors import Cancelled
from ..progress import Feedback
from .interpreter import child_environment

_POLL_SECONDS = 0.1
_TETHER = ("/bin/sh", "-c", 'exec 3<&0; (read -r _ <&3; kill 0) >/dev/null 2>&1 & exec "$@" </dev/null', "sh")
"""Ends the tool's own process group when its standard input closes, as it does when QGIS dies."""


def run_tool(
    command: Sequence[object],
    environment: Mapping[str, str],
    folder: Path,
    hear: Callable[[str], None],
    feedback: Feedback,
) -> bool:
    """Whether it succeeded. ``hear`` gets each line of its output, or the reason why it could not start."""
    try:
        tool = subprocess.Popen(
            [*(_TETHER if os.name == "posix" else ()), *map(str, command)],
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=environment,
            encoding="utf-8",
            errors="replace",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        hear(str(error))
        return False
    lines: queue.Queue[str | None] = queue.Queue()
    threading.Thread(target=_pump, args=(tool.stdout, lines), daemon=True).start()
    try:
        while not feedback.cancelled():
            with suppress(queue.Empty):
                if (line := lines.get(timeout=_POLL_SECONDS)) is None:
                    return tool.wait() == 0
                hear(line.rstrip())
        raise Cancelled
    finally:
        tool.kill()
        tool.wait()
        if tool.stdin:
            tool.stdin.close()


def _pump(stream: IO[str], lines: queue.Queue[str | None]) -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put(None)


def pips() -> Iterator[tuple[list[str], Mapping[str, str]]]:
    """Commands that may start pip, each with its environment.

    On Windows and macOS ``sys.executable`` is QGIS itself, so its Python is looked for. That Python needs QGIS's
    variables, and any other must not have them. One without pip may still carry it as a wheel.
    """
    places = [
        Path(sys.prefix, "python.exe"),
        Path(sys.prefix, "bin", "python3"),
        Path(sys.executable).with_name("python"),
    ]
    wheels = sorted(Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled").glob("pip-*.whl"))
    wheels += sorted(Path("/usr/share/python-wheels").glob("pip-*.whl"))
    for python in (str(place) for place in places if place.is_file()):
        for start in (["-m", "pip"], *([str(wheel / "pip")] for wheel in wheels)):
            yield [python, *start], os.environ
    clean = child_environment(os.environ)
    for name in ("python3", "python", "py"):
        if found := shutil.which(name, path=clean.get("PATH")):
            yield [found, "-m", "pip"], clean
