"""Writing a trunk as an ONNX model in fp32, with cheaper equivalents of its costliest convolutions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from ..models.layer_graph import PIXELS, Layer, LayerGraph
from ..models.onnx_writer import GraphWriter, integers
from . import winograd

_WINOGRAD_WIDTH, _WINOGRAD_WEIGHTS, _WINOGRAD_STRIDE = 96, 2**18, 16
"""The fewest channels, the most kernels and the coarsest features with which Winograd's method is faster."""
_MERGED_TAPS = np.array([[[1, 0, 0], [0, 1, 1]], [[1, 1, 0], [0, 0, 1]]], np.float32)
"""For an even and an odd pixel after upsampling, which of a kernel's taps fall on each of two coarse pixels."""


def fp32_model(graph: LayerGraph, outputs: Sequence[str]) -> bytes:
    """Return the trunk as an ONNX model that gives these layers for one window and its ``index_inputs``."""
    trunk = _Trunk(graph)
    for layer in graph.trunk:
        trunk.add(layer)
    return finished_model(trunk.writer, graph, [trunk.channels_first(name) for name in outputs], trunk.indices)


@lru_cache(maxsize=4)
def index_inputs(height: int, width: int) -> dict[str, np.ndarray]:
    """Return all inputs besides the pixels that a model may need for a window of this size."""
    lattices = product((2**level for level in range(2, _WINOGRAD_STRIDE.bit_length())), (1, 2))
    pairs = (zip(_index_names(x, y), winograd.indices(height // x, width // x, y)) for x, y in lattices)
    return {name: values for pair in pairs for name, values in pair}


def _index_names(stride: int, dilation: int) -> tuple[str, str]:
    return f"patches at {stride} by {dilation}", f"order at {stride} by {dilation}"


class _Trunk:
    """Adds the layers' nodes. A value is transposed, upsampled or joined only once a convolution needs it so."""

    def __init__(self, graph: LayerGraph) -> None:
        self.writer, self._layers = GraphWriter(), {layer.name: layer for layer in graph.trunk}
        self.indices: dict[str, int] = {}
        self._first, self._last, self._strides = {PIXELS: PIXELS}, dict[str, str](), {PIXELS: 1.0}

    def channels_first(self, name: str) -> str:
        if name not in self._first:
            if name in self._last:
                self._first[name] = self.writer.node("Transpose", self._last[name], perm=[0, 3, 1, 2])
            else:
                inputs = [self.channels_first(each) for each in self._layers[name].inputs]
                self._first[name] = weightless_node(self.writer, self._layers[name].kind, inputs)
        return self._first[name]

    def channels_last(self, name: str) -> str:
        if name not in self._last:
            self._last[name] = self._moved_last(self.channels_first(name))
        return self._last[name]

    def add(self, layer: Layer) -> None:
        factor = {"max_pool": 2, "nearest": 1 / 2, "bilinear": 1 / 4}.get(layer.kind, layer.stride)
        self._strides[layer.name] = self._strides[layer.inputs[0]] * factor
        if layer.kind != "convolution":
            return
        node, source = self.writer.node, layer.inputs[0]
        if output := self._winograd(layer) or self._after_upsampling(layer):
            values, shortcuts = self._last, map(self.channels_last, layer.inputs[1:])
        else:
            output = node(
                "Conv", self.channels_first(source), layer.weight, layer.bias, **convolution_attributes(layer)
            )
            values, shortcuts = self._first, map(self.channels_first, layer.inputs[1:])
        for shortcut in shortcuts:
            output = node("Add", output, shortcut)
        values[layer.name] = node("Relu", output) if layer.relu else output

    def _moved_last(self, value: str) -> str:
        return self.writer.node("Transpose", value, perm=[0, 2, 3, 1])

    def _winograd(self, layer: Layer) -> str | None:
        """Add the convolution by Winograd's method, with its channels last, if that is faster."""
        (outputs, depth, side, _), stride = layer.weight.shape, int(self._strides[layer.name])
        plain = (side, layer.stride) == (3, 1) and layer.dilation <= 2 and 4 <= stride <= _WINOGRAD_STRIDE
        if not plain or min(outputs, depth) < _WINOGRAD_WIDTH or outputs * depth > _WINOGRAD_WEIGHTS:
            return None
        names = _index_names(stride, layer.dilation)
        self.indices.update(zip(names, (1, 3)))
        sums = winograd.convolution(self.writer, self.channels_last(layer.inputs[0]), layer.weight, *names)
        return self.writer.node("Add", sums, layer.bias)

    def _after_upsampling(self, layer: Layer) -> str | None:
        """Add a U-Net decoder's first convolution, with its channels last, or return None for any other layer.

        On doubled pixels, the nine taps meet only four values. So each of the four pixels that a coarse one becomes
        gets a kernel of 2 × 2 at the coarse resolution.
        """
        source, node = self._layers.get(layer.inputs[0]), self.writer.node
        first, *skips = source.inputs if source and source.kind == "concatenation" else layer.inputs[:1]
        if first == PIXELS or self._layers[first].kind != "nearest":
            return None
        coarse = self._layers[self._layers[first].inputs[0]]
        depth, values, rows = len(coarse.weight), self.channels_first(coarse.name), []
        for row, down in enumerate(_MERGED_TAPS):
            phases = []
            for col, across in enumerate(_MERGED_TAPS):
                kernel = layer.weight[:, :depth].reshape(-1, 9) @ np.kron(down, across).T
                kernel = kernel.reshape(-1, depth, 2, 2)
                phases.append(node("Conv", values, kernel, layer.bias, pads=[1 - row, 1 - col, row, col]))
            rows.append(self._moved_last(node("Concat", *phases, axis=1)))
        output = interleaved(self.writer, rows, len(layer.weight))
        for skip in skips:
            sums = node("Conv", self.channels_first(skip), layer.weight[:, depth:], pads=[1] * 4)
            output = node("Add", output, self._moved_last(sums))
        return output


def finished_model(writer: GraphWriter, graph: LayerGraph, outputs: Sequence[str], indices: Mapping[str, int]) -> bytes:
    """Return the model that takes one window of any size. ``indices`` has the rank of each further input."""
    inputs = {name: ("int64", [f"{name} {axis}" for axis in range(rank)]) for name, rank in indices.items()}
    return writer.serialised({PIXELS: ("float32", (1, len(graph.card.bands), "height", "width")), **inputs}, outputs)


def interleaved(writer: GraphWriter, rows: Sequence[str], depth: int) -> str:
    """Add the nodes that make a value of twice the size, with ``depth`` channels last, and return it.

    ``rows`` are its even and its odd rows. Their channels are last too, and hold an even and then an odd column.
    """
    pairs = writer.node("Concat", *(writer.node("Unsqueeze", each, integers(2)) for each in rows), axis=2)
    pixels = writer.node("Reshape", writer.node("Flatten", pairs, axis=3), integers(0, -1, depth))
    return writer.node("Unsqueeze", pixels, integers(0))


def convolution_attributes(layer: Layer) -> dict[str, int | list[int]]:
    """Return the attributes of ONNX's convolutions for a layer."""
    side = layer.weight.shape[2]
    return {
        "kernel_shape": [side] * 2,
        "strides": [layer.stride] * 2,
        "dilations": [layer.dilation] * 2,
        "pads": [side // 2 * layer.dilation] * 4,
        "group": layer.groups,
    }


def weightless_node(writer: GraphWriter, kind: str, inputs: Sequence[str]) -> str:
    """Add the node of a layer that is no convolution, and return its output."""
    if kind == "concatenation":
        return writer.node("Concat", *inputs, axis=1)
    if kind == "max_pool":
        return writer.node("MaxPool", *inputs, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    if kind == "mean":
        return writer.node("GlobalAveragePool", *inputs)
    if kind == "nearest":
        factor, how = 2, {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    else:
        factor, how = 4, {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    return writer.node("Resize", *inputs, "", np.array([1, 1, factor, factor], np.float32), **how)
