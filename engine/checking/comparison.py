"""Comparing sheets of a map with their photos: learning the classes from the map, and judging every object by that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ..progress import Progress
from ..teaching.task import Task
from ..teaching.tuning import tune
from .disputes import Judge, Parts, Verdicts, find_disputes
from .held_out import fit_folds
from .hyperparameters import Hyperparameters
from .likelihood import Candidates
from .model_opinion import Mixture
from .object_classifier import ObjectClassifier
from .regions import RegionSums, sum_rows
from .scratch import ScratchArray
from .separability import Separability, separability
from .sheet import ComparedSheet
from .survey import Folds, MapObjects, Survey, draw_examples


@dataclass(frozen=True)
class Comparison:
    """The places where the photos may contradict the map.

    Attributes:
        wholes: The objects that could be judged.
        parts: The disputed parts of objects.
        part_sheets: The position of each part's sheet.
        part_pieces: Each part's polygons, in the pixels of its sheet's photo.
        unclear: The classes that cannot be told apart.
        rare: The indices of the classes that have too few objects to be learned.
        feature_weights: The weight of each feature in the squared distance of two cells.
    """

    wholes: Candidates
    parts: Candidates
    part_sheets: np.ndarray
    part_pieces: list[list[shapely.Polygon]]
    unclear: Separability
    rare: list[int]
    feature_weights: np.ndarray


def compare(
    sheets: Sequence[tuple[ComparedSheet, ScratchArray]],
    objects: MapObjects,
    found: Survey,
    learning: tuple[Mapping[str, int], Mixture | None],
    limits: tuple[int, Hyperparameters],
    progress: Progress,
) -> Comparison | None:
    """Judge the map, or return None if it has no object that is large enough to learn from.

    Args:
        sheets: Each sheet, with the array that gets its pixels' doubt.
        objects: The map's objects.
        found: The result of the first pass.
        learning: The number of features in each block, and how a model's opinion is added if there is one.
        limits: The fewest pixels of a change, and the other settings.
        progress: Receives progress and allows cancelling.
    """
    (fewest, settings), count, pixels = limits, objects.class_count, found.sums.pixels
    compared = [sheet for sheet, _ in sheets]
    large = np.flatnonzero(pixels[count:] >= fewest) + count
    if not len(large) or all(owners.max() < 0 for owners in found.owners):
        return None
    judge, unclear = _learn(compared, objects, found, learning, settings, progress.part(0, 0.2, "Learning"))
    by_object, by_sheet = np.zeros((len(pixels), count + 3)), []
    for (sheet, doubts), part in progress.part(0.2, 0.95).shares(sheets):
        step = part.part(0, 1, f"Comparing {sheet.photo.path.name} with the photo")
        by_sheet.append(find_disputes(sheet, objects, judge, (by_object, doubts), limits, step))
    mapped, folds = objects.classes[large], judge.folds.at(large, found.sums.places[large])
    weights, sums = judge.classifiers.kernel.feature_weights, found.sums[large]
    classifier = ObjectClassifier(sums, (mapped, folds), count, weights, settings, progress.part(0.95, 1))
    is_known = judge.known[folds, mapped] | judge.folds.is_cut[large]
    rare = sorted(set(mapped[~is_known].tolist()))
    # The only object of its class is suspected if it looks just like those of another class.
    is_known[~is_known] = classifier.is_familiar(sums[~is_known], folds[~is_known])
    by_objects = sum_rows(by_object[large, :count] / pixels[large, None], mapped, count)
    by_pixels = sum_rows(by_object[:, :count], objects.classes, count)
    usual = [x / x.sum(axis=1, keepdims=True).clip(1e-9) for x in (by_objects, by_pixels)]

    def candidates(hosts: np.ndarray, own: RegionSums, verdicts: np.ndarray, confusion: np.ndarray) -> Candidates:
        classes, own_folds = objects.classes[hosts], judge.folds.at(hosts, own.places)
        by_cells = Verdicts.of_columns(verdicts)
        opinions = by_cells, classifier.probabilities(own, own_folds, by_cells.probabilities / own.pixels[:, None])
        return Candidates.of(hosts, own, opinions, classes, (judge.alike, confusion), pixels[hosts])

    judged = large[is_known & ~judge.alike[mapped].all(axis=1) & (large != objects.background)]
    wholes = candidates(judged, found.sums[judged], by_object[judged], usual[0])
    nothing = Parts(large[:0], sums[large[:0]], by_object[:0], [])
    parts = [each or nothing for each in by_sheet]
    hosts, verdicts = np.concatenate([x.objects for x in parts]), np.concatenate([x.verdicts for x in parts])
    disputed = candidates(hosts, RegionSums.join([x.sums for x in parts]), verdicts, usual[1])
    part_sheets = np.repeat(np.arange(len(parts)), [len(x.objects) for x in parts])
    pieces = [own for each in parts for own in each.pieces]
    return Comparison(wholes, disputed, part_sheets, pieces, unclear, rare, weights.numpy())


def _learn(
    sheets: Sequence[ComparedSheet],
    objects: MapObjects,
    found: Survey,
    learning: tuple[Mapping[str, int], Mixture | None],
    settings: Hyperparameters,
    progress: Progress,
) -> tuple[Judge, Separability]:
    """Fit the classifier of cells for each fold, and find the classes that it cannot tell apart."""
    (sizes, mixture), count, folds = learning, objects.class_count, Folds(sheets, objects, found, settings)
    examples, owners, opinions = draw_examples(sheets, objects, found, folds, settings.examples)
    progress.report(0.1)
    task, labels, own_folds = Task(count, sizes), examples.labels.numpy(), folds.at(owners, examples.places.numpy())
    fitting = tune(task, examples).kernel(task), settings.noise, settings.centres, progress.part(0.4, 1)
    buffered = folds.buffered(owners, examples.places.numpy(), labels)
    classifiers, held_out = fit_folds(examples, own_folds, count, *fitting, buffered)
    taught = known = classifiers.taught.numpy()
    if mixture:
        mixture, known = mixture.fitted(held_out, opinions, labels), taught | mixture.paired
        held_out = mixture(held_out, opinions, taught[own_folds])
    groups, is_known = np.where(folds.is_cut[owners], -1 - examples.groups.numpy(), owners), known[own_folds, labels]
    unclear = separability(held_out[is_known], labels[is_known], groups[is_known], settings.least_separation)
    return Judge(classifiers, folds, unclear.alike(count), known, mixture), unclear
