"""Handing items to the workers, one to each at a time.

Left to itself, Dask would queue several on a worker, and blame them all when one of them kills it.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ..errors import MapTriageError
from ..progress import Progress
from . import worker
from .executor import Executor, Item, Result, WorkerState
from .worker_pool import WorkerHandle, WorkerPool

ATTEMPTS = 2
"""An item fails when this many workers have died with it."""
_AHEAD = 2
"""Large results for each worker that may be in the making or waiting for their turn."""


class DaskExecutor(Executor[WorkerState]):
    def __init__(self, roster: WorkerPool) -> None:
        self._roster = roster

    def map(
        self,
        task: Callable[[WorkerState, Item, Progress], Result],
        items: Sequence[Item],
        progress: Progress,
        large: bool = False,
    ) -> Iterator[Result | MapTriageError]:
        batch = _Batch(self._roster, task, items, progress)
        for index in range(len(items)):
            while index not in batch.finished:
                batch.step(index + _AHEAD * len(self._roster.ready()) if large else len(items))
            yield batch.finished.pop(index)


class _Batch:
    def __init__(self, roster: WorkerPool, task: Callable[..., Any], items: Sequence[Any], progress: Progress) -> None:
        self._roster, self._task, self._items, self._progress = roster, task, items, progress
        self.finished: dict[int, Any] = {}
        self._fresh = deque(range(len(items)))
        self._again: deque[int] = deque()
        self._deaths: Counter[int] = Counter()
        self._busy: list[WorkerHandle] = []
        self._ended, self._shown, self._message = 0, 0.0, ""

    def step(self, limit: int) -> None:
        """Start on items before ``limit``, wait a moment, and collect what has ended."""
        for member in self._roster.ready():
            if not member.call and self._roster.connection.workers.get(member.address):
                # An item that has lost a worker comes last, in case it takes another along.
                line = self._fresh if self._fresh and self._fresh[0] < limit else self._again
                if line:
                    self._start(member, line.popleft())
        self._report()
        self._roster.update()
        self._busy = [member for member in self._busy if self._is_busy(member)]

    def _start(self, member: WorkerHandle, index: int) -> None:
        task = None if member.task is self._task else self._task
        order = partial(worker.run_task, member.entry.key, task, self._items[index])
        member.call, member.index, member.task = (
            self._roster.connection.submit(member.address, order),
            index,
            self._task,
        )
        self._busy.append(member)

    def _is_busy(self, member: WorkerHandle) -> bool:
        """Otherwise its item has ended, or is in line again."""
        roster, call, index = self._roster, member.call, member.index
        if call is None:
            return False
        roster.tell(call.notices)
        if call.done and (call.value or call.error):
            self._end(index, roster.outcome(call, self._items[index]))
        elif call.done or not member.ready:
            if member.ready:
                roster.drop(member)
            self._deaths[index] += 1
            if self._deaths[index] < ATTEMPTS:
                self._again.append(index)
            else:
                self._end(index, MapTriageError("worker_killed", path=self._items[index], count=ATTEMPTS))
        elif not call.started and roster.connection.workers.get(member.address) is False:
            # The worker has paused or is retiring, and may never get to it.
            member.task = None
            self._again.append(index)
        else:
            return True
        roster.connection.release(call)
        member.call = None
        return False

    def _end(self, index: int, outcome: Any) -> None:
        self.finished[index] = outcome
        self._ended += 1

    def _report(self) -> None:
        """The step shown is that of the oldest task. The bar stands still while a lost item is done again."""
        calls = [member.call for member in self._busy if member.call]
        self._shown = max(self._shown, (self._ended + sum(call.fraction for call in calls)) / len(self._items))
        self._message = next((call.message for call in calls if call.message), self._message)
        self._progress.part(0, 1, self._message).report(self._shown)
