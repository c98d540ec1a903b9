"""The child process's side of a job: read one request, run it, and end when the parent closes the pipe or dies."""

from __future__ import annotations

import json
import os
import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import TextIO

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
    """Run the request on the first line of standard input, and return the exit status.

    The request is ``{"job": name, "arguments": {…}}``. Events go to standard output as JSON lines.
    """
    requests, answers = private_pipes()
    events = _ChildEvents(os.fdopen(answers, "w", encoding="utf-8"))
    with os.fdopen(requests, encoding="utf-8", closefd=False) as stream:
        request = json.loads(stream.readline())
    threading.Thread(target=_exit_when_pipe_closes, args=(requests, events.stop), daemon=True).start()
    # In Processing the user names each of a photo's rasters. The other jobs are the public ones.
    module, function = ("..jobs.segment", "segment_to") if request["job"] == "segment" else ("..", request["job"])
    skip_final_collection()
    try:
        with collector_paused():
            job = getattr(import_module(module, __package__), function)
        events.result(job(**request["arguments"], feedback=events))
    except ImportError as error:
        events.error(import_failure(error))
        return 2
    except MapTriageError as error:
        events.error(error)
        return 2
    except (Cancelled, BrokenPipeError):
        return CANCELLED_STATUS
    return 0


def _exit_when_pipe_closes(requests: int, stop: threading.Event) -> None:
    """Cancel the job when the request pipe closes. After the grace period, remove its temporary files and exit."""
    with suppress(OSError):
        os.read(requests, 1)
    stop.set()
    time.sleep(GRACE_SECONDS)
    discard_unfinished()
    os._exit(CANCELLED_STATUS)
