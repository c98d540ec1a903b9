"""Computes a model's entry in ``metrics.json`` from its accumulated scores."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..metrics import calibration, classification, error_detection
from ..metrics.classification import ratio
from . import error_capture
from .bootstrap import Replicates, within_model
from .review_tiles import ReviewTiles
from .scoring import Scores


def to_json_value(value: Any) -> Any:
    """Convert nested NumPy values to Python values that JSON can hold. NaN and infinity become None."""
    if isinstance(value, Mapping):
        return {key: to_json_value(item) for key, item in value.items()}
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        return [to_json_value(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def model_metrics(
    scores: Scores, large: ReviewTiles, small: ReviewTiles, replicates: Mapping[str, Replicates]
) -> dict[str, Any]:
    """Return all metrics of one model.

    ``large`` and ``small`` are its review tiles at the full tile size and at half of it.
    """
    legend, matrix, seed = scores.eval_set.legend, scores.pooled.matrix, scores.options.seed
    columns = {"pixels": matrix.sum(axis=1), **classification.class_scores(matrix)}
    measure = scores.review_measure
    whole = scores.subset(scores.pooled)
    return {
        **whole,
        **classification.omission_and_commission(matrix, legend.background),
        "classes": {name: dict(zip(columns, row)) for name, *row in zip(legend.names, *columns.values())},
        "confusion": matrix,
        "main_entropy": scores.entropy,
        "main_msp": scores.msp,
        **_detection(scores),
        **_calibration(scores),
        "thresholds": [_conditions(scores, level) for level in range(1, len(scores.thresholds) + 1)],
        "reference_review": error_capture.reference_conditioned(large, small, measure, scores.source.measures, seed),
        "prediction_review": error_capture.prediction_based(large, legend.names, legend.background, seed),
        "policies": [error_capture.compare_policies(tiles, measure, seed) for tiles in (small, large)],
        "regions": scores.regions,
        "far_from_training": _far(scores, large, small),
        "zones": {name: _zone(scores, zone) for zone, name in enumerate(("interior", "boundary"))},
        "intervals": {name: found.interval() for name, found in replicates.items()},
        **within_model(replicates),
    }


def _detection(scores: Scores) -> dict[str, Any]:
    """Return each measure's AUPRC, AUSE and sparsification curve, and the risk-coverage curve."""
    histograms = {name: scores.pooled.histogram(index) for index, name in enumerate(scores.source.measures)}
    curves = {name: error_detection.sparsification(histogram) for name, histogram in histograms.items()}
    return {
        "auprc": {name: error_detection.auprc(scores.top_k[name].refine(found)) for name, found in histograms.items()},
        "ause": {name: error_detection.ause(histogram) for name, histogram in histograms.items()},
        "sparsification": {**curves, "oracle": error_detection.ideal_sparsification(curves["risk"][0])},
        "risk_coverage": {"coverage": 1 - error_detection.REMOVED_SHARES, "risk": curves[scores.msp]},
    }


def _calibration(scores: Scores) -> dict[str, Any]:
    """Return the calibration metrics. The ``_calibrated`` ones are None if the source has no temperature."""
    found: dict[str, Any] = {"reliability": {}}
    for after, end in enumerate(("", "_calibrated")):
        known = scores.source.temperature or not after
        found[f"nll{end}"], found[f"brier{end}"] = scores.losses[after] / scores.pooled.confusion.sum()
        for foreground, middle in ((False, ""), (True, "_foreground")):
            bins = scores.pooled.bins(bool(after), foreground)
            found[f"ece{middle}{end}"] = calibration.ece(bins)
            found["reliability"][(middle[1:] or "all") + end] = calibration.diagram(bins) if known else None
        if not known:
            found.update({name: None for name in found if name.endswith(end)})
    return found


def _conditions(scores: Scores, level: int) -> dict[str, Any]:
    """Return the metrics of conditions 2 and 3 of section 3.4.3 of the paper, at threshold number ``level`` from 1.

    Condition 2 scores only the pixels whose confidence reaches the threshold. Condition 3 reassigns the others to
    the background, and they keep their confidence.
    """
    counts, background = scores.pooled, scores.eval_set.legend.background
    accepted, rejected = counts.confusion[level:].sum(axis=0), counts.confusion[:level].sum(axis=(0, 2))
    found = {
        "threshold": scores.thresholds[level - 1],
        "coverage": ratio(accepted.sum(), counts.confusion.sum()),
        "selective_accuracy": ratio(np.trace(accepted), accepted.sum()),
        **dict.fromkeys(("miou", "ece", "omission", "commission")),
    }
    if background is not None:
        accepted[:, background] += rejected
        found.update(classification.omission_and_commission(accepted, background), miou=classification.miou(accepted))
        found["ece"] = calibration.ece(counts.bins(calibrated=False, reassigned=level))
    return found


def _far(scores: Scores, large: ReviewTiles, small: ReviewTiles) -> dict[str, Any] | None:
    """Return the metrics of the sheets that are far from the training sheets, or None if there are none."""
    if scores.far is None:
        return None
    large, small = (tiles.where(np.array(scores.eval_set.far)[tiles.truth["tile"]]) for tiles in (large, small))
    order = error_capture.queue_order(small.units, "expected-error")
    return {
        **scores.far,
        "reference_capture": error_capture.reference_capture(large, scores.review_measure),
        "expected_error_capture": error_capture.capture(
            small.truth["errors"], small.truth["scored"], order, error_capture.BUDGET
        ),
    }


def _zone(scores: Scores, zone: int) -> dict[str, Any]:
    """Return the metrics of the interior pixels (zone 0) or of those near a reference boundary (zone 1)."""
    histograms = scores.pooled.histograms
    right, wrong = histograms[0, zone].sum(axis=1)
    return {
        "pixels": right + wrong,
        "pixel_share": ratio(right + wrong, histograms[0].sum()),
        "error_share": ratio(wrong, histograms[0, :, 1].sum()),
        "error_rate": ratio(wrong, right + wrong),
        "auroc": {
            name: error_detection.auroc(histograms[index, zone]) for index, name in enumerate(scores.source.measures)
        },
    }
