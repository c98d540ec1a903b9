import re

import maps
import numpy as np
import pytest
import samples
from samples import refused, write

from maptriage.engine import Review, apply, report, simulate


def test_the_simulated_reviewer_fixes_large_errors_in_a_copy(tmp_path):
    truth = np.full((40, 200), 10, np.uint8)
    truth[:8, :8], truth[:7, 40:49], truth[:20, 80:100], truth[:, 160:] = 20, 20, 70, 255
    risk = np.zeros(truth.shape) + np.repeat([0.3, 0.5, 0.4, 0.2, 0.1], 40)
    queue = maps.build(tmp_path / "job", truth * 0 + 10, risk=risk, tile_size=40)
    labels, before = write(tmp_path / "labels.tif", truth), samples.listing(queue.parent)
    result = simulate(queue, labels, tmp_path / "sim")
    assert samples.listing(queue.parent) == before
    assert (result.wrong_pixels, result.met_pixels, result.fixed_pixels) == (527, 527, 464)
    shares = {"fixed": 63 / 527, "learning": 63 / 527, "random": 0.2, "oracle": 400 / 527}
    assert result.capture_at_20 == pytest.approx(shares, abs=0.04)
    assert (result.capture_at_20["fixed"], result.repair_at_20["fixed"]) == (pytest.approx(63 / 527), 0)

    copy = Review(result.queue, "reader")
    assert copy.verdicts() == {2: "correct", 3: "corrected", 1: "corrected", 4: "correct", 5: "unsure"}
    assert all(copy.answers()[x.point_id] == (None if x.col >= 160 else truth[x.row, x.col]) for x in copy.points())
    assert maps.table(result.queue)["source"][0] == "../job/map.tif"
    assert (samples.read(apply(result.queue, tmp_path / "map").rasters[0], 1) != truth)[:, :160].sum() == 63
    page = report(result.queue, tmp_path / "report").page.read_text(encoding="utf-8")
    assert "No person checked this map" in " ".join(re.sub(r"<[^>]*>", " ", page).split())

    assert simulate(queue, labels, tmp_path / "sim").skipped
    assert simulate(queue, labels, tmp_path / "sim", budget=0.4, actions=0, overwrite=True).fixed_pixels == 400
    with refused("output_is_input"):
        simulate(queue, labels, queue.parent, overwrite=True)
    Review(result.queue, "ana").decide(1, "wrong")
    with refused("has_decisions"):
        simulate(queue, labels, tmp_path / "sim", overwrite=True)


def test_the_effort_of_a_polygon_unit_includes_the_unit_cost(tmp_path):
    mapped = np.full((256, 512), 10, np.uint8)
    mapped[:100, :100] = 20
    queue = maps.build(tmp_path, mapped, risk=mapped / 100, unit="polygon")
    result = simulate(queue, write(tmp_path / "labels.tif", mapped * 0 + 20), tmp_path / "sim", actions=0)
    budget = 0.2 * (256 * 512 + 2 * 4096) - (10_000 + 4096)
    assert result.capture_at_20["fixed"] == pytest.approx(budget * 65536 / (65536 + 4096) / (256 * 512 - 10_000))
