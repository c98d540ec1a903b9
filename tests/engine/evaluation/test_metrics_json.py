"""The metrics of one evaluation, checked against scikit-learn, SciPy and the definitions computed directly."""

import numpy as np
import predictions
import pytest
from predictions import pooled
from scipy import ndimage, stats
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from maptriage.engine.evaluation.bootstrap import draws


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    sheets, validation = predictions.make(folder, skills={"weak": 1.5, "ours": 2.5})
    return sheets, validation, predictions.metrics(folder, ("ours", "weak"), replicates=200)


@pytest.fixture(scope="module")
def found(case):
    return case[2]["models"][0]


@pytest.fixture(scope="module")
def pixels(case):
    reference, probabilities = pooled(case[0])
    return reference, probabilities.argmax(axis=1), probabilities


def ece(right, confidence):
    accuracy, mean = calibration_curve(right, confidence.clip(max=1), n_bins=15)
    counts = np.histogram(confidence.clip(max=1), 15, (0, 1))[0]
    return np.average(np.abs(accuracy - mean), weights=counts[counts > 0])


def miou(reference, predicted):
    return sk.jaccard_score(reference, predicted, average="macro")


def test_classification(found, pixels):
    reference, predicted, _ = pixels
    assert found["confusion"] == sk.confusion_matrix(reference, predicted).tolist()
    foreground = reference > 0
    expected = {
        "miou_all": miou(reference, predicted),
        "miou_gt_fg": sk.jaccard_score(reference[foreground], predicted[foreground], labels=[1, 2], average="macro"),
        "overall_accuracy": sk.accuracy_score(reference, predicted),
        "kappa": sk.cohen_kappa_score(reference, predicted),
        "macro_f1": sk.f1_score(reference, predicted, average="macro"),
        "omission": 1 - sk.recall_score(foreground, predicted > 0),
        "commission": 1 - sk.precision_score(foreground, predicted > 0),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-12)
    table = [[row[key] for row in found["classes"].values()] for key in ("precision", "recall", "f1", "pixels", "iou")]
    scores = [
        *sk.precision_recall_fscore_support(reference, predicted),
        sk.jaccard_score(reference, predicted, average=None),
    ]
    np.testing.assert_allclose(table, scores, rtol=1e-12)


def test_error_detection_with_balds_tiny_values(case, found, pixels):
    reference, predicted, probabilities = pixels
    wrong = reference != predicted
    measures = {
        "risk": 1 - softmax(np.log(probabilities) / found["temperature"], axis=1).max(axis=1),
        "msp": 1 - probabilities.max(axis=1),
        "entropy": stats.entropy(probabilities, axis=1),
        "bald": np.concatenate([sheet.bald[sheet.scored] for sheet in case[0]]),
    }
    assert np.median(measures["bald"]) < 1e-8
    for name, values in measures.items():
        assert found["auroc"][name] == pytest.approx(sk.roc_auc_score(wrong, values), abs=1e-4)
        assert found["auprc"][name] == pytest.approx(sk.average_precision_score(wrong, values), abs=1e-4)
        curves = [
            [np.mean(ordered[: round(len(wrong) * (1 - step / 100))]) for step in range(100)]
            for ordered in (wrong[np.argsort(values)], np.sort(wrong))
        ]
        np.testing.assert_allclose(found["sparsification"][name], curves[0], atol=1e-3)
        assert found["ause"][name] == pytest.approx(np.mean(np.subtract(*curves)), abs=1e-4)


def test_calibration_with_the_temperature_of_validation(case, found, pixels):
    reference, predicted, before = pixels
    labels, held_out = pooled([case[1]])
    best = minimize_scalar(lambda t: sk.log_loss(labels, softmax(np.log(held_out) / t, axis=1)), bounds=(0.5, 5)).x
    assert (found["temperature"], found["temperature_from"]) == (pytest.approx(best, abs=1e-3), "validation")
    right, foreground = reference == predicted, reference > 0
    for end, temperature in (("", 1), ("_calibrated", found["temperature"])):
        probabilities = softmax(np.log(before) / temperature, axis=1)
        confidence = probabilities.max(axis=1)
        expected = {
            "ece": ece(right, confidence),
            "ece_foreground": ece(right[foreground], confidence[foreground]),
            "nll": sk.log_loss(reference, probabilities),
            "brier": sk.brier_score_loss(reference, probabilities),
        }
        assert {key: found[key + end] for key in expected} == pytest.approx(expected, abs=1e-5)


