"""The ``train`` job."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ... import __version__
from ..errors import MapTriageError
from ..inference.devices import Device, memory_guard
from ..inputs import AnyPath, absolute
from ..legend import Legend, read_legend
from ..models.architectures import build_network, default_decoder_channels
from ..models.card import Card, Normalisation
from ..models.folder import finished_card, save_model
from ..options import TrainOptions
from ..outputs import folder_for_outputs, signature
from ..progress import Feedback, Progress
from ..rasters.photo import RGB
from ..rasters.reading import gdal_settings
from .checkpoints import Checkpoint
from .dataset import Scene, class_counts, digests, read_partitions
from .loop import fit
from .losses import class_weights

DROPOUT = 0.1


@dataclass(frozen=True)
class TrainResult:
    model: Path
    best_epoch: int
    validation_miou: float
    skipped: bool


def train(
    dataset: AnyPath, legend: AnyPath, out: AnyPath, *, feedback: Feedback | None = None, **options: Any
) -> TrainResult:
    """Train on ``dataset/train``, and save the epoch with the best mIoU on ``dataset/val`` in the folder ``out``.

    ``legend`` is a CSV of the label codes. ``options`` are the flags of ``maptriage train``, with underscores.
    The same call goes on from the last whole epoch of an interrupted one.
    """
    settings = TrainOptions(**options)
    progress = Progress.of(feedback)
    folder = absolute(out)
    classes = read_legend(absolute(legend))
    device = Device.choose(settings)
    card = _untrained_card(classes, settings)
    with gdal_settings(), folder_for_outputs(folder), memory_guard():
        reading = progress.part(0, 0.02, "Checking the dataset")
        training, validation = read_partitions(absolute(dataset), ("train", "val"), classes, card, settings, reading)
        recipe = settings.without("overwrite", "device")
        wanted = signature(recipe, card.legend, digests(training), digests(validation))
        finished = finished_card(folder, "training", wanted, settings.overwrite)
        if not finished:
            checkpoint = Checkpoint(folder, wanted, settings.overwrite)
            counts = class_counts(training)
            for name, count in zip(classes.names, counts):
                if count == 0:
                    progress.warn(MapTriageError("class_absent", name=name))
            with torch.random.fork_rng(devices=[0] if device.name == "cuda" else []):
                torch.manual_seed(settings.seed)
                network = build_network(card, settings.pretrained)
                result = fit(network, training, validation, settings, device, checkpoint, progress.part(0.02, 1))
            record = {
                "software": f"MapTriage {__version__}",
                "signature": wanted,
                "options": {**recipe, "device": device.name, "precision": device.precision},
                "data": {"train": _inventory(training), "val": _inventory(validation)},
                "class_weights": class_weights(counts).round(4).tolist(),
                "best_epoch": result.best_epoch,
                "validation_miou": result.validation_mious[result.best_epoch - 1],
                "epoch_losses": [round(loss, 4) for loss in result.losses],
                "epoch_validation_mious": [round(miou, 4) for miou in result.validation_mious],
            }
            scales = {scene.dtype: scene.full_scale for scene in training}
            save_model(folder, card.model_copy(update={"training": record, "full_scales": scales}), result.weights)
            checkpoint.remove()
        else:
            record = finished.training
    progress.finish()
    return TrainResult(folder, record["best_epoch"], record["validation_miou"], skipped=finished is not None)


def _untrained_card(legend: Legend, options: TrainOptions) -> Card:
    """Three bands are red, green and blue with ImageNet's statistics. Any others get the study's for infrared."""
    count = len(options.bands) or len(RGB)
    colour = len(RGB) if count >= len(RGB) else 0
    channels = options.decoder_channels or default_decoder_channels(options.architecture, options.encoder_depth)
    return Card(
        architecture=options.architecture,
        backbone=options.backbone,
        encoder_depth=options.encoder_depth,
        decoder_channels=list(channels),
        legend=legend.to_json(),
        bands=[*RGB[:colour], *(f"band {number + 1}" for number in range(colour, count))],
        band_numbers=list(options.bands),
        normalisation=Normalisation(
            mean=[0.485, 0.456, 0.406][:colour] + [0.5] * (count - colour),
            std=[0.229, 0.224, 0.225][:colour] + [0.225] * (count - colour),
        ),
        dropout=DROPOUT,
        temperature=None,
    )


def _inventory(scenes: list[Scene]) -> dict[str, Any]:
    return {"scenes": [scene.image.name for scene in scenes], "class_pixels": class_counts(scenes).tolist()}
