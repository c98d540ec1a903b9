"""Running a command in a separate process to measure its time and peak memory."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import dataclass

# A process inherits the peak memory of the one that starts it, so a bare interpreter starts the command.
_WATCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(json.dumps([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss]))
"""
_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Run:
    """A finished command's wall-clock time, peak resident memory and lines of standard output."""

    seconds: float
    gigabytes: float
    lines: list[str]


def run(*command: object) -> Run:
    """Run and measure a command. If it fails, ``CalledProcessError`` is raised."""
    watched = [sys.executable, "-I", "-c", _WATCHER, *map(str, command)]
    *lines, last = subprocess.run(watched, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    seconds, peak = json.loads(last)
    return Run(seconds, peak * _BYTES / 1e9, lines)
