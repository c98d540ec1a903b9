"""The ``calibrate`` job: temperature scaling, section 3.4.2 of the paper."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..datasets.index import DatasetIndex
from ..files.atomic import folder_for_outputs, signature
from ..files.paths import AnyPath, absolute
from ..inference.devices import Device, memory_guard
from ..inference.ensemble import Ensemble
from ..metrics.temperature import fit_temperature, negative_log_likelihood, sample, warn_at_bound
from ..models.save_load import finished_card, save_model, weights_name
from ..options import CalibrateOptions, DatasetOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings
from ..training.scenes import class_counts, digests, read_scenes
from ..training.validation import labelled_predictions
from .signatures import takes_options


@dataclass(frozen=True)
class CalibrateResult:
    model: Path
    temperature: float
    nll_before: float
    nll_after: float
    skipped: bool


@takes_options(CalibrateOptions)
def calibrate(
    dataset: AnyPath, model: AnyPath, out: AnyPath, *, feedback: Feedback | None = None, **options: Any
) -> CalibrateResult:
    """Fit the temperature on the validation partition, and save ``model`` with it in the folder ``out``.

    The fit is to the probabilities that ``segment`` calibrates: the blended mean of the MC passes. ``options`` are
    the flags of ``maptriage calibrate``, with underscores.
    """
    settings = CalibrateOptions(**options)
    progress = Progress.of(feedback)
    folder = absolute(out)
    alone = Ensemble([model], Device.choose(settings, progress))
    (source,) = alone.models
    if isinstance(source.stored, bytes):  # A model folder may take its own temperature, but no library's folder may.
        source.protect_from(folder, source.card)
    notices, settings = alone.notices(settings.passes), alone.suited(settings)
    with gdal_settings(), folder_for_outputs(folder), memory_guard():
        reading = progress.part(0, 0.05, "Checking the dataset")
        tiles = DatasetIndex.read(absolute(dataset), settings, reading.part(0, 0)).partition("val")
        (scenes,) = read_scenes({"val": tiles}, source.legend, source.card, settings, reading)
        wanted = signature(
            source.hash, settings.without("device", "batch_size", *DatasetOptions.specs()), digests(scenes)
        )
        finished = finished_card(folder, "calibration", wanted, settings.overwrite, weights_name(source.card))
        card = finished
        if card is None:
            for notice in notices:
                progress.warn(notice)
            predictor, predicting = alone.predictor(settings.passes, False), progress.part(0.05, 0.95, "Predicting")
            predictions = labelled_predictions(scenes, predictor, settings, predicting)
            log_p, labels = sample(predictions, int(class_counts(scenes).sum()))
            temperature = fit_temperature(log_p, labels)
            warn_at_bound(temperature, progress)
            record = {
                "signature": wanted,
                "scenes": [scene.tile.path.name for scene in scenes],
                "pixels": len(labels),
                "passes": settings.passes,
                "nll_before": negative_log_likelihood(log_p, labels, 1.0),
                "nll_after": negative_log_likelihood(log_p, labels, temperature),
            }
            card = source.card.model_copy(update={"temperature": temperature, "calibration": record})
            progress.report(0.99)
            save_model(folder, card, source.weights())
    progress.finish()
    losses = card.calibration["nll_before"], card.calibration["nll_after"]
    return CalibrateResult(folder, card.temperature or 1.0, *losses, skipped=finished is not None)
