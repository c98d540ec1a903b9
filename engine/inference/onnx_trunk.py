"""Running the trunk of a ``LayerGraph`` on the CPU with ONNX Runtime."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..models.layer_graph import PIXELS, LayerGraph
from ..models.onnx_session import cpu_session
from .fp32_graph import fp32_model, index_inputs
from .int8 import int8_model


class OnnxTrunk:
    """A trunk's session in fp32 or int8, which computes a window with ``threads`` threads. It is thread-safe."""

    def __init__(self, graph: LayerGraph, precision: str, threads: int, outputs: Sequence[str] = ()) -> None:
        content = (int8_model if precision == "int8" else fp32_model)(graph, outputs or graph.decoder_stages[-1:])
        self._session = cpu_session(content, threads)
        self._input_names = [each.name for each in self._session.get_inputs()]
        stated = graph.card.normalisation
        self._mean, self._std = np.array([stated.mean, stated.std], np.float32)[..., None, None]

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Return the features (channel, row, column) of pixels (band, row, column) in 0–1."""
        return self.layers(pixels)[-1]

    def layers(self, pixels: np.ndarray) -> list[np.ndarray]:
        """Return the layers that ``outputs`` named, in the same shape. By default that is only the last."""
        inputs = {PIXELS: ((pixels - self._mean) / self._std)[None], **index_inputs(*pixels.shape[1:])}
        try:
            return [each[0] for each in self._session.run(None, {name: inputs[name] for name in self._input_names})]
        except Exception as error:  # Each of ONNX Runtime's errors derives directly from Exception.
            if re.search(r"bad.alloc|Failed to allocate", str(error)):
                raise MemoryError from error
            raise
