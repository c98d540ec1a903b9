"""A model's predictions beside the labels of whole scenes, made as ``segment`` makes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..inference.predictor import Predictor
from ..inference.sliding_window import stitch
from ..inference.uncertainty import Summary
from ..legend import NO_CLASS
from ..options import InferenceOptions
from ..progress import Progress
from .scenes import Scene


def labelled_predictions(
    scenes: Sequence[Scene], predictor: Predictor, options: InferenceOptions, progress: Progress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Block by block: the probabilities (classes × pixels) and class indices of the labelled pixels."""
    for scene, part in progress.shares(scenes):
        with scene.open() as (photo, read_labels):
            for block in stitch(photo, predictor, options, part):
                if block.channels is not None:
                    labels = read_labels(block.window)
                    usable = block.valid & (labels != NO_CLASS)
                    yield Summary(block.channels, len(scene.legend)).mean.numpy()[:, usable], labels[usable]


def confusion(reference: np.ndarray, predicted: np.ndarray, class_count: int) -> np.ndarray:
    """Pixel counts with the reference in rows."""
    pairs = reference.astype(np.int64) * class_count + predicted
    return np.bincount(pairs, minlength=class_count**2).reshape(class_count, class_count)


def mean_iou(matrix: np.ndarray) -> float:
    """Eq. 11, over the classes that are in the reference or the prediction."""
    hits = np.diag(matrix)
    union = matrix.sum(axis=0) + matrix.sum(axis=1) - hits
    return float(np.mean(hits[union > 0] / union[union > 0]))
