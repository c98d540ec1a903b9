"""``make benchmark-architectures``: train the four architectures alike on Dubai, and evaluate them together.

A finished model is kept, and an interrupted training is resumed.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from maptriage.engine.cli import main as maptriage

from .scenes import DATA

WORK = Path("build/architectures")
BUDGET = "--epochs 3 --crop-size 192 --batch-size 8 --precision fp32"
NETWORKS = {
    "unet": "--backbone tu-resnet18 --decoder-channels 128,64,32,16,16 --learning-rate 0.001",
    "deeplabv3plus": "--backbone tu-resnet18 --decoder-channels 128 --learning-rate 0.001",
    "segformer": "--backbone mit-b0 --no-pretrained --learning-rate 0.001",
    "mask2former": "--backbone microsoft/swin-tiny-patch4-window7-224 --decoder-channels 64 --learning-rate 0.0003",
}


def main() -> int:
    """Train and evaluate the models, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=NETWORKS, help="train these, and evaluate none")
    only = parser.parse_args().only
    dataset = DATA / "dubai"
    training = ["train", dataset, "--legend", dataset / "classes.csv", *BUDGET.split()]
    steps = [
        [*training, "--architecture", name, "--out", WORK / name, *NETWORKS[name].split()] for name in only or NETWORKS
    ]
    if not only:
        models = [part for name in NETWORKS for part in ("--model", WORK / name)]
        steps.append(["evaluate", dataset, *models, "--precision", "fp32", "--out", WORK / "evaluation", "--overwrite"])
    for step in steps:
        if status := maptriage(list(map(str, step))):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
