"""The ``maptriage`` command."""

from __future__ import annotations

import signal
import sys
from collections.abc import Sequence

import typer

from ..errors import MapTriageError
from .commands import app
from .reporting import BAD_INPUT, reporter


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0, 1 if some sheets of a batch failed, 2 for bad input, 130 if interrupted."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    # Schedulers stop a job with SIGTERM. Treated as Ctrl-C, it leaves no unfinished file.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(app(arguments if words else ["--help"], prog_name="maptriage", standalone_mode=False) or 0)
    except typer.TyperException as error:
        with reporter("--json" in words) as output:
            output.error(MapTriageError("usage", cause=error.format_message().rstrip(".") + "."))
        return BAD_INPUT
    finally:
        signal.signal(signal.SIGTERM, previous)
