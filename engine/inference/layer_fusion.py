"""Speeding up inference by folding batch norms and replacing slow layers with equivalent faster ones."""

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
from .bf16 import add_bias, cast_to_bf16, convolve, round_kernels
from .devices import Device

_PROBE_SIDE = 64


def fuse_for_inference(network: Network, device: Device) -> Network:
    """Optimise ``network`` in place for ``device``, and return it.

    It can then no longer be trained or saved. The last layer stays in fp32, and an ONNX network is left as it is.
    """
    if not network.has_passes:
        return network
    if (parts := network.eval().fusable_parts()) != [network]:
        for part in parts:
            fuse_for_inference(part, device)
        return network
    with torch.no_grad():
        _fold_batch_norms(network.eval().requires_grad_(False))
        _replace(network, lambda layer: _SplitBlock(layer, device.dtype) if _SplitBlock.can_replace(layer) else layer)
        if device.name == "cpu":
            _replace(network, lambda layer: _SparseTaps(layer) if _SparseTaps.can_replace(layer) else layer)
        kept_in_fp32 = [layer.block.conv1[0] for layer in network.modules() if isinstance(layer, _SplitBlock)]
        for layer in set(network.modules()) - {network.last_layer(), *kept_in_fp32}:
            cast_to_bf16(layer, device)
    return network


def _replace(network: nn.Module, change: Callable[[nn.Module], nn.Module]) -> None:
    """Replace each layer of ``network`` with ``change(layer)``."""
    for parent in list(network.modules()):
        for name, layer in list(parent.named_children()):
            if (changed := change(layer)) is not layer:
                setattr(parent, name, changed)


def _fold_batch_norms(network: Network) -> None:
    """Merge each batch norm into the convolution before it.

    One forward pass on a random image finds the pairs. A second checks that the output is unchanged, which fails if
    another layer also reads one of those convolutions. In that case the original layers are put back.
    """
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
    """A U-Net decoder block that merges its upsampling into its first convolution, which then needs 4 taps, not 9."""

    @staticmethod
    def can_replace(layer: Any) -> bool:
        """Return whether this class can replace ``layer``."""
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
            up_kernel = merged.to(self._dtype, memory_format=torch.channels_last)
            for row, col in product((0, 1), repeat=2):  # Each output pixel uses one of these four sub-kernels.
                up_kernel[:, :, row::2, col::2] = round_kernels(merged[:, :, row::2, col::2], self._dtype)
            skip_kernel = round_kernels(layer.weight[:, depth:], self._dtype).contiguous(
                memory_format=torch.channels_last
            )
            self._kernels = up_kernel, skip_kernel
        up_kernel, skip_kernel = self._kernels
        sums = functional.conv_transpose2d(coarse, up_kernel, stride=2, padding=1)
        if skip_connection is None:
            add_bias(sums, layer.bias)
        else:
            sums += convolve(skip_connection, skip_kernel, layer.bias, layer)
        return self.rest(sums)  # type: ignore[no-any-return]


class _SparseTaps(nn.Module):
    """A depthwise 3 × 3 convolution with a large dilation, as in ASPP, that skips the taps that fall on padding."""

    @staticmethod
    def can_replace(layer: Any) -> bool:
        """Return whether this class can replace ``layer``."""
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
        self.dilation = layer.dilation[0]
        self.taps = nn.Parameter(layer.weight.flatten(1).T.contiguous(), requires_grad=False)

    def forward(self, features: Tensor) -> Tensor:
        values, dilation = features.float().permute(0, 2, 3, 1), self.dilation
        sums = values * self.taps[4]
        spans = (slice(dilation, None), slice(None), slice(None, -dilation))
        for tap in (0, 1, 2, 3, 5, 6, 7, 8):
            row, col = divmod(tap, 3)
            sums[:, spans[row], spans[col]].addcmul_(values[:, spans[2 - row], spans[2 - col]], self.taps[tap])
        return sums.permute(0, 3, 1, 2)
