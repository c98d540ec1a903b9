"""Scores of a map and a queue against reference labels. They read the files that users get, with other libraries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyogrio
import rasterio
from sklearn.metrics import jaccard_score, roc_auc_score

from maptriage.engine.inference.sliding_window import spans

UNLABELLED = 255
BUDGET = 0.2


def band(path: Path, name: str | None = None) -> np.ndarray:
    with rasterio.open(path) as dataset:
        return np.asarray(dataset.read(1 if name is None else dataset.descriptions.index(name) + 1))


def pooled(arrays: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> np.ndarray:
    """The labelled pixels of all scenes."""
    return np.concatenate([values[label != UNLABELLED] for values, label in zip(arrays, labels)])


def class_ious(reference: np.ndarray, predicted: np.ndarray, codes: Sequence[int]) -> list[float]:
    return [float(value) for value in jaccard_score(reference, predicted, labels=codes, average=None)]


def auroc(wrong: np.ndarray, measure: np.ndarray) -> float:
    return float(roc_auc_score(wrong, measure))


def units_in_order(queue: Path, wrong: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's pixels and truly wrong pixels, by rank. ``wrong`` has a mask for each class raster's name."""
    units = pyogrio.read_dataframe(queue, layer="queue", read_geometry=False).sort_values("rank")
    errors = [
        wrong[Path(unit.source).name][unit.row_off :, unit.col_off :][: unit.height, : unit.width].sum()
        for unit in units.itertuples()
    ]
    return units["pixels"].to_numpy(), np.array(errors)


def captured(pixels: np.ndarray, errors: np.ndarray, budget: float = BUDGET) -> float:
    """The share of all errors in the first ``budget`` of the area. The unit that crosses it counts in proportion."""
    area, found = (np.cumsum([0, *values]) / values.sum() for values in (pixels, errors))
    return float(np.interp(budget, area, found))


def oracle(pixels: np.ndarray, errors: np.ndarray, budget: float = BUDGET) -> float:
    """The most that any order of these units captures."""
    order = np.argsort(-errors / pixels)
    return captured(pixels[order], errors[order], budget)


def shuffled(pixels: np.ndarray, errors: np.ndarray, budget: float = BUDGET) -> float:
    """The mean over 1,000 random orders."""
    rng = np.random.default_rng(0)
    orders = (rng.permutation(len(pixels)) for _ in range(1000))
    return float(np.mean([captured(pixels[order], errors[order], budget) for order in orders]))


def seam_ratio(classes: np.ndarray, window: int, overlap: int) -> float:
    """How much more often neighbours differ across the lines where a window starts or ends than across others."""
    on, off = [], []
    for values in (classes, classes.T):
        changes = values[1:] != values[:-1]
        edges = {
            edge for span in spans(len(values), window, overlap) for edge in (span.read_start, span.start, span.end)
        }
        seams = np.isin(np.arange(1, len(values)), list(edges))
        on.append(changes[seams].ravel())
        off.append(changes[~seams].ravel())
    return float(np.concatenate(on).mean() / np.concatenate(off).mean())
