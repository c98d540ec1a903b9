"""Confusion matrices and their metrics: IoU, F1, overall accuracy and kappa (Eq. 11–14 of the paper).

A matrix has the reference classes in its rows. A metric that is undefined is NaN.
"""

from __future__ import annotations

from typing import Any

import numpy as np


def ratio(part: Any, whole: Any) -> Any:
    """Divide in float64 without a warning for division by zero, so that 0 / 0 is NaN."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.divide(part, whole, dtype=np.float64)


def _mean(values: np.ndarray) -> float:
    """Return the mean of the values that are not NaN."""
    known = ~np.isnan(values)
    return float(ratio(values[known].sum(), known.sum()))


def confusion_matrix(reference: np.ndarray, predicted: np.ndarray, class_count: int) -> np.ndarray:
    """Count the pixels of each pair of reference and predicted class, from two flat arrays of class indices."""
    pairs = reference.astype(np.int64) * class_count + predicted
    return np.bincount(pairs, minlength=class_count**2).reshape(class_count, class_count)


def class_scores(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Return the precision, recall, F1 score and IoU of each class."""
    hits, reference, mapped = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    return {
        "precision": ratio(hits, mapped),
        "recall": ratio(hits, reference),
        "f1": ratio(2 * hits, reference + mapped),
        "iou": ratio(hits, reference + mapped - hits),
    }


def miou(matrix: np.ndarray) -> float:
    """Return the mean IoU over the classes that occur in the reference or in the prediction."""
    return _mean(class_scores(matrix)["iou"])


def miou_present(matrix: np.ndarray) -> float:
    """Return the mean IoU over the classes that occur in the reference."""
    return _mean(class_scores(matrix)["iou"][matrix.any(axis=1)])


def overall(matrix: np.ndarray, background: int | None) -> dict[str, float]:
    """Return the metrics of the whole matrix, under their keys in ``metrics.json``.

    ``miou_gt_fg`` counts only the pixels and classes that are foreground in the reference. ``background`` is the
    index of the background class. If it is None, every class is foreground.
    """
    matrix = matrix.astype(np.float64)
    total = matrix.sum()
    foreground = np.arange(len(matrix)) != background
    accuracy = float(ratio(np.trace(matrix), total))
    chance = ratio(matrix.sum(axis=0) @ matrix.sum(axis=1), total**2)
    return {
        "miou_all": miou(matrix),
        "miou_gt_fg": _mean(class_scores(matrix * foreground[:, None])["iou"][foreground]),
        "overall_accuracy": accuracy,
        "kappa": float(ratio(accuracy - chance, 1 - chance)),
        "macro_f1": _mean(class_scores(matrix)["f1"]),
        "error_rate": 1 - accuracy,
    }


def omission_and_commission(matrix: np.ndarray, background: int | None) -> dict[str, float]:
    """Return the omission and commission error rates of the foreground, which are NaN without a background class.

    Omission is the share of the reference foreground that is mapped as background. Commission is the share of the
    mapped foreground that is background in the reference.
    """
    if background is None:
        return {"omission": np.nan, "commission": np.nan}
    foreground = np.arange(len(matrix)) != background
    return {
        "omission": float(ratio(matrix[foreground, background].sum(), matrix[foreground].sum())),
        "commission": float(ratio(matrix[background, foreground].sum(), matrix[:, foreground].sum())),
    }
