"""Fit the weights of suggestions on scripted reviews of parts of the train scenes and of the FLAIR tiles.

It prints the tables of ``engine/suggesting/weights.py``. The val and test scenes take no part.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from maptriage.engine import Review, queue
from maptriage.engine.export.corrected_map import CorrectedMap
from maptriage.engine.legend import NO_CLASS
from maptriage.engine.progress import Progress
from maptriage.engine.rasters.classes import ClassRaster
from maptriage.engine.rasters.reading import open_raster, window_of
from maptriage.engine.similar.finder import SimilarFinder
from maptriage.engine.simulation.ground_truth import compare_with_reference
from maptriage.engine.store.queue_items import Unit
from maptriage.engine.suggesting.candidates import PATCH_SIGNALS, find_candidates
from maptriage.engine.suggesting.signals import PIXEL_SIGNALS, STEP, UnitSignals
from maptriage.engine.suggesting.suggester import Suggester
from maptriage.engine.suggesting.surroundings import MARGIN, read_surroundings, unit_box
from maptriage.engine.suggesting.weights import Weights

from .fitting_maps import LabelledMap, labelled_map
from .scenes import require_data

MAPS = ("a1", "a4", "a7", "b7", "p1", "p4", "p7", "flair")
_UNITS, _PIXEL_SHARE, _REVIEWER = 26, 0.02, "scripted"

Record = tuple[UnitSignals, np.ndarray]
"""What was known around a unit at one moment of a review, and the true class indices there."""


def recorded(labelled: LabelledMap, folder: Path) -> Iterator[Record]:
    """Yield the first units before any decision, and then during a review that fixes up to three errors in each."""
    path, progress = queue(labelled.classes, folder / "q.gpkg", image=labelled.photos, audit=0).queue, Progress.of(None)
    review, finder, random = Review(path, _REVIEWER), SimilarFinder(path, _REVIEWER), np.random.default_rng(0)
    units, suggester, corrected = review.units()[:_UNITS], Suggester(finder), CorrectedMap(path, [], progress)
    truths = compare_with_reference(corrected, labelled.labels, units, [], progress, (str(NO_CLASS),)).unit_truths

    def record(unit: Unit) -> Iterator[Record]:
        finder.refresh()
        around = read_surroundings(finder.sheets, unit, unit_box(finder.sheets, unit) or (0, 0, 1, 1), MARGIN)
        with open_raster(labelled.labels[unit.sheet]) as dataset:
            labels = ClassRaster(dataset, corrected.legend).read(window_of(around.box))
        if seen := suggester.observe(around, progress):
            yield seen.signals, labels[::STEP, ::STEP]

    for unit in units:
        yield from record(unit)
    for unit in units:
        truth = truths[unit.unit_id]
        fixes = sorted(truth.fixes, key=lambda fix: -fix[2])[: random.integers(4)]
        yield from record(unit)
        for wkb, code, _ in fixes:
            review.draw(wkb, code, unit_id=unit.unit_id)
        if fixes and random.random() < 0.5:
            yield from record(unit)
        is_clean = truth.wrong - sum(fix[2] for fix in fixes) < 0.05 * truth.labelled
        review.decide(unit.unit_id, "correct" if is_clean or random.random() < 0.3 else "wrong")


def pixel_weights(records: Sequence[Record]) -> np.ndarray:
    """Fit a multinomial logistic regression on whether a pixel truly has the new class, the old one or a third."""
    random, signals, outcomes = np.random.default_rng(0), [], []
    for unit, truth in records:
        for new, index in enumerate(unit.indices):
            at = np.nonzero(unit.pointed_to(new) & (truth != NO_CLASS) & (random.random(truth.shape) < _PIXEL_SHARE))
            signals.append(unit.values(new, *at))
            outcomes.append(np.select([truth[at] == index, truth[at] == unit.indices[unit.classes[at]]], [0, 1], 2))
    model = LogisticRegression(fit_intercept=False, C=0.05, solver="newton-cholesky")
    weights = model.fit(np.concatenate(signals).astype(float), np.concatenate(outcomes)).coef_
    return np.asarray(weights[:2] - weights[2]).round(2)


def patch_weights(records: Sequence[Record], weights: Weights) -> np.ndarray:
    """Fit a logistic regression on whether a patch makes more pixels right than wrong."""
    signals, improves = [], []
    for unit, truth in records:
        for patch in find_candidates(unit, weights, {}):
            labels = truth[patch.area][patch.mask]
            signals.append(patch.signals)
            improves.append((labels == unit.indices[patch.new]).sum() > (labels == unit.indices[patch.old]).sum())
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return np.asarray(model.fit(signals, improves).coef_[0]).round(2)


def report(records: Sequence[Record]) -> Iterator[str]:
    """Yield the lines of the two tables of weights."""
    after_fixes = [(unit.without_model, truth) for unit, truth in records if unit.fixes.any()]
    pixels = pixel_weights(records), pixel_weights(after_fixes)
    for column, name in enumerate(PIXEL_SIGNALS):
        yield f'    "{name}": {tuple(tuple((weights[:, column] + 0).tolist()) for weights in pixels)},'
    yield ""
    for name, weight in zip(PATCH_SIGNALS, patch_weights(records, Weights(*pixels, np.zeros(0))).tolist()):
        yield f'    "{name}": {weight},'


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--maps", type=Path, help="a folder that keeps the maps between runs")
    arguments = parser.parse_args()
    require_data(parser)
    with tempfile.TemporaryDirectory() as temporary, torch.no_grad():
        maps = {name: labelled_map(name, arguments.maps or Path(temporary)) for name in MAPS}
        print("\n".join(report([x for name, each in maps.items() for x in recorded(each, Path(temporary, name))])))
