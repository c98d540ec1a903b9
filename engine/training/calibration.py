"""The ``calibrate`` job: temperature scaling, section 3.4.2 of the paper."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from ..errors import MapTriageError
from ..inference.devices import Device, memory_guard
from ..inference.measures import EPSILON
from ..inference.passes import Predictor
from ..inputs import AnyPath, absolute
from ..models.folder import WEIGHTS, Model, finished_card, load_model, save_model
from ..options import InferenceOptions
from ..outputs import folder_for_outputs, signature
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from .dataset import Scene, class_counts, digests, read_partitions
from .validation import labelled_predictions

BOUNDS = (0.5, 5.0)
TOLERANCE = 1e-4
MAX_VALUES = 40_000_000
"""Probabilities held for the fit. A larger validation set is sampled down to this, uniformly and seeded."""


@dataclass(frozen=True)
class CalibrateResult:
    model: Path
    temperature: float
    nll_before: float
    nll_after: float
    skipped: bool


def calibrate(
    dataset: AnyPath, model: AnyPath, out: AnyPath, *, feedback: Feedback | None = None, **options: Any
) -> CalibrateResult:
    """Fit the temperature on ``dataset/val``, and save ``model`` with it in the folder ``out``.

    The fit is to the probabilities that ``segment`` calibrates: the blended mean of the MC passes. ``options`` are
    the flags of ``maptriage calibrate``, with underscores.
    """
    settings = InferenceOptions(**options)
    progress = Progress.of(feedback)
    folder = absolute(out)
    source = load_model(model)
    device = Device.choose(settings)
    with gdal_settings(), folder_for_outputs(folder), memory_guard():
        reading = progress.part(0, 0.05, "Checking the dataset")
        (scenes,) = read_partitions(absolute(dataset), ("val",), source.legend, source.card, settings, reading)
        wanted = signature(source.hash, settings.without("overwrite", "device", "batch_size"), digests(scenes))
        finished = finished_card(folder, "calibration", wanted, settings.overwrite)
        card = finished
        if card is None:
            log_p, labels = _sample(source, scenes, settings, device, progress.part(0.05, 0.95, "Predicting"))
            temperature = fit_temperature(log_p, labels)
            if min(abs(temperature - bound) for bound in BOUNDS) < 10 * TOLERANCE:
                progress.warn(MapTriageError("temperature_at_bound", value=round(temperature, 2)))
            record = {
                "signature": wanted,
                "scenes": [scene.image.name for scene in scenes],
                "pixels": len(labels),
                "passes": settings.passes,
                "nll_before": negative_log_likelihood(log_p, labels, 1.0),
                "nll_after": negative_log_likelihood(log_p, labels, temperature),
            }
            card = source.card.model_copy(update={"temperature": temperature, "calibration": record})
            progress.report(0.99)
            save_model(folder, card, (source.folder / WEIGHTS).read_bytes())
    progress.finish()
    losses = card.calibration["nll_before"], card.calibration["nll_after"]
    return CalibrateResult(folder, card.temperature or 1.0, *losses, skipped=finished is not None)


def _sample(
    model: Model, scenes: list[Scene], options: InferenceOptions, device: Device, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    share = MAX_VALUES / len(model.legend) / class_counts(scenes).sum()
    rng = np.random.default_rng(0)
    predictor = Predictor(model.network, options.passes, device)
    log_ps, labels = [], []
    for probabilities, reference in labelled_predictions(scenes, predictor, options, progress):
        kept = rng.random(len(reference)) < share
        log_ps.append(np.log(probabilities[:, kept] + EPSILON))
        labels.append(reference[kept])
    return np.ascontiguousarray(np.concatenate(log_ps, axis=1)), np.concatenate(labels)


def negative_log_likelihood(log_p: np.ndarray, labels: np.ndarray, temperature: float) -> float:
    """The mean NLL of softmax(log p / T), for log-probabilities as classes × pixels."""
    scaled = log_p / np.float32(temperature)
    own = scaled[labels, np.arange(len(labels))]
    return float(np.mean(np.log(np.exp(scaled, out=scaled).sum(axis=0)) - own, dtype=np.float64))


def fit_temperature(log_p: np.ndarray, labels: np.ndarray) -> float:
    result = minimize_scalar(
        lambda temperature: negative_log_likelihood(log_p, labels, temperature),
        bounds=BOUNDS,
        method="bounded",
        options={"xatol": TOLERANCE},
    )
    return float(result.x)
