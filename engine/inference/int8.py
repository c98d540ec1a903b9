"""Quantising the trunk of a U-Net to 8-bit integers, from its weights alone.

Each channel's range follows from the mean and the deviation that its batch norm recorded in training. No photo is
looked at, so a window's result does not depend on the sheet, the batch or the worker. The channels' scales are folded
into the weights, and every value in the graph counts in steps of 1.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..models.layer_graph import PIXELS, Layer, LayerGraph
from ..models.onnx_writer import GraphWriter, integers
from .fp32_graph import convolution_attributes, finished_model, interleaved, weightless_node

_DEVIATIONS = {"stem": 12.0, "shortcut": 9.0, "encoder": 7.0, "decoder": 6.0}
"""How many standard deviations above its mean a channel's range ends. They were chosen on the train and val scenes."""
_FINE_STAGES = ".layer1.", ".layer2."
"""The stages whose rounding changes the most pixels. They read their input twice, for a ninth bit of each weight."""
_RESIDUAL_ZERO = 112
"""The zero point of what is added to a shortcut. Far below 0, the ReLU that follows would cut it off anyway."""
_CORRELATION = 0.9
"""The assumed correlation of a channel's values at neighbouring pixels."""
_CHANNEL_BLOCK = 16
"""ONNX Runtime's fastest integer convolution needs a multiple of this many output channels."""
_ONE = np.float32(1)
_erf = np.vectorize(math.erf)


@dataclass(frozen=True)
class _Value:
    """A uint8 value of the graph, whose real channels are ``(integer - zero) × steps``.

    ``channels`` are the positions of those among its ``width`` channels. The others are padding.
    """

    name: str
    steps: np.ndarray
    zero: int
    channels: np.ndarray
    width: int

    @property
    def operand(self) -> tuple[str, np.float32, np.uint8]:
        """The value as the three inputs that a quantised operator takes for it."""
        return self.name, _ONE, np.uint8(self.zero)


def can_quantise(graph: LayerGraph) -> bool:
    """Return whether a batch norm follows every convolution. DeepLabV3+ has some without, whose ranges are unknown."""
    return all(layer.moments is not None for layer in graph.trunk if layer.kind == "convolution")


def int8_model(graph: LayerGraph, outputs: Sequence[str]) -> bytes:
    """Return the trunk as an ONNX model whose convolutions run on integers, and which gives these layers as floats."""
    writer, moments = GraphWriter(), _training_moments(graph)
    steps, (stem, *layers) = _steps(graph, moments), graph.trunk
    values = {stem.name: _stem(writer, graph, steps[stem.name])}
    for layer in layers:
        inputs = [values[name] for name in layer.inputs]
        if layer.kind == "convolution":
            values[layer.name] = _convolution(writer, layer, inputs, steps[layer.name], moments[layer.inputs[0]][0])
        else:
            values[layer.name] = _weightless(writer, layer, inputs)
    return finished_model(writer, graph, [_dequantised(writer, values[name]) for name in outputs], {})


def _training_moments(graph: LayerGraph) -> dict[str, np.ndarray]:
    """Estimate each value's mean, standard deviation and highest magnitude by channel, as if all were normal."""
    found = {PIXELS: np.array([0.0, 1.0, 0.0])[:, None].repeat(len(graph.card.bands), axis=1)}
    for layer in graph.trunk:
        inputs = [found[name] for name in layer.inputs]
        if layer.moments is None:
            found[layer.name] = np.concatenate(inputs, axis=1)
            continue
        mean, deviation = layer.moments.astype(float)
        if inputs[1:]:
            mean, deviation = mean + inputs[1][0], np.hypot(deviation, inputs[1][1])
        deviation = np.maximum(deviation, 1e-6)
        highest = (mean.clip(0) if layer.relu else np.abs(mean)) + _DEVIATIONS[_role(layer)] * deviation
        found[layer.name] = np.stack([*(_rectified(mean, deviation) if layer.relu else (mean, deviation)), highest])
    return found


