"""The importer for ONNX models, with or without the metadata of the Deepness plugin for QGIS."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..card import LARGEST_WINDOW, ONNX
from ..onnx_file import LIMIT_MB, metadata, stated_resolution, stated_threshold
from ..onnx_network import Graph
from .checkpoints import require_at_most
from .imported_model import ImportedModel, per_band

_TOLERANCE = 1e-2
"""The tolerance on the range and the sum of probabilities, which a half-precision model needs."""


def read_deepness(path: Path) -> ImportedModel:
    """Read an ONNX segmentation model. A trial run shows whether it gives probabilities or logits."""
    require_at_most(path, LIMIT_MB)
    content = path.read_bytes()
    values = metadata(content)
    if not str(values.get("model_type", "Segmentor")).lower().startswith("segment"):
        raise ValueError(f"its model_type is {values['model_type']}, not Segmentor")
    graph = Graph(content, path)
    # Deepness reads tile_size, and its manual says tiles_size.
    window = graph.side or int(values.get("tile_size") or values.get("tiles_size") or 0) or None
    if window and window > LARGEST_WINDOW:
        raise ValueError(f"its tiles are larger than {LARGEST_WINDOW} pixels")
    scores = graph.trial(window)
    outputs = scores.shape[1]
    bounded = bool(((scores > -_TOLERANCE) & (scores < 1 + _TOLERANCE)).all())
    exclusive = outputs == 1 or bool(((scores.sum(dim=1) - 1).abs() < _TOLERANCE).all())
    layout = {
        "architecture": ONNX,
        "backbone": "",
        "config": {"output": "probabilities" if bounded else "logits"},
        "resolution": stated_resolution(values),
        "window": window,
        "overlap": _overlap(values.get("tiles_overlap"), window),
    }
    # As in Deepness, a mean without a standard deviation is ignored, and so is the reverse.
    statistics = [values.get(f"standardization_{name}") for name in ("mean", "std")]
    mean, std = (0, 1) if None in statistics else statistics
    names = values.get("class_names", values.get("names"))
    return ImportedModel(
        "Deepness",
        layout,
        graph,
        outputs,
        per_band(mean, std, graph.bands),
        normalisation_stated="model_type" in values or None not in statistics,
        # A list has a table of names for each output.
        names=names[0] if isinstance(names, list) and len(names) == 1 and isinstance(names[0], dict) else names,
        rescaled=not (bounded and exclusive),
        unusable_threshold="" if stated_threshold(values) else str(values.get("seg_thresh") or "")[:40],
    )


def _overlap(percent: Any, window: int | None) -> int | None:
    """Convert an overlap from percent to pixels, up to half a window so that only two windows overlap on an axis."""
    return None if percent is None or not window else min(round(window * float(percent) / 100), window // 2)
