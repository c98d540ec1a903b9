"""The parent process's side of the engine server: start it, send it requests and receive its events."""

from __future__ import annotations

import queue
import subprocess  # nosec B404
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import IntEnum
from typing import IO, Any, cast

from ..errors import MapTriageError
from .child_process import last_output, start_child, stop_child
from .frames import GREETING, encode_frame, read_frame

SERVER_FLAG = "--server"
_running: set[subprocess.Popen[bytes]] = set()


class Priority(IntEnum):
    """The order in which the server takes requests. Those of equal priority run in the order of their arrival.

    A running request gives way to a more urgent one at its next progress report, and starts again afterwards.
    """

    INTERACTIVE = 0
    """The user is waiting for the answer."""
    NORMAL = 1
    """The answer is shown when it comes."""
    PREFETCH = 2
    """The work may be needed later. The server does not count as busy with it."""


class ServerProcess:
    """One run of the engine server. No method waits for the process, and the callbacks come from another thread.

    Args:
        python: The path of the engine's Python.
        on_event: Receives each event. It has the request's ``id``, and ``event`` set to progress, warning, result or
            error. A cancelled request may end without a result or an error.
        on_exit: Receives the reason if the process cannot start or ends before ``close``.
        proxy: More environment variables for the child.

    Attributes:
        pid: The process id, or None until it has started.
    """

    def __init__(
        self,
        python: str,
        on_event: Callable[[dict[str, Any]], None],
        on_exit: Callable[[MapTriageError], None],
        proxy: Mapping[str, str] | None = None,
    ) -> None:
        self.pid: int | None = None
        self._python, self._on_event, self._on_exit, self._proxy = python, on_event, on_exit, proxy
        self._outbox: queue.Queue[bytes | None] = queue.Queue()
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def request(
        self, number: int, name: str, arguments: Mapping[str, Any], priority: Priority = Priority.INTERACTIVE
    ) -> None:
        """Ask for the handler ``name``, such as "teach.preview". Its events carry ``number`` as their ``id``."""
        self._outbox.put(encode_frame({"id": number, "name": name, "arguments": arguments, "priority": priority}))

    def cancel(self, number: int) -> None:
        """Drop a waiting request, or stop a running one at its next progress report."""
        self._outbox.put(encode_frame({"cancel": number}))

    def close(self) -> None:
        """End the process."""
        self._closed = True
        self._outbox.put(None)

    def _run(self) -> None:
        try:
            with tempfile.TemporaryFile() as log:
                error = self._follow(start_child(self._python, log, self._proxy, SERVER_FLAG), log)
        except MapTriageError as failure:
            error = failure
        except OSError as failure:
            error = MapTriageError("engine_start", path=self._python, cause=failure.strerror)
        if not self._closed:
            self._on_exit(error)

    def _follow(self, child: subprocess.Popen[bytes], log: IO[bytes]) -> MapTriageError:
        """Forward the child's events until it ends, and return the error that says so."""
        self.pid = child.pid
        _running.add(child)
        writer = threading.Thread(target=self._write, args=(child,), daemon=True)
        writer.start()
        with cast("IO[bytes]", child.stdout) as events, suppress(EOFError, OSError, ValueError):
            while (line := events.readline()) and not line.endswith(GREETING):
                log.write(line)
            while not self._closed:
                self._on_event(read_frame(events))
        self._outbox.put(None)
        writer.join()
        _running.discard(child)
        return MapTriageError("server_died", status=child.returncode, output=last_output(log))

    def _write(self, child: subprocess.Popen[bytes]) -> None:
        requests = cast("IO[bytes]", child.stdin)
        with suppress(OSError, ValueError):  # stop_servers may close the pipe.
            while (frame := self._outbox.get()) is not None:
                requests.write(frame)
                requests.flush()
        stop_child(child)


def stop_servers() -> None:
    """End every engine server of this process, and wait for that. Their clients start another when they need one."""
    for child in _running.copy():
        stop_child(child)
