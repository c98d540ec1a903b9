"""The parts of ``check`` that have an independent oracle, and the order of its queue."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from maptriage.engine.active_learning.repeats import RepeatedAlarms
from maptriage.engine.checking.class_pairing import model_class_names, propose_pairs
from maptriage.engine.checking.held_out import FOLDS, fit_folds
from maptriage.engine.checking.hyperparameters import DEFAULTS
from maptriage.engine.checking.model_opinion import Mixture
from maptriage.engine.checking.object_classifier import ObjectClassifier
from maptriage.engine.checking.regions import BlockLabeller, RegionSums
from maptriage.engine.checking.separability import separability
from maptriage.engine.legend import NO_CLASS
from maptriage.engine.models.taught.classifier import Kernel
from maptriage.engine.progress import Progress
from maptriage.engine.rasters.reading import blocks
from maptriage.engine.teaching.examples import Examples


@given(st.integers(0, 10**6), st.integers(2, 9))
def test_labelling_in_blocks_finds_the_regions_that_scipy_finds(seed, side):
    keys = np.random.default_rng(seed).choice([0, 0, 1, NO_CLASS], (13, 17))
    keys[side : 2 * side, side : 2 * side] = NO_CLASS
    labeller, pieces = BlockLabeller(17), np.full(keys.shape, -1)
    for window in blocks(keys.shape, side, side):
        if (keys[window.toslices()] == NO_CLASS).all():
            labeller.skip(window)
        else:
            pieces[window.toslices()] = labeller.label(window, keys[window.toslices()])
    region_of, region_keys = labeller.regions()
    for key in (0, 1):
        expected, count = ndimage.label(keys == key)
        assert len(set(zip(expected[keys == key], region_of[pieces[keys == key]]))) == count == sum(region_keys == key)


def test_a_fold_is_predicted_as_by_a_ridge_regression_without_it_and_its_buffer():
    generator = torch.Generator().manual_seed(0)
    kernel = Kernel(torch.ones(4), torch.tensor([0.4, 0.05, 0.02, 99, 250]))
    features, places = torch.randn(120, 4, generator=generator), 500 * torch.rand(120, 2, generator=generator)
    labels, folds = features[:, :3].argmax(dim=1), np.arange(120) % FOLDS
    covariance, own = kernel(features, places, features, places).double().numpy(), folds == 2
    buffered = np.random.default_rng(0).random((120, FOLDS)) < 0.3
    seen = ~own & ~buffered[:, 2]
    weights = np.linalg.solve(covariance[seen][:, seen] + 0.5 * np.eye(sum(seen)), np.eye(3)[labels[seen]] - 1 / 3)
    for given_labels in (labels, torch.where(torch.from_numpy(seen), labels, (labels + 1) % 3)):
        examples = Examples(features, places, given_labels, torch.arange(120))
        classifiers, _ = fit_folds(examples, folds, 3, kernel, 0.5, 120, Progress.of(None), buffered)
        scores = classifiers.scores(features[own], places[own])[:, 2].numpy()
        assert scores == pytest.approx(covariance[own][:, seen] @ weights + 1 / 3, abs=0.02)


def test_objects_that_all_look_the_same_can_be_fitted():
    generator, classes, count = np.random.default_rng(0), np.arange(60) % 2, 60
    places = generator.uniform(0, 500, (count, 2))
    moments = 400 * np.column_stack([np.ones(count), places, places**2, places.prod(axis=1)])
    colours = 400 * np.tile([3000.0, 9e6], (count, 1)) + generator.normal(0, 1, (count, 2))
    sums = RegionSums(moments, np.ones((count, 4), np.float32), colours, np.full((count, 3), 30, np.float32))
    folds = np.arange(count) // 10
    classifier = ObjectClassifier(sums, (classes, folds), 2, torch.ones(4), DEFAULTS, Progress.of(None))
    assert classifier.probabilities(sums, folds, np.full((count, 2), 0.5)) == pytest.approx(0.5, abs=0.25)


@pytest.mark.parametrize(("objects", "twins"), [(12, [(0, 1)]), (5, [])])
def test_a_class_that_is_always_taken_for_another_is_unclear_unless_its_few_objects_may_be_wrong(objects, twins):
    labels = np.repeat([0, 1, 2], [30, objects, 30])
    probabilities = np.array([[0.9, 0.05, 0.05], [0.7, 0.25, 0.05], [0.05, 0.05, 0.9]])[labels]
    assert separability(probabilities, labels, np.arange(len(labels)), DEFAULTS.least_separation).twins == twins


def test_a_model_argues_only_between_classes_that_it_tells_apart():
    mixture = Mixture(np.array([[1, 0], [1, 0], [0, 1], [0, 0]], bool), weight=0.5)
    own, taught = np.array([[0.3, 0.1, 0.4, 0.2]] * 2, np.float32), np.ones(4, bool)
    mixed = mixture(own, np.array([[1, 0], [np.nan, np.nan]], np.float32), taught)
    assert mixed == pytest.approx(np.array([[0.45, 0.15, 0.2, 0.2], own[1]]), abs=1e-3)


def test_the_proposed_pairs_follow_names_and_meanings():
    names = ["water", "Apartment buildings", "Forest land", "도로", "Greenhouse"]
    assert propose_pairs(names, model_class_names("starter")) == [["Water"], ["Building"], ["Vegetation"], ["Road"], []]


def test_repeats_of_a_rejected_alarm_sink_and_an_accepted_one_lifts_them(tmp_path):
    stored = {"score": [0.9, 0.8, 0.7, 0.3, 0.2], "runner_up": [2, 2, 2, 3, 2], "appearance_1": [0, 0.1, 3, 0, 0]}
    with closing(sqlite3.connect(tmp_path / "queue.gpkg")) as connection, connection:
        connection.execute("CREATE TABLE unit_traits (name, data)")
        rows = [(name, np.array(values, "<f4").tobytes()) for name, values in stored.items()]
        connection.executemany("INSERT INTO unit_traits VALUES (?, ?)", rows)
    info = SimpleNamespace(legend=SimpleNamespace(codes=[1, 2, 3]))
    rule = RepeatedAlarms(tmp_path / "queue.gpkg", info, SimpleNamespace(ids=np.arange(1, 6), codes=np.ones(5, int)))
    assert rule.priorities([], [4]) == pytest.approx(stored["score"])
    assert (np.argsort(-rule.priorities([0], [])[1:]) + 1).tolist() == [2, 3, 1, 4]
    assert rule.priorities([0], [4])[1] > 3 * rule.priorities([0], [])[1]
