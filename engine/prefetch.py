"""Prefetching: preparing the next items in background threads while the caller uses the current one."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def prefetch_map(prepare: Callable[[Item], Result], items: Iterable[Item], threads: int = 1) -> Generator[Result]:
    """Yield ``prepare(item)`` for each item in order, with each thread working one item ahead of the caller.

    With ``threads=0``, the calling thread does the work. Closing the generator waits for the threads.
    """
    if threads == 0:
        yield from map(prepare, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(prepare, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
