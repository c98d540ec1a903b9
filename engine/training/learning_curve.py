"""Draws the learning curve of a training."""

from __future__ import annotations

from pathlib import Path

from matplotlib.ticker import MaxNLocator

from ..files.atomic import staged, writing
from ..html.svg import COLOURS, drawing, svg
from .checkpoints import FitResult

CURVE = "learning_curve.svg"


def draw_curve(path: Path, fit: FitResult) -> None:
    """Write an SVG of the training loss and validation mIoU by epoch, with the best epoch marked."""
    epochs = range(1, len(fit.losses) + 1)
    with drawing(9, 3.2) as figure:
        losses, mious = figure.subplots(1, 2)
        for axes, title, values in (
            (losses, "Training loss", fit.losses),
            (mious, "Validation mIoU", fit.validation_mious),
        ):
            axes.plot(epochs, values, color=COLOURS[0], marker="." if len(epochs) < 40 else "")
            axes.set(title=title, xlabel="Epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        best = fit.validation_mious[fit.best_epoch - 1]
        mious.plot(fit.best_epoch, best, "o", color=COLOURS[1], label=f"Kept: epoch {fit.best_epoch}, {best:.3f}")
        mious.legend(loc="lower right")
        content = svg(figure)
    with staged(path) as temporary, writing(path):
        temporary.write_bytes(content)
