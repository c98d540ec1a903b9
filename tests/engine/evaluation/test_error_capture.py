import json

import geopandas
import numpy as np
import predictions
import pytest
import samples
from samples import write

from maptriage.engine import evaluate, queue, segment
from maptriage.engine.evaluation import error_capture

# Tiles of 400 pixels in a row: reference foreground, how much of it is missed, false foreground, and BALD.
WORKED = [(300, 30, 0, 0.2), (20, 10, 0, 0.5), (0, 0, 40, 0.9), (80, 20, 0, 0.4), (100, 0, 0, 0.1)]


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    folder, at = tmp_path_factory.mktemp("worked"), np.arange(400).reshape(20, 20)
    reference = np.hstack([at < size for size, *_ in WORKED])
    mapped = np.hstack([(at >= missed) & (at < size + false) for size, missed, false, _ in WORKED])
    write(folder / "label/a.tif", reference.astype(np.uint8))
    write(folder / "ours/a_probabilities.tif", np.where([~mapped, mapped], 0.8, 0.2).astype(np.float32))
    bald = np.hstack([np.full((20, 20), tile[3], np.float32) for tile in WORKED])
    write(folder / "ours/a_uncertainty.tif", bald, ["bald"])
    (folder / "legend.csv").write_text("code,name,background\n0,Land,yes\n1,Road,\n")
    with predictions.without_report():
        result = evaluate(folder, folder / "out", predictions=folder / "ours", tile_size=20, replicates=0)
    return json.loads(result.metrics.read_bytes())["models"][0]


def test_the_reference_conditioned_review_costs_foreground_area(worked):
    """The order is 2, 4, 1, 5, and last the tile with no foreground. A fifth of the foreground is tiles 2 and 4."""
    review = worked["reference_review"]
    assert (review["deployable"], review["capture"]) == (False, pytest.approx((10 + 20) / 100))
    row = review["variants"][1]
    assert row["area_for_50"] == pytest.approx((20 + 80 + 300 * 20 / 30) / 500)
    assert row["area_for_80"] == 1
    assert review["curves"]["oracle"][20] == pytest.approx((40 + 10 + 20) / 100)


def test_the_prediction_based_review_costs_whole_tiles(worked):
    """A fifth of the tiles is one, and the false foreground of the third is the most uncertain."""
    review = worked["prediction_review"]
    assert (review["tiles"], review["reviewed"]) == (5, 1)
    assert {name: (row["errors"], row["captured"]) for name, row in review["classes"].items()} == {
        "Land": (40, 40),
        "Road": (60, 0),
    }
    assert (review["all"]["capture"], review["foreground"]["capture"]) == (0.4, 0)
    assert review["all"]["random_mean"] == pytest.approx(0.2, abs=0.04)
    assert review["all"]["random_sd"] == pytest.approx(np.std([0.3, 0.1, 0.4, 0.2, 0]), abs=0.02)


def test_all_policies_share_one_cost(worked):
    found = worked["policies"][1]["capture_at_20"]
    assert [found[name] for name in ("paper", "reference-conditioned", "oracle")] == pytest.approx([0.4, 0.1, 0.4])


@predictions.without_report()
def test_the_order_equals_that_of_a_real_queue_whatever_the_labels(small, tmp_path, monkeypatch):
    pixels, labels = samples.scene(96, 130)
    photo = write(tmp_path / "image/a.tif", pixels)
    (sheet,) = segment(photo, tmp_path / "map", **small).sheets
    real = {}
    for policy in error_capture.POLICIES:
        units = geopandas.read_file(
            queue(sheet.classes, tmp_path / f"{policy}.gpkg", policy=policy, tile_size=32).queue, layer="queue"
        )
        ranked = units.sort_values("rank").bounds
        real[policy] = ((6860000 - ranked.maxy) // 16 * 5 + (ranked.minx - 650000) // 16).tolist()

    seen, compare = [], error_capture.compare_policies
    monkeypatch.setattr(
        error_capture, "compare_policies", lambda tiles, *more: seen.append(tiles) or compare(tiles, *more)
    )
    shuffled = np.random.default_rng(0).permutation(labels.ravel()).reshape(labels.shape)
    shuffled[:20] = 255
    for reference in (labels, shuffled):
        write(tmp_path / "label/a.tif", reference)
        with predictions.without_report():
            evaluate(tmp_path, tmp_path / "out", tile_size=32, replicates=0, overwrite=True, **small)
        assert {policy: error_capture.queue_order(seen[-1].units, policy).tolist() for policy in real} == real
    assert seen[1].truth["errors"].tolist() != seen[3].truth["errors"].tolist()
