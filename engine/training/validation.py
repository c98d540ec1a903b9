"""Predicts whole labelled scenes as ``segment`` would, for validation and calibration."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..inference.sliding_window import stitch
from ..inference.taught_input import with_places
from ..inference.uncertainty import BlendedPrediction
from ..inference.window_predictor import WindowPredictor
from ..legend import NO_CLASS
from ..models.save_load import Model
from ..options import InferenceOptions
from ..progress import Progress
from .scenes import Scene


def labelled_predictions(
    scenes: Sequence[Scene],
    predictor: WindowPredictor,
    options: InferenceOptions,
    progress: Progress,
    models: Sequence[Model] = (),
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the probabilities (classes × pixels) and reference class indices of each block's labelled pixels.

    ``models`` are the predictor's models. They are needed only if one of them is taught.
    """
    for scene, part in progress.shares(scenes):
        with scene.open() as (photo, read_labels):
            for block in stitch(with_places(photo, models), predictor, options, part):
                if block.channels is not None:
                    labels = read_labels(block.window)
                    usable = block.valid & (labels != NO_CLASS)
                    yield BlendedPrediction(block.channels, len(scene.legend)).mean[:, usable], labels[usable]
