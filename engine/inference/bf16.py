"""Casting layers to bfloat16 (bf16) without biasing their results.

Rounding an activation adds noise, which averages out. Rounding a weight or a bias shifts every pixel of a uniform
surface in the same direction, and so can move a whole field into another class.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .devices import Device, native_bf16

_HAS_ONEDNN_BF16 = native_bf16(cuda=False) and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


def round_kernels(kernels: Tensor, dtype: torch.dtype) -> Tensor:
    """Round convolution kernels of shape (output, input, row, column) to ``dtype``, and preserve each kernel's sum.

    The rounding errors of a kernel's taps are added to its smallest tap.
    """
    if kernels.dtype == dtype or kernels.shape[2:] == (1, 1):
        return kernels.to(dtype)
    exact = kernels.flatten(2)
    near = exact.to(dtype).float()
    near.scatter_add_(2, exact.abs().argmin(dim=2, keepdim=True), (exact - near).sum(dim=2, keepdim=True))
    return near.reshape(kernels.shape).to(dtype)


def convolve(features: Tensor, weight: Tensor, bias: Tensor | None, layer: Any) -> Tensor:
    """Convolve ``features`` with the stride, padding, dilation and groups of ``layer``.

    The bias stays in fp32. oneDNN accepts that on a CPU with native bf16, and elsewhere it is added afterwards.
    """
    features = features.to(weight.dtype)
    if weight.dtype == torch.bfloat16 and weight.is_cpu and _HAS_ONEDNN_BF16:
        features = features.contiguous(memory_format=torch.channels_last)
        return torch.mkldnn_convolution(
            features, weight, bias, layer.padding, layer.stride, layer.dilation, layer.groups
        )
    geometry = layer.stride, layer.padding, layer.dilation, layer.groups
    if bias is None or bias.dtype == weight.dtype:
        return functional.conv2d(features, weight, bias, *geometry)
    return add_bias(functional.conv2d(features, weight, None, *geometry), bias)


def add_bias(sums: Tensor, bias: Tensor | None) -> Tensor:
    """Add an fp32 bias to the channels of a convolution's sums in place. torch's layers would round it first."""
    return sums if bias is None else sums.add_(bias[:, None, None])


class _Convolution(nn.Conv2d):
    """A ``Conv2d`` whose bias may have a higher precision than its weights."""

    def forward(self, features: Tensor) -> Tensor:
        return convolve(features, self.weight, self.bias, self)


class _TransposedConvolution(nn.ConvTranspose2d):
    """A ``ConvTranspose2d`` whose bias has a higher precision than its weights."""

    def forward(self, features: Tensor, output_size: list[int] | None = None) -> Tensor:
        geometry: Any = self.stride, self.padding, self.output_padding, self.groups, self.dilation
        sums = functional.conv_transpose2d(features.to(self.weight.dtype), self.weight, None, *geometry)
        return add_bias(sums, self.bias)


class _Linear(nn.Linear):
    """A ``Linear`` whose bias has a higher precision than its weights."""

    def forward(self, features: Tensor) -> Tensor:
        sums = functional.linear(features.to(self.weight.dtype), self.weight)
        return sums if self.bias is None else sums.add_(self.bias)


def cast_to_bf16(layer: nn.Module, device: Device) -> None:
    """Cast a convolution or linear layer to bf16 in place, if that is the device's precision.

    Autocast alone would convert the weights again for every window. The bias stays in fp32, except in a linear layer on
    a CPU, where adding it separately is slow.
    """
    if device.dtype == torch.float32:
        return
    if type(layer) is nn.Conv2d and layer.padding_mode == "zeros" and not isinstance(layer.padding, str):
        layer.weight.data, layer.__class__ = round_kernels(layer.weight.data, device.dtype), _Convolution
    elif type(layer) is nn.ConvTranspose2d:
        layer.weight.data, layer.__class__ = layer.weight.data.to(device.dtype), _TransposedConvolution
    elif type(layer) is nn.Linear and device.name == "cuda":
        layer.weight.data, layer.__class__ = layer.weight.data.to(device.dtype), _Linear
    elif type(layer) in (nn.Conv2d, nn.Linear):
        layer.to(device.dtype)
