"""The Monte Carlo (MC) dropout passes: the network's last layer, run once for each dropout mask.

A network has a single MC-dropout layer, just before its last layer. ``predictor`` therefore runs the trunk once, and
this module computes the logits of all passes from the trunk's features. ``moments.Moments`` reduces them to the
statistics that the uncertainty measures need.

The logits come in strips of rows that are small enough to stay in the processor's cache. A strip has the shape (row,
pass, class, column). Logits are in bits (base 2), because ``exp2`` is much faster than ``exp``.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..models.network import Features, Network
from ..models.taught.edge_aware import LEAST_PROBABILITY, EdgeWeights, neighbours
from ..models.taught.features import CELL
from . import cpu_passes
from .devices import Device

if TYPE_CHECKING:
    from ..models.taught.network import TaughtNetwork

BITS = 1 / math.log(2)
"""Bits per nat, the factor from natural-log logits to base-2 logits."""


def dropout_mask(seed: int, shape: tuple[int, ...], rate: float) -> Tensor:
    """Return ``cpu_passes.dropout_mask`` as a tensor on the CPU. It is True for the features that a pass keeps."""
    return torch.from_numpy(cpu_passes.dropout_mask(seed, tuple(shape), rate))


class DropoutPasses:
    """Base class that computes ``count`` MC-dropout passes of a network's head for one window.

    The passes use the dropout masks of seeds 1 to ``count``, which are the same for every window of one size.
    """

    def __init__(self, network: Network, count: int, device: Device) -> None:
        self.network, self.count, self.device = network, count, device
        self._shape: tuple[int, ...] = ()
        self._masks = torch.empty(0)

    @staticmethod
    def of(network: Network, count: int, device: Device) -> DropoutPasses:
        """Return an instance of the subclass that suits the network's last layer."""
        if network.is_taught:
            return CellPasses(network, count, device)
        subclass = ConvolutionPasses if isinstance(network.last_layer(), nn.Conv2d) else QueryPasses
        return subclass(network, count, device)

    def strips(self, features: Features, logits: Tensor) -> Iterator[Tensor]:
        """Yield the logits of all passes, in strips from the top of the window to its bottom.

        Args:
            features: The trunk's output for one window.
            logits: The head's output with dropout off, of shape (class, row, column).

        Yields:
            Base-2 logits of shape (row, pass, class, column). The caller may overwrite them.
        """
        raise NotImplementedError

    def _drop_masks(self, features: Tensor, order: tuple[int, ...]) -> Tensor:
        """Return the cached int8 masks of all passes: -1 (all bits set) for a dropped feature and 0 for a kept one.

        The first axis is the pass. The axes of one window's features follow, permuted by ``order``.
        """
        if self._shape != features.shape:
            self._shape, self._masks = (), torch.empty(0)
            masks = features.new_empty((self.count, *features[0].permute(order).shape), dtype=torch.int8)
            for seed, mask in enumerate(masks, 1):
                mask.copy_(dropout_mask(seed, features.shape, self.network.dropout)[0].permute(order)).sub_(1)
            self._shape, self._masks = features.shape, masks
        return self._masks

    def _rows_per_strip(self, values_per_row: int) -> int:
        return max(1, self.device.strip_values // values_per_row)


class QueryPasses(DropoutPasses):
    """MC-dropout passes for Mask2Former.

    Dropout acts on the object queries. The head classifies each query and spreads its classes over the query's mask.
    """

    def strips(self, features: Features, logits: Tensor) -> Iterator[Tensor]:
        queries, mask_probabilities = features
        kept = queries.float() * (self._drop_masks(queries, (0, 1)) + 1) / (1 - self.network.dropout)
        classes, _, width = logits.shape
        for part in torch.split(mask_probabilities, self._rows_per_strip(self.count * classes * width // 4), dim=2):
            yield self.network.head(kept, part).view(self.count, classes, -1, width).mul_(BITS).permute(2, 0, 1, 3)


class CellPasses(DropoutPasses):
    """MC-dropout passes for a taught model.

    Dropout acts on the cells' scores. The head smooths them and upsamples them, with all passes as channels.
    """

    network: TaughtNetwork

    def strips(self, features: Features, logits: Tensor) -> Iterator[Tensor]:
        scores, (classes, _, width) = features[0], logits.shape
        edges = EdgeWeights(features[1][0], features[2][0])
        kept = scores * (self._drop_masks(scores, (0, 1, 2)) + 1) / (1 - self.network.dropout)
        smoothed = edges.smooth(kept.permute(1, 2, 0, 3).flatten(2)).reshape(*scores.shape[1:3], self.count, classes)
        cells = self.network.classifier.logits(smoothed).softmax(dim=3).clamp_(min=LEAST_PROBABILITY).flatten(2)
        rows = self._rows_per_strip(self.count * classes * width * CELL)
        for top in range(0, len(cells), rows):
            above = min(top, 1)
            around = neighbours(cells[top - above : top + rows + 1])[above : above + min(rows, len(cells) - top)]
            yield (
                edges.upsample(around, slice(top, top + rows)).contiguous().log2_().view(-1, self.count, classes, width)
            )


class ConvolutionPasses(DropoutPasses):
    """MC-dropout passes for a network whose last layer is a convolution.

    The head is linear, so the logits of a pass are those of all features minus the contribution of the dropped ones.
    Only that small contribution is computed in bf16. Rounding whole logits would swamp the differences between passes
    that BALD and std measure.
    """

    def strips(self, features: Features, logits: Tensor) -> Iterator[Tensor]:
        layer, (first,) = self.network.last_layer(), features
        bias = 0.0 if layer.bias is None else layer.bias[:, None, None]
        all_features = ((logits - bias) / (1 - self.network.dropout) + bias).mul_(BITS).transpose(0, 1)[:, None]
        contributions = self._dropped_contributions(first)
        if first.shape[2:] != logits.shape[1:]:
            contributions = _upsampled(contributions, first.shape[2], logits.shape[1:], self.network.aligned_corners)
        top, rows = 0, self._rows_per_strip(self.count * all_features[0].numel())
        for band in contributions:
            for strip in torch.split(band, rows):
                strip = strip.contiguous().float()
                yield torch.sub(all_features[top : top + len(strip)], strip, out=strip)
                top += len(strip)

    def _dropped_contributions(self, features: Tensor) -> Iterator[Tensor]:
        """Yield what the dropped features add to the logits, in bands of rows at the features' resolution."""
        dtype, layer = self.device.dtype, self.network.last_layer()
        weight = (layer.weight * (BITS / (1 - self.network.dropout))).to(dtype)
        weight, radius = weight.contiguous(memory_format=torch.channels_last), weight.shape[2] // 2
        masks = self._drop_masks(features, (1, 2, 0))
        # Masking the bits of a float is several times as fast as multiplying it.
        bits = torch.int32 if dtype == torch.float32 else torch.int16
        values = features[0].permute(1, 2, 0).to(dtype).contiguous().view(bits)
        height, width, depth = values.shape
        rows = max(self._rows_per_strip(self.count * width * depth // 8), 8 * radius)
        buffer = values.new_empty(self.count * (min(rows, height) + 2 * radius) * width * depth)
        for top in range(0, height, rows):
            bottom = min(top + rows, height)
            low, high = max(top - radius, 0), min(bottom + radius, height)
            band = buffer[: self.count * (bottom - top + 2 * radius) * width * depth].view(self.count, -1, width, depth)
            start, end = low - top + radius, high - top + radius
            band[:, :start], band[:, end:] = 0, 0
            band[:, start:end].copy_(masks[:, low:high]).bitwise_and_(values[low:high])
            if radius:
                contributions = functional.conv2d(band.view(dtype).permute(0, 3, 1, 2), weight, padding=(0, radius))
                yield contributions.permute(2, 0, 1, 3)
            else:
                contributions = weight.flatten(1) @ band.view(dtype).flatten(0, 2).T
                yield contributions.view(len(weight), self.count, -1, width).permute(2, 1, 0, 3)


def _upsampled(bands: Iterator[Tensor], height: int, shape: tuple[int, ...], aligned: bool) -> Iterator[Tensor]:
    """Upsample ``height`` rows, which arrive in bands, bilinearly to ``shape``.

    An output row is yielded as soon as both of the input rows that it needs have arrived.
    """
    done = seen = 0
    previous_row: list[Tensor] = []
    for band in bands:
        weights, last_needed = _row_weights(height, shape[0], aligned, band.device)
        seen += len(band)
        lines = band.contiguous().float().flatten(1, 2)
        if lines.is_cuda:  # On a GPU, the one-dimensional kernel uses only one thread per column.
            rows = lines.view(1, 1, -1, lines.shape[2])
            lines = functional.interpolate(rows, (rows.shape[2], shape[1]), mode="bilinear", align_corners=aligned)
        else:
            lines = functional.interpolate(lines, shape[1], mode="linear", align_corners=aligned)
        lines = lines.view(len(band), -1)
        available = torch.cat([*previous_row, lines])
        previous_row, ready = [lines[-1:]], sum(row < seen for row in last_needed[done:])
        yield (weights[done : done + ready, seen - len(available) : seen] @ available).view(
            ready, *band.shape[1:3], shape[1]
        )
        done += ready


@lru_cache(maxsize=32)
def _row_weights(height: int, out_height: int, aligned: bool, device: torch.device) -> tuple[Tensor, list[int]]:
    """Return the interpolation weights (output row, input row), and the last input row that each output row needs."""
    weights = functional.interpolate(torch.eye(height)[None], out_height, mode="linear", align_corners=aligned)[0].T
    return weights.contiguous().to(device), (height - 1 - (weights.flip(1) > 0).int().argmax(dim=1)).tolist()
