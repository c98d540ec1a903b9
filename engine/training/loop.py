"""The training loop: AdamW, a polynomial schedule, mixed precision, and model selection by validation mIoU."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..errors import MapTriageError
from ..inference.devices import Device
from ..inference.predictor import Predictor
from ..metrics.classification import confusion_matrix, miou
from ..models.network import Network
from ..models.save_load import dump_weights
from ..options import InferenceOptions, TrainOptions
from ..progress import Progress
from .checkpoints import Checkpoint, FitResult
from .crops import Crops
from .gradient_checkpointing import recompute_blocks
from .learning_curve import CURVE, draw_curve
from .losses import total_loss
from .scenes import Scene, class_counts
from .validation import labelled_predictions

POWER = 0.9
WARM_UP_SHARE = 0.02
MAX_GRADIENT_NORM = 5.0


def learning_rate_factor(step: int, steps: int) -> float:
    """Return the multiplier of the learning rate at ``step``, out of ``steps`` in all.

    It decays polynomially to zero, after a short linear warm-up that protects the pretrained encoder.
    """
    return float(min(1.0, (step + 1) / max(1.0, WARM_UP_SHARE * steps)) * (1 - step / steps) ** POWER)


def fit(
    network: Network,
    training: Sequence[Scene],
    validation: Sequence[Scene],
    weights: np.ndarray,
    options: TrainOptions,
    device: Device,
    checkpoint: Checkpoint,
    progress: Progress,
) -> FitResult:
    """Train a network, and save a checkpoint and the learning curve after each epoch.

    Args:
        network: The network, which is changed in place.
        training: The scenes that crops are drawn from.
        validation: The scenes whose mIoU selects the best epoch.
        weights: The class weights of the focal loss.
        options: The hyperparameters.
        device: Where and at what precision the network runs.
        checkpoint: Where the state is saved. If it can be resumed, the training continues from it.
        progress: Receives the progress, and can cancel.

    Returns:
        The weights of the best epoch, and each epoch's loss and validation mIoU.

    Raises:
        MapTriageError: The loss is no longer finite.
    """
    network.to(device.name, memory_format=torch.channels_last)  # type: ignore[call-overload]
    focal_weights = torch.tensor(weights, dtype=torch.float32, device=device.name)
    per_epoch = math.ceil(class_counts(training).sum() / (options.crop_size**2 * options.batch_size))
    optimiser = torch.optim.AdamW(
        network.parameters(), options.learning_rate, weight_decay=options.weight_decay, fused=True
    )
    # With no averaging the decay is 0, and the copy simply follows the network.
    decay = 1 - 1 / max(1.0, options.weight_averaging * per_epoch)
    blend = get_ema_multi_avg_fn(decay)  # type: ignore[no-untyped-call]
    averaged = AveragedModel(network, multi_avg_fn=blend, use_buffers=True)
    kept = cast(Network, averaged.module)
    predictor = Predictor(kept, 0, device)
    if options.gradient_checkpointing:
        recompute_blocks(network)
    crops = Crops(training, options)
    # On a CPU the network already uses every core, so reading ahead would only slow it down.
    threads = min(8, os.cpu_count() or 1) if device.name == "cuda" else 0
    networks = torch.nn.ModuleDict({"trained": network, "averaged": averaged})
    result = checkpoint.restore(networks, optimiser)
    mious = result.validation_mious
    for epoch, part in progress.shares(range(len(mious) + 1, options.epochs + 1)):
        # Each epoch seeds its own dropout, so that an interruption does not change the result.
        torch.manual_seed(int(np.random.default_rng([options.seed, epoch]).integers(2**63)))
        so_far = f", validation mIoU {mious[-1]:.3f} (best {max(mious):.3f})" if mious else ""
        stepping = part.part(0, 0.9, f"Epoch {epoch} of {options.epochs}{so_far}")
        network.train()
        loss_sum = 0.0
        steps = range((epoch - 1) * per_epoch, epoch * per_epoch)
        for done, (pixels, labels) in enumerate(crops.batches(steps, threads)):
            stepping.report(done / per_epoch)
            pixels, labels = pixels.to(device.name), labels.to(device.name)
            with device.autocast():
                logits, native = network.training_forward(pixels, labels)
            loss = total_loss(logits, labels, focal_weights, native)
            loss_sum += loss.item()
            if not math.isfinite(loss_sum):
                raise MapTriageError("diverged", epoch=epoch)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
            factor = learning_rate_factor(steps[done], per_epoch * options.epochs)
            optimiser.param_groups[0]["lr"] = options.learning_rate * factor
            optimiser.step()
            averaged.update_parameters(network)
        epoch_miou = _validate(predictor, validation, network.card.window, part.part(0.9, 1, stepping.message))
        if not mious or epoch_miou >= max(mious):
            result.weights, result.best_epoch = dump_weights(kept, options.half), epoch
        result.losses.append(loss_sum / per_epoch)
        mious.append(epoch_miou)
        checkpoint.save(networks, optimiser, result)
        draw_curve(checkpoint.path.with_name(CURVE), result)
    return result


def _validate(predictor: Predictor, scenes: Sequence[Scene], window: int | None, progress: Progress) -> float:
    """Return the mIoU over ``scenes``. ``window`` is the model's fixed input size, if it has one."""
    options = InferenceOptions(window=window, overlap=0) if window else InferenceOptions()
    size = len(scenes[0].legend)
    matrix = np.zeros((size, size), np.int64)
    for probabilities, labels in labelled_predictions(scenes, predictor, options, progress):
        matrix += confusion_matrix(labels, probabilities.argmax(axis=0), size)
    return miou(matrix)
