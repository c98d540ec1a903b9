"""The ``maptriage`` command."""

from __future__ import annotations

import os
import re
import signal
import sys
from collections.abc import Sequence

import typer

from ..errors import MapTriageError
from ..runtime.garbage_collector import skip_final_collection
from .commands import app
from .console import BAD_INPUT, prepare_streams, reporter
from .wildcards import expand_wildcards


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status.

    The status is 0 for success, 1 if some sheets of a batch failed, 2 for bad input and 130 if interrupted.
    """
    skip_final_collection()
    words = list(sys.argv[1:] if arguments is None else arguments)
    if os.name == "nt":
        words = expand_wildcards(words)
    prepare_streams(words)
    # Schedulers stop a job with SIGTERM, and a lost terminal with SIGHUP. Treated as Ctrl-C, they leave no file behind.
    stop_signals = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]
    stop_signals = [stop for stop in stop_signals if signal.getsignal(stop) == signal.SIG_DFL]
    for stop in stop_signals:
        signal.signal(stop, signal.default_int_handler)
    try:
        return int(app(_repeat_flags(words) or ["--help"], prog_name="maptriage", standalone_mode=False) or 0)
    except typer.TyperException as error:
        with reporter("--json" in words) as output:
            output.error(MapTriageError("usage", cause=error.format_message().rstrip(".") + "."))
        return BAD_INPUT
    finally:
        for stop in stop_signals:
            signal.signal(stop, signal.SIG_DFL)


def _repeat_flags(words: list[str]) -> list[str]:
    """Rewrite ``--reference a b`` as ``--reference a --reference b``, since a Typer flag takes one value.

    The numbers after ``--extent`` are treated in the same way, and so are the photos of a ``check`` that names its maps
    first.
    """
    maps_first = words[:1] == ["check"] and not "".join(words[1:2]).startswith("-")
    listing = ["--reference", "--image"] if maps_first else ["--reference"]
    repeated: list[str] = []
    for word in words:
        if len(repeated) > 1 and repeated[-2] in listing and not word.startswith("-"):
            repeated.append(repeated[-2])
        elif repeated[-2:-1] == ["--extent"] and re.fullmatch(r"[-+\d.,]+", word):
            repeated.append("--extent")
        repeated.append(word)
    return repeated
