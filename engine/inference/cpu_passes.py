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
_LINE = 16
"""The floats in a line of the cache. Rows start on such lines, which makes vector instructions a fifth faster."""
_LOWEST, _HIGHEST = np.float32(-35), np.float32(35)
"""The limits of a centred logit. They keep out infinite numbers, and denormal ones, which are often slow."""
_LEAST_TOTAL = 1e-4
_drawing = threading.Lock()

_Logits = tuple[np.ndarray, np.ndarray]
"""A strip's logits of the first class (row, column), and of the others (pass, class, row, column).

Pass 0 has dropout off. Each pixel's logits are centred by the highest of that pass. The last columns may be spare.
"""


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
def _packed_masks(count: int, shape: tuple[int, int, int], rate: float, radius: int) -> list[np.ndarray]:
    """Return the masks of seeds 1 to ``count`` as bits, in the layout of ``_padded``."""
    masks = (dropout_mask(seed, shape, rate) for seed in range(1, count + 1))
    return [np.packbits(_padded(mask, 0, shape[1], shape[2] + radius, radius), axis=2) for mask in masks]


def _padded(values: np.ndarray, top: int, bottom: int, pitch: int, radius: int) -> np.ndarray:
    """Return rows of (channel, row, column) as (row, channel, column), with ``radius`` more pixels on each side.

    Beyond the window they are 0, and so is the rest of each line of ``pitch`` values.
    """
    depth, height, width = values.shape
    low, high = max(top - radius, 0), min(bottom + radius, height)
    rows = np.zeros((bottom - top + 2 * radius, depth, pitch), values.dtype)
    rows[low - top + radius : high - top + radius, :, radius : radius + width] = values[:, low:high].swapaxes(0, 1)
    return rows


