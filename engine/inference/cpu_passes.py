"""The MC-dropout passes of a convolutional head and their statistics, fused, in numpy.

This gives the results of ``mc_dropout`` and ``moments`` without torch. It goes through a window in strips of rows, and
masks, convolves and reduces each strip while that is in the processor's cache. Only the differences from the first
class's logit are computed, as the softmax needs no more.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..models.layer_graph import Layer

_STRIP_VALUES = 2**17
"""How many floats to work on at once, which is about half of a core's cache."""
_PRODUCT_SIZE = 2**18 * 3 // 2
"""The most multiplications in one matrix product. OpenBLAS would start threads of its own for a larger one."""
_LOWEST_LOGIT = np.float32(-35)
"""The floor under logits, relative to the highest. It keeps out denormal numbers, which are slow on many processors."""
_drawing = threading.Lock()


class WindowStatistics(NamedTuple):
    """The probabilities of a window with dropout off, and the fields of ``moments.Moments`` for its passes."""

    single: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    entropy: np.ndarray


def dropout_mask(seed: int, shape: tuple[int, ...], rate: float) -> np.ndarray:
    """Return a mask that is True for the features that a pass keeps. Every device uses the same mask for a seed.

    It equals ``torch.rand(shape) >= rate`` on a CPU, which takes 24 bits from each number of a Mersenne Twister.
    """
    numbers = np.random.RandomState(seed).randint(0, 2**24, shape, np.uint32)
    return np.asarray(numbers >= math.ceil(float(np.float32(rate)) * 2**24))


@lru_cache(maxsize=12)
def _packed_masks(count: int, shape: tuple[int, int, int], rate: float, pitch: int, radius: int) -> np.ndarray:
    """Return the masks of seeds 1 to ``count`` as bits, in the layout of ``_padded`` after an axis for the pass."""
    masks = (dropout_mask(seed, shape, rate) for seed in range(1, count + 1))
    return np.stack([np.packbits(_padded(mask, 0, shape[1], pitch, radius), axis=2) for mask in masks])


def _padded(values: np.ndarray, top: int, bottom: int, pitch: int, radius: int) -> np.ndarray:
    """Return rows of (channel, row, column) as (row, channel, column), with ``radius`` more pixels on each side.

    Beyond the window they are 0, and so is the rest of each line of ``pitch`` values.
    """
    depth, height, width = values.shape
    low, high = max(top - radius, 0), min(bottom + radius, height)
    rows = np.zeros((bottom - top + 2 * radius, depth, pitch), values.dtype)
    rows[low - top + radius : high - top + radius, :, radius : radius + width] = values[:, low:high].swapaxes(0, 1)
    return rows


