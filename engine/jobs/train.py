"""The ``train`` job: trains or fine-tunes a segmentation network on a labelled dataset."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ... import __version__
from ..datasets.index import DatasetIndex
from ..errors import MapTriageError
from ..files.atomic import folder_for_outputs, signature
from ..files.paths import AnyPath, absolute
from ..inference.devices import Device, memory_guard
from ..legend import find_legend
from ..models.save_load import finished_card, load_model, save_model
from ..options import DatasetOptions, TrainOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings, open_raster
from ..training.checkpoints import Checkpoint
from ..training.initial_model import initial_network, untrained_card
from ..training.learning_curve import CURVE
from ..training.loop import fit
from ..training.losses import class_weights
from ..training.scenes import Scene, class_counts, digests, read_scenes, shared_resolution
from ..training.tiled_cache import tiled
from .signatures import takes_options


@dataclass(frozen=True)
class TrainResult:
    """The model that ``train`` saved, and its validation score.

    Attributes:
        model: The model folder, which ``segment``, ``calibrate`` and ``evaluate`` take as ``model``.
        best_epoch: The epoch whose weights were saved, counted from 1.
        validation_miou: That epoch's mean IoU on the ``val`` partition, from 0 to 1.
        skipped: Whether the folder already held a model from the same data and options, so that nothing was trained.
        curve: The SVG of the training loss and the validation mIoU by epoch.
    """

    model: Path
    best_epoch: int
    validation_miou: float
    skipped: bool
    curve: Path


@takes_options(TrainOptions)
def train(
    dataset: AnyPath, legend: AnyPath, out: AnyPath, *, feedback: Feedback | None = None, **options: Any
) -> TrainResult:
    """Train a segmentation network, and save the epoch with the best validation mIoU.

    If a training is interrupted, the same call resumes it after its last complete epoch. The saved model has no
    temperature yet, so run ``calibrate`` on it next.

    Args:
        dataset: A dataset folder or a manifest, with the partitions ``train`` and ``val``.
        legend: A CSV file of the label codes, or the name of a built-in legend.
        out: The folder for the model, the learning curve and, during the training, the checkpoint.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The model folder, with the best epoch and its mIoU.

    Raises:
        MapTriageError: An input or an option is invalid, the memory runs out, the loss diverges, or ``out`` holds a
            different model or checkpoint and ``overwrite`` is not set.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings = TrainOptions(**options)
    progress = Progress.of(feedback)
    folder = absolute(out)
    _refuse_photo(absolute(dataset))
    classes = find_legend(legend, settings.encoding)
    device = Device.choose(settings, progress)
    with gdal_settings(), folder_for_outputs(folder), memory_guard():
        reading = progress.part(0, 0.02, "Checking the dataset")
        dataset_index = DatasetIndex.read(absolute(dataset), settings, reading.part(0, 0))
        everything = settings.class_weights_from == "all"
        names = ["train", "val", *(["test"] if everything and dataset_index.has("test") else [])]
        partitions = {name: dataset_index.partition(name) for name in names}
        parent = load_model(settings.init) if settings.init else None
        card = untrained_card(classes, settings, parent)
        if parent:
            parent.require_not_overwritten(folder, card)
        training, validation, *others = scenes = read_scenes(partitions, classes, card, settings, reading)
        weights = class_weights(
            sum(map(class_counts, [validation, *others] if everything else []), class_counts(training))
        )
        recipe = {
            **settings.without("device", "gradient_checkpointing", *DatasetOptions.specs()),
            **card.model_dump(include={"architecture", "backbone"}),
            "init": parent and parent.hash,
        }
        wanted = signature(recipe, card.legend, card.config, *map(digests, scenes))
        finished = finished_card(folder, "training", wanted, settings.overwrite)
        if not finished:
            checkpoint = Checkpoint(folder, wanted, settings.overwrite)
            for name, count in zip(classes.names, class_counts(training)):
                if count == 0:
                    progress.warn(MapTriageError("class_absent", name=name))
            counts = zip(classes.names, class_counts(training), class_counts(validation))
            if unseen := [name for name, trained, validated in counts if trained and not validated]:
                progress.warn(MapTriageError("class_not_validated", names=", ".join(unseen)))
            with (
                torch.random.fork_rng(devices=[0] if device.name == "cuda" else []),
                tiled(training, reading.part(1, 1)) as cropped,
            ):
                torch.manual_seed(settings.seed)
                network = initial_network(card, classes, settings, parent)
                result = fit(
                    network, cropped, validation, weights, settings, device, checkpoint, progress.part(0.02, 1)
                )
            record = {
                "software": f"MapTriage {__version__}",
                "signature": wanted,
                "options": {**recipe, "device": device.name, "precision": device.precision},
                "data": {"train": _data_summary(training), "val": _data_summary(validation)},
                "class_weights": weights.round(4).tolist(),
                "best_epoch": result.best_epoch,
                "validation_miou": result.validation_mious[result.best_epoch - 1],
                "epoch_losses": [round(loss, 4) for loss in result.losses],
                "epoch_validation_mious": [round(miou, 4) for miou in result.validation_mious],
            }
            scales = {**card.full_scales, **{scene.dtype: scene.full_scale for scene in training}}
            metres = shared_resolution(training) if settings.scale_jitter == 1 else None
            learned = {"training": record, "full_scales": scales, "resolution": metres}
            save_model(folder, card.model_copy(update=learned), result.weights)
            checkpoint.remove()
        else:
            record = finished.training
    progress.finish()
    return TrainResult(folder, record["best_epoch"], record["validation_miou"], finished is not None, folder / CURVE)


def _refuse_photo(path: Path) -> None:
    """Point to ``teach`` if the dataset is a photo. A manifest is not tried, because GDAL opens some tables too."""
    if path.is_file() and path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        try:
            with open_raster(path):
                pass
        except MapTriageError:
            return
        raise MapTriageError("photo_not_dataset", path=path)


def _data_summary(scenes: list[Scene]) -> dict[str, Any]:
    """Return a partition's file names and pixels by class, for the model card."""
    return {"scenes": [scene.tile.path.name for scene in scenes], "class_pixels": class_counts(scenes).tolist()}
