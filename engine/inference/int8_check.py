"""Checking on a patch of a photo that a model gives nearly the same classes in int8 as in fp32."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..errors import MapTriageError
from .cpu_passes import HeadPasses
from .onnx_predictor import OnnxModels
from .onnx_trunk import OnnxTrunk
from .output_grid import ResampledPhoto
from .window_predictor import SIDE_MULTIPLE

_SIDE = 256
_LEAST_PIXELS = 64**2
_MOST_CHANGED = 0.04
"""The share of a patch's pixels that may change their class. In a difficult patch, the starter model changes 1%."""


def int8_warnings(photo: ResampledPhoto, models: OnnxModels, path: Path) -> list[MapTriageError] | None:
    """Return a warning if int8 changes many classes in the middle of the photo, or None if too few pixels are there.

    Many change where a model's values leave the ranges that they had in training, or a photo is very dark.
    """
    height, width = (min(_SIDE, side) // SIDE_MULTIPLE * SIDE_MULTIPLE for side in photo.shape)
    if height * width < _LEAST_PIXELS:
        return None
    pixels, valid = photo.read(Window((photo.shape[1] - width) // 2, (photo.shape[0] - height) // 2, width, height))
    if valid.sum() < _LEAST_PIXELS:
        return None
    changed = 0.0
    for graph, quantised in zip(models.graphs, models.trunks):
        head, trunks = HeadPasses(graph.head, 0, 0), (quantised, OnnxTrunk(graph, "fp32", models.threads))
        first, second = (head(trunk(pixels), valid.shape).single.argmax(axis=0) for trunk in trunks)
        changed = max(changed, float(np.mean((first != second)[valid])))
    return [MapTriageError("int8_differs", path=path, share=f"{changed:.0%}")] if changed > _MOST_CHANGED else []