class HeadPasses:
    """Computes the pass with dropout off and ``count`` MC-dropout passes of a head. Threads may share an instance."""

    def __init__(self, head: Layer, rate: float, count: int) -> None:
        self._rate, self._count = rate, count
        self._classes, self._depth, self._side = head.weight.shape[:3]
        differences = head.weight[1:] - head.weight[:1]
        # One product covers all the kernel's rows. Its columns come out side by side, and are shifted and added.
        self._weight = differences.transpose(3, 0, 2, 1).reshape(-1, self._side * self._depth)
        self._kept_weight = self._weight / np.float32(1 - rate)
        self._bias = (head.bias - head.bias[0])[:, None]

    def __call__(self, features: np.ndarray, shape: tuple[int, ...]) -> WindowStatistics:
        """Return the statistics for features (channel, row, column) of a window whose height and width are ``shape``.

        Coarser features give logits that are upsampled bilinearly, with aligned corners.
        """
        strips = self._logits(features)
        if features.shape[1:] != shape:
            strips = _upsampled(np.concatenate([each[..., : features.shape[2]].copy() for each in strips], 1), shape)
        single, mean, variance = np.empty((3, self._classes, *shape), np.float32)
        entropy, top = np.empty(shape, np.float32), 0
        scratch = np.empty((2, 0), np.float32)
        for strip in strips:
            rows = max(1, _STRIP_VALUES // strip[:, 0].size)
            if not scratch.size:
                scratch = np.empty((2, rows * strip[:, 0].size), np.float32)
            for start in range(0, strip.shape[1], rows):
                logits = strip[:, start : start + rows]
                done = slice(top, top + logits.shape[1])
                *parts, entropy[done] = (each[..., : shape[1]] for each in _reduced(logits, scratch))
                single[:, done], mean[:, done], variance[:, done] = (part.swapaxes(0, 1) for part in parts)
                top = done.stop
        return WindowStatistics(single, mean, variance, entropy)

    def _logits(self, features: np.ndarray) -> Iterator[np.ndarray]:
        """Yield strips of logits (pass, row, class, column) with some spare columns. Pass 0 has dropout off."""
        (depth, height, width), radius, others = features.shape, self._side // 2, self._classes - 1
        parts = math.ceil((width + 16) * max(1, self._weight.size) / _PRODUCT_SIZE)
        columns = math.ceil((width + 2 * radius) / parts / 16) * 16
        pitch = parts * columns
        rows = min(height, max(1, 8 * radius, _STRIP_VALUES // (depth * pitch)))
        with _drawing:
            masks = _packed_masks(self._count, (depth, height, width), self._rate, pitch, radius) if self._count else ()
        kept = np.empty((rows + 2 * radius, depth, pitch), np.float32)
        products = np.empty((rows, self._side, others * pitch), np.float32)
        logits = np.empty((1 + self._count, rows, self._classes * pitch), np.float32)
        # Neighbouring rows follow each other in memory, so these overlapping views are the convolution's patches.
        layout = (rows, parts, self._side * depth, columns), (kept.strides[0], 4 * columns, 4 * pitch, 4)
        patches = as_strided(kept, *layout, writeable=False)
        outputs = products.reshape(rows, len(self._weight), parts, columns).swapaxes(1, 2)
        bias, span = self._bias.repeat(pitch, axis=1).ravel(), max(0, others * pitch - 2 * radius)
        for top in range(0, height, rows):
            size = min(rows, height - top)
            values = _padded(features, top, top + size, pitch, radius)
            for number, out in enumerate(logits[:, :size, pitch : pitch + span]):
                if number:
                    mask = np.unpackbits(masks[number - 1][top : top + len(values)]).view(bool).reshape(values.shape)
                    np.multiply(values, mask, out=kept[: len(values)])
                else:
                    kept[: len(values)] = values
                np.matmul(self._kept_weight if number else self._weight, patches[:size], out=outputs[:size])
                np.add(products[:size, 0, :span], bias[pitch : pitch + span], out=out)
                for shift in range(1, self._side):
                    out += products[:size, shift, shift : shift + span]
            logits[..., :pitch], logits[..., pitch + span :] = 0, 0
            yield logits[:, :size].reshape(len(logits), size, self._classes, pitch)


def _upsampled(logits: np.ndarray, shape: tuple[int, ...]) -> Iterator[np.ndarray]:
    """Yield logits (pass, row, class, column) upsampled to ``shape``, in the strips between one row and the next."""
    (above, downwards), (left, rightwards) = map(_interpolation, logits.shape[1::2], shape)

    def widened(row: int) -> np.ndarray:
        line = logits[:, row, None]
        steps = np.diff(line, append=line[..., -1:]).take(left, axis=3)
        steps *= rightwards
        return np.add(steps, line.take(left, axis=3), out=steps)

    lower = widened(0)
    for row in range(logits.shape[1]):
        upper, lower = lower, widened(min(row + 1, logits.shape[1] - 1))
        strip = (lower - upper) * downwards[above == row, None, None]
        yield np.add(strip, upper, out=strip)


def _interpolation(length: int, out_length: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the input pixel at or before each output pixel, and the weight of the next one."""
    places = np.linspace(0, length - 1, out_length)
    return places.astype(int), (places % 1).astype(np.float32)


def _reduced(raw: np.ndarray, scratch: np.ndarray) -> WindowStatistics:
    """Reduce logits (pass, row, class, column) in the two rows of ``scratch``. The results have their rows first."""
    count = len(raw) - 1
    logits, probabilities = (each[: raw.size].reshape(raw.shape) for each in scratch)
    np.subtract(raw, raw.max(axis=2, keepdims=True), out=logits)
    np.exp(logits.clip(_LOWEST_LOGIT, np.float32(0), out=logits), out=probabilities)
    totals = probabilities.sum(axis=2)
    probabilities *= np.reciprocal(totals)[:, :, None]
    single, passes = probabilities[0], probabilities[1:]
    if not count:
        return WindowStatistics(single, single, np.zeros_like(single), totals[0])
    # The entropy of a softmax is the logarithm of its total less the mean logit.
    entropy = np.log(totals[1:]).sum(axis=0) - np.einsum("prkw,prkw->rw", passes, logits[1:])
    # Deviations from the single pass keep their precision where the spread is tiny.
    passes -= single
    shift = passes.sum(axis=0) / count
    variance = np.einsum("prkw,prkw->rkw", passes, passes) / count - shift * shift
    return WindowStatistics(single, single + shift, variance, entropy / count)
