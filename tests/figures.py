"""``make test-figures``: what the starter model and the default queue promise, on real scenes."""

import pytest

from benchmarks import dubai, review
from maptriage.engine.models.folder import load_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dubai")


@pytest.fixture(scope="module")
def figures(data, folder):
    return dubai.measure(data, "test", folder, measures=["msp"])


@pytest.fixture(scope="module")
def reviews(figures, data, folder):
    return review.measure(folder, data / "dubai/test/label", policies=("expected-error", "boundary"), budgets=(0.2,))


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
