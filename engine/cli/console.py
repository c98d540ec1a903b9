"""Running a job from the command line, and showing a progress bar and a summary, or JSON lines."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rich import progress as bars
from rich.console import Console
from rich.table import Column

from ..errors import MapTriageError
from ..progress import Feedback
from ..runtime.events import EventWriter

SOME_FAILED = 1
BAD_INPUT = 2
_LOG_SECONDS = 30


def prepare_streams(words: Iterable[str]) -> None:
    """Make standard output and standard error able to take any text.

    Windows gives redirected output its code page. That is kept if it can spell the command's ``words`` and the working
    folder, or if PYTHONIOENCODING chose it. Otherwise the output is UTF-8. Any other character is written as an escape.
    """
    text = " ".join(words)
    with suppress(OSError):  # The working folder may have been deleted.
        text += str(Path.cwd())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            can_spell = text.encode(stream.encoding, "replace").decode(stream.encoding) == text
            is_kept = can_spell or stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=stream.encoding if is_kept else "utf-8", errors="backslashreplace")


class Terminal(Feedback):
    """A ``Feedback`` that draws a progress bar on standard error or, if that is no terminal, logs a line every 30 s."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=60)),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            speed_estimate_period=300,
        )
        self._task = self._bar.add_task("", total=1)
        self._logged = time.monotonic()

    def progress(self, fraction: float, message: str) -> None:
        if self._console.is_terminal:
            self._bar.start()
            self._bar.update(self._task, completed=fraction, description=message)
        elif time.monotonic() - self._logged >= _LOG_SECONDS:
            self._logged = time.monotonic()
            self._console.print(f"{fraction:4.0%} {message}")

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self._console.print(f"Warning: {message}")

    def error(self, error: MapTriageError) -> None:
        self.close()
        self._console.print(f"Error: {error}")

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


@contextmanager
def reporter(as_json: bool) -> Iterator[Terminal | EventWriter]:
    """Yield the feedback for a command: JSON lines on standard output, or else the terminal's progress bar."""
    if as_json:
        yield EventWriter(sys.stdout)
        return
    terminal = Terminal()
    try:
        yield terminal
    finally:
        terminal.close()


def execute(
    job: Callable[..., Any], describe: Callable[[Any], Iterable[str]], *inputs: Any, as_json: bool, **options: Any
) -> int:
    """Run a job, show its result or error, and return the exit status. ``describe`` turns the result into lines."""
    with reporter(as_json) as output:
        try:
            result = job(*inputs, feedback=output, **options)
        except MapTriageError as error:
            output.error(error)
            return BAD_INPUT
    if isinstance(output, EventWriter):
        output.result(result)
    else:
        console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
        console.print("\n".join(describe(result)))
    return SOME_FAILED if getattr(result, "failed", None) else 0
