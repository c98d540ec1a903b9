"""Preparing the next items on other cores."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def prefetch_map(prepare: Callable[[Item], Result], items: Iterable[Item], threads: int = 1) -> Generator[Result]:
    """``map``, in order, with each thread working one item ahead of the caller. Closing it waits for the threads."""
    if threads == 0:
        yield from map(prepare, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        coming: deque[Future[Result]] = deque()
        for item in items:
            coming.append(pool.submit(prepare, item))
            if len(coming) > threads:
                yield coming.popleft().result()
        yield from (future.result() for future in coming)
