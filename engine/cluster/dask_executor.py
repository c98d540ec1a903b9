"""The executor that assigns items to Dask workers, one to each worker at a time.

Dask's own scheduling would queue several items on a worker, and count a failure for all of them when one kills it.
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
_LOOKAHEAD = 2
"""With large results: how many items for each worker may be running, or finished but not yet consumed."""


class DaskExecutor(Executor[WorkerState]):
    """An executor that runs tasks on the workers of a ``WorkerPool``, and retries an item whose worker dies."""

    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool

    def map(
        self,
        task: Callable[[WorkerState, Item, Progress], Result],
        items: Sequence[Item],
        progress: Progress,
        large: bool = False,
    ) -> Iterator[Result | MapTriageError]:
        dispatcher = _Dispatcher(self._pool, task, items, progress)
        for index in range(len(items)):
            while index not in dispatcher.finished:
                dispatcher.step(index + _LOOKAHEAD * len(self._pool.ready()) if large else len(items))
            yield dispatcher.finished.pop(index)


class _Dispatcher:
    """The state of one ``map`` call: which items are waiting, running and finished.

    ``finished`` maps an item's index to its result or error.
    """

    def __init__(self, pool: WorkerPool, task: Callable[..., Any], items: Sequence[Any], progress: Progress) -> None:
        self._pool, self._task, self._items, self._progress = pool, task, items, progress
        self.finished: dict[int, Any] = {}
        self._pending = deque(range(len(items)))
        self._retries: deque[int] = deque()
        self._deaths: Counter[int] = Counter()
        self._busy: list[WorkerHandle] = []
        self._ended, self._fraction, self._message = 0, 0.0, ""

    def step(self, limit: int) -> None:
        """Give idle workers items whose index is below ``limit``, wait briefly, and collect the tasks that ended."""
        for handle in self._pool.ready():
            if not handle.call and self._pool.connection.workers.get(handle.address):
                # An item whose worker died comes last, in case it kills another one.
                waiting = self._pending if self._pending and self._pending[0] < limit else self._retries
                if waiting:
                    self._start(handle, waiting.popleft())
        self._report()
        self._pool.update()
        self._busy = [handle for handle in self._busy if self._poll(handle)]

    def _start(self, handle: WorkerHandle, index: int) -> None:
        """Submit an item. The task function is sent only if the worker does not have it yet."""
        task = None if handle.task is self._task else self._task
        remote_call = partial(worker.run_task, handle.startup.key, task, self._items[index])
        handle.call = self._pool.connection.submit(handle.address, remote_call)
        handle.index, handle.task = index, self._task
        self._busy.append(handle)

    def _poll(self, handle: WorkerHandle) -> bool:
        """Return whether the worker is still busy. If it is not, record its item's outcome or queue a retry."""
        pool, call, index = self._pool, handle.call, handle.index
        if call is None:
            return False
        pool.forward_warnings(call.notices)
        if call.done and (call.value or call.error):
            self._end(index, pool.outcome(call, self._items[index]))
        elif call.done or not handle.ready:
            if handle.ready:
                pool.drop(handle)
            self._deaths[index] += 1
            if self._deaths[index] < ATTEMPTS:
                self._retries.append(index)
            else:
                self._end(index, MapTriageError("worker_killed", path=self._items[index], count=ATTEMPTS))
        elif not call.started and pool.connection.workers.get(handle.address) is False:
            # The worker has paused or is retiring, and may never get to it.
            handle.task = None
            self._retries.append(index)
        else:
            return True
        pool.connection.release(call)
        handle.call = None
        return False

    def _end(self, index: int, outcome: Any) -> None:
        self.finished[index] = outcome
        self._ended += 1

    def _report(self) -> None:
        """Report overall progress with the oldest task's message. It does not fall when an item is retried."""
        calls = [handle.call for handle in self._busy if handle.call]
        self._fraction = max(self._fraction, (self._ended + sum(call.fraction for call in calls)) / len(self._items))
        self._message = next((call.message for call in calls if call.message), self._message)
        self._progress.part(0, 1, self._message).report(self._fraction)
