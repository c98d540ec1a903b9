"""The child process's side of a job: read a request, run it, and end when the parent closes the pipe or dies."""

from __future__ import annotations

import gc
import json
import os
import queue
import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import Any, TextIO

from ..errors import Cancelled, MapTriageError, import_failure
from ..files.atomic import discard_unfinished
from .child_process import GRACE_SECONDS, private_pipes
from .events import EventWriter
from .garbage_collector import collector_paused, skip_final_collection

CANCELLED_STATUS = 130


class _ChildEvents(EventWriter):
    """An event writer that cancels the job once ``stop`` is set."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream)
        self.stop = threading.Event()

    def cancelled(self) -> bool:
        return self.stop.is_set()


def serve() -> int:
    """Run the requests on the lines of standard input, and return the exit status.

    A request is ``{"job": name, "arguments": {…}}``. Events go to standard output as JSON lines. The process waits for
    another request only if this one succeeds and has ``"stay": true``.
    """
    pipe, answers = private_pipes()
    events = _ChildEvents(os.fdopen(answers, "w", encoding="utf-8"))
    pending: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=(pipe, pending, events.stop), daemon=True).start()
    skip_final_collection()
    while line := pending.get():
        request = json.loads(line)
        if (status := _run(request, events)) or not request.get("stay"):
            return status
    return 0


def _run(request: dict[str, Any], events: _ChildEvents) -> int:
    """Run one request, write its last event, and return its exit status."""
    # In Processing the user names each of a photo's rasters. The other jobs are the public ones.
    module, function = ("..jobs.segment", "segment_to") if request["job"] == "segment" else ("..", request["job"])
    try:
        with collector_paused():
            job = getattr(import_module(module, __package__), function)
        result = job(**request["arguments"], feedback=events)
        if request.get("stay"):
            # This closes any file that only a cycle holds, before QGIS opens it. What survives is not searched again.
            gc.collect()
            gc.freeze()
        events.result(result)
    except ImportError as error:
        events.error(import_failure(error))
        return 2
    except MapTriageError as error:
        events.error(error)
        return 2
    except (Cancelled, BrokenPipeError):
        return CANCELLED_STATUS
    return 0


def _read_requests(pipe: int, pending: queue.SimpleQueue[bytes], stop: threading.Event) -> None:
    """Pass on each line of the pipe. When it closes, cancel the job, and after the grace period clean up and exit."""
    rest = b""
    with suppress(OSError):
        while chunk := os.read(pipe, 2**16):
            *lines, rest = (rest + chunk).split(b"\n")
            for line in lines:
                pending.put(line)
    stop.set()
    pending.put(b"")
    time.sleep(GRACE_SECONDS)
    discard_unfinished()
    os._exit(CANCELLED_STATUS)
