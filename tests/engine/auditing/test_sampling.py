import maps
import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from rasterio.transform import from_origin
from samples import refused, write
from scipy import stats

from maptriage.engine import queue
from maptriage.engine.auditing.allocation import allocate, interleave


def test_allocation_follows_area_above_the_floors():
    areas = np.array([0.02, 0.60, 0.30, 0.001, 0.079, 0])
    assert allocate(200, areas, areas * 1e6, background=0).tolist() == [30, 98, 49, 10, 13, 0]
    assert allocate(200, areas, np.array([9e4, 9e5, 9e5, 3, 9e4, 0]), background=None)[[0, 3]].tolist() == [10, 3]


@given(st.integers(0, 400), st.lists(st.integers(0, 500), min_size=1, max_size=40))
def test_the_sample_has_its_size_and_every_beginning_its_proportions(total, sizes):
    pixels = np.array(sizes)
    points = allocate(total, pixels * 1.0, pixels, 0)
    assert points.sum() == min(total, pixels.sum())
    assert (points <= pixels).all()
    if total >= 2 * len(sizes):
        assert (points >= np.minimum(2, pixels)).all()
    half = np.bincount(interleave(points)[: points.sum() // 2], minlength=len(sizes))
    assert (np.abs(half - points / 2) <= 1.5).all()


def test_points_lie_on_their_stratum_with_their_probability(tmp_path):
    codes = maps.noisy()
    path = maps.build(tmp_path, codes, reviewers="Ana Lima, Bo")
    points, units = maps.table(path, "audit"), maps.table(path).set_index("unit_id")
    assert points["order"].tolist() == list(range(1, 201))
    assert not points.duplicated(["row", "col"]).any()
    np.testing.assert_array_equal(codes[points["row"], points["col"]], points["stratum"])
    np.testing.assert_allclose(points.geometry.x, 650000 + (points["col"] + 0.5) / 2)
    assert points.within(units.loc[points["unit_id"]].geometry, align=False).all()
    for code, stratum in points.groupby("stratum"):
        assert (1 / stratum["inclusion_probability"]).sum() == pytest.approx((codes == code).sum(), rel=1e-6)
        assert abs(2 * (stratum["reviewer"] == "Bo").sum() - len(stratum)) <= 1
    assert units["reviewer"].tolist()[:3] == ["Ana Lima", "Bo", "Ana Lima"]

    again, other = (
        maps.table(maps.build(tmp_path / str(seed), codes, seed=seed, unit="polygon"), "audit") for seed in (0, 1)
    )
    assert again["col"].tolist() == points["col"].tolist() != other["col"].tolist()


def test_every_square_metre_has_the_same_chance_in_either_half(tmp_path, legend, monkeypatch):
    monkeypatch.setattr("maptriage.engine.mosaic.reader.BLOCK_SIDE", 128)
    fine = write(tmp_path / "fine.tif", np.full((600, 600), 20, np.uint8))
    coarse = write(
        tmp_path / "coarse.tif", np.full((300, 300), 20, np.uint8), transform=from_origin(650300, 6860000, 1, 1)
    )
    path = queue([fine, coarse], tmp_path / "q.gpkg", legend=legend, policy="random", audit=2000).queue
    points = maps.table(path, "audit")
    for half in (points[:1000], points[1000:]):
        assert stats.kstest(half.geometry.x, "uniform", (650000, 600)).pvalue > 0.01
        assert stats.kstest(half.geometry.y, "uniform", (6859700, 300)).pvalue > 0.01
    chances = points.groupby("sheet")["inclusion_probability"].mean()
    assert chances.tolist() == pytest.approx([2000 / 720_000, 2000 / 180_000], rel=1e-4)


def test_background_alone_and_a_legend_without_one(tmp_path):
    codes, plain = maps.noisy(), samples.LEGEND_CSV.replace("yes", "")
    only = maps.table(maps.build(tmp_path / "a", codes, audit_scope="background", audit=50), "audit")
    assert only["stratum"].tolist() == [10] * 50
    assert set(maps.table(maps.build(tmp_path / "b", codes, plain), "audit")["stratum"]) == {10, 20, 70}
    with refused("no_background_to_audit"):
        maps.build(tmp_path / "c", codes, plain, audit_scope="background")
