"""Sliding-window inference: predicting a photo of any size in overlapping windows, and blending the overlaps."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from rasterio.windows import Window

from ..options import InferenceOptions
from ..progress import Progress
from ..rasters.photo import Photo
from .window_predictor import WindowPredictor

if TYPE_CHECKING:
    from .output_grid import ResampledPhoto


@dataclass(frozen=True)
class Span:
    """The extent of one window along one axis, in the photo's pixels.

    Attributes:
        read_start: The first pixel that the network sees. The last window starts reading before ``start``, so that it
            has the full size too and the network has its full context.
        start: The first pixel to which the window contributes.
        settled: The pixels before this one are final, as no later window contributes to them.
        end: One past the window's last pixel.
    """

    read_start: int
    start: int
    settled: int
    end: int

    def taper(self, overlap: int) -> np.ndarray:
        """Return the blending weights for ``start:end``.

        They ramp linearly where a neighbouring window overlaps, so that the weights of the two sum to 1.
        """
        weights = np.ones(self.end - self.start, np.float32)
        ramp = (np.arange(overlap, dtype=np.float32) + 0.5) / max(overlap, 1)
        if self.start > 0:
            weights[:overlap] = ramp
        if self.settled < self.end:
            weights[-overlap:] = 1 - ramp
        return weights


_Prediction = tuple[Span, Span, np.ndarray | None, np.ndarray]


def spans(length: int, window: int, overlap: int) -> list[Span]:
    """Return the windows along an axis, one every ``window - overlap`` pixels. The overlap is at most half a window."""
    stride = window - overlap
    *inner, last = range(0, max(length - overlap, 1), stride)
    return [Span(start, start, start + stride, start + window) for start in inner] + [
        Span(max(0, length - window), last, length, length)
    ]


@dataclass(frozen=True)
class Block:
    """A finished, blended part of the prediction.

    ``channels`` holds the channels of ``moments.summarise``, or is None if the block has no ``valid`` pixel.
    """

    window: Window
    channels: np.ndarray | None
    valid: np.ndarray


def stitch(
    photo: Photo | ResampledPhoto, predict: WindowPredictor, options: InferenceOptions, progress: Progress
) -> Iterator[Block]:
    """Predict the photo window by window, and yield blended blocks that cover it once, row by row.

    Blocks start at multiples of ``window - overlap``. Only the unfinished overlaps are kept in memory between blocks:
    the one to the right, and one row of them below.
    """
    overlap = options.overlap
    rows, cols = (spans(length, options.window, overlap) for length in photo.shape)
    cells = list(product(rows, cols))
    below: dict[Span, np.ndarray] = {}
    right: np.ndarray | None = None
    # One array holds the whole row of overlaps. Many small ones would keep the heap from reusing its large blocks.
    strip: np.ndarray | None = None
    for row, col, channels, valid in _predictions(photo, predict, cells, options.batch_size, progress):
        height, width = row.settled - row.start, col.settled - col.start
        block = Window(col.start, row.start, width, height)
        left, above = right, below.pop(col, None)
        right = None
        # A window with no valid pixel is skipped. Its neighbours' overlaps with it are invalid too.
        if channels is not None:
            right = _blend(channels.swapaxes(1, 2), col, overlap, left)
            if (lower := _blend(channels[:, :, :width], row, overlap, above)) is not None:
                strip = np.empty((*lower.shape[:2], photo.shape[1]), lower.dtype) if strip is None else strip
                below[col] = strip[:, :, col.start : col.settled]
                below[col][:] = lower
        valid = valid[:height, :width]
        yield Block(block, channels[:, :height, :width] if channels is not None and valid.any() else None, valid)


def _blend(channels: np.ndarray, span: Span, overlap: int, earlier: np.ndarray | None) -> np.ndarray | None:
    """Blend ``channels`` in place along their second axis with the ``earlier`` window's weighted overlap.

    Return this window's weighted overlap with the next one, or None if it is the last.
    """
    weights, settled = span.taper(overlap)[:, None], span.settled - span.start
    if span.start > 0:
        channels[:, :overlap] *= weights[:overlap]
        if earlier is not None:
            channels[:, :overlap] += earlier
    return channels[:, settled:] * weights[settled:] if span.settled < span.end else None


def _predictions(
    photo: Photo | ResampledPhoto,
    predict: WindowPredictor,
    cells: list[tuple[Span, Span]],
    batch_size: int | None,
    progress: Progress,
) -> Iterator[_Prediction]:
    """Yield each window's spans, channels and validity mask, cropped to the pixels that it contributes to.

    Further batches are started before this one is yielded, so that a GPU or other threads work while this one reads and
    writes.
    """
    started: deque[tuple[int, int, Iterator[_Prediction]]] = deque()
    first, pixels = 0, math.prod(span.end + -span.end % predict.side_multiple for span in cells[0])
    while started or first < len(cells):
        progress.report((started[0][0] if started else first) / len(cells))
        while first < len(cells) and (not started or first - started[0][1] < predict.lookahead):
            batch = cells[first : first + (batch_size or predict.batch_size(pixels))]
            started.append((first, first + len(batch), _start(photo, predict, batch)))
            first += len(batch)
        yield from started.popleft()[2]


def _start(
    photo: Photo | ResampledPhoto, predict: WindowPredictor, cells: list[tuple[Span, Span]]
) -> Iterator[_Prediction]:
    """Read a batch of windows and start predicting it. The returned iterator waits for the results."""
    batch, inputs, corners, margin = [], [], [], predict.margin
    for row, col in cells:
        pixels, valid = _read_with_margin(photo, row, col, margin)
        used = tuple(slice(x.start - x.read_start + margin, x.end - x.read_start + margin) for x in (row, col))
        batch.append((row, col, used, valid[used]))
        if valid[used].any():
            padding = [(0, 0)] + [(0, -side % predict.side_multiple) for side in valid.shape]
            inputs.append(np.pad(pixels, padding, mode="symmetric"))
            corners.append((used[0].start, used[1].start))
    pending = predict.start(np.stack(inputs), corners) if inputs else None

    def results() -> Iterator[_Prediction]:
        outputs = iter(pending() if pending else ())
        for row, col, used, valid in batch:
            yield row, col, next(outputs)[:, used[0], used[1]] if valid.any() else None, valid

    return results()


def _read_with_margin(
    photo: Photo | ResampledPhoto, row: Span, col: Span, margin: int
) -> tuple[np.ndarray, np.ndarray]:
    """Read a window with ``margin`` more pixels on each side, which are mirrored beyond the photo's edge."""
    wanted = [(span.read_start - margin, span.end + margin) for span in (row, col)]
    inside = [(max(0, start), min(length, end)) for (start, end), length in zip(wanted, photo.shape)]
    pixels, valid = photo.read(Window.from_slices(*inside))
    if wanted == inside:
        return pixels, valid
    padding = [(first - start, end - last) for (start, end), (first, last) in zip(wanted, inside)]
    return np.pad(pixels, [(0, 0), *padding], mode="symmetric"), np.pad(valid, padding)
