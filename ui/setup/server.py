"""The dock's client of the engine server, with asynchronous requests and callbacks on QGIS's main thread."""

from __future__ import annotations

import itertools
import queue
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal

from ...engine.errors import Cancelled, MapTriageError
from ...engine.progress import Feedback, Progress
from ...engine.runtime.server_process import Priority, ServerProcess
from ..engine_strings import step_text
from ..i18n import tr
from ..tasks import Step
from .engine import engine_python, proxy_variables

__all__ = ["EngineServer", "Priority", "ServerState"]

_LOAD = "status.load"
_POLL_SECONDS = 0.1


class ServerState(Enum):
    """What the engine server is doing. A request starts it again when it is stopped, missing or dead."""

    STOPPED = "stopped"
    STARTING = "starting"
    READY = "ready"
    BUSY = "busy"
    MISSING = "missing"
    DEAD = "dead"

    @property
    def text(self) -> str:
        """A translated sentence for the user, or "" if there is nothing to say."""
        return {
            ServerState.STARTING: tr("The engine is starting…"),
            ServerState.BUSY: tr("The engine is working…"),
            ServerState.MISSING: tr("The engine is not set up."),
            ServerState.DEAD: tr("The engine has stopped. It starts again when it is next needed."),
        }.get(self, "")


@dataclass(frozen=True)
class _Pending:
    """A request that has not been answered."""

    key: str | None
    priority: Priority
    on_result: Callable[[dict[str, Any]], None] | None
    on_error: Callable[[MapTriageError], None] | None
    on_progress: Callable[[float, str], None] | None
    on_warning: Callable[[MapTriageError], None] | None


