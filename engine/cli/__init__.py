"""The ``maptriage`` command."""

from __future__ import annotations

import glob
import os
import re
import signal
import sys
from collections.abc import Sequence

import typer

from ..errors import MapTriageError
from .commands import app
from .console import BAD_INPUT, reporter


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0, 1 if some sheets of a batch failed, 2 for bad input, 130 if interrupted."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if os.name == "nt":
        # Its shells leave wildcards to the program.
        words = [match for word in words for match in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
    # Schedulers stop a job with SIGTERM, and a lost terminal with SIGHUP. Treated as Ctrl-C, they leave no file behind.
    stops = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]
    stops = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]
    for stop in stops:
        signal.signal(stop, signal.default_int_handler)
    try:
        return int(app(_spread(words) or ["--help"], prog_name="maptriage", standalone_mode=False) or 0)
    except typer.TyperException as error:
        with reporter("--json" in words) as output:
            output.error(MapTriageError("usage", cause=error.format_message().rstrip(".") + "."))
        return BAD_INPUT
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


def _spread(words: list[str]) -> list[str]:
    """``--reference a b`` as ``--reference a --reference b``, since a flag of Typer's takes one value.

    The numbers of an extent may stand apart too.
    """
    spread: list[str] = []
    for word in words:
        if spread[-2:-1] == ["--reference"] and not word.startswith("-"):
            spread.append("--reference")
        elif spread[-2:-1] == ["--extent"] and re.fullmatch(r"[-+\d.,]+", word):
            spread.append("--extent")
        spread.append(word)
    return spread
