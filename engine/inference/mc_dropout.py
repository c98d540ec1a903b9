"""The logits of all MC passes of one window, in strips that are small enough to stay in the processor's cache.

A strip has the axes row, pass, class and column. Logits are in bits, as ``exp2`` is much faster than ``exp``.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..models.network import Features, Network
from .devices import Device

BITS = 1 / math.log(2)
"""Per nat."""


def dropout_mask(seed: int, shape: tuple[int, ...], rate: float) -> Tensor:
    """True for the features that a pass keeps. It is drawn on the CPU, so every device gets the same one."""
    return torch.rand(shape, generator=torch.Generator().manual_seed(seed)) >= rate


class Passes:
    """The passes with the masks of seeds 1 to ``count``, which are the same for every window."""

    def __init__(self, network: Network, count: int, device: Device) -> None:
        self.network, self.count, self.device = network, count, device
        self._shape: tuple[int, ...] = ()
        self._masks = torch.empty(0)

    @staticmethod
    def of(network: Network, count: int, device: Device) -> Passes:
        kind = ConvolutionPasses if isinstance(network.last_layer(), nn.Conv2d) else QueryPasses
        return kind(network, count, device)

    def strips(self, features: Features, logits: Tensor) -> Iterator[Tensor]:
        """From top to bottom. ``logits`` are the head's with dropout off, classes first. A strip may be overwritten."""
        raise NotImplementedError

    def _dropped(self, features: Tensor, order: tuple[int, ...]) -> Tensor:
        """For each pass, a byte of ones where a feature is dropped. The features' own axes come in ``order``."""
        if self._shape != features.shape:
            self._shape, self._masks = (), torch.empty(0)
            masks = features.new_empty((self.count, *features[0].permute(order).shape), dtype=torch.int8)
            for seed, mask in enumerate(masks, 1):
                mask.copy_(dropout_mask(seed, features.shape, self.network.dropout)[0].permute(order)).sub_(1)
            self._shape, self._masks = features.shape, masks
        return self._masks

    def _rows(self, values_per_row: int) -> int:
        return max(1, self.device.strip_values // values_per_row)


class QueryPasses(Passes):
    """Dropout acts on a few queries, and the head spreads their classes over the map that follows them."""

    def strips(self, features: Features, logits: Tensor) -> Iterator[Tensor]:
        queries, coverage = features
        kept = queries.float() * (self._dropped(queries, (0, 1)) + 1) / (1 - self.network.dropout)
        classes, _, width = logits.shape
        for part in torch.split(coverage, self._rows(self.count * classes * width // 4), dim=2):
            yield self.network.head(kept, part).view(self.count, classes, -1, width).mul_(BITS).permute(2, 0, 1, 3)


class ConvolutionPasses(Passes):
    """The head is linear, so a pass has the logits of all features less those of the features that it drops.

    Only that small share is computed in bf16. Rounding whole logits would swamp what BALD and std measure.
    """

    def strips(self, features: Features, logits: Tensor) -> Iterator[Tensor]:
        layer, (first,) = self.network.last_layer(), features
        bias = 0.0 if layer.bias is None else layer.bias[:, None, None]
        whole = ((logits - bias) / (1 - self.network.dropout) + bias).mul_(BITS).transpose(0, 1)[:, None]
        shares = self._shares(first)
        if first.shape[2:] != logits.shape[1:]:
            shares = _enlarged(shares, first.shape[2], logits.shape[1:], self.network.aligned_corners)
        top, rows = 0, self._rows(self.count * whole[0].numel())
        for band in shares:
            for strip in torch.split(band, rows):
                strip = strip.contiguous().float()
                yield torch.sub(whole[top : top + len(strip)], strip, out=strip)
                top += len(strip)

    def _shares(self, features: Tensor) -> Iterator[Tensor]:
        """What the dropped features add to the logits, at the features' own size, in bands of rows."""
        dtype, layer = self.device.dtype, self.network.last_layer()
        weight = (layer.weight * (BITS / (1 - self.network.dropout))).to(dtype)
        weight, reach = weight.contiguous(memory_format=torch.channels_last), weight.shape[2] // 2
        masks = self._dropped(features, (1, 2, 0))
        # Masking the bits of a float is several times as fast as multiplying it.
        bits = torch.int32 if dtype == torch.float32 else torch.int16
        values = features[0].permute(1, 2, 0).to(dtype).contiguous().view(bits)
        height, width, depth = values.shape
        rows = max(self._rows(self.count * width * depth // 8), 8 * reach)
        room = values.new_empty(self.count * (min(rows, height) + 2 * reach) * width * depth)
        for top in range(0, height, rows):
            bottom = min(top + rows, height)
            low, high = max(top - reach, 0), min(bottom + reach, height)
            band = room[: self.count * (bottom - top + 2 * reach) * width * depth].view(self.count, -1, width, depth)
            start, end = low - top + reach, high - top + reach
            band[:, :start], band[:, end:] = 0, 0
            band[:, start:end].copy_(masks[:, low:high]).bitwise_and_(values[low:high])
            if reach:
                shares = functional.conv2d(band.view(dtype).permute(0, 3, 1, 2), weight, padding=(0, reach))
                yield shares.permute(2, 0, 1, 3)
            else:
                shares = weight.flatten(1) @ band.view(dtype).flatten(0, 2).T
                yield shares.view(len(weight), self.count, -1, width).permute(2, 1, 0, 3)


def _enlarged(bands: Iterator[Tensor], height: int, shape: tuple[int, ...], aligned: bool) -> Iterator[Tensor]:
    """Bilinear enlargement to ``shape`` of ``height`` rows that come in bands. A row goes out once its two are in."""
    done = seen = 0
    held: list[Tensor] = []
    for band in bands:
        (weights, last_needed), seen = _row_weights(height, shape[0], aligned, band.device), seen + len(band)
        lines = band.contiguous().float().flatten(1, 2)
        if lines.is_cuda:  # There the one-dimensional kernel has only a thread for each column.
            rows = lines.view(1, 1, -1, lines.shape[2])
            lines = functional.interpolate(rows, (rows.shape[2], shape[1]), mode="bilinear", align_corners=aligned)
        else:
            lines = functional.interpolate(lines, shape[1], mode="linear", align_corners=aligned)
        lines = lines.view(len(band), -1)
        known = torch.cat([*held, lines])
        held, ready = [lines[-1:]], sum(row < seen for row in last_needed[done:])
        yield (weights[done : done + ready, seen - len(known) : seen] @ known).view(ready, *band.shape[1:3], shape[1])
        done += ready


@lru_cache(maxsize=32)
def _row_weights(height: int, enlarged: int, aligned: bool, device: torch.device) -> tuple[Tensor, list[int]]:
    """What each enlarged row takes of each row, and the last row that it needs."""
    weights = functional.interpolate(torch.eye(height)[None], enlarged, mode="linear", align_corners=aligned)[0].T
    return weights.contiguous().to(device), (height - 1 - (weights.flip(1) > 0).int().argmax(dim=1)).tolist()
