"""Rewriting a trained network's layers into quicker ones that compute the same, for inference alone."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from ..models.network import Network
from .bf16 import cast_to_bf16, convolve, rounded
from .devices import Device

_PROBE_SIDE = 64


def fuse_for_inference(network: Network, device: Device) -> Network:
    """In place. The network can then no longer be trained or saved."""
    if not network.has_passes:
        return network
    with torch.no_grad():
        _fold_batch_norms(network.eval().requires_grad_(False))
        _replace(network, lambda layer: _SplitBlock(layer, device.dtype) if _SplitBlock.fits(layer) else layer)
        if device.name == "cpu":
            _replace(network, lambda layer: _SparseTaps(layer) if _SparseTaps.fits(layer) else layer)
        exact = [layer.block.conv1[0] for layer in network.modules() if isinstance(layer, _SplitBlock)]
        for layer in set(network.modules()) - {network.last_layer(), *exact}:
            cast_to_bf16(layer, device)
    return network


def _replace(network: nn.Module, change: Callable[[nn.Module], nn.Module]) -> None:
    for parent in list(network.modules()):
        for name, layer in list(parent.named_children()):
            if (changed := change(layer)) is not layer:
                setattr(parent, name, changed)


def _fold_batch_norms(network: Network) -> None:
    """A run shows which batch norm follows which convolution. A second shows that nothing else read that one."""
    norms = [layer for layer in network.modules() if type(layer) is nn.BatchNorm2d and layer.track_running_stats]
    if not norms:
        return
    shape = 1, len(network.card.bands), _PROBE_SIDE, _PROBE_SIDE
    probe = torch.rand(shape, generator=torch.Generator().manual_seed(0)).to(network.mean.device)
    latest: list[Any] = [None, None]
    pairs: dict[Any, Any] = {}

    def after(convolution: nn.Module, _: object, output: Tensor) -> None:
        latest[:] = convolution, output

    def before(norm: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if inputs[0] is latest[1]:
            pairs[norm] = latest[0]

    with ExitStack() as hooks:
        for layer in network.modules():
            if type(layer) is nn.Conv2d:
                hooks.enter_context(layer.register_forward_hook(after))
        for layer in norms:
            hooks.enter_context(layer.register_forward_pre_hook(before))
        expected = network.trunk(probe)[0]
    changes = {conv: fuse_conv_bn_eval(conv, norm) for norm, conv in pairs.items()}
    changes.update((norm, nn.Identity()) for norm in pairs)
    _replace(network, lambda layer: changes.get(layer, layer))
    if not (network.trunk(probe)[0] - expected).abs().max() <= 1e-3 * expected.abs().max():
        originals = {new: old for old, new in changes.items()}
        _replace(network, lambda layer: originals.get(layer, layer))


class _SplitBlock(nn.Module):
    """A U-Net decoder block that convolves the coarse features before enlarging them, with 4 taps in place of 9."""

    @staticmethod
    def fits(layer: Any) -> bool:
        return bool(
            type(layer).__name__ == "UnetDecoderBlock"
            and layer.interpolation_mode == "nearest"
            and isinstance(layer.attention1.attention, nn.Identity)
        )

    def __init__(self, block: Any, dtype: torch.dtype) -> None:
        super().__init__()
        self._dtype = dtype
        self.block, self.rest = block, nn.Sequential(*list(block.conv1)[1:], block.conv2, block.attention2)
        self._kernels: tuple[Tensor, Tensor] | None = None

    def forward(self, coarse: Tensor, height: int, width: int, skip_connection: Tensor | None = None) -> Tensor:
        if (height, width) != (2 * coarse.shape[2], 2 * coarse.shape[3]):
            return self.block(coarse, height, width, skip_connection)  # type: ignore[no-any-return]
        layer, depth = self.block.conv1[0], coarse.shape[1]
        if self._kernels is None or self._kernels[0].device != coarse.device:
            # Doubling the pixels is a transposed convolution with a box of ones, which merges with the kernel.
            padded = functional.pad(layer.weight[:, :depth].flip(2, 3).transpose(0, 1), (1, 1, 1, 1))
            merged = functional.avg_pool2d(padded, 2, stride=1, divisor_override=1)
            up = merged.to(self._dtype, memory_format=torch.channels_last)
            for row, col in product((0, 1), repeat=2):  # Each pixel of the result meets one of these four.
                up[:, :, row::2, col::2] = rounded(merged[:, :, row::2, col::2], self._dtype)
            across = rounded(layer.weight[:, depth:], self._dtype).contiguous(memory_format=torch.channels_last)
            self._kernels = up, across
        up, across = self._kernels
        if skip_connection is None:
            sums = functional.conv_transpose2d(coarse, up, layer.bias, stride=2, padding=1)
        else:
            sums = functional.conv_transpose2d(coarse, up, stride=2, padding=1)
            sums += convolve(skip_connection, across, layer.bias, layer)
        return self.rest(sums)  # type: ignore[no-any-return]


class _SparseTaps(nn.Module):
    """A depthwise 3 × 3 convolution with wide gaps, as in ASPP. Most taps fall on padding, and are left out here."""

    @staticmethod
    def fits(layer: Any) -> bool:
        return (
            type(layer) is nn.Conv2d
            and layer.groups == layer.in_channels == layer.out_channels
            and (layer.kernel_size, layer.stride, layer.padding_mode) == ((3, 3), (1, 1), "zeros")
            and layer.padding == layer.dilation == layer.dilation[::-1]
            and layer.dilation[0] > 4
            and layer.bias is None
        )

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.gap = layer.dilation[0]
        self.taps = nn.Parameter(layer.weight.flatten(1).T.contiguous(), requires_grad=False)

    def forward(self, features: Tensor) -> Tensor:
        values, gap = features.float().permute(0, 2, 3, 1), self.gap
        sums = values * self.taps[4]
        spans = (slice(gap, None), slice(None), slice(None, -gap))
        for tap in (0, 1, 2, 3, 5, 6, 7, 8):
            row, col = divmod(tap, 3)
            sums[:, spans[row], spans[col]].addcmul_(values[:, spans[2 - row], spans[2 - col]], self.taps[tap])
        return sums.permute(0, 3, 1, 2)
