"""Running batches of windows on the CPU or a GPU, with a smaller batch size after an out-of-memory error."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from .devices import is_out_of_memory
from .window_predictor import Pending

_MAX_BATCH_PIXELS = 8 * 512**2
"""The most pixels in a batch. This many keep a GPU's cores busy, and more would only pin more host memory."""
_GPU_MEMORY_SHARE = 0.7


class BatchRunner:
    """Runs ``compute`` on batches of windows on the CPU.

    A batch that runs out of memory is retried in halves, and later batches are kept to that smaller size.
    """

    def __init__(self, compute: Callable[[Tensor], Tensor]) -> None:
        self._compute = compute
        # Both count pixels, as the next photo's windows may be larger.
        self._target_pixels, self._max_pixels = 0.0, math.inf

    def batch_size(self, pixels: int) -> int:
        """Return how many windows of ``pixels`` pixels each the next batch should hold."""
        return max(1, int(min(self._target_pixels, self._max_pixels) / pixels))

    def start(self, windows: np.ndarray) -> Pending:
        """Start on a batch of shape (window, band, row, column), and return a function that gives its result."""
        return self._compute_in_parts(torch.from_numpy(windows)).numpy

    def _compute_in_parts(self, windows: Tensor) -> Tensor:
        """Compute the batch in parts, and halve their size until they fit in memory."""
        while True:
            size = self._part_size(windows)
            try:
                parts = [self._compute(part) for part in torch.split(windows, size)]
                return parts[0] if len(parts) == 1 else torch.cat(parts)
            except (MemoryError, RuntimeError) as error:
                if size == 1 or not is_out_of_memory(error):
                    raise
            parts, self._max_pixels = [], size // 2 * windows[0, 0].numel()
            torch.cuda.empty_cache()

    def _part_size(self, windows: Tensor) -> int:
        return max(1, int(min(len(windows), self._max_pixels / windows[0, 0].numel())))


class CudaBatchRunner(BatchRunner):
    """Runs batches on a GPU, and overlaps the computation with the transfers to and from the host.

    Transfers use pinned memory and their own CUDA streams. The first batch of each window shape is measured to find how
    many windows fit in the GPU's memory.
    """

    def __init__(self, compute: Callable[[Tensor], Tensor]) -> None:
        super().__init__(compute)
        self._upload, self._download = torch.cuda.Stream(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._measured_shape: tuple[int, ...] = ()

    def start(self, windows: np.ndarray) -> Pending:
        compute_stream = torch.cuda.current_stream()
        with torch.cuda.stream(self._upload):
            pixels = torch.from_numpy(windows).pin_memory().to("cuda", non_blocking=True)
        compute_stream.wait_stream(self._upload)
        pixels.record_stream(compute_stream)
        result = (
            self._compute_in_parts(pixels)
            if self._measured_shape == windows.shape[1:]
            else self._compute_and_measure(pixels)
        )
        self._download.wait_stream(compute_stream)
        with torch.cuda.stream(self._download):
            pinned = torch.empty(result.shape, dtype=result.dtype, pin_memory=True).copy_(result, non_blocking=True)
        result.record_stream(self._download)
        arrived = self._download.record_event()

        def wait() -> np.ndarray:
            arrived.synchronize()
            return pinned.numpy()

        return wait

    def _compute_and_measure(self, pixels: Tensor) -> Tensor:
        """Compute the batch, and set the batch size from its peak GPU memory per pixel."""
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        result = self._compute_in_parts(pixels)
        bytes_per_pixel = max(1, torch.cuda.max_memory_allocated() - before) / (
            self._part_size(pixels) * pixels[0, 0].numel()
        )
        free = torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
        self._target_pixels, self._measured_shape = (
            min(_GPU_MEMORY_SHARE * free / bytes_per_pixel, _MAX_BATCH_PIXELS),
            tuple(pixels.shape[1:]),
        )
        return result
