"""``make test-figures``: what the starter model and the default queue promise, on real scenes."""

from statistics import mean

import pytest

from benchmarks import dubai, learning, precision, review, second_opinion
from maptriage.engine import segment
from maptriage.engine.inference.devices import native_bf16
from maptriage.engine.models.save_load import load_model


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
    assert reviews.found["expected-error"] >= max(0.4, 0.6 * reviews.found["oracle"])
    assert reviews.found["expected-error"] > reviews.found["boundary"]


def test_audit_intervals_hold_the_truth(reviews):
    held = [share for row in reviews.coverage.values() for share in (row.whole, row.first_half)]
    assert len(held) == 8
    assert 0.93 <= min(held) <= max(held) <= 0.99


def test_windows_leave_no_seams(figures):
    assert max(figures.seam_ratios) <= 1.3


def test_learning_beats_the_fixed_orders_pooled_and_trails_by_at_most_two_points_on_each_scene(figures, data, folder):
    maps = sorted(folder.glob("*_classes.tif"))
    pooled, *scenes = (
        learning.measure(some, data / "dubai/test/label", "polygon", seeds=1) for some in (maps, maps[:1], maps[1:])
    )
    assert min(pooled["Learning"], pooled["With mistakes"]) > max(1.03 * pooled["Fixed"], pooled["boundary"])
    assert all(scene["Learning"] >= scene["Fixed"] - 0.02 for scene in scenes)


def test_a_second_opinion_finds_most_of_the_changed_area_early(data, tmp_path):
    photos = sorted((data / "dubai/test/image").glob("*.tif"))
    maps = [sheet.classes for sheet in segment(photos, tmp_path, measures=["risk"], probabilities=True).sheets]
    trials = second_opinion.measure(maps, data / "dubai/test/label", seeds=5, ways=second_opinion.WAYS[:1])
    assert mean(trial.found for scene in trials.values() for trial in scene) >= 0.6


def test_bf16_and_int8_agree_with_fp32(data, tmp_path):
    """bf16 is left out where the CPU would emulate it."""
    found = precision.measure(data / "dubai/test", tmp_path, ["int8", *["bf16"] * native_bf16(cuda=False)])
    assert found["int8"].least_pixels >= 0.99
    assert max(abs(found["int8"].aurocs["risk"]), abs(found["int8"].found)) < 0.005
    if "bf16" in found:
        assert found["bf16"].pixels >= 0.995
        assert max(map(abs, found["bf16"].aurocs.values())) <= 0.002