def _aligned(*shape: int) -> np.ndarray:
    """Return an empty float32 array that starts on a line of the cache."""
    memory = np.empty(math.prod(shape) + _LINE, np.float32)
    return memory[-memory.ctypes.data // 4 % _LINE :][: math.prod(shape)].reshape(shape)


class HeadPasses:
    """Computes the pass with dropout off and ``count`` MC-dropout passes of a head. Threads may share an instance."""

    def __init__(self, head: Layer, rate: float, count: int) -> None:
        self._rate, self._count = rate, count
        self._classes, self._depth, self._side = head.weight.shape[:3]
        differences = head.weight[1:] - head.weight[:1]
        # One product covers all the kernel's rows. Its columns come out one after another, and are shifted and added.
        self._weight = differences.transpose(3, 0, 2, 1).reshape(-1, self._side * self._depth)
        self._kept_weight = self._weight / np.float32(1 - rate)
        self._bias = (head.bias[1:] - head.bias[0])[:, None, None]

    def __call__(
        self, features: np.ndarray, shape: tuple[int, ...], corner: tuple[int, int] = (0, 0)
    ) -> WindowStatistics:
        """Return the statistics for features (channel, row, column) of a window whose height and width are ``shape``.

        They start at the row and column ``corner``. Coarser features give logits that are upsampled bilinearly, with
        aligned corners.
        """
        width, coarse = features.shape[2], features.shape[1:] != shape
        top, left = (0, 0) if coarse else (corner[0], max(0, corner[1] - 1) // _LINE * _LINE)
        strips, pitch = self._logits(features, top, left), self._layout(width - left)[0]
        if coarse:
            parts = zip(*([part[..., :width].copy() for part in strip] for strip in strips))
            strips, pitch = zip(*(_upsampled(np.concatenate(x, axis=-2), shape) for x in parts)), shape[1]
        reduction = _Reduction(self._count, self._classes, (shape[0] - top) * pitch)
        for first, others in strips:
            reduction.add(first.ravel(), others.reshape(*others.shape[:2], first.size))
        wanted = ..., slice(corner[0] - top, None), slice(corner[1] - left, shape[1] - left)
        return WindowStatistics(*(x.reshape(*x.shape[:-1], -1, pitch)[wanted] for x in reduction.statistics))

    def _layout(self, width: int) -> tuple[int, int]:
        """Return the length of a padded row, and the number of its columns in one matrix product."""
        parts = math.ceil((width + _LINE) * max(1, self._weight.size) / _PRODUCT_SIZE)
        columns = math.ceil((width + self._side - 1) / parts / _LINE) * _LINE
        return math.ceil((width + self._side - 1) / columns) * columns, columns

    def _logits(self, features: np.ndarray, start: int, left: int) -> Iterator[_Logits]:
        """Yield the logits at the features' resolution in strips, each of which overwrites the one before.

        They begin at the row ``start``. The features are cut off at the column ``left``, a multiple of 8.
        """
        (depth, height, width), radius = features.shape, self._side // 2
        pitch, columns = self._layout(width - left)
        rows = min(height - start, max(1, 8 * radius, _STRIP_VALUES // (depth * pitch)))
        with _drawing:
            masks = _packed_masks(self._count, (depth, height, width), self._rate, radius)
        kept, strip = _aligned(rows + 2 * radius, depth, pitch), (self._classes - 1, rows, pitch)
        products, logits = _aligned(self._side, math.prod(strip)), _aligned(1 + self._count, *strip)
        # Neighbouring rows follow each other in memory, so these overlapping views are the convolution's patches.
        layout = (rows, pitch // columns, self._side * depth, columns), (kept.strides[0], 4 * columns, 4 * pitch, 4)
        patches = as_strided(kept, *layout, writeable=False)
        outputs = products.reshape(len(self._weight), rows, pitch // columns, columns).transpose(1, 2, 0, 3)
        span = max(0, products.shape[1] - 2 * radius)

        def convolve(weight: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
            np.matmul(weight, patches, out=outputs)
            flat = np.add(products[0], offsets.ravel(), out=out.ravel())[:span]
            for shift in range(1, self._side):
                flat += products[shift, shift : shift + span]

        bias = np.broadcast_to(self._bias, strip).copy()
        for top in range(start, height, rows):
            size = min(rows, height - top)
            values = _padded(features[..., left:], top, top + size, pitch, radius)
            kept[: len(values)], kept[len(values) :] = values, 0
            convolve(self._weight, bias, logits[0])
            first = -logits[0].max(axis=0, initial=0)
            logits[0] += first
            offsets = bias + first
            for bits, out in zip(masks, logits[1:]):
                mask = np.unpackbits(bits[top : top + len(values), :, left // 8 :], axis=2, count=pitch).view(bool)
                np.multiply(values, mask, out=kept[: len(values)])
                convolve(self._kept_weight, offsets, out)
            yield first[:size], logits[:, :, :size]


def _upsampled(values: np.ndarray, shape: tuple[int, ...]) -> Iterator[np.ndarray]:
    """Yield values (..., row, column) upsampled to ``shape``, in the strips between one of their rows and the next."""
    (above, downwards), (left, rightwards) = map(_interpolation, values.shape[-2:], shape)
    # The interpolation along a row is a banded matrix, which is applied in pieces that leave out most of its zeros.
    pieces = []
    for start in range(0, shape[1], 4 * _LINE):
        outputs = slice(start, start + 4 * _LINE)
        inputs = np.arange(left[start], min(left[outputs][-1] + 2, values.shape[-1]))
        weights = (1 - np.abs(left[outputs] - inputs[:, None] + rightwards[outputs])).clip(0).astype(np.float32)
        pieces.append((slice(inputs[0], inputs[-1] + 1), weights, outputs))

    def widened(row: int) -> np.ndarray:
        line = values[..., row, :].reshape(-1, values.shape[-1])
        wide = _aligned(len(line), shape[1])
        for taken, weights, given in pieces:
            np.matmul(line[:, taken], weights, out=wide[:, given])
        return wide.reshape(*values.shape[:-2], 1, shape[1])

    lower = widened(0)
    for row in range(values.shape[-2]):
        upper, lower = lower, widened(min(row + 1, values.shape[-2] - 1))
        strip = _aligned(*values.shape[:-2], int((above == row).sum()), shape[1])
        np.multiply(lower - upper, downwards[above == row, None], out=strip)
        yield np.add(strip, upper, out=strip)


def _interpolation(length: int, out_length: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the input pixel at or before each output pixel, and the weight of the next one."""
    places = np.linspace(0, length - 1, out_length)
    return places.astype(int), (places % 1).astype(np.float32)


class _Reduction:
    """Turns the logits of a window into its ``statistics``, whose last axis has all its pixels in a row."""

    def __init__(self, count: int, classes: int, pixels: int) -> None:
        single, mean, variance = _aligned(3, classes, pixels)
        self.statistics = WindowStatistics(single, mean, variance, _aligned(pixels))
        self._count, self._done = count, 0
        self._step = max(1, 2 * _STRIP_VALUES // ((1 + count) * classes * _LINE)) * _LINE
        self._scratch = _aligned((1 + count) * classes * self._step)

    def add(self, first: np.ndarray, others: np.ndarray) -> None:
        """Reduce the next pixels' logits of the first class, and of the others (pass, class, pixel)."""
        step = math.ceil(len(first) / math.ceil(len(first) / self._step) / _LINE) * _LINE
        for start in range(0, len(first), step):
            self._reduce(first[None, start : start + step], others[..., start : start + step])

    def _reduce(self, first: np.ndarray, others: np.ndarray) -> None:
        count, pixels = self._count, first.shape[1]
        single, mean, variance, entropy = (x[..., self._done : self._done + pixels] for x in self.statistics)
        self._done += pixels
        shares = self._scratch[: (1 + count) * single.size].reshape(-1, 1 + count, pixels)
        others = others.swapaxes(0, 1)
        totals = _exponentials(first, others, shares)
        if not _LEAST_TOTAL < totals.min() <= totals.max() < np.exp(_HIGHEST - 1):
            # Some pass is far from the one with dropout off, so each is centred by its own highest logit.
            highest = np.maximum(first, others.max(axis=0))
            first, others = first - highest, others - highest
            totals = _exponentials(first, others, shares)
        shares *= np.reciprocal(totals)
        single[:] = shares[:, 0]
        if not count:
            mean[:], variance[:], entropy[:] = single, 0, 0
            return
        # The entropy of a softmax is the logarithm of its total less the mean logit.
        entropies = np.log(totals[1:]) - shares[0, 1:] * first[-count:]
        entropy[:] = (entropies.sum(axis=0) - np.einsum("kpn,kpn->n", shares[1:, 1:], others[:, 1:])) / count
        # Deviations from the single pass keep their precision where the spread is tiny.
        deviations = np.subtract(shares[:, 1:], single[:, None], out=shares[:, 1:])
        shift = deviations.sum(axis=1) / count
        np.add(single, shift, out=mean)
        np.subtract(np.einsum("kpn,kpn->kn", deviations, deviations) / count, shift * shift, out=variance)


def _exponentials(first: np.ndarray, others: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Write the logits' exponentials into ``out`` (class, pass, pixel), and return their sums over the classes."""
    out[0] = np.exp(first.clip(_LOWEST, _HIGHEST))
    np.exp(others.clip(_LOWEST, _HIGHEST, out=out[1:]), out=out[1:])
    return np.asarray(out.sum(axis=0))
