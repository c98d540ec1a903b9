from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import precision_recall_fscore_support

from maptriage.engine.legend import LandClass, Legend
from maptriage.engine.progress import Progress
from maptriage.engine.teaching.cross_validation import class_scores, held_out_scores, spatial_folds
from maptriage.engine.teaching.examples import Examples, Pool, balanced_subset
from maptriage.engine.teaching.fitting import fit, regress
from maptriage.engine.teaching.hyperparameters import DEFAULTS, INTERACTIVE
from maptriage.engine.teaching.interactive import InteractiveFit
from maptriage.engine.teaching.suggestion import suggest
from maptriage.engine.teaching.task import Task, match_classes
from maptriage.engine.teaching.tuning import Tuning, held_out, tune

TASK = Task(3, {"colour": 3, "texture": 3})
LEGEND = Legend(tuple(LandClass(code, name, "#000000") for code, name in enumerate("ABC")))


def blobs(counts, seed=0, spread=0.4):
    """Examples whose first block gives the class and whose second block is noise, scattered over 4,000 pixels."""
    generator = torch.Generator().manual_seed(seed)
    labels = torch.arange(len(counts)).repeat_interleave(torch.tensor(counts))
    features = spread * torch.randn(len(labels), 6, generator=generator)
    features[torch.arange(len(labels)), labels % 3] += 1
    return Examples(features, 4000 * torch.rand(len(labels), 2, generator=generator), labels, torch.arange(len(labels)))


def pool_of(examples):
    return Pool(examples.features, examples.places, torch.arange(len(examples))[:, None].expand(-1, 3))


def mapped(classifier, examples):
    return classifier.probabilities(examples.features, examples.places).argmax(dim=1)


def accuracy(classifier, examples):
    return float((mapped(classifier, examples) == examples.labels).float().mean())


def plain_kernel(first, second):
    weights = np.repeat([DEFAULTS.block_weights["colour"], DEFAULTS.block_weights["texture"]], 3)
    alike = np.exp(-np.hypot(cdist(first.features, second.features, w=weights), 0.01))
    apart = cdist(first.places, second.places)
    a, b, c, *lengths = DEFAULTS.spatial
    near, far = (1 / (1 + (apart / length) ** 2) for length in lengths)
    return alike * (1 + a * near + b * far) + c * far


def test_scores_are_those_of_kernel_ridge_regression():
    known, new = blobs([9, 5, 7]), blobs([4, 4, 4], seed=1)
    oracle = KernelRidge(alpha=DEFAULTS.noise, kernel="precomputed")
    oracle.fit(plain_kernel(known, known), np.eye(3)[known.labels] - 1 / 3)
    scores = regress(TASK, known, Tuning.initial(TASK)).scores(new.features, new.places)
    np.testing.assert_allclose(scores, oracle.predict(plain_kernel(new, known)), atol=2e-3)


@pytest.mark.parametrize("size", [1, 4])
def test_the_closed_form_equals_refitting_without_each_group(size):
    known = blobs([8, 8, 8])
    groups, targets = np.arange(24) // size, np.eye(3)[known.labels]
    covariance = plain_kernel(known, known) + 0.1 * np.eye(24)
    found = held_out(*map(torch.from_numpy, (covariance, targets, groups)))
    for out in (groups == group for group in set(groups)):
        expected = covariance[out][:, ~out] @ np.linalg.solve(covariance[~out][:, ~out], targets[~out])
        np.testing.assert_allclose(found[out], expected, atol=1e-8)


def test_tuning_favours_the_block_that_tells_the_classes_apart():
    colour, texture = (tune(TASK, blobs([30, 30, 30])).logs - Tuning.initial(TASK).logs)[:2]
    assert colour > 0 > texture


def test_identical_features_can_be_fitted():
    flat = blobs([200, 200], spread=1e-4)
    flat = replace(flat, features=flat.features + 3, places=flat.places / 4000)
    assert accuracy(fit(TASK, flat, pool_of(flat)), flat) == 1


def test_many_examples_are_fitted_with_few_centres():
    task = replace(TASK, settings=replace(DEFAULTS, max_centres=30, tuning_examples=60))
    many, new = blobs([900, 900, 900]), blobs([300, 300, 300], seed=1)
    classifier, ideal = fit(task, many), (new.features[:, :3].argmax(dim=1) == new.labels).float().mean()
    assert len(classifier.centres) == 30
    assert accuracy(classifier, new) > ideal - 0.02


