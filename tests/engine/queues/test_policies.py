"""The score of each ranking policy, and the rasters that a policy needs."""

import maps
import numpy as np
import pytest
import samples
import shapely
from rasterio.transform import from_origin
from samples import refused, write

from maptriage.engine import queue, run
from maptriage.engine.options import STATISTICS

CODES = samples.scene(70, 100)[1]
CODES[:32, :32] = 10
CODES[32:64, 32:64] = 255
CODES[:10, 40:50] = 255
RISK, BALD = np.random.default_rng(0).random((2, 70, 100), np.float32) ** 3
TILES = [
    np.s_[row : row + 32, col : col + 32] for row in (0, 32, 64) for col in (0, 32, 64, 96) if (row, col) != (32, 32)
]


@pytest.fixture
def rank(tmp_path, legend):
    """A function that builds a queue of ``CODES`` with the given options, and returns its units by id."""
    classes = write(tmp_path / "map.tif", CODES, nodata=255)
    uncertainty = write(tmp_path / "uncertainty.tif", [BALD, RISK], ("bald", "risk"))

    def build(**options):
        files = {"uncertainty": uncertainty, "legend": legend}
        table = maps.table(
            queue(classes, tmp_path / "q.gpkg", tile_size=32, overwrite=True, **{**files, **options}).queue
        )
        assert table["rank"].tolist() == list(range(1, len(table) + 1))
        assert table["score"].is_monotonic_decreasing
        return table.sort_values("unit_id")

    return build


def test_expected_error_is_risk_per_cost(rank):
    table = rank()
    pixels = np.array([(CODES[tile] != 255).sum() for tile in TILES])
    errors = np.array([RISK[tile][CODES[tile] != 255].sum() for tile in TILES])
    assert table["pixels"].tolist() == pixels.tolist()
    np.testing.assert_allclose(table["expected_errors"], errors, rtol=1e-5)
    np.testing.assert_allclose(table["score"], errors / (pixels + 4096), rtol=1e-5)
    assert table.iloc[0][["class", "class_name", "source"]].tolist() == [10, "Land", "map.tif"]
    assert table.crs.to_epsg() == 2154
    assert table.geometry.iloc[-1].equals(shapely.box(650048, 6859965, 650050, 6859968))


@pytest.mark.parametrize("statistic", STATISTICS)
def test_paper_scores_a_statistic_of_the_foreground(statistic, rank):
    formula = {
        "mean": np.mean,
        "median": np.median,
        "p90": lambda values: np.quantile(values, 0.9),
        "p95": lambda values: np.quantile(values, 0.95),
        "top10": lambda values: np.mean(sorted(values, reverse=True)[: int(np.ceil(len(values) / 10))]),
    }[statistic]
    foregrounds = [BALD[tile][np.isin(CODES[tile], (20, 70))] for tile in TILES]
    table = rank(policy="paper", statistic=statistic)
    np.testing.assert_allclose(table["score"], [formula(v) if len(v) else 0 for v in foregrounds], rtol=1e-5)
    assert table["score"].iloc[0] == 0


def test_boundary_scores_boundary_pixels_without_uncertainty(rank):
    padded = np.pad(CODES, 1, constant_values=255)
    neighbours = np.array([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])
    boundary = ((neighbours != CODES) & (neighbours != 255)).any(axis=0) & (CODES != 255)
    table = rank(policy="boundary", uncertainty=None, unit_cost=0)
    np.testing.assert_allclose(table["score"], [boundary[tile].sum() for tile in TILES] / table["pixels"])
    assert table["expected_errors"].isna().all()


def test_random_follows_its_seed(rank):
    first, other, again = (rank(policy="random", seed=seed)["rank"].tolist() for seed in (1, 2, 1))
    assert first == again != other


def test_unusable_rasters_are_refused(rank, tmp_path):
    def other_uncertainty(values, **profile):
        return write(tmp_path / "other.tif", values, ("risk",), **profile)

    for code, options in (
        ("no_uncertainty", lambda: {"uncertainty": None, "policy": "expected-error"}),
        ("measure_missing", lambda: {"policy": "paper", "measure": "std"}),
        ("grid_mismatch", lambda: {"uncertainty": other_uncertainty(RISK[1:])}),
        ("grid_mismatch", lambda: {"uncertainty": other_uncertainty(RISK, transform=from_origin(0, 0, 2, 2))}),
        ("risk_range", lambda: {"uncertainty": other_uncertainty(RISK * 100)}),
        ("measure_gaps", lambda: {"uncertainty": other_uncertainty(np.where(RISK > 0.9, np.nan, RISK))}),
    ):
        with refused(code):
            rank(**options())
    write(tmp_path / "map.tif", CODES + (CODES == 20))
    with refused("unknown_code", "21"):
        rank()
    assert not (tmp_path / "q.gpkg").exists()


def test_class_weights_count_the_runner_up_too(photo, small, tmp_path):
    plain = run(photo, tmp_path / "out", tile_size=32, **small)
    (sheet,) = plain.sheets
    classes, second, risk = (samples.read(path, 1) for path in (sheet.classes, sheet.runner_up, sheet.uncertainty))
    weighted = run(photo, tmp_path / "out", tile_size=32, class_weights="road=5; 70=0.5", overwrite=True, **small)
    weights = np.where((classes == 20) | (second == 20), 5, 1)
    for unit in maps.table(weighted.queue).itertuples():
        area = np.s_[unit.row_off : unit.row_off + 32, unit.col_off : unit.col_off + 32]
        assert unit.score == pytest.approx((risk * weights)[area].sum() / (unit.pixels + 4096))
        assert unit.expected_errors == pytest.approx(risk[area].sum(), rel=1e-5)
        votes = np.bincount(second[area].ravel())
        assert unit.runner_up_name != unit.class_name
        assert votes[unit.runner_up] >= sorted(votes)[-2]
    for text, code in (("Lake=2", "unknown_class"), ("Road=2,5", "class_weight"), ("Road=-1", "class_weight")):
        with refused(code):
            run(photo, tmp_path / "out", class_weights=text, overwrite=True, **small)
