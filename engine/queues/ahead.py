"""Preparing the next block on a second core."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from rasterio.windows import Window

T = TypeVar("T")


def one_ahead(prepare: Callable[[Window], T], windows: Iterable[Window]) -> Generator[T]:
    """``map``, in order, on a thread that works one window ahead of the caller. Closing it waits for that thread."""
    with ThreadPoolExecutor(1) as worker:
        coming: deque[Future[T]] = deque()
        for window in windows:
            coming.append(worker.submit(prepare, window))
            if len(coming) > 1:
                yield coming.popleft().result()
        yield from (block.result() for block in coming)
