"""Keeps Python's garbage collector from slowing down the start and the end of a job.

Importing torch and the model libraries creates about a million objects that live as long as the process. The collector
would search them for cycles many times during the imports, and again at exit, which takes a third of a short job.
"""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_LEAST_FROZEN = 1000
"""A program that freezes its objects freezes more than this. Python 3.12 itself starts with a few hundred."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector during a block of imports, and leave it as it was."""
    if not gc.isenabled():
        yield
        return
    modules = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        # Freezing and unfreezing moves the new objects to the oldest generation without searching them. It is left out
        # if the calling program has frozen objects of its own, which must stay so.
        if len(sys.modules) > modules and gc.get_freeze_count() < _LEAST_FROZEN:
            gc.freeze()
            gc.unfreeze()
        gc.enable()


def skip_final_collection() -> None:
    """Let this process exit without searching its objects for cycles. Its exit handlers still run."""
    atexit.register(gc.freeze)
