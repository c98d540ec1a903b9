"""Fit the weights of Fix similar's signals on simulated reviews of the val scene and of parts of the train scenes.

The starter has seen the train scenes and makes few errors there. Their colours are therefore changed, as another
camera or season would change them, which brings the systematic errors that it makes on new photos.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window
from sklearn.linear_model import LogisticRegression

from maptriage.engine import segment
from maptriage.engine.models.taught.features import CELL
from maptriage.engine.progress import Progress
from maptriage.engine.review.proposal import AMOUNTS, SimilarRequest
from maptriage.engine.similar.finder import SheetInView, SimilarFinder
from maptriage.engine.similar.scoring import SIGNALS

from .fix_similar import Trial
from .markdown import table
from .paying_reviewer import STYLES
from .scenes import DATA, require_data

PARTS = {
    "s2": ("val", "scene2", None, (1, 1, 1), 1, 1),
    "a1": ("train", "scene1", Window(400, 200, 1536, 1536), (0.62, 0.72, 0.78), 1.25, 0.7),
    "b1": ("train", "scene1", Window(800, 350, 1536, 1536), (1.25, 1.1, 0.6), 0.75, 0.5),
    "a4": ("train", "scene4", Window(900, 500, 1536, 1536), (0.8, 0.95, 0.85), 1.5, 0.45),
    "a7": ("train", "scene7", Window(1500, 2500, 1536, 1536), (1, 0.85, 0.7), 0.8, 0.6),
    "b7": ("train", "scene7", Window(3200, 600, 1536, 1536), (0.55, 0.7, 0.9), 1.3, 0.8),
}
"""By name, each part's partition, scene and window, and the gains, gamma and saturation of its new colours."""
_ACTIONS, _PATIENCE = 100, 1 / 500


class RecordingFinder(SimilarFinder):
    """A finder that adds to ``cells`` the signals of each changeable cell, and last whether its change is right."""

    def __init__(self, truth: np.ndarray, cells: list[np.ndarray], queue: Path, reviewer: str) -> None:
        super().__init__(queue, reviewer)
        self._truth, self._cells = truth, cells

    def sheets_in_view(self, request: SimilarRequest, progress: Progress) -> Iterator[SheetInView]:
        for part in super().sheets_in_view(request, progress):
            window, outer = part.view.window, part.view.outer
            rows, cols = np.mgrid[window.toslices()]
            middle, truth = (rows % CELL == CELL // 2) & (cols % CELL == CELL // 2), self._truth[window.toslices()]
            for old, new in part.changes:
                if (signals := part.scorer.signals(old, new)) is not None:
                    at = middle & (part.changeable == old) & np.isin(truth, (old, new))
                    values = signals.numpy()[(rows[at] - outer.row_off) // CELL, (cols[at] - outer.col_off) // CELL]
                    self._cells.append(np.column_stack([values, truth[at] == new]))
            yield part


def trial_of(name: str, folder: Path) -> Trial:
    """Write a part's photo and labels into ``folder`` and map it, unless that is done, and return its trial."""
    partition, scene, window, gains, gamma, saturation = PARTS[name]
    photo, labels, classes = (folder / f"{name}{suffix}.tif" for suffix in ("", "_label", "_classes"))
    for kind, path in () if classes.exists() else (("image", photo), ("label", labels)):
        with rasterio.open(DATA / "dubai" / partition / kind / f"{scene}.tif") as source:
            pixels, transform = source.read(window=window), source.window_transform(window or Window(0, 0, 1, 1))
            if kind == "image" and window:
                grey = pixels.mean(axis=0)
                values = ((grey + saturation * (pixels - grey)) / 255) ** gamma * np.reshape(gains, (3, 1, 1))
                pixels = (255 * values).clip(1, 255).astype(np.uint8)
            with rasterio.open(path, "w", "GTiff", *pixels.shape[::-1], source.crs, transform, "uint8") as target:
                target.write(pixels)
    if not classes.exists():
        segment(photo, folder, passes=0, measures=["risk"])
    return Trial(classes, photo, labels, Path(tempfile.mkdtemp(dir=folder)))


def fitted(parts: list[np.ndarray]) -> np.ndarray:
    """Return the weights of the logistic regression on the cells of some parts."""
    cells = np.concatenate(parts)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return np.asarray(model.fit(cells[:, :-1], cells[:, -1]).coef_[0])


def report(parts: dict[str, np.ndarray]) -> Iterator[str]:
    """Yield the weights, and the net share of errors that each amount removes in a part that the fit has not seen."""
    yield from table(list(SIGNALS), [f"{weight:.2f}" for weight in fitted(list(parts.values()))])
    rows = []
    for name, cells in parts.items():
        log_odds = cells[:, :-1] @ fitted([others for key, others in parts.items() if key != name])
        nets = ((2 * cells[log_odds > np.log(p / (1 - p)), -1] - 1).sum() / cells[:, -1].sum() for p in AMOUNTS)
        rows.append([name, *(f"{net:+.0%}" for net in nets)])
    yield from table(["Part", *map(str, AMOUNTS)], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--maps", type=Path, help="a folder that keeps the parts and their maps between runs")
    arguments = parser.parse_args()
    require_data(parser)
    recorded = {}
    with tempfile.TemporaryDirectory() as temporary:
        for part_name in PARTS:
            trial, found = trial_of(part_name, arguments.maps or Path(temporary)), list[np.ndarray]()
            trial.run(STYLES[0], _PATIENCE, _ACTIONS, partial(RecordingFinder, trial.truth, found))
            recorded[part_name] = np.concatenate(found)
    print("\n".join(report(recorded)))
