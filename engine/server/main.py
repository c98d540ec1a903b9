"""The engine server's loop: read requests, run their handlers, and end with the parent."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import IO, Any, NoReturn

from ..errors import Cancelled, MapTriageError, import_failure
from ..files.atomic import discard_unfinished
from ..progress import Feedback, Progress
from ..runtime.child_process import private_pipes
from ..runtime.frames import GREETING, encode_frame, read_frame
from ..runtime.garbage_collector import collector_paused
from .context import Context
from .request_queue import Request, RequestQueue

NICENESS = 15
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000
_PROGRESS_INTERVAL = 0.2
_SWITCH_INTERVAL = 0.0005
"""How many seconds a thread may keep Python's lock. A click asks for it again after each of its many numpy calls."""
_WRITING = threading.Lock()


class _RequestEvents(Feedback):
    """Sends one request's events to the parent, and stops the request when the queue says so."""

    def __init__(self, request: Request, waiting: RequestQueue, stream: IO[bytes]) -> None:
        self._request, self._waiting, self._stream = request, waiting, stream
        self._last_progress = time.monotonic()

    def progress(self, fraction: float, message: str) -> None:
        if time.monotonic() - self._last_progress >= _PROGRESS_INTERVAL:
            self._last_progress = time.monotonic()
            self.send("progress", fraction=fraction, message=message)

    def warning(self, code: str, params: dict[str, Any], message: str) -> None:
        self.send("warning", code=code, params=params)

    def cancelled(self) -> bool:
        return self._waiting.should_stop(self._request)

    def send(self, event: str, **fields: Any) -> None:
        frame = encode_frame({"id": self._request.id, "event": event, **fields})
        try:
            with _WRITING:
                self._stream.write(frame)
                self._stream.flush()
        except OSError:
            _exit()


def serve() -> NoReturn:
    """Answer the requests on standard input until it closes, which happens when the dock closes or QGIS dies."""
    _lower_priority()
    requests, answers = private_pipes()
    stream, waiting, context = os.fdopen(answers, "wb"), RequestQueue(), Context()
    stream.write(GREETING)
    stream.flush()
    threading.Thread(target=_read_requests, args=(os.fdopen(requests, "rb"), waiting), daemon=True).start()
    sys.setswitchinterval(_SWITCH_INTERVAL)
    threading.Thread(target=_work, args=(waiting, context, stream, True), daemon=True).start()
    _work(waiting, context, stream, quick=False)


def _lower_priority() -> None:
    """Let QGIS go first whenever both want a core, so that work ahead of need delays no key."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        kernel.SetPriorityClass(ctypes.c_void_p(kernel.GetCurrentProcess()), _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(max(0, NICENESS - os.nice(0)))


def _work(waiting: RequestQueue, context: Context, stream: IO[bytes], quick: bool) -> NoReturn:
    """Answer the quick requests, or all the others, one at a time."""
    while True:
        request = waiting.most_urgent(quick)
        # A request that gave way to another stays in the queue.
        with suppress(Cancelled):
            _answer(request, context, _RequestEvents(request, waiting, stream))
            waiting.remove(request.id)


def _answer(request: Request, context: Context, events: _RequestEvents) -> None:
    """Run a request, and send its result or its error. No error ends the server."""
    try:
        events.send("result", result=_handler(request.name)(context, Progress.of(events), **request.arguments))
        return
    except Cancelled:
        raise
    except MapTriageError as error:
        failure = error
    except ImportError as error:
        failure = import_failure(error)
    except Exception as error:
        traceback.print_exc()
        # What the handler left half done must not spoil later answers, and memory may have run out.
        if not request.is_quick:
            context.close()
        failure = MapTriageError("server_failed", request=request.name, cause=f"{type(error).__name__}: {error}")
    events.send("error", code=failure.code, params=failure.params)


def _handler(name: str) -> Callable[..., dict[str, Any]]:
    module, function = name.split(".")
    with collector_paused():
        # This loads the libraries that both threads need. Two threads that import one library can see it half loaded.
        import_module(".handlers.outlines", __package__)
        handler: Callable[..., dict[str, Any]] = import_module(f".handlers.{module}", __package__).HANDLERS[function]
    return handler


def _read_requests(stream: IO[bytes], waiting: RequestQueue) -> None:
    try:
        with suppress(EOFError, OSError):
            while True:
                message = read_frame(stream)
                if "cancel" in message:
                    waiting.remove(message["cancel"])
                else:
                    waiting.add(Request(**message))
    finally:
        _exit()


def _exit() -> NoReturn:
    discard_unfinished()
    os._exit(0)