def _role(layer: Layer) -> str:
    """Return the key of a convolution in ``_DEVIATIONS``."""
    if layer.inputs[0] == PIXELS:
        return "stem"
    return "shortcut" if layer.inputs[1:] or not layer.relu else layer.name.partition(".")[0]


def _rectified(mean: np.ndarray, deviation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the standard deviation of normal values after a ReLU."""
    z = mean / deviation
    positive, density = (1 + _erf(z / math.sqrt(2))) / 2, np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    first = mean * positive + deviation * density
    second = (mean**2 + deviation**2) * positive + mean * deviation * density
    return first, np.sqrt((second - first**2).clip(0))


def _steps(graph: LayerGraph, moments: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return the step of each layer's channels. Values that are added to each other share their steps."""
    groups = {layer.name: {layer.name} for layer in graph.trunk}
    for layer in graph.trunk:
        if layer.kind == "convolution" and layer.inputs[1:]:
            joined = groups[layer.name] | groups[layer.inputs[-1]]
            groups.update(dict.fromkeys(joined, joined))
    levels = {layer.name: 255 if layer.relu else 127 for layer in graph.trunk}
    return {name: np.max([moments[x][2] / levels[x] for x in group], axis=0) for name, group in groups.items()}


def _stem(writer: GraphWriter, graph: LayerGraph, steps: np.ndarray) -> _Value:
    """Add the first convolution. Its integers are the photo's own 0 to 255, so that 8-bit pixels are not rounded."""
    mean, std = np.array([graph.card.normalisation.mean, graph.card.normalisation.std], np.float32)
    layer, offsets, bands = graph.trunk[0], (mean / std)[:, None, None], len(mean)
    radius = layer.weight.shape[2] // 2
    padded = writer.node("Pad", PIXELS, integers(*[0, 0, radius, radius] * 2))
    shifted = writer.node("Add", padded, offsets)
    quantised = writer.node("QuantizeLinear", shifted, 1 / (255 * std), np.zeros(bands, np.uint8), axis=1)
    widened = writer.node("Pad", quantised, integers(0, 0, 0, 0, 0, -bands % 4, 0, 0))
    pixels = _Value(widened, 1 / (255 * std), 0, np.arange(bands), bands + -bands % 4)
    layer = replace(layer, bias=layer.bias - (layer.weight * offsets).sum(axis=(1, 2, 3)))
    return _convolution(writer, layer, [pixels], steps, offsets.ravel(), pads=[0] * 4)


def _dequantised(writer: GraphWriter, value: _Value) -> str:
    name, count = value.name, len(value.steps)
    real = writer.node("Slice", name, integers(0), integers(count), integers(1)) if value.width > count else name
    return writer.node("DequantizeLinear", real, value.steps.astype(np.float32), axis=1)


def _in_steps(writer: GraphWriter, value: _Value, steps: np.ndarray) -> _Value:
    """Return a value without padding in other ``steps``."""
    if np.array_equal(value.steps, steps):
        return value
    count, scales = len(steps), (value.steps / steps).astype(np.float32)
    weights = np.ones((count, 1, 1, 1), np.int8), scales, np.zeros(count, np.int8)
    name = writer.node("QLinearConv", *value.operand, *weights, *value.operand[1:], group=count)
    return replace(value, name=name, steps=steps)


def _weightless(writer: GraphWriter, layer: Layer, inputs: list[_Value]) -> _Value:
    if layer.kind == "nearest":  # Copying whole pixels is several times as fast as Resize is on integers.
        pixels = writer.node("Transpose", inputs[0].name, perm=[0, 2, 3, 1])
        doubled = interleaved(writer, [writer.node("Concat", pixels, pixels, axis=3)] * 2, inputs[0].width)
        name = writer.node("Transpose", doubled, perm=[0, 3, 1, 2])
    else:
        name = weightless_node(writer, layer.kind, [value.name for value in inputs])
    starts = np.cumsum([0, *(value.width for value in inputs)])
    channels = np.concatenate([value.channels + start for value, start in zip(inputs, starts)])
    return _Value(name, np.concatenate([value.steps for value in inputs]), inputs[0].zero, channels, int(starts[-1]))


def _convolution(
    writer: GraphWriter,
    layer: Layer,
    inputs: list[_Value],
    steps: np.ndarray,
    input_means: np.ndarray,
    **changes: list[int],
) -> _Value:
    """Add a convolution and its addition. The ReLU is the clipping at a zero point of 0."""
    source, count = inputs[0], len(steps)
    copies = 2 if any(stage in layer.name for stage in _FINE_STAGES) else 1
    width = count + -count % _CHANNEL_BLOCK
    weight = np.zeros((width, source.width, *layer.weight.shape[2:]), np.float32)
    weight[:count, source.channels] = layer.weight * (source.steps / steps[:, None]).astype(np.float32)[..., None, None]
    bias = np.pad(layer.bias / steps, (0, width - count))
    rounded, scales = quantised_weights(weight, np.abs(bias) / 2**24, copies)
    # Rounding the weights shifts each output by an amount that the means of the inputs predict.
    errors = (weight - rounded * scales[:, None, None, None]).sum(axis=(2, 3))
    bias += (errors[:, source.channels] * (input_means / source.steps)).sum(axis=1)
    zero = 0 if layer.relu else 128
    if copies > 1:
        source = replace(source, name=writer.node("Concat", source.name, source.name, axis=1))
        rounded = np.concatenate([rounded // 2, rounded - rounded // 2], axis=1)
    own = _ONE, np.uint8(_RESIDUAL_ZERO if inputs[1:] else zero)
    weights, bias = (rounded.astype(np.int8), scales, np.zeros(width, np.int8)), np.rint(bias / scales).astype(np.int32)
    name = writer.node("QLinearConv", *source.operand, *weights, *own, bias, **convolution_attributes(layer) | changes)
    if inputs[1:]:
        name = writer.node(
            "com.microsoft.QLinearAdd", name, *own, *_in_steps(writer, inputs[1], steps).operand, _ONE, np.uint8(zero)
        )
    return _Value(name, steps, zero, np.arange(count), width)


def quantised_weights(weight: np.ndarray, least_scales: np.ndarray, copies: int) -> tuple[np.ndarray, np.ndarray]:
    """Round kernels (output, input, row, column) of an even number of inputs, and give each output's scale.

    The integers can be divided among ``copies`` weights of 8 bits.

    Neighbouring pixels are alike, so each tap's rounding error is made up for by the taps that follow, as in GPTQ.

    An x86 processor without VNNI adds the products of two neighbouring inputs in 16 bits, which saturate. So the sum
    of those two weights is kept within 128 in each copy, and every processor computes the same integers.
    """
    sums, side = weight[:, ::2] + weight[:, 1::2], weight.shape[2]
    largest = np.maximum(*(np.abs(values).max(axis=(1, 2, 3)) for values in (weight, sums)))
    scales = np.maximum(largest / (127 * copies), least_scales.clip(1e-12)).astype(np.float32)
    along = _CORRELATION ** np.abs(np.subtract.outer(np.arange(side), np.arange(side)))
    feedback = np.linalg.cholesky(np.linalg.inv(np.kron(along, along))).astype(np.float32)
    taps = np.moveaxis(weight.reshape(*weight.shape[:2], -1) / scales[:, None, None], 2, 0).copy()
    for number, exact in enumerate(taps):
        rounded = np.rint(exact).clip(-127 * copies, 127 * copies)
        rounded[:, 1::2] = rounded[:, 1::2].clip(-127 * copies - rounded[:, ::2], 127 * copies - rounded[:, ::2])
        taps[number + 1 :] -= feedback[number + 1 :, number, None, None] / feedback[number, number] * (exact - rounded)
        taps[number] = rounded
    return np.moveaxis(taps, 0, 2).reshape(weight.shape).astype(np.int16), scales