def test_the_pool_corrects_for_class_shares_and_probabilities_stay_calibrated():
    known, photo = blobs([25, 25, 25], spread=0.5), blobs([1700, 200, 100], seed=1, spread=0.5)
    classifier = fit(TASK, known, pool_of(photo))
    assert accuracy(classifier, photo) > accuracy(fit(TASK, known), photo) + 0.03
    confidence = classifier.probabilities(photo.features, photo.places).amax(dim=1).mean()
    assert confidence == pytest.approx(accuracy(classifier, photo), abs=0.05)


def test_a_class_without_examples_is_never_mapped_among_255():
    known = blobs([2] * 254)
    classifier = fit(Task(255, TASK.sizes, settings=INTERACTIVE), known, pool_of(known))
    probabilities = classifier.probabilities(known.features, known.places)
    assert probabilities.isfinite().all()
    assert probabilities[:, 254].max() < 1e-9


def test_base_classes_are_kept_by_name_and_merged_by_alias():
    new = Legend((LandClass(1, "Other", "#000000", aliases=(2,)), LandClass(7, "a", "#000000")))
    assert match_classes(LEGEND, new) == (1, -1, 0)


def test_a_base_maps_kept_classes_alone_and_a_split_class_by_the_examples():
    def with_base(examples):
        base = torch.eye(2)[(examples.labels > 0).long()]
        return replace(examples, features=torch.cat([examples.features, base], dim=1))

    task, new = Task(3, {**TASK.sizes, "base classes": 2}, kept=(0, -1)), with_base(blobs([50, 50, 50], 1, 0.2))
    assert accuracy(fit(task, with_base(blobs([0, 4, 4], spread=0.2))), new) > 0.97


def test_a_subset_keeps_rare_classes_and_single_points():
    labels, groups = np.array([0] * 1000 + [0, 1, 1]), np.array([0] * 1000 + [1, 2, 3])
    chosen = balanced_subset(labels, groups, 10)
    assert len(chosen) == 10
    assert {1000, 1001, 1002} <= set(chosen)


def test_cross_validation_holds_out_whole_squares_and_scores_as_scikit_learn_does():
    known = blobs([40, 30, 3], spread=0.6)
    folds, squares = spatial_folds(known), (known.places // 256) @ torch.tensor([100.0, 1.0])
    assert all(len(folds[squares == square].unique()) == 1 for square in squares)
    logits = held_out_scores(TASK, known, Tuning.initial(TASK), folds, Progress.of(None))
    scores = class_scores(TASK, known, logits, LEGEND)
    _, recall, f1, counts = precision_recall_fscore_support(known.labels, logits.argmax(dim=1), zero_division=0)
    np.testing.assert_allclose([(x.recall, x.f1, x.samples) for x in scores], np.c_[recall, f1, counts], atol=1e-3)
    assert [score.needs_samples for score in scores] == [False, False, True]


def test_a_class_in_one_place_has_no_score():
    known = blobs([20, 20, 6])
    known.places[40:] = 5
    logits = held_out_scores(TASK, known, Tuning.initial(TASK), spatial_folds(known), Progress.of(None))
    assert class_scores(TASK, known, logits, LEGEND)[2].f1 is None


def test_the_suggestion_is_a_kind_of_cell_that_no_sample_is_like():
    photo = blobs([100, 100, 100], seed=1, spread=0.1)
    first, second = suggest(fit(TASK, blobs([5, 5, 0], spread=0.1)), pool_of(photo), 2)
    assert photo.labels[first[0]] == 2
    assert first != second


def test_a_click_changes_little_acts_where_it_is_made_and_is_undone_exactly():
    known, photo = blobs([6, 6, 6], spread=0.05), blobs([300, 300, 300], seed=1, spread=0.05)
    task = replace(TASK, settings=INTERACTIVE)
    known.features[:, 3], photo.features[:, 3], photo.features[:150, 3] = 0, 0, 1.5
    clicks, wrong = {number: known[[number]] for number in range(18)}, replace(photo[[0]], labels=torch.tensor([1]))
    live = InteractiveFit(task, pool_of(photo))
    assert live.classifier is None
    before, after = live.update(clicks), live.update({**clicks, "wrong": wrong})
    unrestricted = InteractiveFit(task, pool_of(photo)).update({**clicks, "wrong": wrong})
    changed = [float((mapped(x, photo) != mapped(before, photo)).float().mean()) for x in (after, unrestricted)]
    assert changed[0] <= INTERACTIVE.anchor_limit < 0.1 < changed[1]
    assert mapped(after, wrong) == 1
    assert live.update(clicks) is before
