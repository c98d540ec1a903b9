"""Evaluating probability rasters in the forms in which other tools save them."""

import shutil

import numpy as np
import predictions
import pytest
from samples import Recorder, refused, write


@pytest.fixture
def sheets(tmp_path):
    (test,), validation = predictions.make(tmp_path, 1)
    return test, validation


def test_bytes_in_another_order_without_photos_score_as_floats_do(sheets, tmp_path):
    for sheet, names in zip(sheets, (["p_forest", "P_Road", "p_land"], ["70", "20", "10"])):
        values = (sheet.probabilities["ours"] * 255).round().astype(np.uint8)
        write(tmp_path / f"bytes/{sheet.name.upper()}.tif", values[::-1], names, **sheet.place)
        scaled = np.interp(sheet.bald, np.sort(sheet.bald.ravel()), np.linspace(0, 65535, sheet.bald.size))
        write(tmp_path / f"bytes/{sheet.name}_uncertainty.tif", scaled.astype(np.uint16), ["BALD"], **sheet.place)
    shutil.rmtree(tmp_path / "image")
    exact, rounded = predictions.metrics(tmp_path, ("ours", "bytes"))["models"]
    for key, tolerance in (("miou_all", 0.003), ("ece", 0.003), ("nll", 0.01), ("temperature", 0.05)):
        assert rounded[key] == pytest.approx(exact[key], abs=tolerance), key
    assert rounded["auroc"]["bald"] == pytest.approx(exact["auroc"]["bald"], abs=0.002)


def test_what_would_be_misread_is_refused(sheets, tmp_path):
    sheet = sheets[0]
    painted = np.array([[232, 220, 192], [99, 99, 99], [26, 150, 65]], np.uint8)[sheet.indices].transpose(2, 0, 1)
    for code, name, values, names in (
        ("measure_range", "uncertainty", sheet.bald - 9999, ["bald"]),
        ("uneven_sums", "probabilities", painted, None),
        ("band_order", "probabilities", sheet.probabilities["ours"], ["Forest", "Road", "Background"]),
    ):
        write(tmp_path / f"ours/s0_{name}.tif", values, names, **sheet.place)
        with refused(code, f"s0_{name}.tif"):
            predictions.metrics(tmp_path)


def test_holes_in_the_predictions_are_reported(sheets, tmp_path):
    sheet, feedback = sheets[0], Recorder()
    unsure = sheet.probabilities["ours"].max(axis=0) < 0.9
    write(tmp_path / "ours/s0_probabilities.tif", sheet.probabilities["ours"] * ~unsure, **sheet.place)
    (found,) = predictions.metrics(tmp_path, report=True, feedback=feedback)["models"]
    assert found["unmapped_share"] == pytest.approx(unsure[sheet.scored].mean())
    assert feedback.warnings == ["fill_assumed", "unmapped_labels"]
    assert "has no prediction for" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_unlabelled_tiles_add_no_review_cost(sheets, tmp_path):
    sheet = sheets[0]
    wrong = (sheet.probabilities["ours"].argmax(axis=0) + 1) % 3
    labels = np.where(np.arange(90) < 40, np.array([10, 20, 70], np.uint8)[wrong], 255).astype(np.uint8)
    write(tmp_path / "label/s0.tif", labels, **sheet.place)
    (found,) = predictions.metrics(tmp_path)["models"]
    assert list(found["policies"][0]["capture_at_20"].values()) == pytest.approx([0.2] * 6)
