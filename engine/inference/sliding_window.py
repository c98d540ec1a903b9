"""Running a network over a photo of any size, in overlapping windows that are blended as they come."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from rasterio.windows import Window

from ..options import InferenceOptions
from ..progress import Progress
from ..rasters.photo import Photo
from .predictor import Predictor

if TYPE_CHECKING:
    from .output_grid import ResampledPhoto

SIDE_MULTIPLE = 32


@dataclass(frozen=True)
class Span:
    """One window along one axis, in the photo's pixels.

    It contributes to ``start:end``, and no later window reaches below ``settled``. It reads ``read_start:end``:
    the last window starts early, so that it too is whole and the network has its full context.
    """

    read_start: int
    start: int
    settled: int
    end: int

    def taper(self, overlap: int) -> np.ndarray:
        """Weights over ``start:end``. They ramp linearly where a neighbour overlaps, and sum to 1 with its own."""
        weights = np.ones(self.end - self.start, np.float32)
        ramp = (np.arange(overlap, dtype=np.float32) + 0.5) / max(overlap, 1)
        if self.start > 0:
            weights[:overlap] = ramp
        if self.settled < self.end:
            weights[-overlap:] = 1 - ramp
        return weights


_Prediction = tuple[Span, Span, np.ndarray | None, np.ndarray]


def spans(length: int, window: int, overlap: int) -> list[Span]:
    """Windows every ``window - overlap`` pixels. The overlap is at most half a window."""
    stride = window - overlap
    *inner, last = range(0, max(length - overlap, 1), stride)
    return [Span(start, start, start + stride, start + window) for start in inner] + [
        Span(max(0, length - window), last, length, length)
    ]


@dataclass(frozen=True)
class Block:
    """A finished part of the photo. ``channels`` is None where no pixel of it is valid."""

    window: Window
    channels: np.ndarray | None
    valid: np.ndarray


def stitch(
    photo: Photo | ResampledPhoto, predict: Predictor, options: InferenceOptions, progress: Progress
) -> Iterator[Block]:
    """Blocks that cover the photo once, row by row, starting at multiples of ``window - overlap``.

    Between blocks only the unfinished overlaps are held: one to the right, and one row of them below.
    """
    overlap = options.overlap
    rows, cols = (spans(length, options.window, overlap) for length in photo.shape)
    cells = list(product(rows, cols))
    below: dict[Span, np.ndarray | None] = {}
    right: np.ndarray | None = None
    for row, col, channels, valid in _predictions(photo, predict, cells, options.batch_size, progress):
        height, width = row.settled - row.start, col.settled - col.start
        block = Window(col.start, row.start, width, height)
        left, above = right, below.pop(col, None)
        right = None
        # A window with no valid pixel is skipped. What its neighbours left for it lies on invalid pixels too.
        if channels is not None:
            right = _blend(channels.swapaxes(1, 2), col, overlap, left)
            below[col] = _blend(channels[:, :, :width], row, overlap, above)
        valid = valid[:height, :width]
        yield Block(block, channels[:, :height, :width] if channels is not None and valid.any() else None, valid)


def _blend(channels: np.ndarray, span: Span, overlap: int, earlier: np.ndarray | None) -> np.ndarray | None:
    """Along the second axis, in place: add what the window before left, and give what this one leaves for the next."""
    weights, settled = span.taper(overlap)[:, None], span.settled - span.start
    if span.start > 0:
        channels[:, :overlap] *= weights[:overlap]
        if earlier is not None:
            channels[:, :overlap] += earlier
    return channels[:, settled:] * weights[settled:] if span.settled < span.end else None


def _predictions(
    photo: Photo | ResampledPhoto,
    predict: Predictor,
    cells: list[tuple[Span, Span]],
    batch_size: int | None,
    progress: Progress,
) -> Iterator[_Prediction]:
    """Each window's channels and validity over the pixels that it contributes to.

    A card is given the next batch before this one is handed on, so that it works during the reading and writing.
    """
    waiting: Iterable[_Prediction] = ()
    first, pixels = 0, math.prod(span.end + -span.end % SIDE_MULTIPLE for span in cells[0])
    while first < len(cells):
        progress.report(first / len(cells))
        batch = cells[first : first + (batch_size or predict.batch_size(pixels))]
        started, first = _start(photo, predict, batch), first + len(batch)
        yield from waiting if predict.device.name == "cuda" else started
        waiting = started
    yield from waiting


def _start(photo: Photo | ResampledPhoto, predict: Predictor, cells: list[tuple[Span, Span]]) -> Iterator[_Prediction]:
    """The work starts now, and the iterator waits for it."""
    batch, inputs = [], []
    for row, col in cells:
        pixels, valid = photo.read(Window.from_slices((row.read_start, row.end), (col.read_start, col.end)))
        used = tuple(slice(span.start - span.read_start, span.end - span.read_start) for span in (row, col))
        batch.append((row, col, used, valid[used]))
        if valid[used].any():
            padding = [(0, 0)] + [(0, -side % SIDE_MULTIPLE) for side in valid.shape]
            inputs.append(np.pad(pixels, padding, mode="symmetric"))
    pending = predict.start(np.stack(inputs)) if inputs else None

    def results() -> Iterator[_Prediction]:
        outputs = iter(pending() if pending else ())
        for row, col, used, valid in batch:
            yield row, col, next(outputs)[:, used[0], used[1]] if valid.any() else None, valid

    return results()
