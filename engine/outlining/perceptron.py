"""The small fitted networks of the outline tool, which run on numpy alone."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).parents[2] / "resources" / "outline_weights.json"
"""Holds the perceptrons by name. ``python -m benchmarks.outlines_fit`` writes it."""


@dataclass(frozen=True)
class Perceptron:
    """A multilayer perceptron with ReLU and one output. Each layer has weights (output, input) and biases."""

    layers: list[tuple[np.ndarray, np.ndarray]]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Return the output for ``features``, whose first axis is the input."""
        values = features.reshape(len(features), -1)
        for number, (weights, biases) in enumerate(self.layers):
            values = weights @ (np.maximum(values, 0, out=values) if number else values)
            values += biases[:, None]
        return values.reshape(features.shape[1:])


@cache
def fitted(name: str) -> Perceptron:
    """Return a perceptron: ``cells`` scores a click's cells, and ``first`` and ``next`` score its candidates."""
    layers = json.loads(WEIGHTS.read_bytes())[name]
    return Perceptron([(np.array(weights, np.float32), np.array(biases, np.float32)) for weights, biases in layers])
