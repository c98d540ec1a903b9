"""Scoring a map and a queue against reference labels, independently of the engine's own metrics.

These functions read the files that users get, with other libraries such as scikit-learn.
"""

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
    """Read the band that has the description ``name``, or else the first band."""
    with rasterio.open(path) as dataset:
        return np.asarray(dataset.read(1 if name is None else dataset.descriptions.index(name) + 1))


def pooled(arrays: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> np.ndarray:
    """Return the values of ``arrays`` at the labelled pixels of all scenes, as one flat array."""
    return np.concatenate([values[label != UNLABELLED] for values, label in zip(arrays, labels)])


def class_ious(reference: np.ndarray, predicted: np.ndarray, codes: Sequence[int]) -> list[float]:
    """Return the intersection over union of each class in ``codes``."""
    return [float(value) for value in jaccard_score(reference, predicted, labels=codes, average=None)]


def auroc(wrong: np.ndarray, measure: np.ndarray) -> float:
    """Return the area under the ROC curve of ``measure`` as a detector of the ``wrong`` pixels."""
    return float(roc_auc_score(wrong, measure))


def units_in_order(queue: Path, wrong: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the number of pixels and of wrong pixels in each tile of a queue, in the order of rank.

    ``wrong`` maps the file name of each class raster to its mask of errors.
    """
    units = pyogrio.read_dataframe(queue, layer="queue", read_geometry=False).sort_values("rank")
    errors = [
        wrong[Path(unit.source).name][unit.row_off :, unit.col_off :][: unit.height, : unit.width].sum()
        for unit in units.itertuples()
    ]
    return units["pixels"].to_numpy(), np.array(errors)


def captured(pixels: np.ndarray, errors: np.ndarray, budget: float = BUDGET) -> float:
    """Return the error capture: the share of all errors that lies in the first ``budget`` of the area.

    The unit that crosses the budget counts in proportion.
    """
    area, found = (np.cumsum([0, *values]) / values.sum() for values in (pixels, errors))
    return float(np.interp(budget, area, found))


def oracle(pixels: np.ndarray, errors: np.ndarray, budget: float = BUDGET) -> float:
    """Return the highest error capture that any order of these units reaches."""
    order = np.argsort(-errors / pixels)
    return captured(pixels[order], errors[order], budget)


def shuffled(pixels: np.ndarray, errors: np.ndarray, budget: float = BUDGET) -> float:
    """Return the mean error capture of 1,000 random orders."""
    rng = np.random.default_rng(0)
    orders = (rng.permutation(len(pixels)) for _ in range(1000))
    return float(np.mean([captured(pixels[order], errors[order], budget) for order in orders]))


def seam_ratio(classes: np.ndarray, window: int, overlap: int) -> float:
    """Return how many times as often neighbouring pixels differ in class across window edges as elsewhere."""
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