class EngineServer(QObject):
    """Keeps one engine server process alive, and sends it requests. No method waits for the process.

    Attributes:
        state: The current ``ServerState``.
        state_changed: A signal with each new state.
    """

    state_changed = pyqtSignal(object)
    _called = pyqtSignal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = ServerState.STOPPED
        self._process: ServerProcess | None = None
        self._python, self._run, self._closings = "", 0, 0
        self._pending: dict[int, _Pending] = {}
        self._numbers = itertools.count()
        self._called.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def pid(self) -> int | None:
        """The id of the server's process, or None if none is running."""
        return self._process.pid if self._process else None

    @property
    def is_running(self) -> bool:
        """Whether there is a process, so that a request would not start one."""
        return self.state in (ServerState.STARTING, ServerState.READY, ServerState.BUSY)

    def start(self) -> None:
        """Start the process and load its libraries, unless it is running. Call it before the first request is due."""
        if self._process is None:
            self.request(_LOAD, {}, key=_LOAD, priority=Priority.NORMAL)

    def request(
        self,
        name: str,
        arguments: Mapping[str, Any],
        on_result: Callable[[dict[str, Any]], None] | None = None,
        on_error: Callable[[MapTriageError], None] | None = None,
        *,
        key: str | None = None,
        priority: Priority = Priority.INTERACTIVE,
        on_progress: Callable[[float, str], None] | None = None,
        on_warning: Callable[[MapTriageError], None] | None = None,
    ) -> None:
        """Send a request. Unless it is cancelled, exactly one of ``on_result`` and ``on_error`` is called later.

        Args:
            name: The handler's module and name, such as "teach.preview".
            arguments: Its keyword arguments: what JSON holds, and numeric arrays, bytes and paths.
            on_result: Receives the dictionary that the handler returns.
            on_error: Receives the handler's error, or ``no_engine``, ``engine_start`` or ``server_died``.
            key: Cancels the earlier request with this key, so that only the newest is answered.
            priority: How urgent it is.
            on_progress: Receives the fraction that is done, and the translated step.
            on_warning: Receives each warning.
        """
        if key is not None:
            self._drop(lambda other: other == key)
        number = next(self._numbers)
        try:
            self._running().request(number, name, arguments, priority)
        except MapTriageError as error:
            self._set_state(ServerState.MISSING)
            self._called.emit(partial(self._received, {"id": number, "event": "error", **vars(error)}))
        self._pending[number] = _Pending(key, priority, on_result, on_error, on_progress, on_warning)
        self._update_state()

    def step(self, name: str, arguments: Mapping[str, Any]) -> Step:
        """Return a step for an ``EngineTask`` that makes a request, and waits for it on the task's thread.

        Closing the server cancels the step.
        """

        def run(feedback: Feedback) -> dict[str, Any]:
            key, closings = f"step {uuid.uuid4()}", self._closings
            events: queue.Queue[Any] = queue.Queue()
            reports: dict[str, Any] = {
                "on_progress": lambda *report: events.put(partial(feedback.progress, *report)),
                "on_warning": lambda warning: events.put(partial(Progress.of(feedback).warn, warning)),
            }
            send = partial(self.request, name, arguments, events.put, events.put, key=key, **reports)
            # Once the server is closed, the request would start a process that nobody ends.
            self._called.emit(lambda: send() if closings == self._closings else None)
            while not feedback.cancelled() and closings == self._closings:
                with suppress(queue.Empty):
                    if isinstance(event := events.get(timeout=_POLL_SECONDS), MapTriageError):
                        raise event
                    if isinstance(event, dict):
                        return event
                    event()
            self._called.emit(partial(self.cancel, key))
            raise Cancelled

        return run

    def cancel(self, prefix: str) -> None:
        """Cancel the requests whose keys start with ``prefix``. None of their callbacks is called after this."""
        self._drop(lambda key: key.startswith(prefix))
        self._update_state()

    def release(self) -> None:
        """Let a running server close its photos and free its cache, before any request that comes later."""
        if self._process is not None:
            self.request("status.release", {}, key="status.release")

    def close(self) -> None:
        """End the process, and drop all requests without calling back. A later request starts a new process."""
        self._pending.clear()
        self._closings += 1
        self._stop(ServerState.STOPPED)

    def _running(self) -> ServerProcess:
        """Return the process, after starting one if there is none or the user has chosen another Python."""
        if self._process is None or not self._pending:
            python = engine_python()
            if self._process is None or python != self._python:
                self._stop(ServerState.STARTING)
                on_event, on_exit = (partial(self._forward, self._run, to) for to in (self._received, self._exited))
                self._process, self._python = ServerProcess(python, on_event, on_exit, proxy_variables()), python
        return self._process

    def _stop(self, state: ServerState) -> None:
        if self._process is not None:
            self._process.close()
        self._process, self._run = None, self._run + 1
        self._set_state(state)

    def _drop(self, matches: Callable[[str], bool]) -> None:
        for number, pending in list(self._pending.items()):
            if pending.key is not None and matches(pending.key):
                del self._pending[number]
                if self._process is not None:
                    self._process.cancel(number)

    def _forward(self, run: int, method: Callable[[Any], None], value: object) -> None:
        """Call a method on the main thread, unless the process that asks for it has been replaced by then."""
        try:
            self._called.emit(lambda: method(value) if run == self._run else None)
        except RuntimeError:  # Qt has deleted this object along with its parent.
            if self._process is not None:
                self._process.close()

    def _call(self, function: Callable[[], None]) -> None:
        function()

    def _received(self, event: dict[str, Any]) -> None:
        kind = event["event"]
        pending = (self._pending.pop if kind in ("result", "error") else self._pending.get)(event["id"], None)
        self._update_state(answered=True)
        if pending is None:
            return
        if kind == "result" and pending.on_result:
            pending.on_result(event["result"])
        elif kind == "error" and pending.on_error:
            pending.on_error(MapTriageError(event["code"], **event["params"]))
        elif kind == "warning" and pending.on_warning:
            pending.on_warning(MapTriageError(event["code"], **event["params"]))
        elif kind == "progress" and pending.on_progress:
            pending.on_progress(event["fraction"], step_text(event["message"]))

    def _exited(self, error: MapTriageError) -> None:
        unanswered = list(self._pending)
        self._stop(ServerState.MISSING if error.code == "engine_start" else ServerState.DEAD)
        for number in unanswered:
            if (pending := self._pending.pop(number, None)) and pending.on_error:
                pending.on_error(error)

    def _update_state(self, answered: bool = False) -> None:
        if self._process is not None and (answered or self.state != ServerState.STARTING):
            busy = any(pending.priority != Priority.PREFETCH for pending in self._pending.values())
            self._set_state(ServerState.BUSY if busy else ServerState.READY)

    def _set_state(self, state: ServerState) -> None:
        if state != self.state:
            self.state = state
            self.state_changed.emit(state)
