"""Running the trunk of a ``LayerGraph`` on the CPU with ONNX Runtime."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import onnxruntime

from ..models.layer_graph import PIXELS, Layer, LayerGraph
from ..models.onnx_writer import GraphWriter


class OnnxTrunk:
    """An ONNX Runtime session for a trunk, in which one window uses ``threads`` threads. Threads may share it."""

    def __init__(self, graph: LayerGraph, content: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = threads
        # Its threads would keep spinning while numpy computes the passes.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
        stated = graph.card.normalisation
        self._mean, self._std = np.array([stated.mean, stated.std], np.float32)[..., None, None]

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Return the features (channel, row, column) of pixels (band, row, column) in 0–1."""
        try:
            return np.asarray(self._session.run(None, {PIXELS: ((pixels - self._mean) / self._std)[None]})[0][0])
        except Exception as error:  # Each of ONNX Runtime's errors derives directly from Exception.
            if re.search(r"bad.alloc|Failed to allocate", str(error)):
                raise MemoryError from error
            raise


def fp32_model(graph: LayerGraph) -> bytes:
    """Return the trunk as an ONNX model in fp32."""
    writer, values = GraphWriter(), {PIXELS: PIXELS}
    for layer in graph.trunk:
        inputs = [values[name] for name in layer.inputs]
        if layer.kind == "convolution":
            output = writer.node("Conv", inputs[0], layer.weight, layer.bias, **convolution_attributes(layer))
            output = writer.node("Add", output, inputs[1]) if inputs[1:] else output
            values[layer.name] = writer.node("Relu", output) if layer.relu else output
        else:
            values[layer.name] = weightless_node(writer, layer.kind, inputs)
    return finished_model(writer, graph, values[graph.trunk[-1].name])


def finished_model(writer: GraphWriter, graph: LayerGraph, output: str) -> bytes:
    """Return the model that takes one window of any size."""
    return writer.serialised({PIXELS: (1, len(graph.card.bands), "height", "width")}, [output])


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
