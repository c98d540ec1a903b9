"""Classification metrics (Eq. 11–14) of a confusion matrix with the reference in rows. What is undefined is NaN."""

from __future__ import annotations

from typing import Any

import numpy as np


def ratio(part: Any, whole: Any) -> Any:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.divide(part, whole, dtype=np.float64)


def _mean(values: np.ndarray) -> float:
    known = ~np.isnan(values)
    return float(ratio(values[known].sum(), known.sum()))


def class_scores(matrix: np.ndarray) -> dict[str, np.ndarray]:
    hits, reference, mapped = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    return {
        "precision": ratio(hits, mapped),
        "recall": ratio(hits, reference),
        "f1": ratio(2 * hits, reference + mapped),
        "iou": ratio(hits, reference + mapped - hits),
    }


def miou(matrix: np.ndarray) -> float:
    """Over the classes that are in the reference or the prediction."""
    return _mean(class_scores(matrix)["iou"])


def miou_present(matrix: np.ndarray) -> float:
    """Over the classes that are in the reference."""
    return _mean(class_scores(matrix)["iou"][matrix.any(axis=1)])


def overall(matrix: np.ndarray, background: int | None) -> dict[str, float]:
    """Without a background, every class is foreground."""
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
    """Reference foreground that is mapped as background, and mapped foreground that is reference background."""
    if background is None:
        return {"omission": np.nan, "commission": np.nan}
    foreground = np.arange(len(matrix)) != background
    return {
        "omission": float(ratio(matrix[foreground, background].sum(), matrix[foreground].sum())),
        "commission": float(ratio(matrix[background, foreground].sum(), matrix[:, foreground].sum())),
    }