def test_threshold_conditions(found, pixels):
    reference, predicted, probabilities = pixels
    assert [row["threshold"] for row in found["thresholds"]] == [0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
    for row in found["thresholds"]:
        kept = probabilities.max(axis=1) >= row["threshold"]
        reassigned = predicted * kept
        expected = {
            "coverage": kept.mean(),
            "selective_accuracy": np.mean((reference == predicted)[kept]),
            "miou": miou(reference, reassigned),
            "ece": ece(reference == reassigned, probabilities.max(axis=1)),
        }
        assert {key: row[key] for key in expected} == pytest.approx(expected, abs=1e-6)


def test_regions_and_sheets_far_from_training(case, found):
    sheets, _, whole = case
    parts = (
        (found["regions"]["A"], sheets[:4]),
        (found["regions"]["B"], sheets[4:]),
        (found["far_from_training"], sheets[5:]),
    )
    for figures, members in parts:
        reference, probabilities = pooled(members)
        predicted = probabilities.argmax(axis=1)
        assert figures["miou_all"] == pytest.approx(miou(reference, predicted))
        auroc = sk.roc_auc_score(reference != predicted, -probabilities.max(axis=1))
        assert figures["auroc"]["msp"] == pytest.approx(auroc, abs=1e-4)
    assert whole["dataset"]["median_km_to_training"] == 5


def test_boundary_pixels_lie_within_two_of_another_class(case, found):
    pixels = errors = 0
    for sheet in case[0]:
        edge = np.zeros_like(sheet.scored)
        for index in range(3):
            others = sheet.scored & (sheet.indices != index)
            edge |= sheet.scored & (sheet.indices == index) & ndimage.binary_dilation(others)
        zone = ndimage.binary_dilation(edge, np.ones((3, 3))) & sheet.scored
        pixels += zone.sum()
        errors += np.sum(zone & (sheet.probabilities["ours"].argmax(axis=0) != sheet.indices))
    assert found["zones"]["boundary"]["pixels"] == pixels
    assert found["zones"]["boundary"]["error_rate"] == pytest.approx(errors / pixels)


def test_the_bootstrap_resamples_sheets_and_pairs_the_models(case, found):
    sheets, _, whole = case
    assert whole["bootstrap"] == {"unit": "sheets", "units": 10, "replicates": 200}
    counts = np.concatenate(list(draws(10, 200, 0)))
    assert (counts.sum(axis=1) == 10).all()

    def accuracies(source):
        right = [np.sum(labels == guessed.argmax(axis=1)) for labels, guessed in (pooled([x], source) for x in sheets)]
        return counts @ right / (counts @ [sheet.scored.sum() for sheet in sheets])

    def bounds(interval):
        return interval["low"], interval["high"]

    ours, weak = accuracies("ours"), accuracies("weak")
    assert bounds(found["intervals"]["overall_accuracy"]) == pytest.approx(np.percentile(ours, (2.5, 97.5)))
    paired = whole["model_differences"][0]["metrics"]["overall_accuracy"]
    assert bounds(paired) == pytest.approx(np.percentile(ours - weak, (2.5, 97.5)))
    reference, probabilities = pooled(sheets)
    wrong, uncertainty = reference != probabilities.argmax(axis=1), -probabilities.max(axis=1)
    aurocs = [sk.roc_auc_score(wrong, uncertainty, sample_weight=row.repeat(len(wrong) // 10)) for row in counts]
    assert bounds(found["intervals"]["auroc.msp"]) == pytest.approx(np.percentile(aurocs, (2.5, 97.5)), abs=2e-4)
