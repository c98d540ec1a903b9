"""Which workers a job can use. Each is checked and loads the model when it appears, at the start or later."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..errors import MapTriageError
from ..progress import Progress
from . import worker
from .connection import VERSION_PROBE, Connection, RemoteTask, version_error
from .executor import WorkerSetup, cause_of

EMPTY_SECONDS = 30
"""How long a job waits for a worker, when it has none."""
_STOP_SECONDS = 30
_FEWEST_DEATHS = 3


@dataclass
class WorkerHandle:
    """``entry`` is the version probe and then the call that builds the kit, whose key names the worker's station.

    ``task`` is the one that the worker holds, and ``call`` is what it is doing for the item at ``index``.
    """

    address: str
    entry: RemoteTask
    probed: bool = False
    ready: bool = False
    problem: MapTriageError | None = None
    task: object = None
    call: RemoteTask | None = None
    index: int = 0


class WorkerPool:
    """A worker that does not fit is left out with a warning. If none fits, the first one's problem is the job's."""

    def __init__(self, connection: Connection, outfit: WorkerSetup[Any], progress: Progress) -> None:
        self.connection, self._progress = connection, progress.unrepeated()
        self._join = partial(worker.setup_worker, outfit.build, outfit.identify, outfit.probes())
        self._members: dict[str, WorkerHandle] = {}
        self._identity: str | None = None
        self._deaths = 0
        self._staffed = time.monotonic()

    def ready(self) -> list[WorkerHandle]:
        """In the order in which they appeared."""
        return [member for member in self._members.values() if member.ready]

    def update(self) -> None:
        """Wait a moment, and take in what has happened."""
        self.connection.wait()
        present = self.connection.workers
        for member in list(self._members.values()):
            if member.address not in present:
                self.drop(member)
            elif member.entry.done and not (member.ready or member.problem):
                self._advance(member)
        for address, running in present.items():
            if running and address not in self._members:
                self._members[address] = WorkerHandle(address, self.connection.submit(address, VERSION_PROBE))
        self._require_workers()

    def drop(self, member: WorkerHandle) -> None:
        """Forget a worker. If it is still there, it starts anew."""
        self._deaths += member.probed and not (member.ready or member.problem)
        member.ready = False
        for call in filter(None, (member.call, member.entry)):
            self.connection.release(call)
        del self._members[member.address]

    def tell(self, notices: Iterable[worker.Notice]) -> None:
        """Pass on the warnings that are new. Every worker has the same about the model."""
        for code, params in notices:
            self._progress.warn(MapTriageError(code, **params))

    def outcome(self, call: RemoteTask, subject: object) -> Any:
        """The value or the failure of a call that has one."""
        if call.error:
            return MapTriageError("unexpected", path=subject, cause=cause_of(call.error))
        self.tell(call.value.notices)
        return call.value.value

    def dismiss(self) -> None:
        """Stop the tasks, wait until they have cleared away their drafts, and free the kits."""
        members, farewells = list(self._members.values()), []
        for member in members:
            if member.call:
                self.connection.release(member.call)
        with suppress(MapTriageError):
            for member in members:
                if member.probed and self.connection.workers.get(member.address):
                    call = self.connection.submit(member.address, partial(worker.teardown_worker, member.entry.key))
                    if member.ready or member.problem:
                        farewells.append((member.address, call, member.call is not None))
            start = time.monotonic()
            # An idle worker answers at once, unless it has turned to another client's task.
            while any(
                not call.done
                and address in self.connection.workers
                and time.monotonic() - start < (_STOP_SECONDS if busy else 1)
                for address, call, busy in farewells
            ):
                self.connection.wait()

    def _advance(self, member: WorkerHandle) -> None:
        call = member.entry
        if not (call.value or call.error):
            self.drop(member)
        elif not member.probed:
            member.problem = version_error(member.address, call.error or call.value)
            self.connection.release(call)
            if not member.problem:
                member.probed, member.entry = True, self.connection.submit(member.address, self._join)
        elif isinstance(found := self.outcome(call, member.address), MapTriageError):
            member.problem = found
        elif found != (self._identity or found):
            member.problem = MapTriageError("other_model", address=member.address)
        else:
            member.ready, self._identity, self._deaths = True, found, 0

    def _require_workers(self) -> None:
        members, running = list(self._members.values()), self.connection.workers
        problems = {member.address: member.problem for member in members if member.problem}
        if self.ready():
            for address, problem in problems.items():
                self._progress.warn(MapTriageError("worker_left_out", address=address, cause=problem))
        elif self._deaths >= max(_FEWEST_DEATHS, 2 * len(members)):
            raise MapTriageError("workers_die", address=self.connection.address)
        fit = [member for member in members if not member.problem]
        if any(running.get(member.address) or (member.call and member.call.started) for member in fit):
            self._staffed = time.monotonic()
            return
        waited = time.monotonic() - self._staffed > EMPTY_SECONDS
        # Once a worker has fitted, it may be on its way back.
        if problems and (waited or not self._identity):
            raise next(iter(problems.values()))
        if waited:
            raise MapTriageError("no_workers", address=self.connection.address, seconds=EMPTY_SECONDS)
