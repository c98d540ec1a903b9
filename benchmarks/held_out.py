"""Maps of the Dubai scenes from models that were not trained on them. Finished results in ``WORK`` are reused."""

from __future__ import annotations

import shutil
from pathlib import Path

from maptriage.engine import segment, train
from maptriage.engine.models.save_load import WEIGHTS

from .scenes import DATA

WORK = Path("build/held-out")
FOLDS = {("scene1", "scene4"): 6, ("scene7",): 2}
"""Two folds of the training scenes, with the epochs of each fold's model. That model segments the other fold."""


def mapped(partition: str) -> list[Path]:
    """Segment a partition's scenes and return their class rasters. The starter model segments val and test."""
    photos = sorted((DATA / "dubai" / partition / "image").glob("*.tif"))
    if partition != "train":
        return [x.classes for x in segment(photos, WORK / partition, measures=["risk"], probabilities=True).sheets]
    rasters = []
    for scenes, model in zip(FOLDS, models()):
        unseen = [photo for photo in photos if photo.stem not in scenes]
        result = segment(unseen, WORK / partition, model=model, passes=0, measures=["risk"])
        rasters += [sheet.classes for sheet in result.sheets]
    return sorted(rasters)


def models() -> list[Path]:
    """Return the model folder of each fold, and train those that are missing."""
    return [_model(scenes, epochs) for scenes, epochs in FOLDS.items()]


def _model(scenes: tuple[str, ...], epochs: int) -> Path:
    """Train the starter model's network briefly on ``scenes``, unless that is already done, and return its folder."""
    folder = WORK / "-".join(scenes)
    if not (folder / "model" / WEIGHTS).exists():
        for partition, names in (("train", scenes), ("val", ("scene2",))):
            for kind in ("image", "label"):
                (target := folder / partition / kind).mkdir(parents=True, exist_ok=True)
                for name in names:
                    shutil.copyfile(DATA / "dubai" / partition / kind / f"{name}.tif", target / f"{name}.tif")
        train(
            folder,
            DATA / "dubai" / "classes.csv",
            folder / "model",
            backbone="tu-resnet18",
            encoder_depth=4,
            decoder_channels=(96, 48, 24, 16),
            epochs=epochs,
            crop_size=128,
            learning_rate=0.001,
            color_jitter=0.6,
            class_balance=0.5,
        )
    return folder / "model"
