"""Fit the weights of Fix similar's signals on simulated reviews of the val scene and of parts of the train scenes."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from maptriage.engine.models.taught.features import CELL
from maptriage.engine.progress import Progress
from maptriage.engine.review.proposal import AMOUNTS, SimilarRequest
from maptriage.engine.similar.finder import SheetInView, SimilarFinder
from maptriage.engine.similar.scoring import SIGNALS

from .fitting_maps import labelled_map
from .fix_similar import STYLES, run
from .markdown import table
from .scenes import require_data
from .scoring import band
from .trials import paid_trial

MAPS = ("s2", "a1", "b1", "a4", "a7", "b7")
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
        for part_name in MAPS:
            labelled, found = labelled_map(part_name, arguments.maps or Path(temporary)), list[np.ndarray]()
            trial = paid_trial(labelled, Path(temporary, part_name))
            run(trial, STYLES[0], _PATIENCE, _ACTIONS, partial(RecordingFinder, band(labelled.labels[0]), found))
            recorded[part_name] = np.concatenate(found)
    print("\n".join(report(recorded)))
