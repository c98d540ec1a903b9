"""The ``calibrate`` job: temperature scaling, section 3.4.2 of the paper."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..datasets.index import DatasetIndex
from ..files.atomic import folder_for_outputs, signature
from ..files.paths import AnyPath, absolute
from ..inference.devices import memory_guard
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
    """The model that ``calibrate`` saved, and the effect of its temperature.

    Attributes:
        model: The folder of the calibrated model.
        temperature: The fitted temperature, from 0.5 to 5. A value above 1 makes the probabilities less confident.
        nll_before: The mean negative log-likelihood of the sampled validation pixels without a temperature.
        nll_after: The same with the fitted temperature.
        skipped: Whether the folder already held this calibration, so that nothing was fitted.
    """

    model: Path
    temperature: float
    nll_before: float
    nll_after: float
    skipped: bool


@takes_options(CalibrateOptions)
def calibrate(
    dataset: AnyPath, model: AnyPath, out: AnyPath, *, feedback: Feedback | None = None, **options: Any
) -> CalibrateResult:
    """Calibrate a model's probabilities by temperature scaling, and save the model with its temperature.

    The temperature is fitted to the same probabilities that ``segment`` applies it to: the mean of the Monte Carlo
    dropout passes, blended across overlapping windows. The weights do not change.

    Args:
        dataset: A dataset folder or a manifest, with a ``val`` partition.
        model: The model to calibrate, given as for ``segment``.
        out: The folder for the calibrated model.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The model folder, the temperature, and the negative log-likelihood before and after it.

    Raises:
        MapTriageError: An input or an option is invalid, the memory runs out, or ``out`` holds a different model and
            ``overwrite`` is not set.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings = CalibrateOptions(**options)
    progress = Progress.of(feedback)
    folder = absolute(out)
    ensemble = Ensemble([model], settings, progress)
    (source,) = ensemble.models
    # A MapTriage model folder may be calibrated in place, but a folder in another library's format may not.
    if isinstance(source.weights_source, bytes):
        source.require_not_overwritten(folder, source.card)
    notices, settings = ensemble.notices(settings.passes), ensemble.supported_options(settings)
    with gdal_settings(), folder_for_outputs(folder), memory_guard():
        reading = progress.part(0, 0.05, "Checking the dataset")
        tiles = DatasetIndex.read(absolute(dataset), settings, reading.part(0, 0)).partition("val")
        (scenes,) = read_scenes({"val": tiles}, source.legend, source.card, settings, reading)
        if ensemble.fixed_scale and not settings.max_value:
            scenes = [replace(scene, full_scale=ensemble.fixed_scale, clipped=False) for scene in scenes]
        wanted = signature(
            ensemble.hash, settings.without("device", "batch_size", *DatasetOptions.specs()), digests(scenes)
        )
        finished = finished_card(folder, "calibration", wanted, settings.overwrite, weights_name(source.card))
        card = finished
        if card is None:
            for notice in notices:
                progress.warn(notice)
            predictor, predicting = ensemble.predictor(settings.passes, False), progress.part(0.05, 0.95, "Predicting")
            predictions = labelled_predictions(scenes, predictor, settings, predicting, ensemble.models)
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
