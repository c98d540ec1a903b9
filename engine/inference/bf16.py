"""Layers in bf16 that stay close to their fp32 selves.

A rounded activation is noise, which averages out. A rounded weight or bias shifts every pixel of a plain surface the
same way, and so moves whole fields across a class boundary.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .devices import Device, native_bf16

_HAS_ONEDNN_BF16 = native_bf16(cuda=False) and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


def rounded(kernels: Tensor, dtype: torch.dtype) -> Tensor:
    """Each kernel keeps its sum, as its smallest tap takes up what the others lose."""
    if kernels.dtype == dtype or kernels.shape[2:] == (1, 1):
        return kernels.to(dtype)
    exact = kernels.flatten(2)
    near = exact.to(dtype).float()
    near.scatter_add_(2, exact.abs().argmin(dim=2, keepdim=True), (exact - near).sum(dim=2, keepdim=True))
    return near.reshape(kernels.shape).to(dtype)


def convolve(features: Tensor, weight: Tensor, bias: Tensor | None, layer: Any) -> Tensor:
    """With the geometry of ``layer``. oneDNN takes an fp32 bias beside bf16 weights, which ``conv2d`` refuses."""
    features = features.to(weight.dtype)
    if weight.dtype == torch.bfloat16 and weight.is_cpu and _HAS_ONEDNN_BF16:
        features = features.contiguous(memory_format=torch.channels_last)
        return torch.mkldnn_convolution(
            features, weight, bias, layer.padding, layer.stride, layer.dilation, layer.groups
        )
    bias = None if bias is None else bias.to(weight.dtype)
    return functional.conv2d(features, weight, bias, layer.stride, layer.padding, layer.dilation, layer.groups)


class _Convolution(nn.Conv2d):
    def forward(self, features: Tensor) -> Tensor:
        return convolve(features, self.weight, self.bias, self)


def cast_to_bf16(layer: nn.Module, device: Device) -> None:
    """To the device's precision, in place. Autocast would convert the weights again for every window."""
    if device.dtype == torch.float32:
        return
    if type(layer) is nn.Conv2d and layer.padding_mode == "zeros" and not isinstance(layer.padding, str):
        layer.weight.data, layer.__class__ = rounded(layer.weight.data, device.dtype), _Convolution
    elif type(layer) in (nn.Conv2d, nn.ConvTranspose2d, nn.Linear):
        layer.to(device.dtype)
