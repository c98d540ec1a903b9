"""Getting batches of windows to a device, and their results back."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from .devices import is_out_of_memory

Pending = Callable[[], np.ndarray]
"""Waits for a result, and gives it."""
_MOST_PIXELS = 8 * 512**2
"""Of a batch. That fills a card's cores, and more would only pin more of the host's memory."""
_SHARE_OF_CARD = 0.7


class BatchRunner:
    """A batch that runs out of memory is done in halves, and later ones are no larger."""

    def __init__(self, compute: Callable[[Tensor], Tensor]) -> None:
        self._compute = compute
        # Both count pixels, as the next photo's windows may be larger.
        self._fitting, self._limit = 0.0, math.inf

    def batch_size(self, pixels: int) -> int:
        """For windows of this many pixels."""
        return max(1, int(min(self._fitting, self._limit) / pixels))

    def start(self, windows: np.ndarray) -> Pending:
        return self._in_parts(torch.from_numpy(windows)).numpy

    def _in_parts(self, windows: Tensor) -> Tensor:
        while True:
            size = self._part(windows)
            try:
                parts = [self._compute(part) for part in torch.split(windows, size)]
                return parts[0] if len(parts) == 1 else torch.cat(parts)
            except (MemoryError, RuntimeError) as error:
                if size == 1 or not is_out_of_memory(error):
                    raise
            parts, self._limit = [], size // 2 * windows[0, 0].numel()
            torch.cuda.empty_cache()

    def _part(self, windows: Tensor) -> int:
        return max(1, int(min(len(windows), self._limit / windows[0, 0].numel())))


class CudaBatchRunner(BatchRunner):
    """Transfers use pinned memory and streams of their own. The first batch shows how many windows fit."""

    def __init__(self, compute: Callable[[Tensor], Tensor]) -> None:
        super().__init__(compute)
        self._up, self._down = torch.cuda.Stream(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._measured: tuple[int, ...] = ()

    def start(self, windows: np.ndarray) -> Pending:
        work = torch.cuda.current_stream()
        with torch.cuda.stream(self._up):
            pixels = torch.from_numpy(windows).pin_memory().to("cuda", non_blocking=True)
        work.wait_stream(self._up)
        pixels.record_stream(work)
        result = self._in_parts(pixels) if self._measured == windows.shape[1:] else self._measuring(pixels)
        self._down.wait_stream(work)
        with torch.cuda.stream(self._down):
            pinned = torch.empty(result.shape, dtype=result.dtype, pin_memory=True).copy_(result, non_blocking=True)
        result.record_stream(self._down)
        arrived = self._down.record_event()

        def wait() -> np.ndarray:
            arrived.synchronize()
            return pinned.numpy()

        return wait

    def _measuring(self, pixels: Tensor) -> Tensor:
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        result = self._in_parts(pixels)
        each = max(1, torch.cuda.max_memory_allocated() - before) / (self._part(pixels) * pixels[0, 0].numel())
        free = torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
        self._fitting, self._measured = min(_SHARE_OF_CARD * free / each, _MOST_PIXELS), tuple(pixels.shape[1:])
        return result
