"""Reading a child process's output so that it can be cancelled, and running pip and uv without a console window.

Bandit takes an import of this module for one of ``subprocess``, so each has a waiver of rule B404.
"""

from __future__ import annotations

import os
import queue
import shutil
import subprocess  # nosec B404
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, AnyStr, cast

from ..errors import Cancelled
from ..progress import Feedback
from .certificates import without_qgis_certificates
from .interpreter import child_environment

_POLL_SECONDS, _QUERY_SECONDS = 0.1, 10
_EXIT_WITH_PARENT = ("/bin/sh", "-c", 'exec 3<&0; (read -r _ <&3; kill 0) >/dev/null 2>&1 & exec "$@" </dev/null', "sh")
"""A shell wrapper that ends the tool's own process group when its standard input closes, as when QGIS dies."""


def read_lines(stream: IO[AnyStr], feedback: Feedback) -> Iterator[AnyStr]:
    """Yield the lines of a child process's output until it ends, or raise ``Cancelled`` when ``feedback`` asks to stop.

    A thread does the reading and closes ``stream``, so a silent child cannot delay a cancellation. The caller must stop
    the child.
    """
    lines: queue.Queue[AnyStr | None] = queue.Queue()

    def pump() -> None:
        with stream:
            for line in stream:
                lines.put(line)
        lines.put(None)

    threading.Thread(target=pump, daemon=True).start()
    while not feedback.cancelled():
        try:
            line = lines.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            continue
        if line is None:
            return
        yield line
    raise Cancelled


def run_tool(
    command: Sequence[object],
    environment: Mapping[str, str],
    folder: Path,
    on_line: Callable[[str], None],
    feedback: Feedback,
) -> bool:
    """Run ``command`` in ``folder``, and return whether it succeeded. If ``feedback`` cancels, the tool is killed.

    ``on_line`` gets each line of its output, or the reason why it could not start.
    """
    try:
        # The arguments are a list, and no shell interprets them.
        tool = subprocess.Popen(  # nosec B603
            [*(_EXIT_WITH_PARENT if os.name == "posix" else ()), *map(str, command)],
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
        on_line(str(error))
        return False
    try:
        for line in read_lines(cast("IO[str]", tool.stdout), feedback):
            on_line(line.rstrip())
        return tool.wait() == 0
    finally:
        tool.kill()
        tool.wait()
        if tool.stdin:
            tool.stdin.close()


def output_of(command: Sequence[str]) -> str:
    """Return what a quick program of the system prints, or "" if it is missing, fails or hangs."""
    try:
        # The arguments are a list, and no shell interprets them.
        return subprocess.check_output(  # nosec B603
            command,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=child_environment(os.environ),
            encoding="utf-8",
            errors="replace",
            timeout=_QUERY_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.SubprocessError):
        return ""


def qgis_pythons() -> list[str]:
    """Return the programs that may start this same Python. On Windows and macOS, ``sys.executable`` is QGIS."""
    places = [
        Path(sys.prefix, "python.exe"),
        Path(sys.prefix, "Scripts", "python.exe"),
        Path(sys.prefix, "bin", "python3"),
        Path(sys.executable).with_name("python"),
    ]
    return [str(place) for place in places if place.is_file()]


def pip_commands() -> Iterator[tuple[list[str], Mapping[str, str]]]:
    """Yield the commands that may start pip, each with its environment variables.

    QGIS's Python needs QGIS's variables, and any other must not have them. A Python without pip may still have it as a
    wheel.
    """
    wheels = sorted(Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled").glob("pip-*.whl"))
    wheels += sorted(Path("/usr/share/python-wheels").glob("pip-*.whl"))
    for python in qgis_pythons():
        for start in (["-m", "pip"], *([str(wheel / "pip")] for wheel in wheels)):
            yield [python, *start], without_qgis_certificates(os.environ)
    clean = child_environment(os.environ)
    for name in ("python3", "python", "py"):
        if found := shutil.which(name, path=clean.get("PATH")):
            yield [found, "-m", "pip"], clean
