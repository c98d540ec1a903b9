"""Keeps Python's garbage collector from slowing down the start and the end of a job.

Importing torch and the model libraries creates about a million objects that live as long as the process. The collector
would search them for cycles many times during the imports, and again at exit, which takes a third of a short job.
"""

from __future__ import annotations

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector during a block of imports, and leave it as it was."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # The calling program's own frozen objects must stay frozen.
            # Together, these move the new objects to the oldest generation without searching them.
            gc.freeze()
            gc.unfreeze()
        gc.enable()


def skip_final_collection() -> None:
    """Let this process exit without searching its objects for cycles. Exit handlers still run, and files are flushed."""
    atexit.register(gc.freeze)
