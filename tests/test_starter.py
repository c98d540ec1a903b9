"""What the starter model and the default queue promise, on real scenes."""

import numpy as np
import pytest
import samples
from matplotlib.image import imread

from benchmarks import dubai, review, scoring
from maptriage.engine.models.folder import STARTER, load_model
from scripts import demo


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dubai")


@pytest.fixture(scope="module")
def figures(data, folder):
    return dubai.measure(data, "test", folder, measures=["msp"])


@pytest.fixture(scope="module")
def reviews(figures, data, folder):
    return review.measure(folder, data / "dubai/test/label", policies=("expected-error", "boundary"), budgets=(0.2,))


def test_the_starter_is_small_calibrated_and_described():
    card = load_model(None).card
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 12_000_000
    assert 0.5 < card.temperature < 5
    assert "no production model" in card.description
    assert "Humans in the Loop" in card.credits[0]


def test_its_accuracy_is_what_the_card_says(figures):
    assert figures.aurocs["msp"] >= 0.85
    stated = load_model(None).card.accuracy
    assert [figures.miou, figures.aurocs["msp"]] == pytest.approx([stated["miou"], stated["msp_auroc"]], abs=0.005)


def test_the_default_queue_beats_random_order_and_nears_the_oracle(figures):
    found = {name: shares[0.2] for name, shares in figures.captured.items()}
    assert found["expected-error"] >= 2.3 * found["random"]
    assert found["expected-error"] >= 0.85 * found["oracle"]


def test_the_polygon_queue_beats_boundary_and_nears_the_oracle(reviews):
    assert reviews.met["expected-error"] >= max(0.4, 0.6 * reviews.met["oracle"])
    assert reviews.met["expected-error"] > reviews.met["boundary"]


def test_audit_intervals_hold_the_truth(reviews):
    held = [share for row in reviews.coverage.values() for share in (row.whole, row.first_half)]
    assert len(held) == 8
    assert 0.93 <= min(held) <= max(held) <= 0.99


def test_windows_leave_no_seams(figures):
    assert max(figures.seam_ratios) <= 1.3


def test_the_seam_ratio_sees_a_seam():
    classes = samples.scene(200, 200)[1]
    assert scoring.seam_ratio(classes, 96, 32) < 1.5
    classes[:, 96:] = classes[::-1, 96:]
    assert scoring.seam_ratio(classes, 96, 32) > 2


def test_capture_on_a_worked_example():
    pixels, errors = np.array([100, 200, 700]), np.array([10, 60, 30])
    assert scoring.captured(pixels, errors) == pytest.approx((10 + 60 / 2) / 100)
    assert scoring.oracle(pixels, errors) == pytest.approx(0.6)


def test_the_demo_draws_its_preview(tmp_path, monkeypatch, capsys):
    photo = samples.write(tmp_path / "my photo.tif", samples.scene(300, 400)[0])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MAPTRIAGE_DEMO_IMAGE", photo.name)
    assert demo.main() == 0
    preview = tmp_path / "demo/results/my photo/preview.png"
    assert f"Open {preview}" in capsys.readouterr().out
    outline = np.abs(imread(preview)[..., :3] - np.array([0xFF, 0x17, 0x44]) / 255).max(axis=-1) < 0.01
    assert outline.sum() > 1000
